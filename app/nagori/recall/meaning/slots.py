"""One model's vectors on disk: a file of slots, each with a digest, 8-bit values and a check.

Nothing is synced or rewritten. A slot whose check fails is free, whether it was erased, damaged or
left half written, so any fault costs only the vectors that it touched.
"""

import mmap
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nagori.recall.entries import Ints, Mask, Rows
from nagori.recall.meaning.encoder import WIDTH, Vectors

SLOT = np.dtype([("check", "<u8"), ("digest", "<i8"), ("values", "i1", WIDTH)])
BLOCK = 4096
LARGEST_MAPPED = 1 << 26
"""Bytes. Past this, slots are read one by one: a map's scattered pages would all turn resident."""

_WORDS = SLOT.itemsize // 8 - 1
_MIXERS = np.cumprod(np.full(_WORDS, 0x9E3779B97F4A7C15, np.uint64))


def _checks(slots: Rows) -> NDArray[np.uint64]:
    words = slots.view("<u8").reshape(len(slots), _WORDS + 1)[:, 1:]
    # The fold brings a word's high bits down, where a product would let two faults cancel.
    checks: NDArray[np.uint64] = (words ^ (words >> np.uint64(29))) @ _MIXERS + np.uint64(1)
    return checks


def are_sound(slots: Rows) -> Mask:
    sound: Mask = slots["check"] == _checks(slots)
    return sound


def packed(digests: Ints, vectors: Vectors) -> Rows:
    slots = np.zeros(len(digests), SLOT)
    slots["digest"] = digests
    slots["values"] = np.rint(127 * vectors / np.abs(vectors).max(1, keepdims=True))
    slots["check"] = _checks(slots)
    return slots


def lengths_of(values: Vectors) -> Vectors:
    lengths: Vectors = np.sqrt(np.einsum("ij,ij->i", values, values)).clip(min=1)
    return lengths


def unit_vectors(slots: Rows) -> Vectors:
    values: Vectors = slots["values"].astype(np.float32)
    return values / lengths_of(values)[:, None]


class SlotFile:
    """Every method may raise `OSError`."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        self._file = path.open("r+b", buffering=0)
        self._mapped: Rows | None = None
        self.size = os.fstat(self._file.fileno()).st_size // SLOT.itemsize

    def blocks(self) -> Iterator[tuple[int, Rows]]:
        """The whole file, with the number of each block's first slot."""
        for first in range(0, self.size, BLOCK):
            block = np.zeros(min(BLOCK, self.size - first), SLOT)
            self._file.seek(first * SLOT.itemsize)
            self._file.readinto(block.view(np.uint8).data)
            yield first, block

    def read(self, numbers: Ints) -> Rows:
        length = self.size * SLOT.itemsize
        if 0 < length <= min(LARGEST_MAPPED, os.fstat(self._file.fileno()).st_size):
            if self._mapped is None or len(self._mapped) != self.size:
                mapped = mmap.mmap(self._file.fileno(), length, access=mmap.ACCESS_READ)
                self._mapped = np.frombuffer(mapped, SLOT)
            return self._mapped.take(numbers)
        self._mapped = None
        seek, read, size = self._file.seek, self._file.read, SLOT.itemsize
        pieces = []
        for number in numbers.tolist():
            seek(number * size)
            pieces.append(read(size).ljust(size, b"\0"))
        return np.frombuffer(b"".join(pieces), SLOT)

    def write(self, numbers: Ints, slots: Rows) -> None:
        """Fill slots, given in rising order. Numbers past the end make the file longer."""
        starts = np.flatnonzero(np.diff(numbers, prepend=-2) != 1).tolist()
        for start, stop in zip(starts, [*starts[1:], len(numbers)], strict=False):
            self._file.seek(int(numbers[start]) * SLOT.itemsize)
            data = slots[start:stop].tobytes()
            while data:
                data = data[self._file.write(data) :]
            self.size = max(self.size, int(numbers[stop - 1]) + 1)

    def erase(self, numbers: Ints) -> None:
        for first in range(0, len(numbers), BLOCK):
            part = np.sort(numbers[first : first + BLOCK])
            self.write(part, np.zeros(len(part), SLOT))

    def close(self) -> None:
        self._mapped = None
        self._file.close()
