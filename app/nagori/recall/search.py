"""One search: read the query, match terms, gather candidates, rank them and explain the best."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from msgspec import Struct

from nagori.recall.candidates import Candidates
from nagori.recall.corpus import Corpus
from nagori.recall.entries import Floats, Ints, Rows
from nagori.recall.layout import Layout
from nagori.recall.matching import Matches
from nagori.recall.query import Reading
from nagori.recall.ranking import score, signals
from nagori.recall.relevance import strong
from nagori.recall.words import is_unspaced


class Hit(Struct, frozen=True):
    chat: str
    position: int
    score: float
    """Orders the hits of one search, and means nothing between searches."""
    terms: frozenset[str]
    """What it shares with the words of the query, for `matched_words`."""
    cues: tuple[str, ...]
    """Other reasons: `neighbour`, `speaker` or `date`."""
    strong: bool
    """Whether it passes the relevance cut-off."""


def _best_first(scores: Floats, rows: Rows) -> Iterator[int]:
    """Each text once. Ties go to the newer message."""
    seen, texts = set(), rows["fingerprint"].tolist()
    for at in np.lexsort((rows["digest"], -rows["time"], -scores)).tolist():
        if texts[at] not in seen:
            seen.add(texts[at])
            yield at


def find_hits(
    reading: Reading,
    corpus: Corpus,
    layout: Layout,
    left_out: Ints,
    limit: int,
    likeness: Any = None,
) -> list[Hit]:
    matches = Matches(reading, corpus, layout, left_out)
    candidates = Candidates(reading, matches, layout, corpus.rows, limit)
    if not len(candidates.entries):
        return []
    values = signals(reading, candidates)
    scores, passes = score(values), strong(reading, matches, candidates)
    own = candidates.turn(0)
    nearby = np.max([candidates.scores[candidates.turn(n)] for n in (-2, -1, 1, 2)], axis=0)
    cues = {
        "neighbour": nearby > 2 * candidates.scores[own],
        "speaker": values["speaker"] > 0,
        "date": values["date"] > 0,
    }
    # A name or a date that the text itself has is a match too, but a fragment of a word is not.
    in_words = {term for word in reading.words for term in word}
    in_words.update(term for term in matches.terms if not is_unspaced(term))

    def hit(at: int) -> Hit:
        entry = candidates.entries[at]
        terms = (matches.terms[column] for column in np.flatnonzero(candidates.parts[own[at]]))
        return Hit(
            layout.chats[layout.home[entry]],
            int(layout.position[entry]),
            float(scores[at]),
            frozenset(in_words.intersection(terms)),
            tuple(cue for cue, applies in cues.items() if applies[at]),
            bool(passes[at]),
        )

    return [hit(at) for at in islice(_best_first(scores, candidates.rows), limit)]
