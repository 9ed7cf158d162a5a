"""How near in meaning each entry is to one query."""

from copy import copy
from functools import cached_property

import numpy as np

from nagori.recall.entries import Floats, Ints, Mask
from nagori.recall.layout import Layout
from nagori.recall.meaning.bank import Bank
from nagori.recall.meaning.encoder import Encoder

RESCORED = 1000
"""The fewest entries that pass from the scan of signs to exact cosines."""
LEAST_SPREAD = 1e-3


class Likeness:
    """Good until the index changes."""

    def __init__(self, text: str, space: str, encoder: Encoder, bank: Bank, layout: Layout) -> None:
        self.space = space
        self._encoder, self._bank, self._layout = encoder, bank, layout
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

    @cached_property
    def coverage(self) -> float:
        """The share of the entries in scope that have a vector in this space."""
        size = min(len(self._layout.length), len(self._bank.slots))
        covered = (self._layout.length[:size] > 0) & (self._bank.slots[:size] >= 0)
        return int(np.count_nonzero(covered)) / self._layout.count
