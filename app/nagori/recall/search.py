"""One search: read the query, match terms, gather candidates, rank them and explain the best."""

from collections.abc import Iterator
from itertools import chain, compress, islice

import numpy as np
from msgspec import Struct

from nagori.recall.candidates import NOBODY, REACH, Candidates
from nagori.recall.corpus import Corpus
from nagori.recall.entries import Floats, Ints, Rows
from nagori.recall.kin import kin_terms
from nagori.recall.layout import NONE, Layout
from nagori.recall.matching import KIN, Matches
from nagori.recall.meaning.likeness import Likeness
from nagori.recall.query import Reading
from nagori.recall.ranking import score
from nagori.recall.relevance import ALIKE, says_enough, strong
from nagori.recall.signals import Signals, by_kind, by_meaning, by_words
from nagori.recall.words import is_unspaced

FAINTEST_EARLIER = 0.15
"""Below this weight, the earlier messages are not worth another run of the model."""
EARLIER_MEANING = 2.0
NOTABLE = 0.45
FEW_TOPICS = 4


class Hit(Struct, frozen=True):
    chat: str
    position: int
    score: float
    """Orders the hits of one search, and means nothing between searches."""
    terms: frozenset[str]
    """What it shares with the words of the query, for `matched_words`."""
    cues: tuple[str, ...]
    """Other reasons: `meaning`, `neighbour`, `loose`, `speaker` or `date`."""
    strong: bool
    """Whether it passes the relevance cut-off."""
    has_lead: bool = False
    """It makes sense only after the message before it, which may be shown."""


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
    likeness: Likeness | None = None,
) -> list[Hit]:
    matches = Matches(reading, corpus, layout, left_out)
    if likeness and reading.earlier_weight >= FAINTEST_EARLIER:
        likeness = likeness.beside(reading.earlier_gist, EARLIER_MEANING * reading.earlier_weight)
    candidates = Candidates(reading, matches, layout, corpus.rows, limit, likeness)
    if not len(candidates.entries):
        return []
    values = by_words(candidates, matches) | by_kind(reading, candidates)
    values |= by_meaning(candidates, likeness, matches.count) if likeness else {}
    own = candidates.turn(0)
    scores = score(values, candidates.echoes[own])
    best = np.fromiter(islice(_best_first(scores, candidates.rows), limit), np.intp)
    passes = strong(reading, matches, candidates, likeness)[best].tolist()
    cues, leads = _cues(candidates, values, best, likeness), _leads(candidates, layout, best)
    terms = _shared_terms(reading, matches, candidates.parts[own[best]])
    entries = candidates.entries[best]
    chats = map(layout.chats.__getitem__, layout.home[entries].tolist())
    columns = (chats, layout.position[entries].tolist(), scores[best].tolist(), terms, cues)
    return [Hit(*fields) for fields in zip(*columns, passes, leads, strict=True)]


def _shared_terms(reading: Reading, matches: Matches, parts: Floats) -> Iterator[frozenset[str]]:
    # A name or a date that the text itself has is a match too, but a fragment of a word is not.
    in_words = {term for word in reading.words for term in word}
    shown = [
        kin_terms()[term[1:]]
        if term[0] == KIN
        else [term] * (term in in_words or not is_unspaced(term))
        for term in matches.terms
    ]
    for row in (parts > 0).tolist():
        yield frozenset(chain.from_iterable(compress(shown, row)))


def _cues(
    candidates: Candidates, values: Signals, best: Ints, likeness: Likeness | None
) -> Iterator[tuple[str, ...]]:
    near = candidates.scores[candidates.window[:, best]]
    is_alike = np.zeros(len(best), bool)
    if likeness and candidates.cosines is not None:
        cosines = candidates.cosines[candidates.turn(0)[best]]
        is_alike = (values["meaning"][best] >= NOTABLE) & (cosines >= ALIKE[likeness.space][1])
        is_alike &= says_enough(candidates, likeness)[best]
    is_dated, is_beside = values["near_date"][best] > 0, near.max(axis=0) > 2 * near[REACH]
    cues = {
        "meaning": is_alike,
        "neighbour": is_beside,
        "loose": ~(is_alike | is_beside | is_dated | (near[REACH] > 0)),
        "speaker": values["speaker"][best] & (candidates.rows["speaker"][best] != NOBODY),
        "date": is_dated,
    }
    return (tuple(compress(cues, row)) for row in np.array(list(cues.values())).T.tolist())


def _leads(candidates: Candidates, layout: Layout, best: Ints) -> list[bool]:
    before = candidates.turn(-1)[best]
    entries, own = candidates.in_sight[before], candidates.entries[best]
    is_needed = candidates.asks[before] | (candidates.rows["topics"][best] < FEW_TOPICS)
    is_there = (entries != NONE) & (layout.home[entries] == layout.home[own])
    leads: list[bool] = (is_needed & is_there & ~candidates.echoes[before]).tolist()
    return leads
