"""The few hundred entries that get a close look, each with the messages around it."""

import numpy as np

from nagori.recall.entries import Floats, Ints, Mask, Rows
from nagori.recall.layout import NONE, Layout
from nagori.recall.matching import Matches
from nagori.recall.meaning.likeness import Likeness
from nagori.recall.query import Reading
from nagori.recall.traits import ASKS, BY_USER
from nagori.recall.words import key_of

SEEDS = 60
SEEDS_BY_MEANING = 40
COPIES = 3
"""How many messages with the same text may be seeds. Their replies can differ."""
NEAR = 2
"""Messages on each side of a seed that are candidates too."""
REACH = 6
"""Messages on each side that count as a message's surroundings."""
PAUSE = 6 * 3600
"""Seconds of silence after which a message no longer answers the one before."""
NOBODY = key_of("")
DAYS_TO_TELL = 7
"""People tell of an event for about this long after it."""


def by_subject(rows: Rows, reading: Reading) -> Mask:
    """Whether one who is talked of said it. A memory has no speaker, and may be about anyone."""
    speakers, by_user = rows["speaker"], rows["traits"] & BY_USER > 0
    said = by_user & reading.of_user | ~by_user & reading.of_character
    for speaker in reading.speakers:
        said |= speakers == speaker
    has_subject = bool(reading.speakers) or reading.of_user or reading.of_character
    found: Mask = said | (speakers == NOBODY) & has_subject
    return found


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
    if len(matched) > 20 * count:
        promising = scores >= np.partition(scores, -20 * count)[-20 * count]
        # Many copies of one text must not crowd out all else.
        if len(np.unique(rows["fingerprint"][matched[promising]])) >= count:
            matched, scores = matched[promising], scores[promising]
    scores = scores * (1 + 0.5 * by_subject(rows[matched], reading))
    seeds = [_best(matched, scores, rows, count)]
    days = rows["day"][: len(matches.length)]
    for first, last in reading.days:
        dated = np.flatnonzero((days >= first) & (days <= last + DAYS_TO_TELL))
        dated = dated[matches.length[dated] > 0]
        # Where no word matches, the longest messages say most about a day.
        promise = matches.scores[dated] + matches.length[dated] * 1e-6 + 0.1 * (days[dated] <= last)
        seeds.append(_best(dated, promise, rows, count))
    return np.concatenate(seeds)


def _nearest(reading: Reading, matches: Matches, rows: Rows, likeness: Likeness) -> Ints:
    near = likeness.nearest(3 * SEEDS_BY_MEANING, matches.length > 0)
    promise = likeness.of(near) + 0.7 * likeness.spread * by_subject(rows[near], reading)
    return _best(near, promise, rows, SEEDS_BY_MEANING)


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
        self,
        reading: Reading,
        matches: Matches,
        layout: Layout,
        rows: Rows,
        limit: int,
        likeness: Likeness | None,
    ) -> None:
        seeds = _seeds(reading, matches, rows, max(SEEDS, limit))
        if likeness:
            seeds = np.concatenate([seeds, _nearest(reading, matches, rows, likeness)])
        beside = _surroundings(seeds, REACH, layout, matches, rows)
        # The answer to a question may come only after a burst of other messages.
        speakers = rows["speaker"][beside[:, REACH : REACH + 2]]
        goes_on = (rows["traits"][seeds] & ASKS > 0) & (speakers[:, 0] == speakers[:, 1])
        answers = beside[goes_on, REACH + NEAR + 1 :]
        near = np.union1d(beside[:, REACH - NEAR : REACH + NEAR + 1], answers)
        self.entries: Ints = near[near != NONE]
        self.rows: Rows = rows[self.entries]
        around = _surroundings(self.entries, REACH, layout, matches, rows)
        self.in_sight, places = np.unique(around, return_inverse=True)
        self.window: Ints = places.reshape(around.shape).T
        """For each offset from `-REACH` on, where each candidate's neighbour is among those."""
        self.parts, matched = matches.by_term(self.in_sight)
        """Each term's part of an entry's score."""
        self.scores: Floats = matches.scores[self.in_sight]
        seen = rows[self.in_sight]
        self.turns: Ints = _turns(seen["speaker"][self.window])
        """Like `window`, how many times the speaker changes on the way there."""
        self.by_subject: Mask = by_subject(seen, reading)
        self.dated: Floats = _date_nearness(seen["day"], reading)
        self.asks: Mask = seen["traits"] & ASKS > 0
        adds_nothing = self.asks & (matched > 0) & (matched >= seen["length"] - 1.0)
        self.echoes: Mask = (seen["traits"] & BY_USER > 0) & (
            (seen["fingerprint"] == reading.fingerprint) | adds_nothing
        )
        """The user's earlier copies of this query."""
        self.cosines: Floats | None = likeness.of(self.in_sight) if likeness else None
        """NaN where there is no vector."""

    def turn(self, offset: int) -> Ints:
        """For each candidate, where the message `offset` after it is among those in sight."""
        places: Ints = self.window[REACH + offset]
        return places


def _turns(speakers: Ints) -> Ints:
    changes = np.zeros(speakers.shape, np.int8)
    changes[1:] = speakers[1:] != speakers[:-1]
    count = np.cumsum(changes, axis=0)
    turns: Ints = count - count[REACH]
    return turns
