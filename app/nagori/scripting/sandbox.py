"""A QuickJS engine with no way out: text goes in, text comes back, within limits."""

import threading
import time
import weakref
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cache
from importlib.resources import files
from queue import SimpleQueue
from typing import Any

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _

MEMORY_BYTES = 128 * 2**20
STACK_BYTES = 512 * 2**10
GRACE_SECONDS = 3.0
"""How long past its limit a built-in call that cannot be interrupted is waited for."""

_Call = tuple[str, float, "Future[str]"]


class Stopped(NagoriError):
    """The code met a limit. The sandbox is of no further use."""


@cache
def javascript(name: str) -> str:
    """One of this package's JavaScript files."""
    return files("nagori.scripting").joinpath(name).read_text(encoding="utf-8")


class Sandbox:
    """The last of `sources` evaluates to a function that takes a message, or "" to give the answer.

    An engine crashes if two threads ever touch it, so each has a thread of its own.
    """

    def __init__(self, sources: Sequence[str]) -> None:
        try:
            import quickjs
        except ImportError as error:
            message = _("The JavaScript engine, quickjs-ng, is not available on this computer.")
            raise NagoriError(message) from error
        self._calls: SimpleQueue[_Call | None] = SimpleQueue()
        arguments = quickjs, sources, self._calls
        threading.Thread(target=_serve, args=arguments, name="sandbox", daemon=True).start()
        weakref.finalize(self, self._calls.put, None)

    def exchange(self, message: str, seconds: float) -> str:
        """Send `message`, let every promise run, and receive the answer."""
        answer: Future[str] = Future()
        self._calls.put((message, seconds, answer))
        try:
            return answer.result(max(seconds, 0) + GRACE_SECONDS)
        except TimeoutError:
            raise Stopped(_("It took too long.")) from None


def _serve(quickjs: Any, sources: Sequence[str], calls: "SimpleQueue[_Call | None]") -> None:
    context = quickjs.Context()
    context.set_memory_limit(MEMORY_BYTES)
    context.set_max_stack_size(STACK_BYTES)
    *_libraries, door = map(context.eval, sources)
    for message, seconds, answer in iter(calls.get, None):
        try:
            answer.set_result(_exchange(context, door, message, time.monotonic() + seconds))
        except (TimeoutError, quickjs.JSException, UnicodeError, MemoryError) as error:
            is_late = isinstance(error, TimeoutError) or "interrupted" in str(error)
            reason = _("It took too long.") if is_late else _("It used too much memory.")
            answer.set_exception(Stopped(reason))


def _exchange(context: Any, door: Any, message: str, deadline: float) -> str:
    def limit() -> None:
        # The engine's limit starts afresh with every call into it.
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        context.set_time_limit(left)

    limit()
    door(message)
    limit()
    while context.execute_pending_job():
        limit()
    return str(door(""))
