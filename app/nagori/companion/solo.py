"""Blocking work that takes turns, and that has really stopped once it is cancelled."""

import asyncio
import threading
from collections.abc import Callable
from typing import TypeVar

from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report, in_thread, to_the_end, unreported

T = TypeVar("T")


class Solo:
    def __init__(self) -> None:
        self._turn, self._working = asyncio.Lock(), threading.Lock()

    async def run(self, work: Callable[[Report], T], report: Report = unreported) -> T:
        def guarded(report: Report) -> T:
            with self._working:
                report(Progress(""))
                return work(report)

        def relay(progress: Progress) -> None:
            if progress.label:
                report(progress)

        if self._turn.locked():
            report(Progress(_("Waiting for the backup that is under way")))
        async with self._turn:
            try:
                return await in_thread(guarded, relay)
            except asyncio.CancelledError:
                # An overhaul may be waiting to rewrite what the thread is still reading.
                await to_the_end(asyncio.to_thread(self._wait))
                raise

    def _wait(self) -> None:
        with self._working:
            pass
