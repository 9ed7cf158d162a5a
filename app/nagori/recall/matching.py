"""BM25 for one query: a score for every entry, and term by term for those that get a close look."""

import numpy as np

from nagori.recall.corpus import Corpus
from nagori.recall.entries import Floats, Ints
from nagori.recall.layout import Layout
from nagori.recall.query import Reading
from nagori.recall.words import key_of

K1 = 1.2
B = 0.5
MOST_SCORED = 64
"""Terms. Of a longer query, the most telling ones are used."""


class Matches:
    """Statistics are those of the entries that could be returned, and of no others."""

    def __init__(self, reading: Reading, corpus: Corpus, layout: Layout, left_out: Ints) -> None:
        self.length = layout.length[: corpus.size + 1].copy()
        """By entry, with a spare place at the end; zero for what must not be returned."""
        unseen = self.length[left_out]
        self.length[left_out] = 0
        self.count = layout.count - int(np.count_nonzero(unseen))
        mean_length = max((layout.total_length - int(unseen.sum())) / max(self.count, 1), 1)

        keys = np.array([key_of(term) for term in reading.weights], np.int64)
        terms, entries, counts = map(np.concatenate, zip(*corpus.postings(keys), strict=True))
        lengths = self.length[entries]
        usable = lengths > 0
        holders = np.bincount(terms[usable], minlength=len(keys))
        self.holders: dict[str, int] = dict(zip(reading.weights, holders.tolist(), strict=True))

        # Unlike Okapi's, this rarity stays positive for a term that half of a tiny corpus has.
        rarity = np.log1p((self.count - holders + 0.5) / (holders + 0.5))
        worth = rarity * np.array(list(reading.weights.values())) * (holders > 0)
        chosen = np.argsort(-worth, kind="stable")[: min(MOST_SCORED, np.count_nonzero(holders))]
        every_term = list(reading.weights)
        self.terms = [every_term[at] for at in chosen]
        self.worth: Floats = worth[chosen]
        columns = np.full(len(keys), -1)
        columns[chosen] = np.arange(len(chosen))
        self._columns = columns[terms]
        usable &= self._columns >= 0
        self._columns, self._entries = self._columns[usable], entries[usable]
        self._counts = counts[usable].astype(np.float32)
        damping = lengths[usable] * np.float32(K1 * B / mean_length) + np.float32(K1 * (1 - B))
        self._parts = self.worth[self._columns] * (
            self._counts * (K1 + 1) / (self._counts + damping)
        )
        self.scores: Floats = np.bincount(self._entries, self._parts, len(self.length)).astype(
            float
        )

    def by_term(self, entries: Ints) -> tuple[Floats, Floats]:
        """For distinct entries: each term's part of the score, and how many terms matched."""
        place = np.full(len(self.length), -1, np.int32)
        place[entries] = np.arange(len(entries))
        places = place[self._entries]
        wanted = np.flatnonzero(places >= 0)
        parts = np.zeros((len(entries), len(self.terms)), np.float32)
        parts[places[wanted], self._columns[wanted]] = self._parts[wanted]
        return parts, np.bincount(places[wanted], self._counts[wanted], len(entries)).astype(float)
