"""Whose words a request carries, where it goes, and work that is to leave no record."""

from collections.abc import Iterator, Set
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from nagori.domain.errors import NagoriError

Whose = Set[str]
"""The ids of the characters whose words a request may carry. An empty one is refused."""

NOBODY: Whose = frozenset({"/nobody"})
"""For fixed words, such as a test's. No folder can have this name, so no character can."""
ANYBODY: Whose = frozenset({"/anybody"})
"""For words that another program hands in, which it may have had from any character."""


class Outlet(NamedTuple):
    """Somewhere that words can be sent."""

    name: str
    is_local: bool = False


class KeptLocalError(NagoriError):
    """Nothing was sent."""


fleeting_chats: set[str] = set()
"""The ids of the off-the-record chats that are open in this process."""

_unrecorded = ContextVar("unrecorded", default=False)


def is_unrecorded() -> bool:
    """Whether the work at hand is for an off-the-record chat, so no log or cache may be written."""
    return _unrecorded.get()


def may_log_to_file() -> bool:
    """Qt and the web engine log from outside any task, so there is no telling for which chat."""
    return not (fleeting_chats or is_unrecorded())


@contextmanager
def unrecorded(is_so: bool = True) -> Iterator[None]:
    """It also holds for the tasks and the threaded work that are begun inside."""
    token = _unrecorded.set(is_so)
    try:
        yield
    finally:
        _unrecorded.reset(token)
