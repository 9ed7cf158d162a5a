"""Memory: puts the tables and the hot layer before the model, through the INJ entries."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from weakref import WeakKeyDictionary

from nagori.domain.chat import Message
from nagori.domain.features import Feature, Room, Turn
from nagori.domain.memory import Origin
from nagori.domain.memory_presets import Injection
from nagori.domain.pieces import Piece
from nagori.domain.tags import MEMORY_TAGS
from nagori.memory.briefing import Briefing, Terms
from nagori.memory.history import History
from nagori.memory.macros import turn_macros
from nagori.memory.minds import Minds
from nagori.memory.options import MEMORY, SMALL_MODELS_EDIT, TABLES
from nagori.memory.sheets import Names
from nagori.memory.state import Memory
from nagori.memory.table_edit import TAG
from nagori.memory.table_example import example_calls

MOST_COPIES = 16
MOST_REFUSALS = 5

_TABLES, _HOT = "{{tabledata}}", "{{hotmemory}}"
_PLAIN_TABLES = Injection(content="Your notes, as tables:\n{{tableData}}")
_PLAIN_HOT = Injection(content="What you remember:\n{{hotMemory}}", order=110)


class Layers(Feature):
    id, title, help, switch = "memory", MEMORY.title, MEMORY.help, MEMORY
    tags = MEMORY_TAGS
    leaves_no_trace = True

    def __init__(
        self,
        minds: Minds,
        injections: Callable[[], Sequence[Injection]],
        presets: Callable[[], str],
    ) -> None:
        self._minds, self._injections, self._presets = minds, injections, presets
        self._copies: dict[str, Briefing] = {}
        self._briefed: WeakKeyDictionary[Turn, tuple[Briefing, str]] = WeakKeyDictionary()

    async def macros(self, turn: Turn) -> Mapping[str, str]:
        memory, terms = (await self._minds.seen(turn)).within(turn.scope.project), _terms(turn)
        copy, news = await asyncio.to_thread(_brief, self._copies.get(turn.chat), memory, terms)
        self._briefed[turn] = copy, news
        self._copies.pop(turn.chat, None)
        self._copies = dict(list(self._copies.items())[-MOST_COPIES:]) | {turn.chat: copy}
        turn.in_mind = {item.id for section in copy.sections for item in section}
        turn.sheets = memory.sheets if terms.has_tables else ()
        turn.is_retracted = _retraction(memory, await self._minds.history(turn.scope))
        own = {"tableData": copy.tables, "hotMemory": copy.hot, "presetList": self._presets()}
        own["tableExample"] = example_calls(memory.tables, terms.names)
        return turn_macros(turn) | own

    async def pieces(self, turn: Turn) -> Sequence[Piece]:
        if turn not in self._briefed or not turn.context:
            return ()
        copy, news = self._briefed[turn]
        entries = _usable(self._injections(), copy, in_project=bool(turn.scope.project))
        placed = (entry.piece(self.id) for entry in entries)
        return [*placed, Piece(text=news, origin=self.id, segment="below")]

    async def notes(self, turn: Turn, room: Room) -> Sequence[Piece]:
        replies = [message for message in turn.latest(4) if message.role == "assistant"]
        if not replies:
            return ()
        history = await self._minds.history(turn.scope)
        taught = history.of_reply.get(Origin.of(turn.chat, replies[-1]).mark)
        if not (taught and taught.refused and _terms(turn).to_edit):
            return ()
        lines = [f"- {it.call} → {it.cause}" for it in taught.refused[:MOST_REFUSALS]]
        heading = "These memory calls in your last reply were refused. The others were carried out."
        return [Piece(text="\n".join([heading, *lines]), origin=self.id, segment="below", order=20)]


class Tables(Feature):
    id, title, help, switch = "tables", TABLES.title, TABLES.help, TABLES
    needs = (MEMORY,)
    settings = (SMALL_MODELS_EDIT,)
    tags = (TAG,)


def _retraction(memory: Memory, history: History) -> Callable[[Message], bool]:
    forgotten = history.forgotten

    def is_retracted(reply: Message) -> bool:
        if reply.off_record or reply.id in forgotten:
            return True
        taught = history.of_reply.get(Origin.of("", reply).mark)
        return bool(taught and (taught.slot in history.undone or memory.disowns(taught)))

    return is_retracted


def _terms(turn: Turn) -> Terms:
    names = Names(turn.character.card.spoken_name, turn.persona.name)
    to_edit = not turn.is_fleeting and (not turn.compact or turn.settings.get(SMALL_MODELS_EDIT))
    has_tables, floor = turn.settings.get(TABLES), turn.cleaned.floor
    return Terms(turn.now.date(), names, turn.context, has_tables, to_edit, floor)


def _brief(copy: Briefing | None, memory: Memory, terms: Terms) -> tuple[Briefing, str]:
    news = copy.news(memory, terms) if copy else None
    copy = copy if copy and news is not None else Briefing(memory, terms)
    _ready = copy.tables, copy.hot
    return copy, news or ""


def _mentions(entry: Injection, macro: str) -> bool:
    return macro in "".join(entry.content.lower().split())


def _usable(entries: Sequence[Injection], copy: Briefing, *, in_project: bool) -> list[Injection]:
    """Those that have something to say, with plain ones for what the rest would leave out."""
    usable = [entry for entry in entries if entry.applies(in_project=in_project)]
    if not (copy.tables and copy.terms.to_edit):
        shows_tables = copy.tables and any(_mentions(entry, _TABLES) for entry in usable)
        usable = [entry for entry in usable if not _mentions(entry, _TABLES)]
        usable += [_PLAIN_TABLES] if shows_tables else []
    if not copy.hot:
        return [it for it in usable if _mentions(it, _TABLES) or not _mentions(it, _HOT)]
    is_declined = any(_mentions(entry, _HOT) and not entry.enabled for entry in entries)
    is_shown = any(_mentions(entry, _HOT) for entry in usable)
    return usable if is_shown or is_declined else [*usable, _PLAIN_HOT]
