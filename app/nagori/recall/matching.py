"""BM25 for one query: a score for every entry, and term by term for those that get a close look."""

from functools import lru_cache

import numpy as np

from nagori.recall.corpus import Corpus
from nagori.recall.entries import Floats, Ints
from nagori.recall.kin import kin_terms
from nagori.recall.layout import Layout
from nagori.recall.query import Reading
from nagori.recall.words import key_of

K1 = 1.2
B = 0.5
MOST_SCORED = 64
"""Terms. Of a longer query, the most telling ones are used."""
KIN = "~"
"""Before a term, stands for its kin."""

_key = lru_cache(maxsize=4096)(key_of)


class Matches:
    """Statistics are those of the entries that could be returned, and of no others."""

    def __init__(self, reading: Reading, corpus: Corpus, layout: Layout, left_out: Ints) -> None:
        self.length = layout.length[: corpus.size + 1].copy()
        """By entry, with a spare place at the end; zero for what must not be returned."""
        unseen = self.length[left_out]
        self.length[left_out] = 0
        self.count = layout.count - int(np.count_nonzero(unseen))
        mean_length = max((layout.total_length - int(unseen.sum())) / max(self.count, 1), 1)

        # All the kin of a word count as one term.
        groups: dict[str, tuple[str, ...]] = {term: (term,) for term in reading.weights}
        for term in reading.kin:
            groups[KIN + term] = tuple(it for it in kin_terms()[term] if it not in reading.weights)
        keys = np.array([_key(term) for group in groups.values() for term in group], np.int64)
        found, entries, counts = map(np.concatenate, zip(*corpus.postings(keys), strict=True))
        terms = np.repeat(np.arange(len(groups)), list(map(len, groups.values())))[found]
        lengths = self.length[entries]
        usable = lengths > 0
        holders = np.bincount(terms[usable], minlength=len(groups))
        self.holders: dict[str, int] = dict(zip(groups, holders.tolist(), strict=True))

        spread = holders + [self.holders[it[1:]] if it[0] == KIN else 0 for it in groups]
        # Unlike Okapi's, this rarity stays positive for a term that half of a tiny corpus has.
        rarity = np.log1p((np.maximum(self.count - spread, 0) + 0.5) / (spread + 0.5))
        worth = rarity * [*reading.weights.values(), *reading.kin.values()] * (holders > 0)
        chosen = np.argsort(-worth, kind="stable")[: min(MOST_SCORED, np.count_nonzero(holders))]
        every_term = list(groups)
        self.terms = [every_term[at] for at in chosen]
        self.worth: Floats = worth[chosen]
        columns = np.full(len(groups), -1)
        columns[chosen] = np.arange(len(chosen))
        self._columns = columns[terms]
        usable &= self._columns >= 0
        self._columns, self._entries = self._columns[usable], entries[usable]
        self._counts = counts[usable].astype(np.float32)
        damping = lengths[usable] * np.float32(K1 * B / mean_length) + np.float32(K1 * (1 - B))
        self._parts = self.worth[self._columns] * (
            self._counts * (K1 + 1) / (self._counts + damping)
        )
        scores = np.bincount(self._entries, self._parts, len(self.length))
        self.scores: Floats = scores.astype(float, copy=False)

    def by_day(self, days: Ints, wanted: Ints) -> Floats:
        """For each of the `wanted` days, the score of all that was said on it, as one text."""
        distinct, places = np.unique(wanted, return_inverse=True)
        slots = np.full(distinct[-1] - distinct[0] + 3, len(distinct))
        slots[distinct - distinct[0] + 1] = np.arange(len(distinct))
        slot = slots[(days[self._entries] - (distinct[0] - 1)).clip(0, len(slots) - 1)]
        size = (len(distinct) + 1, len(self.terms))
        counts = np.bincount(slot * size[1] + self._columns, None, size[0] * size[1]).reshape(size)
        scores: Floats = (counts / (counts + K1) @ self.worth)[places]
        return scores

    def by_term(self, entries: Ints) -> tuple[Floats, Floats]:
        """For distinct entries: each term's part of the score, and how many terms matched."""
        place = np.full(len(self.length), -1, np.int32)
        place[entries] = np.arange(len(entries))
        places = place[self._entries]
        wanted = np.flatnonzero(places >= 0)
        parts = np.zeros((len(entries), len(self.terms)), np.float32)
        parts[places[wanted], self._columns[wanted]] = self._parts[wanted]
        return parts, np.bincount(places[wanted], self._counts[wanted], len(entries)).astype(float)
