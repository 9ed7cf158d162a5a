"""Which messages are kept: on the active path of some chat. It opens only chats that changed."""

import logging
from array import array
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nagori.domain.chat import Scope, digests_of
from nagori.domain.errors import NagoriError
from nagori.store.cache import read_cached, write_cached
from nagori.store.shelf import Shelf

log = logging.getLogger(__name__)


@dataclass
class _Path:
    stamp: str = ""
    digests: "array[int]" = field(default_factory=lambda: array("q"))
    held: set[str] = field(default_factory=set)
    """Those of the watched marks that are on it."""
    hidden: set[str] = field(default_factory=set)
    """Those of them that it hides from the model."""

    def note(self, watched: Mapping[int, str], start: int = 0) -> None:
        for digest in filter(watched.__contains__, self.digests[start:]):
            self.held.add(watched[digest])
            if digest % 2:
                self.hidden.add(watched[digest])


class Kept:
    """Making one and `save` block."""

    def __init__(self, shelf: Shelf, cache: Path) -> None:
        self._shelf, self._cache = shelf, cache
        saved = read_cached(cache, dict[str, tuple[str, bytes]]) or {}
        self._paths = {id: _Path(stamp, array("q", data)) for id, (stamp, data) in saved.items()}
        self._marks: set[str] = set()
        self._watched: dict[int, str] = {}
        self._changed = False

    async def among(self, marks: Collection[str], scope: Scope) -> tuple[set[str], set[str]]:
        """Those of `marks` that this scope's chats keep, and those of them that none shows."""
        if not marks:
            return set(), set()
        self._watch(set(marks) - self._marks)
        kept: set[str] = set()
        hidden: set[str] = set()
        for summary in list(self._shelf.summaries.values()):
            if summary.scope.circle == scope.circle:
                path = self._paths.setdefault(summary.id, _Path())
                if path.stamp != summary.stamp:
                    await self._follow(summary.id, path)
                if hidden or path.hidden:
                    hidden -= (hidden & path.held) - path.hidden
                    hidden |= path.hidden - kept
                kept |= path.held
        return kept, hidden

    def holders(self, mark: str, scope: Scope) -> list[str]:
        chats = (id for id, it in self._shelf.summaries.items() if it.scope.circle == scope.circle)
        return [id for id in chats if id in self._paths and mark in self._paths[id].held]

    def _watch(self, marks: set[str]) -> None:
        if new := {digest: mark for mark in marks for digest in digests_of(int(mark, 16))}:
            self._marks |= marks
            self._watched |= new
            for path in self._paths.values():
                path.note(new)

    async def _follow(self, chat_id: str, path: _Path) -> None:
        try:
            chat = await self._shelf.open(chat_id)
        except NagoriError as error:
            # A log that cannot be read just now has taken nothing back.
            log.warning("%s", error)
            return
        digests, known = array("q", chat.transcript().digests), len(path.digests)
        if digests[:known] != path.digests:
            path.held, path.hidden, known = set(), set(), 0
        path.stamp, path.digests, self._changed = chat.stamp, digests, True
        path.note(self._watched, known)

    def save(self) -> None:
        if self._changed:
            listed = ((id, it) for id, it in self._paths.items() if id in self._shelf.summaries)
            write_cached(self._cache, {id: (it.stamp, it.digests.tobytes()) for id, it in listed})
