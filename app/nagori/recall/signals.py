"""What speaks for each candidate: named signals, each about zero to one."""

import numpy as np

from nagori.recall import traits
from nagori.recall.candidates import REACH, Candidates
from nagori.recall.entries import Floats, Ints, Mask
from nagori.recall.layout import NONE
from nagori.recall.matching import Matches
from nagori.recall.meaning.likeness import Likeness, farthest_by_chance
from nagori.recall.query import Reading

Signals = dict[str, Floats | Mask]

_TURN_SHARES = np.array([0, 0.4, 0.6, 0.8, 0.4, 0.3, 0], np.float32)
"""How much a term counts, from three turns before to three after. A turn may be many messages."""
_FADING = (0.93 ** np.abs(np.arange(-REACH, REACH + 1), dtype=np.float32))[:, None]
"""By a message's distance, in the shape of a window."""


def _scaled(values: Floats) -> Floats:
    return values / (values.max(initial=0) or 1)


def _best_in(near: Floats, wanted: Mask) -> Floats:
    best: Floats = (near * wanted).max(axis=0)
    return best


def _by_day(days: Ints, values: Floats) -> Floats:
    """For each candidate, the root of the sum over all those of its day."""
    ordered = np.sort(days)
    slots = ordered.searchsorted(days)
    summed: Floats = np.sqrt(np.bincount(slots, values))[slots]
    return summed


def by_words(candidates: Candidates, matches: Matches) -> Signals:
    window, turns, own = candidates.window, candidates.turns, candidates.turn(0)
    # An earlier copy of the query matches perfectly, which must not bury what answers it.
    trust = np.where(candidates.echoes, 0.5, 1).astype(np.float32)
    parts, scores = candidates.parts * trust[:, None], candidates.scores * trust
    around, near = (
        parts.take(window, axis=0),
        scores[window] / (scores.max(initial=0) or 1) * _FADING,
    )
    earlier = around[:REACH].max(axis=0)
    passage = np.maximum(earlier, around[REACH:].max(axis=0))
    shares = _TURN_SHARES[turns.clip(-3, 3) + 3] * _FADING
    shares[REACH] = 1
    around *= shares[:, :, None]
    worth = matches.worth / (matches.worth.sum() or 1)
    return {
        "words": scores[own] / (scores[own] + 10),
        "coverage": (parts[own] > 0) @ worth,
        "first_mention": _scaled((parts[own] * (earlier == 0)).sum(axis=1)),
        "exchange": _scaled(around.max(axis=0).sum(axis=1)),
        "passage": _scaled(passage.sum(axis=1)),
        "passage_coverage": (passage > 0) @ worth,
        "answer": _best_in(near, (turns == -1) & candidates.asks[window]),
        "reply": _best_in(near, turns == -1),
        "sequel": _best_in(near, turns == -2),
        "sitting": _scaled(_by_day(candidates.rows["day"], near[REACH] ** 2)),
    }


def by_kind(reading: Reading, candidates: Candidates) -> Signals:
    rows, own = candidates.rows, candidates.turn(0)

    def has(trait: int) -> Mask:
        found: Mask = rows["traits"] & trait > 0
        return found

    by_subject, dated = candidates.by_subject[own], candidates.dated[own]
    return {
        "speaker": by_subject,
        "speaker_of_self": by_subject & has(traits.OF_SELF),
        "of_self": has(traits.OF_SELF),
        "near_date": dated,
        "on_date": dated == 1,
        "tells_of_date": (dated > 0) & has(traits.TELLS_TIME),
        "when": has(traits.TELLS_TIME) & reading.asks_when,
        "who": has(traits.NAMES) & reading.asks_name,
        "how_many": has(traits.COUNTS) & reading.asks_count,
        "names": has(traits.NAMES),
        "substance": rows["topics"] / (rows["topics"] + 6.0),
        "question": candidates.asks[own],
    }


def by_meaning(candidates: Candidates, likeness: Likeness, count: int) -> Signals:
    assert candidates.cosines is not None
    # One is about as far above the usual cosine as the best of `count` messages would be.
    farthest = min(4, 1.15 * farthest_by_chance(count))
    alike = (candidates.cosines - likeness.usual) / (farthest * likeness.spread)
    unknown = np.isnan(alike)
    # A message that is still waiting for its vector must not lose to those that have one.
    alike[unknown] = 0 if unknown.all() else np.percentile(alike[~unknown], 75)
    alike[candidates.in_sight == NONE] = 0
    alike *= np.where(candidates.echoes, 0.5, 1)
    window, turns = candidates.window, candidates.turns
    near = alike[window].clip(min=0) * _FADING
    return {
        "meaning": alike[window[REACH]],
        "passage_meaning": near.max(axis=0),
        "answer_meaning": _best_in(near, (turns == -1) & candidates.asks[window]),
        "sequel_meaning": _best_in(near, turns == -2),
        "cause_meaning": _best_in(near, turns == 1),
    }
