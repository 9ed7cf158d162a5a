"""An immutable stretch of the index: some entries, and which of them hold each term."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from nagori.recall.entries import ROW, Entry, Ints, Mask, Rows
from nagori.recall.words import key_of


class Postings(NamedTuple):
    """Parallel arrays: entry `entries[n]` holds the query's term `terms[n]`, `counts[n]` times."""

    terms: Ints
    entries: Ints
    counts: Ints


class Segment(NamedTuple):
    """Entries are numbered from zero. The fields stand in the order of a segment's file."""

    rows: Rows
    digests: Ints
    """Sorted; `by_digest` has the entry of each."""
    keys: Ints
    """The sorted hashes of terms. The postings of `keys[n]` start at `offsets[n]`."""
    offsets: Ints
    by_digest: Ints
    entries: Ints
    counts: Ints

    def find(self, digests: Ints) -> Ints:
        """The entry with each digest, or -1."""
        at = np.searchsorted(self.digests, digests).clip(max=len(self.digests) - 1)
        return np.where(self.digests[at] == digests, self.by_digest[at], -1)

    def spans(self, keys: Ints) -> tuple[Ints, Ints]:
        """Where each key's postings start and stop."""
        find = self.keys.searchsorted
        return self.offsets[find(keys, "left")], self.offsets[find(keys, "right")]

    def postings(self, keys: Ints, terms: Ints, first: int) -> Postings:
        """The postings of `keys` under the numbers in `terms`; entries count from `first`."""
        starts, stops = self.spans(keys)
        spans = [slice(*span) for span in zip(starts.tolist(), stops.tolist(), strict=True)]
        spans = [span for span in spans if span.start < span.stop] or [slice(0)]
        entries = np.concatenate([self.entries[span] for span in spans], dtype=np.intp)
        return Postings(
            terms.repeat(stops - starts),
            np.add(entries, first, out=entries),
            np.concatenate([self.counts[span] for span in spans]),
        )


DTYPES = (ROW, *map(np.dtype, ("<i8", "<i8", "<i8", "<i4", "<i4", "u1")))


def _assemble(rows: Rows, keys: Ints, entries: Ints, counts: Ints) -> Segment:
    """Make a segment of postings that are sorted by key."""
    opens = np.ones(len(keys), bool)
    opens[1:] = keys[1:] != keys[:-1]
    starts = np.flatnonzero(opens)
    by_digest = np.argsort(rows["digest"])
    return Segment(
        rows,
        rows["digest"][by_digest],
        keys[starts],
        np.append(starts, len(keys)).astype("<i8"),
        by_digest.astype("<i4"),
        entries.astype("<i4"),
        counts.clip(max=255).astype("u1"),
    )


def build_segment(entries: Sequence[Entry]) -> Segment:
    terms = list(chain.from_iterable(entry.terms for entry in entries))
    known = {term: key_of(term) for term in set(terms)}
    keys = np.fromiter(map(known.__getitem__, terms), "<i8", len(terms))
    holders = np.repeat(np.arange(len(entries)), [len(entry.terms) for entry in entries])
    order = np.argsort(keys, kind="stable")
    keys, holders = keys[order], holders[order]
    opens = np.ones(len(keys), bool)
    opens[1:] = (keys[1:] != keys[:-1]) | (holders[1:] != holders[:-1])
    starts = np.flatnonzero(opens)
    rows = np.array([entry.row for entry in entries], ROW)
    return _assemble(rows, keys[starts], holders[starts], np.diff(starts, append=len(keys)))


def merge_segments(segments: Sequence[Segment], keep: Mask | None = None) -> Segment:
    """Join segments in order, leaving no trace of the entries that `keep` rules out."""
    firsts = np.cumsum([0, *(len(each.rows) for each in segments[:-1])], dtype=np.int32)
    rows = np.concatenate([each.rows for each in segments])
    keys = np.concatenate([np.repeat(each.keys, np.diff(each.offsets)) for each in segments])
    entries = np.concatenate([each.entries + n for each, n in zip(segments, firsts, strict=True)])
    counts = np.concatenate([each.counts for each in segments])
    order = np.argsort(keys, kind="stable")
    if keep is None or keep.all():
        return _assemble(rows, keys[order], entries[order], counts[order])
    order = order[keep[entries[order]]]
    renumbered = np.cumsum(keep) - 1
    return _assemble(rows[keep], keys[order], renumbered[entries[order]], counts[order])
