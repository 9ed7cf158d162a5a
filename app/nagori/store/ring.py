"""The last 500 things that were logged, kept in memory for the viewer and for reports."""

import logging
import sys
import threading
import traceback
from collections import deque
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any

from msgspec import Struct

from nagori.domain.logs import PREFIX, Public

MOST_ENTRIES = 500
LONGEST_TEXT = 8000
WITHHELD = "…"

_MOST_CAUSES, _MOST_FRAMES = 6, 30
_ESCAPED = logging.getLogger("nagori.uncaught")


class Failure(Struct, frozen=True, omit_defaults=True):
    """An exception without its message, which may quote anything."""

    kind: str
    frames: tuple[str, ...]
    errno: int = 0


class Outline(Struct, frozen=True, omit_defaults=True):
    """All that a report may say of an entry. Each word in it comes from code."""

    place: str
    text: str = ""
    failures: tuple[Failure, ...] = ()


class Entry(Struct, frozen=True):
    number: int
    at: datetime
    level: int
    module: str
    """A log module's id, `qt`, or `other`."""
    text: str
    outline: Outline


class Ring(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._entries: deque[Entry] = deque(maxlen=MOST_ENTRIES)
        self.changes = 0

    @property
    def entries(self) -> list[Entry]:
        return list(self._entries.copy())

    def clear(self) -> None:
        self._entries.clear()
        self.changes += 1

    def emit(self, record: logging.LogRecord) -> None:
        try:
            text = self.format(record)
        except Exception:
            text = str(record.msg)
        if len(text) > LONGEST_TEXT:
            # A traceback ends with what matters most.
            text = f"{text[: LONGEST_TEXT // 2]}\n{WITHHELD}\n{text[-LONGEST_TEXT // 2 :]}"
        is_module = record.name.startswith(PREFIX)
        module = record.name.removeprefix(PREFIX) if is_module else "other"
        at = datetime.fromtimestamp(record.created).astimezone()
        outline = _outline(record, is_literal=is_module)
        self.changes += 1
        self._entries.append(Entry(self.changes, at, record.levelno, module, text, outline))


def _outline(record: logging.LogRecord, *, is_literal: bool) -> Outline:
    values = record.args if isinstance(record.args, tuple) else ()
    pieces = str(record.msg).split("%s") if is_literal else [""]
    spelled = (f"{_public(value)}{piece}" for value, piece in zip(values, pieces[1:], strict=False))
    error = record.exc_info[1] if record.exc_info else None
    # A logger's name can be made of data. That of a file of code cannot.
    place = f"{record.module}.{record.funcName}:{record.lineno}"
    return Outline(place, pieces[0] + "".join(spelled), tuple(_failures(error)))


def _public(value: object) -> object:
    return value if value is None or type(value) in (bool, int, float, Public) else WITHHELD


def _failures(error: BaseException | None) -> Iterator[Failure]:
    """The error, and those that caused it or that it groups."""
    waiting = [error] if error is not None else []
    for each in waiting:
        frames = [
            f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}:{line}"
            for frame, line in traceback.walk_tb(each.__traceback__)
        ]
        errno = getattr(each, "errno", 0)
        kind = f"{type(each).__module__}.{type(each).__qualname__}".removeprefix("builtins.")
        yield Failure(kind, tuple(frames[-_MOST_FRAMES:]), errno if type(errno) is int else 0)
        causes = [*each.exceptions] if isinstance(each, BaseExceptionGroup) else []
        causes += filter(None, [each.__cause__ or each.__context__])
        waiting += causes[: _MOST_CAUSES - len(waiting)]


RING = Ring()


def catch_everything() -> None:
    """Fill the ring with all that is logged or goes uncaught. asyncio logs its own failures."""
    logging.getLogger().addHandler(RING)
    logging.captureWarnings(True)
    _hook_in()


@cache
def _hook_in() -> None:
    """Once, and ahead of the hooks that are there."""
    in_main, in_thread, in_cleaning = sys.excepthook, threading.excepthook, sys.unraisablehook

    def from_main(kind: type[BaseException], error: BaseException, trace: Any) -> None:
        _ESCAPED.error("Uncaught error", exc_info=error)
        in_main(kind, error, trace)

    def from_thread(failure: threading.ExceptHookArgs) -> None:
        if failure.exc_type is not SystemExit:
            _ESCAPED.error("Uncaught error in a thread", exc_info=failure.exc_value)
        in_thread(failure)

    def from_cleaning(failure: "sys.UnraisableHookArgs") -> None:
        _ESCAPED.error("Uncaught error while cleaning up", exc_info=failure.exc_value)
        in_cleaning(failure)

    sys.excepthook, threading.excepthook, sys.unraisablehook = from_main, from_thread, from_cleaning
