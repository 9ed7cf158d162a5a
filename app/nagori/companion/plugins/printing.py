"""Keeps what a package prints out of standard output, where programs read a command's result."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TextIO

_is_package = ContextVar("is_package", default=False)


class _Output:
    """Unlike `redirect_stdout`, it leaves alone the tasks and threads that run meanwhile."""

    def __init__(self, own: TextIO) -> None:
        self._own = own

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr if _is_package.get() and sys.stderr else self._own, name)


@contextmanager
def printing_aside() -> Iterator[None]:
    # The packaged window has no streams.
    if sys.stdout and not isinstance(sys.stdout, _Output):
        sys.stdout = _Output(sys.stdout)
    before = _is_package.set(True)
    try:
        yield
    finally:
        _is_package.reset(before)
