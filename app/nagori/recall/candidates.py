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
BEST_SEEDS = 5
COPIES = 3
"""How many messages with the same text may be seeds. Their replies can differ."""
NEAR = 2
"""Messages on each side of a seed that are candidates too."""
REACH = 6
"""Messages on each side that count as a message's surroundings."""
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
        found = rows.take(entries[passed])
        order = np.lexsort((found["digest"], -found["time"], -scores[passed]))
        texts = found["fingerprint"][order]
        by_text = np.argsort(texts, kind="stable")
        is_few = np.ones(len(order), bool)
        is_few[by_text[COPIES:]] = texts[by_text[COPIES:]] != texts[by_text[:-COPIES]]
        order = order[is_few]
        if len(order) >= count or len(passed) == len(entries):
            break
    return entries[passed[order[:count]]]


def _by_words(reading: Reading, matches: Matches, rows: Rows, count: int) -> Ints:
    """Weak matches are looked at only if the strong ones are too few."""
    top = matches.scores.max()
    for share in (0.55, 0.35, 0):
        matched = np.flatnonzero(matches.scores > share * top)
        if share and len(matched) < 2 * count:
            continue
        scores = matches.scores[matched] * (1 + 0.5 * by_subject(rows.take(matched), reading))
        if len(best := _best(matched, scores, rows, count)) == count:
            break
    return best


def _seeds(reading: Reading, matches: Matches, rows: Rows, count: int) -> Ints:
    seeds = [_by_words(reading, matches, rows, count)]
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
    promise = likeness.of(near) + 0.7 * likeness.spread * by_subject(rows.take(near), reading)
    return _best(near, promise, rows, SEEDS_BY_MEANING)


def _surroundings(entries: Ints, layout: Layout, matches: Matches) -> Ints:
    """A column of entries around each one; `NONE` beyond its sitting and for those left out."""
    around = np.empty((2 * REACH + 1, len(entries)), np.intp)
    around[REACH] = entries
    for step in range(REACH):
        around[REACH - step - 1] = layout.before[around[REACH - step]]
        around[REACH + step + 1] = layout.after[around[REACH + step]]
    around[matches.length[around] == 0] = NONE
    return around


def _distinct(*entries: Ints) -> Ints:
    """Sorted. For a few thousand this is much quicker than `np.unique`."""
    ordered = np.sort(np.concatenate([each.ravel() for each in entries]))
    return ordered[np.diff(ordered, prepend=NONE - 1) > 0]


def _near(seeds: Ints, layout: Layout, matches: Matches, rows: Rows) -> Ints:
    beside = _surroundings(seeds, layout, matches)
    # An answer, or a second thought, may come only after a burst of other messages.
    speakers = rows["speaker"][beside[REACH : REACH + 2]]
    goes_on = (rows["traits"][seeds] & ASKS > 0) & (speakers[0] == speakers[1])
    goes_on[:BEST_SEEDS] = True
    near = _distinct(beside[REACH - NEAR : REACH + NEAR + 1], beside[REACH + NEAR + 1 :, goes_on])
    return near[1:] if len(near) and near[0] == NONE else near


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
        self.entries: Ints = _near(seeds, layout, matches, rows)
        self.rows: Rows = rows.take(self.entries)
        around = _surroundings(self.entries, layout, matches)
        self.in_sight: Ints = _distinct(around)
        places = np.full(len(matches.length), -1, np.int32)
        places[self.in_sight] = np.arange(len(self.in_sight))
        self.window: Ints = places[around].astype(np.intp)
        """For each offset from `-REACH` on, where each candidate's neighbour is among those."""
        self.parts, matched = matches.by_term(places, len(self.in_sight))
        """Each term's part of an entry's score."""
        self.scores: Floats = matches.scores[self.in_sight]
        seen = rows.take(self.in_sight)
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
