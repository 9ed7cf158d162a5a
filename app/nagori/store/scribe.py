"""Saving small files that change often, such as settings and drafts, without waiting for them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from nagori.domain.errors import NagoriError
from nagori.store.files import readable_json, replace_file

GATHER_SECONDS = 0.4
"""So that typing or dragging a slider is not a write for every step."""
RETRY_SECONDS = 10


class Scribe:
    """Writes in a thread. Of several versions of a file that are waiting, only the last is kept."""

    def __init__(self, on_fault: Callable[[NagoriError], None]) -> None:
        self._on_fault = on_fault
        self._waiting: dict[Path, object] = {}
        self._failed: dict[Path, tuple[object, NagoriError]] = {}
        self._hurry = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._retry: asyncio.TimerHandle | None = None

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
                self._failed[path] = value, error
            else:
                self._failed.pop(path, None)
        if self._retry:
            self._retry.cancel()
        if self._failed:
            self._retry = asyncio.get_running_loop().call_later(RETRY_SECONDS, self._try_again)

    def _try_again(self) -> None:
        for path, (value, _error) in self._failed.items():
            self.save(path, self._waiting.get(path, value))

    async def flush(self) -> None:
        """Wait until everything is on disk. What failed is tried once more, and may raise."""
        await self._hasten()
        if self._failed:
            self._try_again()
            await self._hasten()
        for _value, error in self._failed.values():
            raise error

    async def close(self) -> None:
        """Afterwards the home may be someone else's, so nothing is tried again."""
        try:
            await self.flush()
        finally:
            self._failed.clear()

    async def _hasten(self) -> None:
        self._hurry.set()
        if self._task:
            await asyncio.shield(self._task)


async def _write(path: Path, value: object) -> None:
    await asyncio.to_thread(replace_file, path, readable_json(value))
