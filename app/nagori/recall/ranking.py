"""The order of candidates: a weighted sum of named signals, each about zero to one."""

import numpy as np

from nagori.recall.candidates import REACH, Candidates
from nagori.recall.entries import TELLS_TIME, Floats
from nagori.recall.query import Reading

WEIGHTS = {
    "words": 0.5,
    "exchange": 1.0,
    "passage": 1.0,
    "answer": 0.5,
    "speaker": 0.5,
    "date": 1.0,
    "when": 0.5,
    "substance": 1.0,
    "question": -0.1,
    "echo": -2.0,
}

_EXCHANGE = {0: 1.0, -1: 0.6, 1: 0.4, -2: 0.4, 2: 0.3}
"""How much a term counts, by how many turns away it stands."""


def _scaled(values: Floats) -> Floats:
    return values / (values.max(initial=0) or 1)


def signals(reading: Reading, candidates: Candidates) -> dict[str, Floats]:
    """A value of each signal in `WEIGHTS` for each candidate."""
    own, before, rows = candidates.turn(0), candidates.turn(-1), candidates.rows
    # An earlier copy of the query matches perfectly, which must not bury what answers it.
    trust = np.where(candidates.echoes, 0.5, 1).astype(np.float32)
    parts, scores = candidates.parts * trust[:, None], candidates.scores * trust
    best = scores.max(initial=0) or 1
    exchange = [parts[candidates.turn(offset)] * share for offset, share in _EXCHANGE.items()]
    passage = [parts[candidates.turn(offset)] for offset in range(-REACH, REACH + 1)]
    return {
        "words": scores[own] / best,
        "exchange": _scaled(np.max(exchange, axis=0).sum(axis=1)),
        "passage": _scaled(np.max(passage, axis=0).sum(axis=1)),
        "answer": scores[before] / best * candidates.asks[before],
        "speaker": candidates.by_named[own] * 1.0,
        "date": candidates.dated[own],
        "when": (rows["traits"] & TELLS_TIME > 0) * float(reading.asks_when),
        "substance": rows["length"] / (rows["length"] + 10.0),
        "question": candidates.asks[own] * 1.0,
        "echo": candidates.echoes[own] * 1.0,
    }


def score(values: dict[str, Floats]) -> Floats:
    total: Floats = np.sum([weight * values[name] for name, weight in WEIGHTS.items()], axis=0)
    return total
