"""Every entry in the index, whichever chat keeps it, numbered across a list of segments."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from nagori.recall.entries import ROW, Entry, Ints, Mask, Rows
from nagori.recall.segment import Postings, Segment, build_segment, merge_segments

LARGEST_TAIL = 1 << 14
LARGEST_SEGMENT = 1 << 21
"""Postings, about. Merging stops at these, which bounds the time and memory of any one merge."""

T = TypeVar("T", bound=np.generic)


def with_room(array: NDArray[T], size: int, fill: Any = 0) -> NDArray[T]:
    """The array itself if it is longer than `size`, else a copy with room to grow."""
    if len(array) > size:
        return array
    # Zeros take no memory until they are written to.
    grown = np.zeros(size + size // 4 + 256, array.dtype)
    if fill:
        grown.fill(fill)
    grown[: len(array)] = array
    return grown


def _weight(segments: Sequence[Segment]) -> int:
    return sum(len(segment.entries) + len(segment.rows) for segment in segments)


def _worth_merging(older: Sequence[Segment], newer: Sequence[Segment], largest: int) -> bool:
    """Joining only those of like size keeps segments few, and rewrites each entry seldom."""
    return _weight(older) <= 2 * _weight(newer) and _weight(older) + _weight(newer) <= largest


class Corpus:
    def __init__(self, segments: Sequence[Segment] = ()) -> None:
        self._adopt(segments)

    def _adopt(self, segments: Sequence[Segment]) -> None:
        self.segments = list(segments)
        self.size = sum(len(segment.rows) for segment in segments)
        # The spare rows at the end are blank, so entry -1 can stand for "none".
        self.rows: Rows = with_room(np.zeros(0, ROW), self.size)
        for first, segment in self._numbered():
            self.rows[first : first + len(segment.rows)] = segment.rows

    def _numbered(self) -> Iterator[tuple[int, Segment]]:
        firsts = accumulate((len(segment.rows) for segment in self.segments), initial=0)
        return zip(firsts, self.segments, strict=False)

    def add(self, entries: Sequence[Entry]) -> Ints:
        """Append entries in memory and return their numbers."""
        segment, first = build_segment(entries), self.size
        self.size += len(entries)
        self.rows = with_room(self.rows, self.size)
        self.rows[first : self.size] = segment.rows
        while self.segments and _worth_merging(self.segments[-1:], [segment], LARGEST_TAIL):
            segment = merge_segments([self.segments.pop(), segment])
        self.segments.append(segment)
        return np.arange(first, self.size)

    def find(self, digests: Ints) -> Ints:
        """The entry with each digest, or -1."""
        entries = np.full(len(digests), -1)
        for first, segment in self._numbered():
            found = segment.find(digests)
            entries = np.where(found < 0, entries, found + first)
        return entries

    def holders(self, keys: Ints) -> Ints:
        """How many entries have each key."""
        spans = (segment.spans(keys) for segment in self.segments)
        return sum((stops - starts for starts, stops in spans), np.zeros(len(keys), int))

    def postings(self, keys: Ints, terms: Ints | None = None) -> Iterator[Postings]:
        """`terms` numbers the keys, by default in their order."""
        terms = np.arange(len(keys)) if terms is None else terms
        return (segment.postings(keys, terms, first) for first, segment in self._numbered())

    def tidy(self, kept: Mask, purge: bool) -> Ints | None:
        """Merge small segments and shed entries that are not `kept`; return any new numbering.

        Without `purge`, a large segment is not rewritten for the sake of a few such entries.
        """
        groups: list[list[Segment]] = []
        for segment in self.segments:
            group = [segment]
            while groups and _worth_merging(groups[-1], group, LARGEST_SEGMENT):
                group = groups.pop() + group
            groups.append(group)
        segments, first, stays = [], 0, kept.copy()
        for group in groups:
            size = sum(len(segment.rows) for segment in group)
            keep = stays[first : first + size]
            first += size
            if len(group) == 1 and np.count_nonzero(keep) >= size * (1 if purge else 0.9):
                keep[:] = True
                segments += group
            elif keep.any():
                segments.append(merge_segments(group, keep))
        if stays.all():
            self.segments = segments
            return None
        self._adopt(segments)
        return np.cumsum(stays) - 1
