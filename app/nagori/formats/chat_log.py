"""SillyTavern's chat logs: a header, then one line of JSON for each message."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, tee
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from nagori.domain.chat import Message, Swipes
from nagori.domain.i18n import _, ngettext
from nagori.formats.chat_line import Record, is_line, read_line, role_of, write_line
from nagori.formats.dates import is_ambiguous, read_date
from nagori.formats.faults import MEGABYTE, FileFault
from nagori.formats.loose import as_list, as_object, as_text

MAX_LOG_BYTES = 1024 * MEGABYTE
MAX_MESSAGES = 2_000_000
"""Swipes included."""

Numbered = tuple[int, Any]
"""A line's number, from 1, and its JSON."""

_HEADER_FIELDS = ("user_name", "character_name", "create_date", "chat_metadata")
_ATTACHED = ("image", "file", "media", "files")
# JSON allows these raw, but many programs would end the line at them.
_LINE_BREAKS = ("\x85", "\u2028", "\u2029")


class ChatFile(Struct, frozen=True):
    user_name: str
    character_name: str
    created: datetime
    header: dict[str, Any]
    """The rest of the log's header, such as `chat_metadata`."""
    lines: tuple[Swipes, ...]
    warnings: tuple[str, ...] = ()
    is_dated: bool = True
    """If not, its times are those of the file, and differ from copy to copy."""


def is_header(record: Any) -> bool:
    return isinstance(record, dict) and not record.keys().isdisjoint(_HEADER_FIELDS)


def read_chat_log(records: Iterator[Numbered], *, fallback_name: str, saved: datetime) -> ChatFile:
    """The chat in `records`. `saved` dates a log that holds no date at all."""
    first = next(records)
    header: Record = {}
    if isinstance(first[1], dict) and not is_line(first[1]):
        header = dict(first[1])
    else:
        records = chain([first], records)
    created = read_date(header.pop("create_date", None))
    if created is None:
        created, records = _first_date(records)
    reading = _Reading(header, fallback_name, created or saved)
    for number, record in records:
        reading.add(number, record)
    return replace(reading.finish(), is_dated=created is not None)


def write_chat_log(
    *,
    user_name: str,
    character_name: str,
    created: datetime,
    header: dict[str, Any],
    lines: Iterable[Swipes],
) -> Iterator[str]:
    """The lines of a log that SillyTavern and `read_file` can read, without line ends."""
    known = {
        "user_name": header.get("user_name", user_name),
        "character_name": character_name,
        "create_date": created.isoformat(),
    }
    for record in chain([known | {"chat_metadata": {}} | header | known], map(write_line, lines)):
        text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
        for mark in _LINE_BREAKS:
            text = text.replace(mark, f"\\u{ord(mark):04x}")
        yield text


def _first_date(records: Iterator[Numbered]) -> tuple[datetime | None, Iterator[Numbered]]:
    ahead, records = tee(records)
    dates = (read_date(as_object(record).get("send_date")) for _number, record in ahead)
    return next(filter(None, dates), None), records


def _refuse_ambiguous(number: int, date: str) -> None:
    # Such dates come by the hundred, and a guess would misdate what the character remembers.
    if is_ambiguous(date):
        message = _(
            "The date “{date}” on line {line} could have its day or its month first. Write dates "
            "with the year first, such as 2024-07-12 13:30."
        )
        raise FileFault(message.format(date=date, line=number))


def _name(value: Any) -> str:
    # Recent SillyTavern writes this word in the header in place of both names.
    return "" if value == "unused" else as_text(value).strip()


class _Reading:
    """A log as far as it has been read."""

    def __init__(self, header: Record, fallback_name: str, created: datetime) -> None:
        self._names = {
            "user": _name(header.get("user_name")),
            "assistant": _name(header.pop("character_name", None)),
            "system": "",
        }
        self._fallbacks = {"user": _("User"), "assistant": fallback_name, "system": _("Narrator")}
        if not header.get("chat_metadata"):
            header.pop("chat_metadata", None)
        self._header = header
        self._created = created
        self._lines: list[Swipes] = []
        self._messages = 0
        self._undated: list[tuple[int, str]] = []
        self._attached = 0

    def add(self, number: int, record: Any) -> None:
        if not is_line(record):
            raise FileFault(_("Line {line} is not a chat message.").format(line=number))
        self._messages += len(as_list(record.get("swipes"))) or 1
        if self._messages > MAX_MESSAGES:
            message = _("It holds more than {limit} messages, the most that Nagori imports.")
            raise FileFault(message.format(limit=MAX_MESSAGES))
        role, name = role_of(record), as_text(record.get("name")).strip()
        # A hidden line may be SillyTavern's own help text, under its own name.
        if not self._names[role] and not record.get("is_system"):
            self._names[role] = name
        last = self._lines[-1].kept if self._lines else None
        line = read_line(
            record,
            speaker=name or self._name_of(role),
            parent=last.id if last else None,
            at=last.at if last else self._created,
        )
        self._lines.append(line)
        self._note_gaps(number, line.kept)

    def finish(self) -> ChatFile:
        # An export takes the user's name from the lines, so the header's is kept if it differs.
        speakers = (line.kept.speaker for line in self._lines if line.kept.role == "user")
        if self._header.get("user_name") in (None, next(speakers, None)):
            self._header.pop("user_name", None)
        return ChatFile(
            user_name=self._name_of("user"),
            character_name=self._name_of("assistant"),
            created=self._created,
            header=self._header,
            lines=tuple(self._lines),
            warnings=tuple(self._warnings()),
        )

    def _name_of(self, role: str) -> str:
        return self._names[role] or self._fallbacks[role]

    def _note_gaps(self, number: int, message: Message) -> None:
        if "send_date" in message.extra:
            date = as_text(message.extra["send_date"])[:40]
            _refuse_ambiguous(number, date)
            self._undated.append((number, date))
        if message.attachments or any(map(message.extra.get("extra", {}).get, _ATTACHED)):
            self._attached += 1

    def _warnings(self) -> Iterator[str]:
        if count := len(self._undated):
            line, date = self._undated[0]
            yield ngettext(
                "{count} message has an unreadable date (“{date}” on line {line}) and takes the "
                "time of the one before.",
                "{count} messages have unreadable dates (first “{date}” on line {line}) and take "
                "the time of the one before.",
                count,
            ).format(count=count, date=date, line=line)
        if count := self._attached:
            yield ngettext(
                "{count} message has attachments, whose files are not imported with a log.",
                "{count} messages have attachments, whose files are not imported with a log.",
                count,
            ).format(count=count)
