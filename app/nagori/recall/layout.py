"""Where each entry stands among the chats that share a memory."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from nagori.recall.corpus import Corpus, with_room
from nagori.recall.entries import Ints

NONE = -1
PAUSE = 6 * 3600
"""Seconds of silence after which a message no longer answers the one before."""

ITEMS = "items/"
"""Opens the id of a chat that stands for a memory's items. They are no neighbours of each other."""


class Layout:
    """Arrays by entry, for one universe and audience. Each ends in a spare place for `NONE`.

    An entry that several branches keep is at home in the one whose id sorts first, so the layout
    does not depend on the order in which chats were followed.
    """

    def __init__(self, corpus: Corpus, paths: Mapping[str, Ints]) -> None:
        self._corpus = corpus
        self.chats = sorted(paths)
        self.home = np.full(0, NONE, np.int32)
        self.position = np.zeros(0, np.int32)
        self.before = np.full(0, NONE, np.int32)
        self.after = np.full(0, NONE, np.int32)
        self.length = np.zeros(0, np.uint16)
        """Zero for every entry that must not be returned."""
        self._shared = np.zeros(0, bool)
        self.count = 0
        self.total_length = 0
        self.speakers: Counter[int] = Counter()
        self.make_room()
        for number, chat in enumerate(self.chats):
            path = paths[chat]
            taken = self.home[path] != NONE
            self._shared[path[taken]] = True
            self._settle(number, path, np.flatnonzero(~taken))

    def make_room(self) -> None:
        size = self._corpus.size
        self.home = with_room(self.home, size, NONE)
        self.position = with_room(self.position, size)
        self.before = with_room(self.before, size, NONE)
        self.after = with_room(self.after, size, NONE)
        self.length = with_room(self.length, size)
        self._shared = with_room(self._shared, size)

    def messages(self) -> Ints:
        """The entries that can be returned, but for a memory's items."""
        listed = [number for number, chat in enumerate(self.chats) if chat.startswith(ITEMS)]
        return np.flatnonzero((self.length > 0) & ~np.isin(self.home, listed))

    def splice(self, chat: str, path: Ints, start: int, gone: Ints, added: int) -> bool:
        """Take in that `path` has `added` entries at `start`, where it had those that are `gone`.

        False means that a branch is affected, and that the layout has to be made anew.
        """
        self.make_room()
        if self._shared[gone].any():
            return False
        self._tally(gone, -1)
        self.home[gone], self.length[gone] = NONE, 0
        stop = start + added
        if (self.home[path[start:stop]] != NONE).any():
            return False
        if chat not in self.chats:
            self.chats.append(chat)
        number = self.chats.index(chat)
        if stop < len(path) and added != len(gone):
            moved = (self.home == number) & (self.position >= start)
            np.add(self.position, added - len(gone), out=self.position, where=moved)
        self._settle(number, path, np.arange(start, stop))
        edges = [at for at in (start - 1, stop) if 0 <= at < len(path)]
        self._link(path, np.array([at for at in edges if self.home[path[at]] == number], np.intp))
        return True

    def _settle(self, number: int, path: Ints, positions: Ints) -> None:
        entries = path[positions]
        self.home[entries], self.position[entries] = number, positions
        self.length[entries] = self._corpus.rows["length"][entries]
        self._tally(entries, 1)
        self._link(path, positions)

    def _link(self, path: Ints, positions: Ints) -> None:
        entries, last = path[positions], len(path) - 1
        if len(entries) and self.chats[self.home[entries[0]]].startswith(ITEMS):
            return
        times = self._corpus.rows["time"]
        for links, step in ((self.before, -1), (self.after, 1)):
            others = path[(positions + step).clip(0, last)]
            is_close = np.abs(times[others] - times[entries]) < PAUSE
            links[entries] = np.where(is_close & (others != entries), others, NONE)

    def _tally(self, entries: Ints, sign: int) -> None:
        entries = entries[self.length[entries] > 0]
        self.count += sign * len(entries)
        self.total_length += sign * int(self.length[entries].sum())
        speakers, counts = np.unique(self._corpus.rows["speaker"][entries], return_counts=True)
        change = zip(speakers.tolist(), (sign * counts).tolist(), strict=True)
        self.speakers += Counter(dict(change))
