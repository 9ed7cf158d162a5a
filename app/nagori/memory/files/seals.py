"""The line at the end of a written file that says what the file held when it was written.

Memory moves on while a file lies open in an editor. Since the seal travels with the file, what the
user changed can be told from what has happened since, with no record anywhere else.
"""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from nagori.memory.files import paths
from nagori.memory.files.entries import DAYS, ID, SEAL, Listing, is_undated
from nagori.memory.files.projection import document_of
from nagori.memory.files.values import Json, digest_of
from nagori.memory.state import Memory


class Seal(Struct, frozen=True):
    path: str
    whole: str
    marks: dict[str, str]
    """The mark of each entry, row or table by its id."""

    @classmethod
    def on(cls, holder: Any) -> "Seal | None":
        written = holder.get(SEAL) if isinstance(holder, dict) else None
        if not isinstance(written, str) or len(words := written.split()) < 2:
            return None
        return cls(words[0], words[1], dict(word.partition(":")[::2] for word in words[2:]))

    def is_of(self, path: str) -> bool:
        return self.path == mark_of(path)


def mark_of(value: Any) -> str:
    return digest_of(value, 4)


def definition_mark(table: Json) -> str:
    return mark_of({name: it for name, it in table.items() if name not in ("rows", DAYS, SEAL)})


def _whole_mark(document: Json) -> str:
    return digest_of({name: value for name, value in document.items() if name != SEAL})


def is_untouched(document: Any) -> bool:
    seal = Seal.on(document)
    return bool(seal and seal.whole == _whole_mark(document))


def sealed(path: str, memory: Memory) -> Json:
    document = document_of(path, memory)
    if path != paths.TABLES:
        entries = () if path in paths.INDEXES else Listing.of(path, document).entries
        return _sealed(path, document, ((it[ID], mark_of(it)) for it in entries))
    tables = []
    for table in document["tables"]:
        rows = memory.rows(table["_key"])
        days = " ".join(f"{it.day}{'*' * it.pinned}{'?' * is_undated(it)}" for it in rows)
        marks = zip((row.id for row in rows), map(mark_of, table["rows"]), strict=True)
        tables.append(_sealed(path, table | ({DAYS: days} if days else {}), marks))
    return _sealed(path, {"tables": tables}, ((it["_key"], definition_mark(it)) for it in tables))


def _sealed(path: str, document: Json, marks: Iterable[tuple[str, str]]) -> Json:
    words = (mark_of(path), _whole_mark(document), *map(":".join, marks))
    return document | {SEAL: " ".join(words)}
