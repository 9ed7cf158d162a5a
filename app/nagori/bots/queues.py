"""Each channel's work is done in the order in which it came, apart from the other channels'."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

Work = Callable[[], Awaitable[object]]


class Queues:
    def __init__(self, on_fault: Callable[[Exception], object]) -> None:
        self._on_fault = on_fault
        self._waiting: dict[str, deque[Work]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    def add(self, channel: str, work: Work) -> None:
        if channel not in self._waiting:
            self._waiting[channel] = deque()
            self._tasks.add(task := asyncio.create_task(self._drain(channel)))
            task.add_done_callback(self._tasks.discard)
        self._waiting[channel].append(work)

    async def _drain(self, channel: str) -> None:
        waiting = self._waiting[channel]
        while waiting:
            try:
                await waiting.popleft()()
            except Exception as error:
                self._on_fault(error)
        del self._waiting[channel]

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._waiting.clear()
