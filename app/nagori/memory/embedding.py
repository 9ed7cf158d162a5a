"""Giving an archive's messages and memories their vectors, a few at a time, newest first."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from nagori.domain.chat import Transcript
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report, in_executor
from nagori.memory.archive import Archive

if TYPE_CHECKING:
    from nagori.recall.meaning.encoder import Encoder
    from nagori.recall.meaning.vectors import Backlog

T = TypeVar("T")

BATCH = 8
"""Messages between two chances to stop."""
FEW = 64
"""A backlog of no more than this is not worth showing."""

log = logging.getLogger(__name__)


@dataclass
class Embedding:
    """One pass over one space. The model runs on `thread`, so the index's own stays free."""

    archive: Archive
    items: Mapping[str, Transcript]
    space: str
    encoder: Encoder
    thread: Executor
    must_stop: Callable[[], bool]
    _unreadable: set[str] = field(default_factory=set)

    async def run(self, report: Report) -> None:
        """Go on until nothing is missing or it `must_stop`. Raises `OSError`."""
        await self._open()
        is_shown = False
        while not self.must_stop() and (backlog := await self._backlog()).newest:
            is_shown |= backlog.missing > FEW
            done = backlog.total - backlog.missing
            for chat, wanted in backlog.newest.items():
                for first in range(0, len(wanted), BATCH):
                    if is_shown:
                        report(Progress(_("Reading memories for meaning"), done, backlog.total))
                    batch = wanted[first : first + BATCH]
                    if self.must_stop() or not await self._embed(chat, batch):
                        break
                    done += len(batch)

    async def _aside(self, work: Callable[[], T]) -> T:
        return await in_executor(self.thread, work)

    async def _open(self) -> None:
        while not await self._try_to_open():
            pass

    async def _try_to_open(self) -> bool:
        if await self.archive.use(lambda index: index.vectors.is_open(self.space, self.encoder)):
            return True
        # Opening erases the vectors of whatever the index lacks, so it must lack nothing.
        await self.archive.catch_up()
        read = await self.archive.use(lambda index: index.vectors.opening(self.space, self.encoder))
        adopt = await self._aside(read)
        return await self.archive.use(lambda _index: adopt())

    async def _backlog(self) -> Backlog:
        from nagori.recall.layout import ITEMS
        from nagori.recall.meaning.embedding import ROUND

        def is_readable(chat: str) -> bool:
            is_at_hand = chat in self.items or not chat.startswith(ITEMS)
            return is_at_hand and chat not in self._unreadable

        return await self.archive.use(
            lambda index: index.vectors.backlog(self.space, self.encoder, ROUND, is_readable)
        )

    async def _embed(self, chat: str, batch: list[tuple[int, int]]) -> bool:
        """False if the chat has changed or cannot be read, which leaves it to the next pass."""
        from nagori.recall.meaning.embedding import embed

        positions, digests = [at for at, _digest in batch], [digest for _at, digest in batch]
        held = self.items.get(chat) or await self.archive.transcript(chat)
        try:
            if held and all(at < len(held) and held.digests[at] == it for at, it in batch):
                vectors = await self._aside(lambda: embed(self.encoder, held, positions))
                await self.archive.use(
                    lambda index: index.vectors.add(self.space, self.encoder, digests, vectors)
                )
                return True
        except NagoriError as error:
            log.warning("%s", error)
        self._unreadable.add(chat)
        return False
