"""One character's memory: the ledger, read against the chats as they stand now."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from pathlib import Path

from msgspec.structs import replace

from nagori.domain.chat import Scope
from nagori.domain.logs import MEMORY
from nagori.domain.memory import Change, Origin
from nagori.memory.discretion import discreet
from nagori.memory.fold import Fold
from nagori.memory.history import History
from nagori.memory.kept import Kept
from nagori.memory.state import Memory
from nagori.store.ledger import Ledger
from nagori.store.shelf import Shelf

Circle = tuple[str, str]


class Mind:
    """Making one blocks. After that it belongs to the event loop."""

    def __init__(
        self, shelf: Shelf, folder: Path, cache: Path, language: Callable[[], str]
    ) -> None:
        self._kept = Kept(shelf, cache)
        self._language = language
        self._busy = asyncio.Lock()
        self._load(folder)

    def _load(self, folder: Path) -> None:
        ledger = Ledger(folder)
        histories: defaultdict[Circle, History] = defaultdict(History)
        for change in ledger.changes:
            histories[change.universe, change.audience].add(change)
        self.ledger, self._histories = ledger, histories
        self._latest: dict[Circle, tuple[int, Memory]] = {}

    async def _refresh(self) -> None:
        if not self.ledger.is_current():
            await asyncio.to_thread(self._load, self.ledger.folder)

    @property
    def circles(self) -> list[Circle]:
        """Each universe and audience that has a memory."""
        return [circle for circle, history in self._histories.items() if history.changes]

    def history(self, scope: Scope) -> History:
        return self._histories[scope.circle]

    async def memory(
        self, scope: Scope, *, without: Set[str] = frozenset(), before: str = ""
    ) -> Memory:
        """What counts now. The same object is returned until something changes.

        `without` has the marks of messages to treat as not kept, and `before` a change to stop at.
        """
        async with self._busy:
            await self._refresh()
            history = self.history(scope)
            kept, hidden = await self._kept.among(history.named, scope)
            lost = history.named.keys() - kept
            lost |= history.marks_of(history.forgotten)
            left_out = history.named.keys() & without
            size, known = self._latest.get(scope.circle, (0, Memory(Fold())))
            state = (len(history.changes), lost | left_out, hidden, self._language())
            if state == (size, known.lost, known.hidden, known.language) and not before:
                return known
            memory = await asyncio.to_thread(_recount, history, known.fold, *state[1:], before)
            if not before:
                self._latest[scope.circle] = (state[0], memory)
            return memory

    async def holder(self, origin: Origin, scope: Scope) -> str | None:
        """A chat that keeps this message: its own, or else a branch of that."""
        await self.memory(scope)
        holders = self._kept.holders(origin.mark, scope)
        return origin.chat if origin.chat in holders else next(iter(holders), None)

    async def commit(self, scope: Scope, *changes: Change) -> None:
        """Write changes to the ledger. They are on disk when this returns."""
        universe, audience = scope.circle
        placed = [replace(it, universe=universe, audience=audience) for it in changes]
        # A thread cannot be cancelled, so the history must follow the write whatever happens.
        await asyncio.shield(self._append(scope, placed))

    async def _append(self, scope: Scope, changes: Sequence[Change]) -> None:
        async with self._busy:
            await self._refresh()
            _size, known = self._latest.get(scope.circle, (0, Memory(Fold())))
            changes = await asyncio.to_thread(lambda: [discreet(it, known) for it in changes])
            await asyncio.to_thread(self.ledger.append, changes)
            for change in changes:
                self.history(scope).add(change)
                counts = (len(change.steps), len(change.refused), len(change.sources))
                MEMORY.note("A change by %s: %s steps, %s refused, %s sources", change.by, *counts)

    async def close(self) -> None:
        async with self._busy:
            await asyncio.to_thread(self._kept.save)


def _recount(
    history: History, known: Fold, lost: Set[str], hidden: Set[str], language: str, before: str
) -> Memory:
    counting, done = list(history.counting(lost, before)), len(known.changes)
    if counting[:done] != known.changes:
        known, done = Fold(), 0
    memory = Memory(known.after(counting[done:]), lost, language, hidden=hidden)
    # Worked out here, so that the window's thread finds it ready.
    _ready = memory.sheets
    return memory
