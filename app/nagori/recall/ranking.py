"""The order of candidates: a weighted sum of their signals."""

from functools import cache

import numpy as np

from nagori.recall.entries import Floats, Mask
from nagori.recall.signals import Signals
from nagori.store.files import read_json
from nagori.store.shipped import shipped

ECHO = -8.0
"""For the user's earlier copy of the query. No labelled question has one, so it is not fitted."""


@cache
def _weights(with_meaning: bool) -> dict[str, float]:
    """`benchmarks/recall_fit.py` writes them."""
    fitted = read_json(shipped("resources", "recall", "weights.json"), dict[str, dict[str, float]])
    return fitted["meaning" if with_meaning else "words"]


def score(values: Signals, echoes: Mask) -> Floats:
    weights = _weights("meaning" in values)
    signals = np.array([values[name] for name in weights], float)
    # Rounded, so that the order in which sums were taken breaks no tie.
    total: Floats = (np.array(list(weights.values())) @ signals + ECHO * echoes).round(6)
    return total
