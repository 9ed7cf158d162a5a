"""The diary's entries, and who may recall them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from nagori.companion.events import Events
from nagori.domain.chat import Scope
from nagori.domain.diary import Entry, Reader, Sharing
from nagori.domain.errors import NagoriError
from nagori.domain.memory import Item
from nagori.memory.passages import passages_of
from nagori.store import diary as stored
from nagori.store.home import Home
from nagori.store.scribe import Scribe
from nagori.store.trash import keep_copy


@dataclass(frozen=True)
class DiaryChanged:
    pass


class Diary:
    """`entries` is empty until `load`, which a character who may not recall it never causes."""

    def __init__(self, home: Home, scribe: Scribe, events: Events) -> None:
        self.entries: dict[str, Entry] = {}
        self.sharing = Sharing()
        self.is_loaded = False
        self._home, self._scribe, self._events = home, scribe, events
        self._busy = asyncio.Lock()
        self._knows_sharing = False
        self._cut: dict[str, tuple[Entry, list[Item]]] = {}
        self._passages: tuple[Item, ...] | None = None
        self._edition = 0

    async def load(self) -> None:
        await self.load_sharing()
        async with self._busy:
            if not self.is_loaded:
                found, faults = await asyncio.to_thread(stored.read_entries, self._home)
                self.entries, self.is_loaded = found | self.entries, True
                for fault in faults:
                    self._events.fault(fault)
                self._changed()

    async def load_sharing(self) -> None:
        """While its file is damaged, nobody recalls anything."""
        if self._knows_sharing:
            return
        async with self._busy:
            try:
                self.sharing = await asyncio.to_thread(stored.read_sharing, self._home)
            except NagoriError as error:
                self._events.fault(error)
            self._knows_sharing = True

    def _changed(self) -> None:
        self._passages, self._edition = None, self._edition + 1
        self._events.emit(DiaryChanged())

    def listed(self) -> list[Entry]:
        """The newest first."""
        return sorted(self.entries.values(), key=lambda it: (it.day, it.created), reverse=True)

    def write(self, entry: Entry) -> None:
        """For each keystroke. It is recalled at once, and on disk in a moment."""
        self.entries[entry.id] = entry
        self._scribe.save(stored.entry_path(self._home, entry.id), entry)
        self._changed()

    async def put(self, entry: Entry) -> None:
        """Store an entry now. A file that it replaces goes to the trash."""

        def store() -> None:
            if (path := stored.entry_path(self._home, entry.id)).exists():
                keep_copy(self._home, path)
            stored.write_entry(self._home, entry)

        await self._scribe.flush()
        await asyncio.to_thread(store)
        self.entries[entry.id] = entry
        self._changed()

    async def delete(self, entry_id: str) -> Callable[[], Awaitable[None]]:
        """Move an entry to the trash, and give the way back."""
        await self._scribe.flush()
        path = stored.entry_path(self._home, entry_id)
        trashed = await asyncio.to_thread(self._home.throw_away, path)
        self.entries.pop(entry_id, None)
        self._changed()
        return partial(self.take_back, trashed)

    async def take_back(self, trashed: Path) -> None:
        entry = await asyncio.to_thread(stored.read_entry, trashed)
        await asyncio.to_thread(self._home.take_back, trashed)
        self.entries[entry.id] = entry
        self._changed()

    def is_read_by(self, scope: Scope) -> bool:
        return scope.is_owners and Reader(scope.character, scope.universe) in self.sharing.readers

    async def let_read(self, reader: Reader, *, may: bool) -> None:
        def change(sharing: Sharing) -> Sharing:
            others = tuple(it for it in sharing.readers if it != reader)
            return replace(sharing, readers=others + (reader,) * may)

        await self._share(change)

    async def keep_private(self, entry_id: str, *, is_private: bool) -> None:
        def change(sharing: Sharing) -> Sharing:
            others = tuple(it for it in sharing.private if it != entry_id)
            return replace(sharing, private=others + (entry_id,) * is_private)

        await self._share(change)

    async def _share(self, change: Callable[[Sharing], Sharing]) -> None:
        def store() -> Sharing:
            # Read again, so that a damaged file is never written over.
            stored.write_sharing(self._home, sharing := change(stored.read_sharing(self._home)))
            return sharing

        async with self._busy:
            self.sharing, self._knows_sharing = await asyncio.to_thread(store), True
        self._changed()

    async def passages_for(self, scope: Scope) -> Sequence[Item]:
        """All that this scope may recall. The same object is returned until something changes."""
        await self.load_sharing()
        while self.is_read_by(scope):
            if self._passages is not None:
                return self._passages
            await self.load()
            edition, sharing = self._edition, self.sharing
            private = set(sharing.private)
            shared = [it for it in self.entries.values() if it.id not in private]
            passages = await asyncio.to_thread(self._cut_up, shared)
            if edition == self._edition:
                self._passages = passages
            elif sharing is self.sharing:
                # A long import changes the diary all the time, and a reply cannot wait for its end.
                return passages
        return ()

    def _cut_up(self, entries: Iterable[Entry]) -> tuple[Item, ...]:
        cut = {}
        for entry in entries:
            known = self._cut.get(entry.id)
            cut[entry.id] = known if known and known[0] is entry else (entry, passages_of(entry))
        self._cut = cut
        return tuple(passage for _entry, passages in cut.values() for passage in passages)
