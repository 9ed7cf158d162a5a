"""Having a model search the user's messages for facts: after replies, or when asked to."""

from __future__ import annotations

import asyncio
import importlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from nagori.companion.asking import Asking
from nagori.companion.events import Events, ReplyChanged
from nagori.companion.jobs import Jobs
from nagori.companion.library import Library
from nagori.companion.memories import Memories
from nagori.domain.chat import Scope, Transcript, now
from nagori.domain.errors import NagoriError
from nagori.domain.features import Turn
from nagori.domain.i18n import _
from nagori.domain.memory import Change, Read
from nagori.domain.model import BUILT_IN, Source
from nagori.domain.progress import Progress, Report, unreported
from nagori.memory.facts.options import AUTOMATIC, INTERVAL, MOST_AT_ONCE, MOST_KEPT
from nagori.memory.options import MEMORY
from nagori.memory.state import Memory
from nagori.providers.hosts import looks_local
from nagori.store.chat import Chat

if TYPE_CHECKING:
    from nagori.memory.facts.batches import Heard, Shut
    from nagori.memory.facts.statement import Cast

PRESET = "facts"
PAUSE_SECONDS = 120.0
"""After this long without a reply, what is waiting is searched however little it is."""
RECENT_CHATS = 12
MOST_FRESH = 24
ANSWER_TOKENS = 1200


@dataclass
class Finder:
    memories: Memories
    library: Library
    asking: Asking
    jobs: Jobs
    events: Events
    is_replying: Callable[[], bool]
    _searching: asyncio.Lock = field(default_factory=asyncio.Lock)
    _following: asyncio.Lock = field(default_factory=asyncio.Lock)
    _pauses: dict[Scope, asyncio.TimerHandle] = field(default_factory=dict)
    _failed: dict[Scope, set[str]] = field(default_factory=dict)
    """The marks that were waiting when a search failed, until one works."""
    _is_leaving: bool = False
    _said: dict[int, str] = field(default_factory=dict)

    async def follow(self, turn: Turn) -> None:
        """After a reply: search what is new, once there is enough of it."""
        scope = Scope(turn.scope.character, *turn.scope.circle)
        if self._is_leaving:
            return await self._catch_up(scope, at_once=bool(self.asking.sources.for_memory))
        if self._is_on(scope):
            self._await_pause(scope)
        return await self._catch_up(scope, at_once=False)

    def leave(self, *, in_a_hurry: bool) -> None:
        """Stop waiting for a pause. A source that is memory's own gets what is left."""
        self._is_leaving = True
        for scope in list(self._pauses):
            self._pauses.pop(scope).cancel()
            if self.asking.sources.for_memory and not in_a_hurry:
                self.jobs.spawn(self._catch_up(scope, at_once=True))

    def _is_on(self, scope: Scope) -> bool:
        staging = self.asking.staging
        is_wanted = all(map(staging.preferences.get, (MEMORY, AUTOMATIC)))
        is_there = staging.characters.get(scope.character) is not None
        return is_wanted and is_there and self.asking.has_model(PRESET)

    async def _catch_up(self, scope: Scope, *, at_once: bool) -> None:
        async with self._following:
            fresh = await self._fresh(scope) if self._is_on(scope) else []
            if not (fresh and self._is_due(scope, fresh, at_once)):
                return
            try:
                await self._search(scope, fresh, unreported)
                await self._keep_within_cap(scope)
            except NagoriError as error:
                if scope not in self._failed:
                    message = _("Facts could not be found just now: {cause}")
                    self.events.fault(NagoriError(message.format(cause=error)))
                self._failed[scope] = {heard.origin.mark for heard in fresh}
            else:
                self._failed.pop(scope, None)

    def _await_pause(self, scope: Scope) -> None:
        def paused() -> None:
            del self._pauses[scope]
            self.jobs.spawn(self._catch_up(scope, at_once=True))

        if scope in self._pauses:
            self._pauses[scope].cancel()
        self._pauses[scope] = asyncio.get_running_loop().call_later(PAUSE_SECONDS, paused)

    def _is_due(self, scope: Scope, fresh: Sequence[Heard], at_once: bool) -> bool:
        from nagori.memory.facts.batches import is_due

        untried = [it for it in fresh if it.origin.mark not in self._failed.get(scope, ())]
        interval = 1 if at_once else self.asking.staging.preferences.get(INTERVAL)
        return is_due(untried, interval, now())

    async def _keep_within_cap(self, scope: Scope) -> None:
        from nagori.memory.facts.tidying import tidying

        memory, most = await self.memories.of(scope), self.asking.staging.preferences.get(MOST_KEPT)
        if len(memory.facts) > most:
            cast = await self.cast(scope, memory)
            if steps := await asyncio.to_thread(tidying, memory, cast, now().date(), most):
                await self.memories.change(scope, *steps, by="tidy")

    async def _shut(self, scope: Scope) -> Shut:
        await load_facts()
        from nagori.memory.facts.batches import Shut

        memory = await self.memories.of(scope)
        return Shut.of(memory, (await self.memories.history(scope)).forgotten)

    async def _transcripts(self, where: Chat | Scope, *, recent: bool) -> dict[str, Transcript]:
        if isinstance(where, Chat):
            await where.refresh()
            return {where.id: where.transcript()}
        shelf = await self.library.shelf(where.character)
        chats = [it for it in shelf.summaries.values() if it.scope.circle == where.circle]
        chats.sort(key=lambda chat: chat.last_at)
        transcripts: dict[str, Transcript] = {}
        for chat in chats[-RECENT_CHATS:] if recent else chats:
            # Whoever opens an unreadable chat is told of it. It must not hold up the others.
            with suppress(NagoriError):
                transcripts[chat.id] = (await shelf.open(chat.id)).transcript()
        return transcripts

    async def _fresh(self, scope: Scope) -> list[Heard]:
        shut, transcripts = await self._shut(scope), await self._transcripts(scope, recent=True)
        from nagori.memory.facts.batches import fresh_in

        most = max(MOST_FRESH, self.asking.staging.preferences.get(INTERVAL))
        return (await asyncio.to_thread(fresh_in, transcripts, shut, now()))[-most:]

    async def unread(self, where: Chat | Scope) -> int:
        shut = await self._shut(scope_of(where))
        transcripts = await self._transcripts(where, recent=False)
        from nagori.memory.facts.batches import count_unread

        return await asyncio.to_thread(count_unread, transcripts.values(), shut, self._said)

    async def sizes(self, scope: Scope) -> tuple[int, list[int]]:
        """How many messages `find` would search, and about how many tokens each request shows."""
        shut, transcripts = await self._shut(scope), await self._transcripts(scope, recent=False)
        from nagori.memory.facts.batches import in_batches, tokens_of, unread_in

        unread = await asyncio.to_thread(unread_in, transcripts, shut)
        batches = in_batches(unread, self.asking.context(PRESET, scope.character))
        return len(unread), await asyncio.to_thread(lambda: list(map(tokens_of, batches)))

    async def find(self, where: Chat | Scope) -> list[Change]:
        """Search every message that has not been, oldest first."""
        if not self.asking.staging.preferences.get(MEMORY):
            raise NagoriError(_("Memory is switched off."))
        self.require_model(PRESET)
        with self.jobs.watched() as report:
            report(Progress(_("Finding facts")))
            shut = await self._shut(scope := scope_of(where))
            transcripts = await self._transcripts(where, recent=False)
            from nagori.memory.facts.batches import unread_in

            unread = await asyncio.to_thread(unread_in, transcripts, shut)
            changes = await self._search(scope, unread, report)
        await self._keep_within_cap(scope)
        return changes

    async def _search(self, scope: Scope, unread: Sequence[Heard], report: Report) -> list[Change]:
        from nagori.memory.facts.batches import in_batches

        changes, done = [], 0
        for batch in in_batches(unread, self.asking.context(PRESET, scope.character)):
            report(Progress(_("Finding facts"), done, len(unread)))
            async with self._searching:
                shut = await self._shut(scope)
                changes += await self._search_batch(scope, list(filter(shut.leaves, batch)))
            done += len(batch)
        return changes

    async def _search_batch(self, scope: Scope, batch: Sequence[Heard]) -> list[Change]:
        from nagori.memory.facts.batches import macros_for, passage_of
        from nagori.memory.facts.intake import AUTHOR, changes_for
        from nagori.memory.facts.lines import proposals_in

        passages = await asyncio.to_thread(lambda: list(map(passage_of, batch)))
        context = self.asking.context(PRESET, scope.character)
        macros = await asyncio.to_thread(macros_for, batch, passages, context)
        answer = await self.ask(PRESET, scope, macros) if macros else ""
        if not batch or self.asking.staging.characters.get(scope.character) is None:
            return []
        # The user may have forgotten a message while the model wrote.
        shut, memory = await self._shut(scope), await self.memories.of(scope)
        passages = [it for it, heard in zip(passages, batch, strict=True) if shut.leaves(heard)]
        cast = await self.cast(scope, memory, *(heard.message.speaker for heard in batch))
        most = self.asking.staging.preferences.get(MOST_AT_ONCE)
        changes = await asyncio.to_thread(
            lambda: changes_for(proposals_in(answer), passages, memory, cast, most)
        )
        read = Change(by=AUTHOR, steps=(Read(tuple(it.origin.mark for it in passages)),))
        await self.memories.commit(scope, *changes, read)
        return changes

    async def cast(self, scope: Scope, memory: Memory, *speakers: str) -> Cast:
        await load_facts()
        from nagori.memory.facts.intake import with_aliases
        from nagori.memory.facts.statement import Cast

        staging = self.asking.staging
        card = staging.characters[scope.character].card
        persona = staging.personas.with_character(scope.character)
        user = tuple(dict.fromkeys((*speakers, persona.name)))
        cast = Cast(user, (card.name, card.spoken_name, "{{char}}"))
        return await asyncio.to_thread(with_aliases, cast, memory)

    def require_model(self, preset_id: str) -> None:
        if not self.asking.has_model(preset_id):
            message = _("This needs a source, and the memory preset “{preset}” switched on.")
            raise NagoriError(message.format(preset=self.asking.presets[preset_id].name))

    async def ask(self, preset_id: str, scope: Scope, macros: Mapping[str, str]) -> str:
        """A local model does one thing at a time, so a reply has it first and this starts over."""
        while True:
            await self._until(lambda: not self._is_in_the_way(preset_id))
            self.require_model(preset_id)
            asking = asyncio.create_task(self._answer(preset_id, scope, macros))
            needed = asyncio.create_task(self._until(lambda: self._is_in_the_way(preset_id)))
            try:
                await asyncio.wait([asking, needed], return_when=asyncio.FIRST_COMPLETED)
            finally:
                asking.cancel()
                needed.cancel()
                await asyncio.wait([asking, needed])
            if not asking.cancelled():
                return asking.result()
            if needed.cancelled():
                # Its own job was stopped, as when the user cancels a model's download.
                raise asyncio.CancelledError

    async def _answer(self, preset_id: str, scope: Scope, macros: Mapping[str, str]) -> str:
        exchange = await self.asking.begin(
            preset_id, scope.character, macros, longest_answer=ANSWER_TOKENS
        )
        answer = await exchange.answer() if exchange else ""
        if not (exchange and exchange.is_cut):
            return answer
        if not answer:
            raise NagoriError(_("The model used up its tokens before it answered."))
        # Half a line can be a different fact.
        return answer.rpartition("\n")[0]

    def _is_in_the_way(self, preset_id: str) -> bool:
        sources, has_own = self.asking.sources, self.asking.presets[preset_id].api_config.use_custom
        if not (self.is_replying() and _is_local(sources.for_replies)):
            return False
        return has_own or _is_local(sources.for_tending or sources.built_in)

    async def _until(self, condition: Callable[[], bool]) -> None:
        met = asyncio.Event()
        unlisten = self.events.on(ReplyChanged, lambda _event: met.set())
        try:
            while not condition():
                await met.wait()
                met.clear()
        finally:
            unlisten()


def scope_of(where: Chat | Scope) -> Scope:
    return where.info.scope if isinstance(where, Chat) else where


async def load_facts() -> None:
    """Its patterns take long enough to compile that the window would stutter."""
    for name in ("acquaintance", "forgetting", "intake", "tidying"):
        await asyncio.to_thread(importlib.import_module, f"nagori.memory.facts.{name}")


def _is_local(source: Source) -> bool:
    return source.protocol == BUILT_IN or looks_local(source.url)
