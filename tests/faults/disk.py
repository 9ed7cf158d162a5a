"""A disk that fails on request. It sits under `open` and `os`, so any library's writes meet it."""

import asyncio
import builtins
import errno
import io
import os
import re
import sys
import threading
from collections import Counter
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pytest

from nagori.store import files

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="finds paths through /proc")

DEATHS = ("death before", "death within", "death after")
REFUSALS = {
    "full": errno.ENOSPC,
    "full once": errno.ENOSPC,
    "denied": errno.EACCES,
    "read-only": errno.EROFS,
}
HOLDS = ("held briefly", "held")
BRIEF_HOLD = 3
"""Attempts that a virus scanner outlasts."""
SHARING_VIOLATION = 32

_RANDOM = re.compile(
    r"(?<=/\.)[^/]+(?=\.tmp)|(?<=/)[0-9a-f]{2}(?=/|$)|\d{4}-\d\d[\w+-]+|[0-9a-f]{6,}|tmp\w{6,8}"
)
_STAGED = re.compile(r"(?<=\.restoring/files/).*")
_sender = ContextVar("sender", default=frozenset())


@dataclass(frozen=True)
class Write:
    act: str
    name: str
    """Its path, without the parts that differ from run to run."""
    nth: int
    is_there: bool = field(default=True, compare=False)
    is_folder: bool = field(default=False, compare=False)

    def __str__(self):
        return f"{self.act} {self.name} #{self.nth}"

    def faults(self):
        """Dying after a write leaves what dying before the next does, so that is not listed."""
        if self.act == "sync":
            # Nor does a sync change what a death leaves; and few systems can sync a folder at all.
            yield from ["full once"] if self.is_folder else ["full", "full once"]
            return
        yield "death before"
        if self.act == "write":
            yield "death within"
        if self.act not in ("unlink", "rmdir"):
            yield from ("full", "full once")
        yield "read-only" if self.act == "write" else "denied"
        if self.act in ("rename", "unlink") or (self.act == "open" and self.is_there):
            # In a brain's repository the library gives up at once, and the next sync goes on.
            yield from ["held"] if "/.git/" in self.name or "probe" in self.name else HOLDS


class Disk:
    """Notes each write under `root`, and brings `fault` on at the one called `at`."""

    def __init__(self, root, fault="", at=None):
        self.root, self.fault, self.at = Path(root), fault, at
        self.writes, self.touched, self.modules = [], set(), set()
        self._moved = set()
        self.unsynced = set()
        """The files whose content, and the names whose entry, a power cut could take."""
        self.struck, self.is_mounted = None, False
        self._holds, self._counts, self._lock = 0, Counter(), threading.RLock()

    @property
    def is_dead(self):
        return bool(self.struck) and self.fault in DEATHS

    def has_met(self, path):
        return path in self.touched or not self._moved.isdisjoint(path.parents)

    @contextmanager
    def mounted(self):
        with pytest.MonkeyPatch.context() as patch:
            for module in (io, builtins):
                patch.setattr(module, "open", self._open)
            for name in ("mkdir", "rmdir", "unlink", "remove", "truncate"):
                patch.setattr(os, name, partial(self._on_path, name, getattr(os, name)))
            for name in ("rename", "replace"):
                patch.setattr(os, name, partial(self._rename, getattr(os, name)))
            patch.setattr(os, "open", partial(self._os_open, os.open))
            patch.setattr(os, "ftruncate", partial(self._on_path, "truncate", os.ftruncate))
            patch.setattr(os, "fsync", self._sync)
            patch.setattr(asyncio, "to_thread", partial(_to_thread, asyncio.to_thread))
            patch.setattr(files, "ON_WINDOWS", self.fault in HOLDS)
            patch.setattr(files, "WAITS", [0] * len(files.WAITS))
            patch.setattr(self, "is_mounted", True)
            yield self

    def _inside(self, path, dir_fd=None):
        if isinstance(path, int):
            path = os.readlink(f"/proc/self/fd/{path}")  # noqa: PTH115
        elif dir_fd is not None:
            path = Path(f"/proc/self/fd/{dir_fd}").readlink() / os.fsdecode(path)
        path = Path(os.fsdecode(path)).absolute()
        return path if path.is_relative_to(self.root) else None

    def _do(self, act, path, whole, half=None):
        with self._lock:
            name = _RANDOM.sub("*", f"/{path.relative_to(self.root)}")
            name = _STAGED.sub("*", name)
            self._counts[act, name] += 1
            write = Write(act, name, self._counts[act, name], path.exists(), path.is_dir())
            self.writes.append(write)
            self.touched.add(path)
            self.modules |= _callers()
            if is_first := write == self.at:
                self.struck = path
            if is_first and self.fault == "death after":
                return whole()
            if self.struck and (error := self._error(act, path, is_first)):
                if is_first and half and self.fault in ("death within", "full", "full once"):
                    half()
                raise error
            return whole()

    def _error(self, act, path, is_first):
        if self.fault in DEATHS:
            return OSError(errno.EIO, "The process is dead")
        if self.fault in HOLDS:
            self._holds += (is_held := path == self.struck)
            if is_held and (self.fault == "held" or self._holds <= BRIEF_HOLD):
                error = PermissionError(errno.EACCES, "Permission denied", str(path))
                # Python opens files through the C library, which does not pass this number on.
                error.winerror = None if act == "open" else SHARING_VIOLATION
                return error
        elif code := REFUSALS.get(self.fault):
            is_freeing = code == errno.ENOSPC and act in ("unlink", "rmdir", "truncate")
            if is_first or not (is_freeing or self.fault == "full once"):
                return OSError(code, os.strerror(code), str(path))
        return None

    def _on_path(self, act, real, target, *more, **named):
        call, path = (
            partial(real, target, *more, **named),
            self._inside(target, named.get("dir_fd")),
        )
        # These change nothing: making what is there, and removing what is not.
        if not path or os.path.lexists(path) == (act == "mkdir"):
            return call()
        self._do(act.replace("remove", "unlink"), path, call)
        if act == "mkdir":
            self.unsynced.add(("name", path))
        return None

    def _rename(self, real, source, target, **named):
        if not (path := self._inside(target)):
            return real(source, target, **named)
        self._do("rename", path, partial(real, source, target, **named))
        self.touched.add(old := self._inside(source))
        self._moved |= {old, path}
        with self._lock:
            if ("content", old) in self.unsynced:
                self.unsynced.add(("content", path))
            self.unsynced.add(("name", path))
        return None

    def _opening(self, path, call):
        is_new = not path.exists()
        opened = self._do("open", path, call)
        if is_new:
            self.unsynced.add(("name", path))
        return opened

    def _os_open(self, real, target, flags, *more, **named):
        call = partial(real, target, flags, *more, **named)
        path = flags & (os.O_WRONLY | os.O_RDWR) and self._inside(target, named.get("dir_fd"))
        return self._opening(path, call) if path else call()

    def _open(self, file, mode="r", buffering=-1, encoding=None, errors=None, newline=None, **more):
        if not (set(mode) & set("wax+") and (path := self._inside(file))):
            return _open(file, mode, buffering, encoding, errors, newline, **more)
        call = partial(_File, file, mode.replace("b", "").replace("t", ""), **more)
        raw = call() if isinstance(file, int) or more.get("opener") else self._opening(path, call)
        raw.disk = self
        if buffering == 0:
            return raw
        buffered = (io.BufferedRandom if "+" in mode else io.BufferedWriter)(raw)
        return buffered if "b" in mode else io.TextIOWrapper(buffered, encoding, errors, newline)

    def _sync(self, file):
        """Nothing is really synced, which is slow and which no test could tell."""
        if path := self._inside(file if isinstance(file, int) else file.fileno()):
            with self._lock:
                self._do("sync", path, lambda: None)
                names = {it for it in self.unsynced if it[0] == "name" and it[1].parent == path}
                self.unsynced -= {("content", path), *names}


_open = io.open


class _File(io.FileIO):
    def write(self, data):
        if not self.disk.is_mounted:
            # A library flushes a failed file once more when it is collected.
            return len(data)
        if not (path := self.disk._inside(self.fileno())):
            return super().write(data)
        data, write = bytes(data), super().write
        self.disk.unsynced.add(("content", path))
        half = partial(write, data[: len(data) // 2])
        return self.disk._do("write", path, partial(write, data), half)

    def truncate(self, size=None):
        path = self.disk._inside(self.fileno())
        return self.disk._do("truncate", path, partial(super().truncate, size))


def _callers():
    """Nagori's modules on the stack, and on that of whoever handed this thread its work."""
    names, frame = set(_sender.get()), sys._getframe()
    while frame := frame.f_back:
        names.add(frame.f_globals.get("__name__", ""))
    return frozenset(name for name in names if name.startswith("nagori."))


def _to_thread(real, *work, **named):
    callers = _callers()

    async def run():
        token = _sender.set(callers)
        try:
            return await real(*work, **named)
        finally:
            _sender.reset(token)

    return run()
