"""A character's ledger: every change to memory, in order, in numbered logs."""

import codecs
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from nagori.domain.memory import Change
from nagori.store.chat_log import TORN
from nagori.store.files import (
    FORMAT,
    Version,
    append_synced,
    json_line,
    patiently,
    reading,
    refuse_newer,
    replace_file,
    stamp_of,
)

PART_BYTES = 1_000_000
"""A full log never changes again, so a backup copies it only once."""

_changes = msgspec.json.Decoder(Change)


class Ledger:
    """Every method blocks."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.changes: list[Change] = []
        self.damaged: list[tuple[Path, int]] = []
        """The lines that could not be read, which are skipped and left in place."""
        self._line_end = b""
        self._stamps = self._stamped()
        for path in self._stamps:
            self._read(path)

    def _stamped(self) -> dict[Path, str]:
        # A sync tool's "000001 (conflicted copy).jsonl" would repeat every change.
        parts = (path for path in self.folder.glob("*.jsonl") if path.stem.isdecimal())
        return {path: stamp_of(path) for path in sorted(parts, key=lambda path: int(path.stem))}

    def is_current(self) -> bool:
        """Whether nothing else has written here, and no write of its own has failed halfway."""
        return self._stamped() == self._stamps

    def _read(self, path: Path) -> None:
        with reading(path):
            *lines, last = patiently(path.read_bytes).removeprefix(codecs.BOM_UTF8).split(b"\n")
        for number, line in enumerate(lines, 1):
            if not (self._take(path, line) or line.rstrip().endswith(TORN.strip())):
                self.damaged.append((path, number))
        self._line_end = (b"\n" if self._take(path, last) else TORN) if last else b""

    def _take(self, path: Path, line: bytes) -> bool:
        with suppress(ValueError, RecursionError):
            self.changes.append(_changes.decode(line))
            return True
        with suppress(ValueError, RecursionError):
            if "format" in msgspec.json.decode(line, type=dict[str, object]):
                refuse_newer(path, msgspec.json.decode(line, type=Version).format)
                return True
        return not line.strip()

    def append(self, changes: Sequence[Change]) -> None:
        path, opening = max(self._stamps, default=None), self._line_end
        lines = b"".join(map(json_line, changes))
        if path is None or path.stat().st_size > PART_BYTES:
            if path and opening:
                append_synced(path, opening)
            path = self.folder / f"{int(path.stem) + 1 if path else 1:06}.jsonl"
            replace_file(path, json_line({"format": FORMAT}) + lines)
        else:
            append_synced(path, opening + lines)
        self._stamps, self._line_end = self._stamped(), b""
        self.changes += changes
