"""Saving small files that change often, such as settings and drafts, without waiting for them."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from nagori.domain.errors import NagoriError
from nagori.store.files import readable_json, replace_file


class Scribe:
    """Writes in a thread. Of several versions of a file that are waiting, only the last is kept."""

    def __init__(self, on_fault: Callable[[NagoriError], None]) -> None:
        self._on_fault = on_fault
        self._waiting: dict[Path, bytes] = {}
        self._failed: dict[Path, bytes] = {}
        self._task: asyncio.Task[None] | None = None

    def save(self, path: Path, value: object) -> None:
        self._waiting[path] = readable_json(value)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        while self._waiting:
            path, data = self._waiting.popitem()
            try:
                await asyncio.to_thread(replace_file, path, data)
            except NagoriError as error:
                if path not in self._failed:
                    self._on_fault(error)
                self._failed[path] = data
            else:
                self._failed.pop(path, None)

    async def flush(self) -> None:
        """Wait until everything is on disk. What failed is tried once more, and may raise."""
        if self._task:
            await self._task
        while self._failed:
            await asyncio.to_thread(replace_file, *self._failed.popitem())
