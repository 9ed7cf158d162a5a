"""One index's vectors in both spaces: which entries lack one, and what a query is compared with."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nagori.recall.corpus import Corpus
from nagori.recall.entries import Ints, Mask
from nagori.recall.meaning.bank import Bank
from nagori.recall.meaning.encoder import Encoder, Encoders, Vectors
from nagori.recall.meaning.likeness import Likeness
from nagori.recall.meaning.spaces import ENGLISH, MULTILINGUAL, NOT_ENGLISH, space_of
from nagori.recall.words import key_of, runs_of

FORMAT = 1
"""Raise it with any change to the file, to the text that is embedded or to how a model is built."""

TELLING_TERMS = 3
"""A shorter message, such as "OK" or an emoji, says nothing of a memory's language."""
MINOR_SHARE = 0.1
PLENTY = 200
"""A space is worth its model when it holds `MINOR_SHARE` of the messages, or this many."""

log = logging.getLogger(__name__)


class Backlog(NamedTuple):
    total: int
    """The entries that should have a vector."""
    missing: int
    newest: dict[str, list[tuple[int, int]]]
    """Some of the missing, as positions and digests by chat."""


class IndexVectors:
    """For the index's thread. `paths` gives the entries of each chat."""

    def __init__(
        self, folder: Path, corpus: Corpus, paths: Callable[[], Mapping[str, Ints]]
    ) -> None:
        self.folder, self._corpus, self._paths = folder, corpus, paths
        self._banks: dict[str, Bank] = {}
        self._numbering = 0

    def _path(self, space: str, model: str) -> Path:
        return self.folder / f"{space}.{model}.{FORMAT}.vectors"

    def _bank(self, space: str, encoder: Encoder) -> Bank | None:
        if bank := self._banks.get(self._path(space, encoder.name).name):
            bank.make_room(self._corpus.size)
        return bank

    def is_open(self, space: str, encoder: Encoder) -> bool:
        return self._bank(space, encoder) is not None

    def opening(self, space: str, encoder: Encoder) -> Callable[[], Callable[[], bool]]:
        """The slow half of opening a space, for any thread.

        It returns the quick half, for this thread, which is false if both must be done again.
        """
        path, numbering = self._path(space, encoder.name), self._numbering
        digests = self._corpus.rows["digest"][: self._corpus.size]

        def read() -> Callable[[], bool]:
            bank = Bank(path, digests)
            return lambda: self._adopt(space, path, bank, numbering)

        return read

    def _adopt(self, space: str, path: Path, bank: Bank, numbering: int) -> bool:
        if numbering != self._numbering:
            bank.close()
            return False
        for outdated in set(self.folder.glob(f"{space}.*.vectors")) - {path}:
            with suppress(OSError):
                if old := self._banks.pop(outdated.name, None):
                    old.close()
                outdated.unlink()
        self._banks[path.name] = bank
        return True

    def _members(self, paths: Mapping[str, Ints]) -> dict[str, Mask]:
        kept = np.zeros(self._corpus.size, bool)
        for path in paths.values():
            kept[path] = True
        kept &= self._corpus.rows["length"][: self._corpus.size] > 0
        foreign = np.zeros_like(kept)
        for postings in self._corpus.postings(np.array([key_of(NOT_ENGLISH)])):
            foreign[postings.entries] = True
        return {ENGLISH: kept & ~foreign, MULTILINGUAL: kept & foreign}

    def needed(self) -> list[str]:
        """The spaces with enough text to be worth downloading a model for."""
        telling = self._corpus.rows["length"][: self._corpus.size] > TELLING_TERMS
        members = self._members(self._paths())
        counts = {space: np.count_nonzero(held & telling) for space, held in members.items()}
        enough = min(PLENTY, max(1, MINOR_SHARE * sum(counts.values())))
        return [space for space, count in counts.items() if count >= enough]

    def backlog(
        self, space: str, encoder: Encoder, most: int, is_readable: Callable[[str], bool]
    ) -> Backlog:
        """What an open space lacks in the readable chats."""
        bank, rows = self._bank(space, encoder), self._corpus.rows
        if bank is None:
            return Backlog(0, 0, {})
        paths = {chat: path for chat, path in self._paths().items() if is_readable(chat)}
        members = self._members(paths)[space]
        missing = np.flatnonzero(members & (bank.slots[: len(members)] < 0))
        chosen, newest = np.zeros_like(members), {}
        if len(missing):
            times = rows["time"][missing]
            recent = missing[times >= np.partition(times, at := max(0, len(times) - most))[at]]
            chosen[recent[np.argsort(rows["time"][recent], kind="stable")[-most:]]] = True
        for chat, path in paths.items() if len(missing) else ():
            if len(positions := np.flatnonzero(chosen[path])[::-1]):
                chosen[path[positions]] = False
                digests = rows["digest"][path[positions]]
                newest[chat] = list(zip(positions.tolist(), digests.tolist(), strict=True))
        return Backlog(int(np.count_nonzero(members)), len(missing), newest)

    def add(self, space: str, encoder: Encoder, digests: list[int], vectors: Vectors) -> None:
        """Keep those of the vectors that are still wanted. Raises `OSError`."""
        if bank := self._bank(space, encoder):
            keys = np.array(digests, np.int64)
            entries = self._corpus.find(keys)
            wanted = (entries >= 0) & (bank.slots[entries] < 0)
            bank.add(entries[wanted], keys[wanted], vectors[wanted])

    def likeness(self, text: str, encoders: Encoders) -> Likeness | None:
        """`None` unless a space that can read the text is open and holds vectors."""
        if not encoders or not (runs := runs_of(text)):
            return None
        banks = {space: self._bank(space, encoder) for space, encoder in encoders.items()}
        english, others = (
            it.count if (it := banks.get(space)) else 0 for space in (ENGLISH, MULTILINGUAL)
        )
        # The multilingual model reads English too, which serves a memory that has hardly any.
        is_minor = english < min(PLENTY, MINOR_SHARE * (english + others))
        space = MULTILINGUAL if is_minor else space_of(runs)
        if not ((bank := banks.get(space)) and len(bank.sample())):
            return None
        return Likeness(text, space, encoders[space], bank)

    def keep(self, renumbered: Ints, *, purge: bool) -> None:
        """Erase the vectors of the entries that the corpus shed; to `purge`, in closed spaces too.

        What the disk refuses to erase now is erased when the space is next opened.
        """
        self._numbering += 1
        for bank in self._banks.values():
            try:
                bank.keep(np.diff(renumbered, prepend=-1) > 0)
            except OSError as error:
                log.warning("Vectors could not be erased: %s", error)
        for path in self.folder.glob("*.vectors") if purge else ():
            if path.name not in self._banks:
                with suppress(OSError):
                    Bank(path, self._corpus.rows["digest"][: self._corpus.size]).close()

    def close(self) -> None:
        """Let go of the files and the bits. A space can be opened again."""
        self._numbering += 1
        while self._banks:
            self._banks.popitem()[1].close()
