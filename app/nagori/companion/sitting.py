"""One run of a memory preset: its model answers, searches and answers again.

Nothing is stored here. What the model proposes is tried on a draft of the memory.
"""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import partial

from nagori.companion.asking import Asking, Exchange, Filler
from nagori.companion.memories import Memories
from nagori.domain.chat import Message, Scope, new_id, now
from nagori.domain.memory import Add, Change, Item, ItemStep, Origin, Refusal, Step
from nagori.memory.answers import prose_in
from nagori.memory.discretion import without_secrets_of
from nagori.memory.hot import MOST_TOKENS, choose_hot, spell_hot
from nagori.memory.lookups import look_up
from nagori.memory.macros import HISTORY_MESSAGES, LONGEST_MESSAGE, spell_messages
from nagori.memory.options import STRICT
from nagori.memory.proposals import proposals_in, steps_for
from nagori.memory.searching import searches_in
from nagori.memory.sheets import Names, spell_tables
from nagori.memory.state import Memory
from nagori.memory.table_example import example_calls
from nagori.prompt.tokens import estimate_tokens

MOST_ROUNDS = 5
SEARCH_SHARE = 0.35
"""Of the room, kept for results when the prompts offer a search."""
FEWEST_RESULT_TOKENS = 80
LONGEST_NOTE = 2000


@dataclass(frozen=True)
class Outcome:
    said: str
    changes: tuple[Change, ...] = ()
    has_failed: bool = False
    """The model did, and only what code can do was done."""


@dataclass
class Draft:
    """Steps that are not in the ledger yet, and the memory as they would leave it."""

    memory: Memory
    steps: list[Step] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    at: datetime = field(default_factory=now)
    """When the work began. What is said while a model writes is later than its summary."""

    async def take(self, plan: Callable[[Memory], Iterable[Step]]) -> Sequence[Step]:
        def apply() -> tuple[list[Step], Memory]:
            steps = list(plan(self.memory))
            memory = self.memory.after(*steps) if steps else self.memory
            _ready = memory.sheets
            return steps, memory

        steps, self.memory = await asyncio.to_thread(apply)
        self.steps += steps
        return steps

    def changes(self, by: str, note: str = "", *sources: Origin) -> tuple[Change, ...]:
        """One, or none if there is nothing to record."""
        steps, refused = tuple(self.steps), tuple(self.refused)
        note = note[:LONGEST_NOTE]
        change = Change(at=self.at, by=by, sources=sources, steps=steps, refused=refused, note=note)
        return (change,) if steps or refused else ()


@dataclass
class Minutes:
    """What came of a sitting."""

    draft: Draft
    answers: list[str] = field(default_factory=list)
    prose: str = ""
    """The last answer without its tags; empty if it was still searching."""
    is_cut: bool = False
    prompt: str = ""

    def steps_sparing(self, is_spared: Callable[[Item], bool]) -> list[Step]:
        """The model's steps, but for those on items that are not for it to change."""

        def is_allowed(step: Step) -> bool:
            if isinstance(step, Add):
                return not is_spared(step.item)
            item = self.before.items.get(step.item) if isinstance(step, ItemStep) else None
            return not (item and is_spared(item))

        return list(filter(is_allowed, self.draft.steps))

    def __post_init__(self) -> None:
        self.before = self.draft.memory


@dataclass
class Sittings:
    asking: Asking
    memories: Memories

    def names(self, scope: Scope) -> Names:
        staging = self.asking.staging
        character = staging.characters[scope.character]
        return Names(character.card.spoken_name, staging.personas.with_character(character.id).name)

    async def hold(
        self,
        preset_id: str,
        scope: Scope,
        memory: Memory,
        day: date,
        latest: Sequence[Message] = (),
        *,
        macros: Mapping[str, str] | None = None,
        fillers: Mapping[str, Filler] | None = None,
        rounds: int = MOST_ROUNDS,
        **limits: int,
    ) -> Minutes | None:
        """`None` if there is no model to ask. `limits` are those of `Asking.begin`."""
        names, said, latest = self.names(scope), latest, latest[-HISTORY_MESSAGES:]
        asked = [message for message in latest if message.role == "user"]
        usual: dict[str, Filler] = {
            "lastUserMessage": lambda room: _talk(asked[-1:], room).partition(": ")[2],
            "chat_history": partial(_talk, latest),
            "tableExample": lambda _room: example_calls(memory.tables, names),
            "hotMemory": partial(_hot, memory, day, names),
            "tableData": lambda room: spell_tables(memory.sheets, names, room, to_edit=True),
        }
        prompts = self.asking.presets[preset_id].prompts
        searches = any("memorysearch" in it.content.lower() for it in prompts if it.enabled)
        exchange = await self.asking.begin(
            preset_id,
            scope.character,
            {"current_date": day.isoformat(), **(macros or {})},
            usual | dict(fillers or {}),
            spare=SEARCH_SHARE * searches,
            **limits,
        )
        return (
            await self._converse(exchange, scope, memory, day, rounds, said) if exchange else None
        )

    async def _converse(
        self,
        exchange: Exchange,
        scope: Scope,
        memory: Memory,
        day: date,
        rounds: int,
        said: Sequence[Message],
    ) -> Minutes:
        minutes, strict = Minutes(Draft(memory)), self.asking.staging.preferences.get(STRICT)
        minutes.prompt = "\n".join(message.text for message in exchange.messages)
        for left in reversed(range(rounds)):
            answer = await asyncio.to_thread(without_secrets_of, said, await exchange.answer())
            minutes.answers.append(answer)
            await minutes.draft.take(partial(_proposed, answer, day, minutes.draft.refused))
            if not (searches := searches_in(answer)):
                minutes.prose, minutes.is_cut = prose_in(answer), exchange.is_cut
                break
            if not left or (room := exchange.room * 2 // (left + 1) - 20) < FEWEST_RESULT_TOKENS:
                break
            looked_in = (self.memories, scope, minutes.draft.memory, now())
            found = await look_up(searches, *looked_in, tokens=room, strict=strict)
            exchange.add(found + "\n\nThat was the last search. Answer now." * (left == 1))
        return minutes


def _proposed(answer: str, day: date, refused: list[Refusal], memory: Memory) -> list[Step]:
    steps, refusals = steps_for(proposals_in(answer), memory, new_id(), day)
    refused += refusals
    return steps


def _talk(messages: Sequence[Message], tokens: int) -> str:
    longest = LONGEST_MESSAGE
    while estimate_tokens(text := spell_messages(messages, longest)) > tokens and longest > 20:
        longest //= 2
    return text


def _hot(memory: Memory, day: date, names: Names, tokens: int) -> str:
    return spell_hot(choose_hot(memory, day, min(tokens, MOST_TOKENS), with_task_rows=False), names)
