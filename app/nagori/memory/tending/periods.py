"""A day or a month to be summed up: what there is to go by, and what was written before."""

from calendar import monthrange
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from nagori.domain.chat import Message
from nagori.domain.memory import Add, Item, Move, Origin, Step, Trash
from nagori.memory import places
from nagori.memory.excerpt import excerpt
from nagori.memory.state import Memory
from nagori.memory.tending.backlog import is_note
from nagori.memory.tending.fitting import listed

Said = tuple[str, Message]
"""A message after its chat's id."""

WARM_DAYS = 30
PLAIN_TOKENS = 400
PLAIN_LINE = 160

_PLAIN = "from_notes"
"""In `extra`, the mark that a summary had when code wrote it. The user may have edited it since."""


@dataclass(frozen=True)
class Period:
    memory: Memory
    day: date
    place: str
    notes: Sequence[Item]
    said: Sequence[Said] = ()

    @property
    def name(self) -> str:
        return f"{self.day:%Y-%m}" if places.is_month_summary(self.place) else f"{self.day}"

    def is_at(self, place: str) -> bool:
        """Warm or cold."""
        return place.partition("/")[2] == self.place.partition("/")[2]

    @cached_property
    def earlier(self) -> list[Item]:
        """Every summary of it but those in the trash, oldest first."""
        items = self.memory.items.values()
        return [it for it in items if self.is_at(it.place) and not it.trashed]

    @property
    def _unmended(self) -> list[Item]:
        memory = self.memory
        return [it for it in self.earlier if it.id in memory.stale - memory.replaced_by.keys()]

    @cached_property
    def sources(self) -> list[Item]:
        """The notes, after the last summary that holds and may say more than they do."""
        sound = [it for it in self.earlier if it.id not in self.memory.stale and not _is_plain(it)]
        return [*sound[-1:], *self.notes]

    def is_summed_up(self, *, has_model: bool) -> bool:
        standing = [it for it in self.earlier if it.id in self.memory.live][-1:]
        if self._unmended:
            return False
        if not standing:
            return not (self.notes or (has_model and self.said))
        [summary] = standing
        if any(note.id not in summary.basis for note in self.notes):
            # One that came with an import, or from the user, stands unless a model is asked.
            return not (summary.basis or summary.quotes or has_model)
        marks = {quote.mark for quote in summary.quotes}
        is_behind = any(Origin.of(*said).mark not in marks for said in self._last_said)
        return not (has_model and (is_behind or _is_plain(summary)))

    @property
    def _last_said(self) -> list[Said]:
        """Of each chat, since times cannot tell which came last once a clock was set back."""
        return list({chat: (chat, message) for chat, message in self.said}.values())

    def summed_up(
        self, title: str, text: str, shown: Sequence[Said], extra: dict[str, Any]
    ) -> list[Step]:
        """A chat's last message is always quoted, which tells later whether more has been said."""
        quotes = tuple(dict.fromkeys(Origin.of(*said) for said in (*shown, *self._last_said)))
        return [Add(replace(self._summary(title, text), quotes=quotes, extra=extra))]

    def from_notes(self) -> list[Step]:
        """A summary without a model. It never quotes messages, which strict role-play forbids."""
        if not self.sources:
            return [Trash(item.id, "outdated") for item in self._unmended]
        carried = [it for it in self.sources if self.is_at(it.place)]
        known = {id for it in carried for id in it.basis}
        news = [self._plainly(it) for it in self.notes if it.id not in known]
        text = "\n".join([*(it.text for it in carried), listed(news, PLAIN_TOKENS)]).strip()
        summary = self._summary("".join(it.title for it in carried), text)
        return [Add(replace(summary, extra={_PLAIN: summary.mark}))]

    def _plainly(self, note: Item) -> str:
        cells = note.cells
        named = ": ".join(filter(None, (cells.get("who"), cells.get("event"))))
        words = (cells.get("event") and named) or cells.get("outline") or note.words
        dated = f"{note.day}: {words}" if places.is_month_summary(self.place) else words
        return excerpt(dated, (), PLAIN_LINE)

    def _summary(self, title: str, text: str) -> Item:
        return Item(
            place=self.earlier[-1].place if self.earlier else self.place,
            day=self.day,
            title=title,
            text=text,
            pinned=any(item.pinned for item in self.earlier[-1:]),
            basis=basis_of(self.sources),
            replaces=tuple(item.id for item in self.earlier),
        )


def basis_of(items: Sequence[Item]) -> dict[str, str]:
    return {item.id: item.mark for item in items}


def _is_plain(summary: Item) -> bool:
    return summary.extra.get(_PLAIN) == summary.mark


def day_of(memory: Memory, day: date, said: Sequence[Said]) -> Period:
    talk = said if any(message.role == "user" for _chat, message in said) else ()
    return Period(memory, day, places.day_summary(day), _notes_of(memory, day), talk)


def _notes_of(memory: Memory, day: date) -> list[Item]:
    """The day's digest, and the events that it leaves out."""
    folder = places.day_details(day, "").removesuffix(".json")
    rows = (*memory.rows(places.DIGEST), *memory.rows(places.EVENTS))
    archived = (*memory.under(folder), *memory.under(places.gone_cold(folder)))
    notes = {it.id: it for it in (*archived, *(row for row in rows if row.day == day))}
    # A digest of several days' events would date them all wrongly.
    usable = [it for it in notes.values() if is_note(it) and it.basis.keys() <= notes.keys()]
    digested = {id for note in usable for id in note.basis}
    return [note for note in usable if note.id not in digested]


def month_of(memory: Memory, month: date) -> Period:
    month = month.replace(day=1)
    days = (month + timedelta(days) for days in range(_last_day(month).day))
    notes = [
        note
        for day in days
        for note in ([memory.days[day]] if day in memory.days else _notes_of(memory, day))
    ]
    return Period(memory, month, places.month_summary(month), notes)


def _last_day(month: date) -> date:
    return month.replace(day=monthrange(month.year, month.month)[1])


def is_cold(month: date, today: date) -> bool:
    return (today - _last_day(month)).days > WARM_DAYS


def months_to_cool(memory: Memory, today: date) -> list[date]:
    """Those that are wholly over 30 days old and still warm, or have no summary."""
    summed = {it.day for it in memory.items.values() if places.is_month_summary(it.place)}
    months = {
        month
        for place in memory.by_place
        if (month := places.month_of(place)) and is_cold(month, today)
        if places.layer_of(place) == "warm" or month not in summed | memory.months.keys()
    }
    return sorted(months)


def cooling(memory: Memory, month: date) -> list[Step]:
    folder = f"warm/{month.year:04}/{month:%m}/"
    warm = (item for item in memory.items.values() if item.place.startswith(folder))
    return [Move(item.id, places.gone_cold(item.place)) for item in warm]
