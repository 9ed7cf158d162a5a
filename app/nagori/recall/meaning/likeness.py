"""How near in meaning each entry is to one query."""

import math
from copy import copy

import numpy as np

from nagori.recall.entries import Floats, Ints, Mask
from nagori.recall.meaning.bank import Bank
from nagori.recall.meaning.encoder import Encoder

RESCORED = 1000
"""The fewest entries that pass from the scan of signs to exact cosines."""
LEAST_SPREAD = 1e-3


class Likeness:
    """Good until the index changes."""

    def __init__(self, text: str, space: str, encoder: Encoder, bank: Bank) -> None:
        self.space = space
        self._encoder, self._bank = encoder, bank
        self._aim(encoder.encode([text], as_query=True)[0])

    def _aim(self, vector: Floats) -> None:
        self._vector = vector
        cosines = np.einsum("ij,j->i", self._bank.sample(), vector)
        self.usual = float(cosines.mean())
        """The query's mean cosine with a fixed sample of the space."""
        self.spread = max(float(cosines.std()), LEAST_SPREAD)

    def beside(self, text: str, weight: float) -> "Likeness":
        """The likeness to the query and another text together. It costs a run of the model."""
        vector = self._vector + np.float32(weight) * self._encoder.encode([text], as_query=True)[0]
        (joint := copy(self))._aim(vector / np.linalg.norm(vector))
        return joint

    def nearest(self, count: int, allowed: Mask) -> Ints:
        """At most `count` of the entries that `allowed` marks, best first."""
        likely = self._bank.likely(self._vector, max(RESCORED, 4 * count), allowed)
        cosines = self.of(likely)
        best = np.argsort(-cosines, kind="stable")[:count]
        return likely[best[~np.isnan(cosines[best])]]

    def of(self, entries: Ints) -> Floats:
        """Cosines, in the shape of `entries`: NaN for -1 and where this space has no vector."""
        return self._bank.cosines(self._vector, entries.ravel()).reshape(entries.shape)


def farthest_by_chance(count: int) -> float:
    """About how many standard deviations the best of `count` messages lies above their mean."""
    return math.sqrt(2 * math.log(max(count, 2)))
