"""The cut-off: which candidates are worth a place in a prompt. Silence beats a weak match."""

import numpy as np

from nagori.recall.candidates import Candidates
from nagori.recall.entries import Mask
from nagori.recall.matching import Matches
from nagori.recall.query import Reading, Word

FEW = 3
"""A word that no more messages have is rare, however small the corpus."""
RARE_SHARE = 0.03
ENOUGH = 1.0


def _has(words: list[Word], matches: Matches, candidates: Candidates) -> Mask:
    """Which of the words each entry in sight has."""
    columns = {term: at for at, term in enumerate(matches.terms)}
    needs = np.zeros((len(columns), len(words)), np.float32)
    for at, word in enumerate(words):
        needs[[columns[term] for term in word.terms if term in columns], at] = 1
    sizes = np.array([len(set(word.terms)) for word in words])
    has: Mask = np.einsum("et,tw->ew", (candidates.parts > 0).astype(np.float32), needs) >= sizes
    return has


def strong(reading: Reading, matches: Matches, candidates: Candidates) -> Mask:
    words = list(reading.words.values())
    own = candidates.turn(0)
    topical = np.array([word.newest and not word.everyday for word in words], bool)
    has = _has(words, matches, candidates)
    holders = np.array([min(matches.holders[term] for term in word.terms) for word in words])
    rare = holders <= max(FEW, RARE_SHARE * matches.count)
    found = has[:, topical].sum(axis=1)
    sure = (found >= 2) | (has[:, topical & rare].any(axis=1) & (3 * found >= topical.sum()))
    beside = sure[candidates.turn(-1)] | sure[candidates.turn(1)]
    result: Mask = (sure[own] | beside) & ~candidates.echoes[own]
    return result
