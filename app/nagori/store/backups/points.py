"""The backups in a depot as their names describe them, and which of them are worth keeping."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import groupby
from typing import NamedTuple

from nagori.domain.i18n import N_

REASONS = {
    "auto": N_("Automatic"),
    "asked": N_("Made by you"),
    "restore": N_("Before a restore"),
    "upgrade": N_("Before an upgrade"),
}
LATEST, HOURS, DAYS, OF_EACH_REASON = 3, 24, 30, 10

_NAME = re.compile(rf"(\d+)-(\d{{8}}T\d{{6}}Z)-({'|'.join(REASONS)})")


class Point(NamedTuple):
    number: int
    """It gives the order, which the clock cannot be trusted with."""
    at: datetime
    reason: str

    @property
    def name(self) -> str:
        return f"{self.number:06}-{self.at.astimezone(UTC):%Y%m%dT%H%M%SZ}-{self.reason}"


def points_named(names: Iterable[str]) -> list[Point]:
    """The newest first."""
    points = []
    for found in filter(None, map(_NAME.fullmatch, names)):
        with suppress(ValueError):
            points.append(Point(int(found[1]), datetime.fromisoformat(found[2]), found[3]))
    return sorted(points, reverse=True)


def surplus(points: Sequence[Point]) -> list[Point]:
    """Only hours and days that have a backup count, so no absence or wrong clock thins any out."""
    kept = set(points[:LATEST])
    for period, most in (("%Y%m%d%H", HOURS), ("%Y%m%d", DAYS), ("%Y%m", len(points))):
        kept.update(_last_of_each(period, points)[:most])
    for reason in REASONS.keys() - {"auto"}:
        kept.update([it for it in points if it.reason == reason][:OF_EACH_REASON])
    return [it for it in points if it not in kept]


def _last_of_each(period: str, points: Sequence[Point]) -> list[Point]:
    runs = groupby(points, lambda it: it.at.astimezone().strftime(period))
    return [next(run) for _period, run in runs]
