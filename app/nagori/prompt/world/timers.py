"""Sticky entries and cooldowns, stored in the shape of SillyTavern's `timedWorldInfo`."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Literal

import msgspec
from msgspec import Struct

from nagori.domain.lore import Timers
from nagori.prompt.world.index import Candidate

Kind = Literal["sticky", "cooldown"]


class Timer(Struct, frozen=True):
    hash: str | int
    """Of the entry, so that an edit voids the timer. A number is SillyTavern's, taken on trust."""
    start: int
    end: int
    protected: bool = False
    """Whether it holds even though the chat has not grown since it started."""


class Clock:
    """The timers of a chat that is `length` messages long."""

    def __init__(self, stored: Timers, timed: Iterable[Candidate], length: int) -> None:
        self.sticky: dict[Candidate, Timer] = {}
        self.cooling: dict[Candidate, Timer] = {}
        self._length = length
        self._kept: dict[Kind, dict[str, Timer]] = {"sticky": {}, "cooldown": {}}
        self._timed: dict[str, list[Candidate]] = {}
        for candidate in timed if stored else ():
            self._timed.setdefault(candidate.id, []).append(candidate)
        for candidate, timer in self._resume(stored, "cooldown"):
            if length < timer.end:
                self.cooling[candidate] = timer
        for candidate, timer in self._resume(stored, "sticky"):
            if length < timer.end:
                self.sticky[candidate] = timer
            elif span := candidate.entry.cooldown:
                fresh = Timer(_hash(candidate), length, length + span, protected=True)
                self.cooling[candidate] = self._kept["cooldown"][candidate.id] = fresh

    def after(self, fired: Iterable[Candidate]) -> Timers:
        """The timers to store once these entries have fired."""
        kept = {kind: dict(timers) for kind, timers in self._kept.items()}
        for candidate in fired:
            for kind, timers in kept.items():
                if (span := getattr(candidate.entry, kind)) and candidate.id not in timers:
                    timer = Timer(_hash(candidate), self._length, self._length + span)
                    timers[candidate.id] = timer
        return {kind: msgspec.to_builtins(timers) for kind, timers in kept.items() if timers}

    def _resume(self, stored: Timers, kind: Kind) -> Iterator[tuple[Candidate, Timer]]:
        """Keep the timers that still run, and yield every valid one with its entry."""
        for name, timer in _parsed(stored.get(kind)):
            if self._length <= timer.start and not timer.protected:
                continue
            named = self._timed.get(name, [])
            owner = next((one for one in named if _belongs(timer, kind, one)), None)
            # An entry that is missing may be in a book that will be linked again.
            if self._length < timer.end and (owner or not named):
                self._kept[kind][name] = timer
            if owner:
                yield owner, timer


def _parsed(stored: object) -> Iterator[tuple[str, Timer]]:
    for name, fields in stored.items() if isinstance(stored, dict) else ():
        try:
            yield name, msgspec.convert(fields, Timer, strict=False)
        except msgspec.ValidationError:
            continue  # A damaged timer must not cost the turn.


def _belongs(timer: Timer, kind: Kind, candidate: Candidate) -> bool:
    unedited = isinstance(timer.hash, int) or timer.hash == _hash(candidate)
    return unedited and bool(getattr(candidate.entry, kind))


def _hash(candidate: Candidate) -> str:
    return f"{zlib.crc32(ascii(candidate.entry).encode()):08x}"
