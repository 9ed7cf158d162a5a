"""Saving small files that change often, such as settings and drafts, without waiting for them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from nagori.domain.errors import NagoriError
from nagori.store.files import readable_json, replace_file

GATHER_SECONDS = 0.4
"""So that typing or dragging a slider is not a write for every step."""


class Scribe:
    """Writes in a thread. Of several versions of a file that are waiting, only the last is kept."""

    def __init__(self, on_fault: Callable[[NagoriError], None]) -> None:
        self._on_fault = on_fault
        self._waiting: dict[Path, object] = {}
        self._failed: dict[Path, object] = {}
        self._hurry = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    def save(self, path: Path, value: object) -> None:
        self._waiting[path] = value
        if self._task is None or self._task.done():
            self._hurry.clear()
            self._task = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._hurry.wait(), GATHER_SECONDS)
        while self._waiting:
            path, value = self._waiting.popitem()
            try:
                await _write(path, value)
            except NagoriError as error:
                if path not in self._failed:
                    self._on_fault(error)
                self._failed[path] = value
            else:
                self._failed.pop(path, None)

    async def flush(self) -> None:
        """Wait until everything is on disk. What failed is tried once more, and may raise."""
        self._hurry.set()
        if self._task:
            await asyncio.shield(self._task)
        while self._failed:
            await _write(*self._failed.popitem())


async def _write(path: Path, value: object) -> None:
    await asyncio.to_thread(replace_file, path, readable_json(value))
