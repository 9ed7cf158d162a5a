"""The owner's boundaries, in one file that no tool can change unasked."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from msgspec import Struct

from nagori.domain.chat import Scope
from nagori.domain.errors import NagoriError
from nagori.domain.handoffs import Boundary
from nagori.domain.i18n import _
from nagori.store.files import (
    FORMAT,
    read_json,
    readable_json,
    refuse_newer,
    replace_file,
    stamp_of,
)
from nagori.store.home import Home
from nagori.store.trash import Scrap, keep_scrap
from nagori.workspace.boundaries.clauses import without_never

LONGEST = 300
MOST = 1000


class _File(Struct):
    format: int = FORMAT
    boundaries: list[Boundary] = []


class Boundaries:
    def __init__(self, home: Home, path: Path) -> None:
        self._home, self._path = home, path
        self._read: tuple[str, list[Boundary]] = ("", [])
        self._changing = asyncio.Lock()

    async def all(self) -> list[Boundary]:
        """A file that cannot be read raises, so nothing runs as if there were none."""
        if not self._path.exists():
            return []
        if (stamp := stamp_of(self._path)) != self._read[0]:
            file = await asyncio.to_thread(read_json, self._path, _File)
            refuse_newer(self._path, file.format)
            self._read = stamp, file.boundaries
        return list(self._read[1])

    async def holding(self, scope: Scope) -> list[Boundary]:
        return [it for it in await self.all() if it.holds_in(scope)]

    async def add(self, offered: Sequence[Boundary]) -> list[Boundary]:
        """Returns those that were not there already."""
        added: list[Boundary] = []

        def with_new(kept: list[Boundary]) -> list[Boundary]:
            for new in map(checked, offered):
                if not any(_covers(old, new) for old in (*kept, *added)):
                    added.append(new)
            return kept + added

        await self._change(with_new)
        return added

    async def put(self, boundary: Boundary) -> None:
        """Add one, or replace the one with its id. Only for the owner, like `remove`."""
        await self._change(
            lambda kept: [*({it.id: it for it in kept} | {boundary.id: checked(boundary)}).values()]
        )

    async def remove(self, ids: Collection[str]) -> None:
        for lifted in (it for it in await self.all() if it.id in ids):
            await asyncio.to_thread(keep_scrap, self._home, Scrap("boundary", lifted.never, lifted))
        await self._change(lambda kept: [it for it in kept if it.id not in ids])

    async def _change(self, change: Callable[[list[Boundary]], list[Boundary]]) -> None:
        async with self._changing:
            if (changed := change(kept := await self.all())) == kept:
                return
            if len(changed) > max(MOST, len(kept)):
                raise NagoriError(_("There can be at most {count} boundaries.").format(count=MOST))
            data = readable_json(_File(FORMAT, changed))
            await asyncio.to_thread(replace_file, self._path, data)
            self._read = stamp_of(self._path), changed


def checked(boundary: Boundary) -> Boundary:
    if not 0 < len(boundary.never.strip()) <= LONGEST:
        raise NagoriError(_("A boundary has from 1 to {count} characters.").format(count=LONGEST))
    return boundary


def _covers(old: Boundary, new: Boundary) -> bool:
    one, other = (without_never(it.never).casefold().replace("¦", "|") for it in (old, new))
    return one == other and old.holds_in(Scope(new.character, project=new.project))
