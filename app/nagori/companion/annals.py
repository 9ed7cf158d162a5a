"""Each character's memory history: keeping it, reading it, and rolling back through the ledger."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from nagori.companion.memories import Undoing
from nagori.companion.solo import Solo
from nagori.domain.chat import Scope, now
from nagori.domain.errors import NagoriError
from nagori.domain.memory import Change
from nagori.domain.progress import Report, unreported
from nagori.memory import versions
from nagori.memory.differences import Difference, difference
from nagori.memory.versions import Day, Past
from nagori.store.annals import FOLDER, Annals, annals_of
from nagori.store.cache import read_cached, write_cached
from nagori.store.files import stamp_of

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

T = TypeVar("T")


class MemoryHistory:
    def __init__(self, companion: "Companion", solo: Solo) -> None:
        self._companion, self._home, self._solo = companion, companion.home, solo

    async def _using(
        self, character: str, use: Callable[[Annals, Report], T], report: Report = unreported
    ) -> T:
        def work(report: Report) -> T:
            self._companion.characters[character]  # One who was deleted must not get a folder.
            with annals_of(self._home.characters / character) as annals:
                return use(annals, report)

        return await self._solo.run(work, report)

    async def record_all(self) -> list[NagoriError]:
        """A character who has not changed is not even opened. One's fault costs no other."""
        faults = []
        for character in list(self._companion.characters.all):
            cache = self._home.cache / "history" / character.id
            try:
                stamps = await asyncio.to_thread(self._stamps, character.id)
                if stamps and stamps != await asyncio.to_thread(read_cached, cache, list[str]):
                    await self.record(character.id)
                    stamps[0] = FOLDER
                    await asyncio.to_thread(write_cached, cache, stamps)
            except NagoriError as error:
                faults.append(error)
        return faults

    def _stamps(self, character: str) -> list[str]:
        """None for a character who remembers nothing."""
        ledger: list[Path] = sorted(self._home.memory(character).glob("ledger/*.jsonl"))
        chats = sorted(self._home.chats(character).glob("*.jsonl"))
        history = FOLDER * (self._home.characters / character / FOLDER).exists()
        return [history, *map(stamp_of, ledger + chats)] if ledger else []

    async def record(self, character: str, report: Report = unreported) -> None:
        mind = await self._companion.library.mind(character)
        memories = {it: await mind.memory(Scope(character, *it)) for it in mind.circles}
        changes = [it for it in mind.ledger.changes if (it.universe, it.audience) in memories]

        def record(annals: Annals, report: Report) -> None:
            versions.record(annals, changes, memories, now(), report)

        await self._using(character, record, report)

    async def days(self, scope: Scope, report: Report = unreported) -> list[Day]:
        await self._companion.memories.of(scope)  # It takes in the files edited by hand.
        await self.record(scope.character, report)
        return await self._using(scope.character, lambda it, _: versions.days_of(it, scope.circle))

    async def _past(self, scope: Scope, day: Day | None) -> Past:
        return await self._using(scope.character, lambda it, _: versions.read_past(it, day))

    async def between(self, scope: Scope, before: Day | None, day: Day) -> Difference:
        pasts = await self._past(scope, before), await self._past(scope, day)
        return await asyncio.to_thread(difference, *pasts, await self._companion.memories.of(scope))

    async def if_rolled_back(self, scope: Scope, day: Day | None) -> Difference:
        past, memory = await self._past(scope, day), await self._companion.memories.of(scope)
        return await asyncio.to_thread(lambda: difference(Past.of(memory), past, memory))

    async def roll_back(self, scope: Scope, day: Day | None) -> Undoing | None:
        """As one change of the ledger; `None` if nothing differs."""
        past, memory = await self._past(scope, day), await self._companion.memories.of(scope)
        if not (steps := await asyncio.to_thread(versions.steps_back, memory, past)):
            return None
        note = str(day.at.astimezone().date()) if day else ""
        change = Change(by="rollback", steps=tuple(steps), note=note)
        return await self._companion.memories.commit(scope, change)
