"""The user's own diary, as it is stored. What a character writes is the journal."""

import re
from calendar import isleap
from datetime import date
from typing import Literal

from msgspec import Struct, field

from nagori.domain.chat import MAIN_UNIVERSE, Zoned, new_id, now
from nagori.domain.i18n import N_

DIARY = "diary"
"""The `place` of what recall finds in it. The `item` is then an entry's id."""

DatedBy = Literal["properties", "name", "path", "heading", "export", "file"]
DATED_BY: dict[DatedBy, str] = {
    "properties": N_("Dated by front matter"),
    "name": N_("Dated by file name"),
    "path": N_("Dated by folder"),
    "heading": N_("Dated by heading"),
    "export": N_("Dated by Day One"),
    "file": N_("Dated by when the file was last saved"),
}

_LINE_MARKS = re.compile(r"^[ \t]*(?:(?:#{1,6}|[-*+]|\[[ xX]\]) +|> ?)+", re.MULTILINE)
_EMPHASIS = re.compile(r"(\*{1,3}|~~|==|`)([^\s*][^*\n]{0,300}?)\1")


def unmarked(text: str) -> str:
    """Without Markdown's signs, for where it is shown as plain text."""
    return _EMPHASIS.sub(r"\2", _LINE_MARKS.sub("", text))


class Provenance(Struct, frozen=True):
    """Where an imported entry came from."""

    file: str
    dated_by: DatedBy
    source: str
    """Stays the same when the note is changed and imported again."""
    mark: str
    """Of the words that were imported."""


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str = field(default_factory=new_id)
    day: date
    title: str = ""
    text: str = ""
    created: Zoned = field(default_factory=now)
    imported: Provenance | None = None

    @property
    def headline(self) -> str:
        opening = self.text[:400].strip().partition("\n")[0]
        return (self.title.strip() or unmarked(opening))[:120]


class Reader(Struct, frozen=True):
    character: str
    universe: str = MAIN_UNIVERSE


class Sharing(Struct, frozen=True):
    """Apart from the entries, so that restoring an older entry cannot share it again."""

    readers: tuple[Reader, ...] = ()
    private: tuple[str, ...] = ()
    """The ids of the entries that no reader recalls."""


def is_anniversary(day: date, today: date) -> bool:
    """Where one of the two years has no 29 February, the 28th stands in for it."""
    if day.year >= today.year or day.month != today.month:
        return False
    if day.month == 2 and {day.day, today.day} == {28, 29}:
        return not isleap(day.year if day.day == 28 else today.year)
    return day.day == today.day
