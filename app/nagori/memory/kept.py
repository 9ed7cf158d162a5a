"""Which messages are kept: on the active path of some chat. It opens only chats that changed."""

import logging
from array import array
from collections.abc import Collection, Iterable, Sequence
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


class Kept:
    """Making one and `save` block."""

    def __init__(self, shelf: Shelf, cache: Path) -> None:
        self._shelf, self._cache = shelf, cache
        saved = read_cached(cache, dict[str, tuple[str, bytes]]) or {}
        self._paths = {id: _Path(stamp, array("q", data)) for id, (stamp, data) in saved.items()}
        self._marks: set[str] = set()
        self._watched: dict[int, str] = {}
        self._changed = False

    async def among(self, marks: Collection[str], scope: Scope) -> set[str]:
        """Those of `marks` that the chats of this scope's universe and audience keep."""
        if not marks:
            return set()
        self._watch(set(marks) - self._marks)
        kept: set[str] = set()
        for summary in list(self._shelf.summaries.values()):
            if summary.scope.circle == scope.circle:
                path = self._paths.setdefault(summary.id, _Path())
                if path.stamp != summary.stamp:
                    await self._follow(summary.id, path)
                kept |= path.held
        return kept

    def holders(self, mark: str, scope: Scope) -> list[str]:
        chats = (id for id, it in self._shelf.summaries.items() if it.scope.circle == scope.circle)
        return [id for id in chats if id in self._paths and mark in self._paths[id].held]

    def _watch(self, marks: set[str]) -> None:
        if new := {digest: mark for mark in marks for digest in digests_of(int(mark, 16))}:
            self._marks |= marks
            self._watched |= new
            for path in self._paths.values():
                path.held.update(_found(new, path.digests))

    async def _follow(self, chat_id: str, path: _Path) -> None:
        try:
            chat = await self._shelf.open(chat_id)
        except NagoriError as error:
            # A log that cannot be read just now has taken nothing back.
            log.warning("%s", error)
            return
        digests, known = array("q", chat.transcript().digests), len(path.digests)
        if digests[:known] != path.digests:
            path.held, known = set(), 0
        path.held.update(_found(self._watched, digests[known:]))
        path.stamp, path.digests, self._changed = chat.stamp, digests, True

    def save(self) -> None:
        if self._changed:
            listed = ((id, it) for id, it in self._paths.items() if id in self._shelf.summaries)
            write_cached(self._cache, {id: (it.stamp, it.digests.tobytes()) for id, it in listed})


def _found(watched: dict[int, str], digests: Sequence[int]) -> Iterable[str]:
    return map(watched.__getitem__, filter(watched.__contains__, digests))
