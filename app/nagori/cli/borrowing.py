"""Reaching a home for one errand at a time, without ever keeping it from anyone.

If a process owns the home, it runs the errand. Otherwise the home is opened for that errand alone,
and given up at once if another process asks for it.
"""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import msgspec

from nagori.cli.owner import ERRAND, POLL_SECONDS, is_requested, visit
from nagori.cli.start import OWNER_SECONDS, system_locale, unanswered
from nagori.companion.companion import Companion
from nagori.companion.jobs import explained
from nagori.domain.errors import NagoriError
from nagori.server.mcp.answering import answer
from nagori.server.mcp.errands import Errand
from nagori.store.home import Home
from nagori.store.migrations import make_ready

if TYPE_CHECKING:
    from nagori.recall.meaning.encoder import Encoder

GRACE_SECONDS = 0.3
"""An errand that is over by then is not worth interrupting."""


class _Reply:
    """Takes what the owner would write to a terminal."""

    def __init__(self) -> None:
        self.result = self.fault = ""

    def out(self, text: str) -> None:
        self.result += text

    def err(self, text: str) -> None:
        self.fault = text

    def wait_for_line(self) -> str:
        return ""


class Courier:
    def __init__(self, home: Home) -> None:
        self._home = home
        # On a thread and a loop of its own, an errand is not torn off when its client cancels.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="errands")
        self._encoders: dict[str, Encoder] = {}
        """They take long to load, and hold nothing in the home."""

    async def send(self, errand: Errand) -> str:
        try:
            return await asyncio.wrap_future(self._thread.submit(self._deliver, errand))
        except Exception as error:
            raise explained(error) from None

    def _deliver(self, errand: Errand) -> str:
        deadline = time.monotonic() + OWNER_SECONDS
        while time.monotonic() < deadline:
            if is_requested(self._home) or not (lock := self._home.claim()):
                result = self._ask_owner(errand)
            else:
                try:
                    make_ready(self._home)
                    result = asyncio.run(self._borrow(errand))
                finally:
                    lock.release()
            if result is not None:
                return result
            time.sleep(POLL_SECONDS / 2)
        raise unanswered(self._home)

    def _ask_owner(self, errand: Errand) -> str | None:
        reply = _Reply()
        try:
            code = visit(self._home, [ERRAND, msgspec.json.encode(errand).decode()], reply)
        except NagoriError:
            # It was closed meanwhile, and the errand can safely be run again.
            return None
        if code:
            raise NagoriError(reply.fault)
        return None if code is None else reply.result

    async def _borrow(self, errand: Errand) -> str | None:
        """`None` if it had to give way."""
        companion = Companion(self._home)
        companion.speak(system_locale())
        if companion.vectors.is_on:
            companion.library.encoders.update(self._encoders)
        work = asyncio.create_task(_open_and_answer(companion, errand))
        try:
            await asyncio.wait([work], timeout=GRACE_SECONDS)
            while not (work.done() or is_requested(self._home)):
                await asyncio.wait([work], timeout=POLL_SECONDS)
            work.cancel()
            await asyncio.wait([work])
            return None if work.cancelled() else work.result()
        finally:
            self._encoders = dict(companion.library.encoders)
            await companion.close()


async def _open_and_answer(companion: Companion, errand: Errand) -> str:
    await companion.open(with_plugins=False)
    return await answer(companion, errand)
