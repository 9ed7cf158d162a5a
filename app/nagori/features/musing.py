"""Echoes, the journal and the biography in the prompt, and the switch for idle work."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence

from nagori.domain.chat import Message, Scope
from nagori.domain.features import Feature, Turn
from nagori.domain.memory import Item
from nagori.domain.memory_presets import Injection
from nagori.domain.pieces import Piece
from nagori.memory import places
from nagori.memory.minds import Minds
from nagori.memory.musing import journal, options
from nagori.memory.musing.biography import biography_tokens, choose_lines, spell_biography
from nagori.memory.musing.echoes import on_mind, spell_echoes
from nagori.memory.options import MEMORY
from nagori.memory.sheets import Names

Entries = Callable[[str], Sequence[Injection]]
"""A feature's INJ entries, by its id."""


class _Layer(Feature):
    """Its INJ entry is in the prompt while it has something to say."""

    needs = (MEMORY,)

    def __init__(self, minds: Minds, entries: Entries) -> None:
        self._minds, self._entries = minds, entries

    async def _has_something(self, turn: Turn) -> bool:
        raise NotImplementedError

    async def pieces(self, turn: Turn) -> Sequence[Piece]:
        if not (turn.context and await self._has_something(turn)):
            return ()
        entries, in_project = self._entries(self.id), bool(turn.scope.project)
        return [it.piece("memory") for it in entries if it.applies(in_project=in_project)]


class Echoes(_Layer):
    id, switch = "echoes", options.ECHOES
    title, help = options.ECHOES.title, options.ECHOES.help
    leaves_no_trace = True

    async def _echoes(self, turn: Turn) -> list[Item]:
        return on_mind(await self._minds.seen(turn), turn.now.date())

    async def _has_something(self, turn: Turn) -> bool:
        return bool(await self._echoes(turn))

    async def macros(self, turn: Turn) -> Mapping[str, str]:
        return {self.id: _names(turn).filled(spell_echoes(await self._echoes(turn)))}


class Journal(_Layer):
    id, switch = "journal", options.JOURNAL
    title, help = options.JOURNAL.title, options.JOURNAL.help
    settings = (options.SMALL_MODELS_WRITE,)
    tags = (journal.TAG,)

    async def _has_something(self, turn: Turn) -> bool:
        is_able = not turn.compact or turn.settings.get(options.SMALL_MODELS_WRITE)
        return is_able and not turn.scope.project


class Biography(_Layer):
    id, switch = "biography", options.BIOGRAPHY
    title, help = options.BIOGRAPHY.title, options.BIOGRAPHY.help
    leaves_no_trace = True
    _last: tuple[object, Sequence[Item]] = (None, ())

    async def _lines(self, turn: Turn) -> Sequence[Item]:
        lines = (await self._minds.seen(turn)).at(places.BIOGRAPHY)
        asked, (known, chosen) = (lines, biography_tokens(turn.context)), self._last
        if lines and asked != known:
            chosen = await asyncio.to_thread(choose_lines, *asked)
            self._last = asked, chosen
        return chosen if lines else ()

    async def _has_something(self, turn: Turn) -> bool:
        return bool(await self._lines(turn))

    async def macros(self, turn: Turn) -> Mapping[str, str]:
        lines = await self._lines(turn)
        turn.in_mind = {*turn.in_mind, *(line.id for line in lines)}
        return {self.id: _names(turn).filled(spell_biography(lines))}


class IdleWork(Feature):
    id, title, help, switch = "idle", options.IDLE.title, options.IDLE.help, options.IDLE
    needs = (MEMORY,)
    settings = (options.DAILY_CAP, options.IDLE_MINUTES)

    def __init__(self, note: Callable[[Scope, str, Message], Awaitable[None]]) -> None:
        self._note = note

    async def after_reply(self, turn: Turn, reply: Message) -> None:
        await self._note(turn.scope, turn.chat, reply)


def musing_features(minds: Minds, entries: Entries) -> list[Feature]:
    return [layer(minds, entries) for layer in (Echoes, Journal, Biography)]


def _names(turn: Turn) -> Names:
    return Names(turn.character.card.spoken_name, turn.persona.name)
