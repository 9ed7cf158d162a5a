"""BM25 for one query: a score for every entry, and term by term for those that get a close look."""

from functools import lru_cache

import numpy as np

from nagori.recall.corpus import Corpus
from nagori.recall.entries import Floats, Ints, Mask
from nagori.recall.kin import kin_terms
from nagori.recall.layout import Layout
from nagori.recall.query import Reading
from nagori.recall.words import key_of

K1 = 1.2
B = 0.5
MOST_SCORED = 64
"""Terms. Of a longer query, the most telling ones are used."""
POSTINGS, POSTINGS_PER_ENTRY = 40_000, 0.1
"""How many are read at most. Past that, the least telling terms are not looked up."""
KIN = "~"
"""Before a term, stands for its kin, which all count as one term."""

_key = lru_cache(maxsize=4096)(key_of)


def _rarity(holders: Ints | Floats, count: int) -> Floats:
    """Unlike Okapi's, this stays positive for a term that half of a tiny corpus has."""
    rarity: Floats = np.log1p((np.maximum(count - holders, 0) + 0.5) / (holders + 0.5))
    return rarity


class Matches:
    """Statistics are those of the entries that could be returned, and of no others."""

    def __init__(self, reading: Reading, corpus: Corpus, layout: Layout, left_out: Ints) -> None:
        self.length = layout.length[: corpus.size + 1].astype(np.uint16, copy=len(left_out) > 0)
        """By entry, with a spare place at the end; zero for what must not be returned."""
        unseen = self.length[left_out]
        self.length[left_out] = 0
        self.count = layout.count - int(np.count_nonzero(unseen))
        mean_length = max((layout.total_length - int(unseen.sum())) / max(self.count, 1), 1)

        groups = _groups(reading)
        weights = np.array([*reading.weights.values(), *reading.kin.values()])
        holders, is_read = self._read(corpus, groups, weights)
        lengths = self.length.take(self._entries)
        holders -= np.bincount(self._terms[lengths == 0], minlength=len(groups))
        self.holders: dict[str, int] = dict(zip(groups, holders.tolist(), strict=True))

        with_own = holders + [self.holders[it[1:]] if it[0] == KIN else 0 for it in groups]
        worth = _rarity(with_own, self.count) * weights * (is_read & (holders > 0))
        chosen = np.argsort(-worth, kind="stable")[: min(MOST_SCORED, np.count_nonzero(worth))]
        every_term = list(groups)
        self.terms = [every_term[at] for at in chosen]
        self.worth: Floats = worth[chosen]
        self._columns = np.full(len(groups), -1)
        self._columns[chosen] = np.arange(len(chosen))

        damping = lengths * np.float32(K1 * B / mean_length)
        damping += np.float32(K1 * (1 - B))
        damping += self._counts
        self._parts = (worth * (K1 + 1) * (self._columns >= 0)).take(self._terms)
        self._parts *= self._counts * (lengths > 0) / damping
        scores = np.bincount(self._entries, self._parts, len(self.length))
        self.scores: Floats = scores.astype(float, copy=False)

    def _read(
        self, corpus: Corpus, groups: dict[str, tuple[str, ...]], weights: Floats
    ) -> tuple[Ints, Mask]:
        """How many entries hold each term, kept or not, and whether its postings were read."""
        keys = np.array([_key(term) for group in groups.values() for term in group], np.int64)
        terms = np.repeat(np.arange(len(groups)), list(map(len, groups.values())))
        holders = np.bincount(terms, corpus.holders(keys), len(groups)).astype(int)
        order = np.argsort(-_rarity(holders, corpus.size) * weights, kind="stable")
        is_read = np.zeros(len(groups), bool)
        before = holders[order].cumsum() - holders[order]
        is_read[order] = before < POSTINGS + POSTINGS_PER_ENTRY * corpus.size
        wanted = is_read[terms]
        postings = zip(*corpus.postings(keys[wanted], terms[wanted]), strict=True)
        self._terms, self._entries, self._counts = map(np.concatenate, postings)
        return holders, is_read

    def by_term(self, places: Ints, count: int) -> tuple[Floats, Floats]:
        """Each term's part of the score, and how many terms matched, for `count` entries.

        `places` has each one's row by entry, and -1 for all others.
        """
        rows = places.take(self._entries)
        wanted = np.flatnonzero(rows >= 0)
        wanted = wanted[self._columns[self._terms[wanted]] >= 0]
        parts = np.zeros((count, len(self.terms)), np.float32)
        parts[rows[wanted], self._columns[self._terms[wanted]]] = self._parts[wanted]
        return parts, np.bincount(rows[wanted], self._counts[wanted], count).astype(float)


def _groups(reading: Reading) -> dict[str, tuple[str, ...]]:
    kin = {
        KIN + term: tuple(it for it in kin_terms()[term] if it not in reading.weights)
        for term in reading.kin
    }
    return {term: (term,) for term in reading.weights} | kin
