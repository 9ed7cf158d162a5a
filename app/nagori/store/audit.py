"""The logs of approvals and of what was sent: bounded files of JSON lines in `logs/`."""

import asyncio
import codecs
import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from nagori.domain.audit import Approval, Sent, keepers
from nagori.domain.shortening import clipped
from nagori.domain.surrogates import well_formed
from nagori.store.files import json_line, reading, writing
from nagori.store.home import Home

log = logging.getLogger(__name__)

E = TypeVar("E", Approval, Sent)
T = TypeVar("T")

FILE_BYTES = 1 << 20
"""A full file takes the place of the one before it."""
LONGEST_TEXT = 600

_NAMES = {Approval: "approvals", Sent: "sent"}


class AuditLog:
    """One thread does all the work, in order, so whoever records something never waits."""

    def __init__(self, home: Home, mask: Callable[[str], str] = str) -> None:
        self._folder, self._mask = home.root / "logs", mask
        self._worker = ThreadPoolExecutor(1, "audit")
        self.changes = 0
        self.fault = ""
        """Why the last record could not be written."""

    def open(self) -> None:
        keepers.append(self._keep)

    async def close(self) -> None:
        if self._keep in keepers:
            keepers.remove(self._keep)
            await self._in_turn(lambda: None)

    async def read(self, kind: type[E]) -> list[E]:
        """The newest first. A damaged line is left out."""
        return await self._in_turn(lambda: list(self._entries(kind))[::-1])

    async def clear(self, kind: type[E]) -> None:
        def clear() -> None:
            for path in self._paths(kind):
                with writing(path):
                    path.unlink(missing_ok=True)

        await self._in_turn(clear)

    async def _in_turn(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._worker.submit(work))

    def _paths(self, kind: type[Approval | Sent]) -> tuple[Path, Path]:
        name = _NAMES[kind]
        return self._folder / f"{name}.1.jsonl", self._folder / f"{name}.jsonl"

    def _keep(self, entry: Approval | Sent) -> None:
        self._worker.submit(self._write, entry)
        self.changes += 1

    def _write(self, entry: Approval | Sent) -> None:
        older, path = self._paths(type(entry))
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            size = _append(path, json_line(self._fit_to_keep(entry)))
            self.fault = ""
        except OSError as error:
            if not self.fault:
                log.warning("%s could not be written", path.name, exc_info=error)
            self.fault = error.strerror or type(error).__name__
            return
        # Windows refuses while another program has the file open. The next record tries again.
        with suppress(OSError):
            if size >= FILE_BYTES:
                path.replace(older)

    def _fit_to_keep(self, entry: Approval | Sent) -> Approval | Sent:
        if isinstance(entry, Sent):
            return replace(
                entry, **{it: _cut(getattr(entry, it)) for it in ("host", "model", "tool")}
            )
        # Masked first, so that cutting cannot leave half of a secret.
        asked, rule = (_cut(self._mask(text)) for text in (entry.asked, entry.rule))
        return replace(entry, asked=asked, rule=rule)

    def _entries(self, kind: type[E]) -> Iterator[E]:
        decoder = msgspec.json.Decoder(kind)
        for path in filter(Path.is_file, self._paths(kind)):
            with reading(path):
                lines = path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines()
            for line in lines:
                with suppress(ValueError, RecursionError):
                    yield decoder.decode(line)


def _cut(text: str) -> str:
    return clipped(well_formed(text), LONGEST_TEXT)


def _append(path: Path, line: bytes) -> int:
    """Returns the file's new size. A line that a crash cut short does not spoil this one."""
    with path.open("a+b") as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            line = line if file.read(1) == b"\n" else b"\n" + line
        file.write(line)
        return file.tell()
