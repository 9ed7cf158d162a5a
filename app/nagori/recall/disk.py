"""The index's folder: segment files that never change, and a manifest that is replaced whole.

Nothing is synced. Checksums tell whatever a crash or a power cut left unfinished.
"""

import logging
import mmap
import secrets
import sys
import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

import msgspec
import numpy as np
from msgspec import Struct

from nagori.domain.chat import Scope
from nagori.recall.entries import Ints
from nagori.recall.lexicon import edition
from nagori.recall.segment import DTYPES, Segment

FORMAT = 3
"""Raise it with any change to the files, or to the terms and row that a message gives."""

log = logging.getLogger(__name__)


class SavedSegment(Struct, frozen=True):
    name: str
    sizes: tuple[int, ...]
    checksum: int


class SavedChat(Struct, frozen=True):
    stamp: str
    scope: Scope
    runs: bytes
    """Its entries, as pairs of a first number and a count."""


class Manifest(Struct, frozen=True):
    segments: list[SavedSegment] = []
    chats: dict[str, SavedChat] = {}
    speakers: list[str] = []


def pack_path(path: Ints) -> bytes:
    starts = np.flatnonzero(np.diff(path, prepend=-2) != 1)
    return np.stack([path[starts], np.diff(starts, append=len(path))], 1).astype("<i4").tobytes()


def unpack_path(runs: bytes) -> Ints:
    firsts, counts = np.frombuffer(runs, "<i4").reshape(-1, 2).T
    path: Ints = np.repeat(firsts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    return path


def _checksum(pieces: Iterable[Any]) -> int:
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(piece, checksum)
    return checksum


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._manifest = path / "manifest"
        self._edition = f"{FORMAT} {unicodedata.unidata_version} {edition()}".encode()
        self._mapped: list[tuple[Segment, SavedSegment]] = []
        self._maps: WeakSet[mmap.mmap] = WeakSet()

    def load(self) -> tuple[Manifest, list[Segment]]:
        """What was saved, or nothing unless all of it is sound."""
        try:
            data = self._manifest.read_bytes()
            if data[:4] != self._seal(data[4:]):
                raise ValueError("the manifest is damaged or from another version")
            manifest = msgspec.msgpack.decode(data[4:], type=Manifest)
            for saved in manifest.segments:
                self._verify(saved)
            self._mapped = [(self._map(saved), saved) for saved in manifest.segments]
        except (OSError, ValueError) as error:
            log.info("The index in %s starts empty: %s", self._path, error)
            return Manifest(), []
        return manifest, [segment for segment, _saved in self._mapped]

    def page_out(self) -> None:
        """Give back the mapped pages that have been read. They return when they are needed."""
        for memory in list(self._maps):
            if sys.platform != "win32":
                memory.madvise(mmap.MADV_DONTNEED)

    def is_whole(self) -> bool:
        names = [self._manifest.name, *(saved.name for _segment, saved in self._mapped)]
        return all((self._path / name).exists() for name in names)

    def is_sound(self) -> bool:
        """Whether the files in use still hold what was written."""
        try:
            for _segment, saved in self._mapped:
                self._verify(saved)
        except ValueError:
            return False
        except OSError as error:
            log.info("The index in %s could not be checked: %s", self._path, error)
        return True

    def write(
        self, segments: Sequence[Segment], chats: dict[str, SavedChat], speakers: list[str]
    ) -> list[Segment]:
        """Save an index, and return its segments mapped from their files. Raises `OSError`."""
        self._path.mkdir(parents=True, exist_ok=True)
        mapped = [self._store(segment) for segment in segments]
        manifest = Manifest([saved for _segment, saved in mapped], chats, speakers)
        body = msgspec.msgpack.encode(manifest)
        draft = self._manifest.with_suffix(".draft")
        draft.write_bytes(self._seal(body) + body)
        draft.replace(self._manifest)
        self._mapped = mapped
        return [segment for segment, _saved in mapped]

    def sweep(self) -> None:
        """Delete the segment files that are not in use."""
        in_use = {saved.name for _segment, saved in self._mapped}
        for path in self._path.glob("*.segment"):
            if path.name not in in_use:
                # Windows refuses while anything has the file open; a later sweep gets it.
                with suppress(OSError):
                    path.unlink()

    def release(self) -> None:
        self._mapped = []

    def _seal(self, body: bytes) -> bytes:
        return _checksum([self._edition, body]).to_bytes(4)

    def _verify(self, saved: SavedSegment) -> None:
        # Reading through the map would make the whole file count as the process's memory.
        with (self._path / saved.name).open("rb") as file:
            if _checksum(iter(lambda: file.read(1 << 20), b"")) != saved.checksum:
                raise ValueError(f"{saved.name} is damaged")

    def _map(self, saved: SavedSegment) -> Segment:
        """The map closes with the last of the arrays that look into it."""
        with (self._path / saved.name).open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._maps.add(memory)
        arrays: list[Any] = []
        for dtype, size in zip(DTYPES, saved.sizes, strict=True):
            arrays.append(np.frombuffer(memory, dtype, size, sum(each.nbytes for each in arrays)))
        return Segment(*arrays)

    def _store(self, segment: Segment) -> tuple[Segment, SavedSegment]:
        for known, saved in self._mapped:
            if known is segment and (self._path / saved.name).exists():
                return known, saved
        # A new name every time, because Windows cannot replace a file that is mapped.
        name = f"{secrets.token_hex(8)}.segment"
        with (self._path / name).open("wb") as file:
            file.writelines(array.data for array in segment)
        saved = SavedSegment(name, tuple(map(len, segment)), _checksum(segment))
        return self._map(saved), saved
