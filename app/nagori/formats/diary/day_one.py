"""Day One's JSON export."""

import re
from contextlib import suppress
from typing import Any
from zoneinfo import ZoneInfo

from nagori.domain.i18n import _
from nagori.formats.dates import read_date
from nagori.formats.diary.notes import Note, tidied
from nagori.formats.faults import FileFault
from nagori.formats.loose import as_list, as_object, as_text

# Day One puts a backslash before nearly all punctuation.
_ESCAPED = re.compile(r"\\([.!()\[\]{}+#*_-])")


def read_day_one(document: Any) -> list[Note]:
    entries = map(as_object, as_list(as_object(document).get("entries")))
    notes = (_note(entry, number) for number, entry in enumerate(entries, 1))
    return [note for note in notes if note.text or note.title]


def _note(entry: dict[str, Any], number: int) -> Note:
    if not (at := read_date(entry.get("creationDate"))):
        raise FileFault(_("Entry {number} has no date that can be read.").format(number=number))
    # The day is the one where it was written.
    with suppress(KeyError, ValueError, OSError):
        at = at.astimezone(ZoneInfo(as_text(entry.get("timeZone"))))
    text = _ESCAPED.sub(r"\1", as_text(entry.get("text")))
    return tidied(Note(at.date(), "export", "", text, as_text(entry.get("uuid")), at))
