"""The few hundred entries that get a close look, each with the turns around it."""

import numpy as np

from nagori.recall.entries import ASKS, BY_USER, Floats, Ints, Mask, Rows
from nagori.recall.layout import NONE, Layout
from nagori.recall.matching import Matches
from nagori.recall.query import Reading

SEEDS = 60
COPIES = 3
"""How many messages with the same text may be seeds. Their replies can differ."""
REACH = 4
"""Turns on each side that count as a message's surroundings."""
PAUSE = 6 * 3600
"""Seconds of silence after which a message no longer answers the one before."""
DAYS_TO_TELL = 7
"""People tell of an event for about this long after it."""


def _by_named(speakers: Ints, reading: Reading) -> Mask:
    return np.isin(speakers, reading.speakers, kind="sort")


def _date_nearness(days: Ints, reading: Reading) -> Floats:
    """One within a date of the query, fading to zero over the days after."""
    nearness = np.zeros(len(days))
    for first, last in reading.days:
        fading = (1 - (days - last) / (DAYS_TO_TELL + 1)).clip(0, 1)
        nearness = np.maximum(nearness, fading * (days >= first))
    return nearness


def _best(entries: Ints, scores: Floats, rows: Rows, count: int) -> Ints:
    """The best entries, with few copies of any one text. Ties go to the newer message."""
    for pool in (2 * count, 20 * count, len(entries)):
        bar = np.partition(scores, -pool)[-pool] if pool < len(scores) else -np.inf
        passed = np.flatnonzero(scores >= bar)
        found = rows[entries[passed]]
        order = np.lexsort((found["digest"], -found["time"], -scores[passed]))
        texts = found["fingerprint"][order]
        by_text = np.argsort(texts, kind="stable")
        surplus = by_text[COPIES:][texts[by_text[COPIES:]] == texts[by_text[:-COPIES]]]
        order = np.delete(order, surplus)
        if len(order) >= count or len(passed) == len(entries):
            break
    return entries[passed[order[:count]]]


def _seeds(reading: Reading, matches: Matches, rows: Rows, count: int) -> Ints:
    matched = np.flatnonzero(matches.scores > 0)
    scores = matches.scores[matched]
    if reading.speakers:
        scores = scores * (1 + 0.5 * _by_named(rows["speaker"][matched], reading))
    seeds = [_best(matched, scores, rows, count)]
    days = rows["day"][: len(matches.length)]
    for first, last in reading.days:
        dated = np.flatnonzero((days >= first) & (days <= last + DAYS_TO_TELL))
        dated = dated[matches.length[dated] > 0]
        # Where no word matches, the longest messages say most about a day.
        promise = matches.scores[dated] + matches.length[dated] * 1e-6 + 0.1 * (days[dated] <= last)
        seeds.append(_best(dated, promise, rows, count))
    return np.concatenate(seeds)


def _surroundings(entries: Ints, reach: int, layout: Layout, matches: Matches, rows: Rows) -> Ints:
    """A row of entries around each one, with `NONE` beyond its sitting and for those left out."""
    around = np.empty((len(entries), 2 * reach + 1), np.intp)
    around[:, reach] = entries
    for links, direction in ((layout.before, -1), (layout.after, 1)):
        here = entries
        for step in range(1, reach + 1):
            there = links[here]
            here = np.where(np.abs(rows["time"][there] - rows["time"][here]) < PAUSE, there, NONE)
            around[:, reach + direction * step] = here
    return np.where(matches.length[around] > 0, around, NONE)


class Candidates:
    """`entries` and `rows` are the candidates'. Other arrays cover all entries in their sight."""

    def __init__(
        self, reading: Reading, matches: Matches, layout: Layout, rows: Rows, limit: int
    ) -> None:
        seeds = _seeds(reading, matches, rows, max(SEEDS, limit))
        near = np.unique(_surroundings(seeds, 2, layout, matches, rows))
        self.entries: Ints = near[near != NONE]
        self.rows: Rows = rows[self.entries]
        around = _surroundings(self.entries, REACH, layout, matches, rows)
        in_sight, places = np.unique(around, return_inverse=True)
        self._places = places.reshape(around.shape)
        self.parts, matched = matches.by_term(in_sight)
        """Each term's part of an entry's score."""
        self.scores: Floats = matches.scores[in_sight]
        seen = rows[in_sight]
        self.by_named: Mask = _by_named(seen["speaker"], reading)
        self.dated: Floats = _date_nearness(seen["day"], reading)
        self.asks: Mask = seen["traits"] & ASKS > 0
        adds_nothing = self.asks & (matched > 0) & (matched >= seen["length"] - 1.0)
        self.echoes: Mask = (seen["traits"] & BY_USER > 0) & (
            (seen["fingerprint"] == reading.fingerprint) | adds_nothing
        )
        """The user's earlier copies of this query."""

    def turn(self, offset: int) -> Ints:
        """For each candidate, where the message `offset` turns after it is among those in sight."""
        return self._places[:, REACH + offset]
