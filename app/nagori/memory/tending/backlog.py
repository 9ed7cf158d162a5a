"""What is left to do: the days that were not ended, and the summaries that have gone stale."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from nagori.domain.memory import Add, Close, Item
from nagori.memory import places
from nagori.memory.files.entries import is_undated
from nagori.memory.state import Memory

Heard = Mapping[date, tuple[int, int]]
"""For each day, how many messages the user sent, and the last one's time in seconds."""


@dataclass(frozen=True)
class Backlog:
    """It reads no message, since the window asks after every reply. Its lists are oldest first."""

    memory: Memory
    heard: Heard
    today: date

    @cached_property
    def missed(self) -> list[date]:
        memory = self.memory
        rows = (*memory.rows(places.EVENTS), *memory.rows(places.DIGEST))
        days = {row.day for row in rows} | self.reopened
        days |= (self.heard.keys() | self._filed) - self._ended
        return sorted(day for day in days if day < self.today)

    def count(self, day: date) -> int:
        return self.heard.get(day, (0, 0))[0]

    @cached_property
    def _ended(self) -> Set[date]:
        summed = (it.day for it in self.memory.items.values() if places.is_day_summary(it.place))
        return {*summed, *self.memory.closed}

    @cached_property
    def reopened(self) -> Set[date]:
        """The days on which the user talked on after they were ended or summed up."""
        times: dict[date, float] = {}
        counts: dict[date, int] = {}
        for change in self.memory.changes:
            for step in change.steps:
                if type(step) is Close:
                    times[step.day], counts[step.day] = change.at.timestamp(), step.heard
                elif type(step) is Add and places.is_day_summary(step.item.place):
                    times[step.item.day] = change.at.timestamp()
        # A time misses the chat that is imported later, and a count the message that is replaced.
        return {
            day
            for day, (count, last) in self.heard.items()
            if last > times.get(day, last) or count > counts.get(day, count)
        }

    @property
    def _filed(self) -> Set[date]:
        """The days with notes that were archived here, and did not come so with an import."""
        details = (held for place, held in self.memory.by_place.items() if "_details/" in place)
        notes = [it for held in details if held[0].day not in self._ended for it in held]
        changes = self.memory.changes if notes else ()
        imports = (it for it in changes if it.by in ("import", "sync"))
        came = {it.id for change in imports for it in change.added() if "_details/" in it.place}
        return {note.day for note in notes if is_note(note) and note.id not in came}

    @cached_property
    def _stale(self) -> list[Item]:
        memory = self.memory
        unmended = map(memory.items.__getitem__, memory.stale - memory.replaced_by.keys())
        return [item for item in unmended if not item.trashed]

    @property
    def stale_days(self) -> list[date]:
        return sorted({it.day for it in self._stale if places.is_day_summary(it.place)})

    @property
    def stale_months(self) -> list[date]:
        stale = (it for it in self._stale if places.is_month_summary(it.place))
        return sorted({it.day.replace(day=1) for it in stale})


def is_note(item: Item) -> bool:
    """Whether an archived row tells what happened on its day."""
    return item.table not in (places.SCENE, places.DAYS) and not is_undated(item)
