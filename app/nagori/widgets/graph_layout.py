"""Where the nodes of a small graph go: linked ones near each other, and no label over another."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Links = Mapping[tuple[int, int], float]
Points = NDArray[np.float64]

ROUNDS = 120
PITCH = 6
GAP = (14, 12)
FULLEST = 0.26
"""The share of the picture that labels may cover. More would hide the links."""
_GOLDEN_ANGLE = 2.39996


def _spread(count: int, links: Links, is_centred: bool) -> Points:
    """Fruchterman and Reingold's springs from a fixed start, within -1 and 1."""
    turn = np.arange(count)
    angle, radius = turn * _GOLDEN_ANGLE, np.sqrt((turn + 0.5) / count)
    points: Points = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    pull = np.zeros((count, count))
    for one, other in links:
        pull[one, other] = pull[other, one] = 1
    ease = 1.2 / count**0.5
    for heat in np.linspace(0.2, 0.005, ROUNDS):
        apart = points[:, None] - points[None]
        distance = np.linalg.norm(apart, axis=2).clip(0.01)
        force = (apart * ((ease / distance) ** 2 - pull * distance / ease)[..., None]).sum(axis=1)
        force -= 1.5 * points
        points += force * heat / np.linalg.norm(force, axis=1, keepdims=True).clip(1)
    points -= points[0] if is_centred else (points.min(axis=0) + points.max(axis=0)) / 2
    reach = np.abs(points).max(axis=0).clip(0.01)
    scaled: Points = points / reach * min(1, 0.3 + count / 12)
    return scaled


def arrange(
    sizes: Sequence[tuple[float, float]], links: Links, room: tuple[int, int], *, is_centred: bool
) -> list[tuple[float, float]]:
    """The middles of as many of the first labels as there is room for."""
    halves, middle = np.array(sizes, float).reshape(-1, 2) / 2, np.array(room) / 2
    covered = np.cumsum(halves.prod(axis=1))
    count = min(len(sizes), max(1, int(np.searchsorted(covered, FULLEST * middle.prod()))))
    if not count:
        return []
    among = {link: strength for link, strength in links.items() if max(link) < count}
    wishes = middle + _spread(count, among, is_centred) * (middle - halves[:count] - PITCH)
    across, down = (
        half + PITCH * np.arange(-(half // PITCH), half // PITCH + 1) for half in middle
    )
    placed: list[tuple[float, float]] = []
    for half, wish in zip(halves, wishes, strict=False):
        is_free = np.outer(
            abs(across - middle[0]) <= middle[0] - half[0] - 2,
            abs(down - middle[1]) <= middle[1] - half[1] - 2,
        )
        for (x, y), other in zip(placed, halves, strict=False):
            reach = half + other + GAP
            is_free[np.ix_(abs(across - x) < reach[0], abs(down - y) < reach[1])] = False
        if not is_free.any():
            break
        off = np.add.outer((across - wish[0]) ** 2, (down - wish[1]) ** 2)
        column, line = divmod(int(np.where(is_free, off, np.inf).argmin()), len(down))
        placed.append((float(across[column]), float(down[line])))
    return placed
