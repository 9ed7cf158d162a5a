"""A character's file of records."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from nagori.domain.handoffs import Record
from nagori.domain.progress import to_the_end
from nagori.store.files import (
    FORMAT,
    read_json,
    readable_json,
    refuse_newer,
    replace_file,
    stamp_of,
)


class Pages(Struct, frozen=True):
    format: int = FORMAT
    records: tuple[Record, ...] = ()
    undone: tuple[str, ...] = ()
    """Replies that were cited as evidence and then undone. Their checkpoints do not last."""


class Book:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._read = "", Pages()
        self._changing = asyncio.Lock()

    async def read(self) -> Pages:
        if not self._path.exists():
            return Pages()
        if (stamp := stamp_of(self._path)) != self._read[0]:
            pages = await asyncio.to_thread(read_json, self._path, Pages)
            refuse_newer(self._path, pages.format)
            self._read = stamp, pages
        return self._read[1]

    async def change(self, change: Callable[[Pages], Pages]) -> None:
        async def save() -> None:
            async with self._changing:
                if (pages := change(old := await self.read())) != old:
                    await asyncio.to_thread(lambda: replace_file(self._path, readable_json(pages)))
                    self._read = stamp_of(self._path), pages

        await to_the_end(save())
