"""One reply's dealings with its context: being told how full it is, and hiding parts of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from nagori.domain.chat import Message
from nagori.domain.cleaning import TAG, Cleaning, Told, key_of
from nagori.domain.features import Turn
from nagori.domain.pieces import Piece
from nagori.domain.tags import find_tags, split_thoughts, without_tags
from nagori.features.context import SELF_CLEANING, SelfCleaning
from nagori.prompt import clean_commands as wording
from nagori.prompt.clean_commands import LEVELS, Command, commands_in, level_of
from nagori.prompt.contents import block_tokens, fullness, oldest_in
from nagori.prompt.history import Said
from nagori.prompt.layout import Plan, Prompt, finish_prompt
from nagori.prompt.tool_rounds import Rounds
from nagori.store.chat import Chat
from nagori.store.cleaned import cleaned_in, is_before

Costs = dict[str, int]
"""Tokens by key."""


@dataclass
class Sweep:
    chat: Chat
    turn: Turn
    begun: Message
    """The reply as it was before this request. Its commands have been carried out already."""
    plan: Plan
    context: int
    block_tags: Sequence[str]
    rounds: Rounds = field(default_factory=lambda: Rounds(0))

    def __post_init__(self) -> None:
        turn = self.turn
        self._is_on = turn.settings.get(SELF_CLEANING) and not (turn.compact or turn.glance)
        self._obeyed = len(_blocks(self.begun.text))
        self._told: list[Told] = []
        self._gone: list[Said] = []

    @property
    def percent(self) -> int:
        return self._percent_without(0)

    def _percent_without(self, tokens: int) -> int:
        freed = tokens + sum(said.tokens for said in self._gone)
        return fullness(self.plan, self.context, self.rounds.tokens - freed)

    def catch_up(self, prompt: Prompt) -> Prompt | None:
        """Between rounds, follow what anyone has hidden. Gives a new prompt if messages changed."""
        cleaned = cleaned_in(self.chat, self.turn.length, making=self.begun.id)
        self.rounds.cleaned = cleaned
        gone = [it for it in self.plan.said[:-1] if key_of("message", it.message.id) in cleaned]
        if gone == self._gone:
            return None
        self._gone = gone
        return finish_prompt(self.plan.without(gone), prompt.notes, compact=prompt.compact)

    def notes(self) -> list[Piece]:
        if not self._is_on:
            return []
        texts = [wording.NOTHING_HIDDEN] * self._last_hid_nothing()
        if self._is_news():
            texts.append(wording.notice(self.percent, self.plan.said))
        return [Piece(text=it, origin=SelfCleaning.id, segment="below", order=5) for it in texts]

    def notice(self) -> str:
        """For the end of a round's results."""
        is_due = self._is_on and self._is_news()
        return wording.notice_between_rounds(self.percent) if is_due else ""

    def _is_news(self) -> bool:
        """Each level is told once, until a cleaning takes the context below it again."""
        if not (level := level_of(self.percent)):
            return False
        kept = (it for it in self.chat.upkeep.told if self._counts(it.by))
        if level <= max((it.level for it in (*kept, *self._told)), default=0):
            return False
        self._told.append(Told(level, self.begun.id))
        return True

    def _counts(self, reply_id: str) -> bool:
        return reply_id == self.begun.id or is_before(self.chat, reply_id, self.turn.length)

    def _last_hid_nothing(self) -> bool:
        replies = [it.message for it in self.plan.said[-3:] if it.message.role == "assistant"]
        has_tried = bool(replies and _blocks(replies[-1].text))
        return has_tried and replies[-1].id not in self.turn.cleaned.counting

    async def obey(self, text: str) -> str:
        """Carry out the reply's new commands, and tell the model what came of them, if any."""
        bodies = _blocks(text)[self._obeyed :] if self._is_on else []
        self._obeyed += len(bodies)
        records: list[Told | Cleaning] = [*self._told]
        self._told.clear()
        commands = [command for body in bodies for command in commands_in(body)]
        costs = self._chosen(commands) if commands and self.percent >= LEVELS[0] else {}
        if costs:
            left = self._percent_without(sum(costs.values()))
            records.append(Cleaning(tuple(costs), self.begun.id, oldest_in(self.plan), left))
        await self.chat.keep_up(*records)
        if costs:
            return f"[Hidden: {len(costs)} items, about {sum(costs.values())} tokens.]"
        return f"[{wording.NOTHING_HIDDEN}]" if bodies else ""

    def _chosen(self, commands: Sequence[Command]) -> Costs:
        holders = self.chat.upkeep.holders
        named = (each for command in commands for each in self._named(command))
        return {key: n for key, n in named if self.begun.id not in holders.get(key, ())}

    def _named(self, command: Command) -> Iterator[tuple[str, int]]:
        said = self.plan.said
        if command.verb == "msg":
            for each in filter(self._is_own, (said[n - 1] for n in command.numbers(len(said)))):
                yield key_of("message", each.message.id), each.tokens
        elif command.verb == "code_output":
            yield from ((it.key, it.tokens) for it in self.rounds.long_calls())
            for each in filter(self._is_own, said):
                if tokens := block_tokens(each.line.text, self.block_tags):
                    yield key_of("tags", each.message.id), tokens
        else:
            for result in self.rounds.results():
                if command.verb == "tool_results" or result.mentions(command.target):
                    yield result.key, result.tokens

    def _is_own(self, said: Said) -> bool:
        return said.message.role == "assistant" and said.message.id != self.begun.id


def is_only_cleaning(text: str) -> bool:
    return bool(_blocks(text)) and not without_tags(split_thoughts(text)[1], (TAG,)).strip()


def _blocks(text: str) -> list[str]:
    """A command that the model only weighs in its thoughts is none."""
    if "<" not in text:
        return []
    return [body for _tag, body in find_tags(split_thoughts(text)[1], (TAG,))]
