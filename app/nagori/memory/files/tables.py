"""The tables in a `tables.json`, however ragged."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import count
from typing import Any

from nagori.domain.i18n import N_
from nagori.domain.memory import Item, Rules, Table
from nagori.memory.files.entries import DAYS, SEAL, UNDATED
from nagori.memory.files.projection import standing_fields
from nagori.memory.files.seals import Seal
from nagori.memory.files.values import (
    Json,
    Misshapen,
    date_of,
    digest_of,
    flag_of,
    number_of,
    text_of,
)
from nagori.memory.table_edit import new_row

MOST_TABLES = 200
MOST_COLUMNS = 200

NO_TABLES = N_("It must hold a list of “tables”, each with lists of “columns” and “rows”.")
TOO_WIDE = N_("A memory has at most 200 tables, of 200 columns each.")

_READ = ("id", "name", "columns", "rows", "rules", "enabled", "_key", DAYS, SEAL)


@dataclass(frozen=True)
class Written:
    """One table as its file has it."""

    fields: Json

    @property
    def key(self) -> str:
        """Empty unless Nagori wrote it. It becomes part of file names."""
        key = text_of(self.fields.get("_key"))
        return key if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", key) else ""

    @property
    def number(self) -> int | None:
        number = number_of(self.fields.get("id"))
        return None if number is None or number < 0 else int(number)

    @property
    def name(self) -> str:
        return text_of(self.fields.get("name")).strip()

    @property
    def columns(self) -> list[str]:
        return list(map(text_of, self.fields["columns"]))

    @property
    def rows(self) -> list[Any]:
        return self.fields.get("rows") or []

    def table(self, key: str, number: int, columns: dict[str, str]) -> Table:
        rules, usual = self.fields.get("rules"), standing_fields(key)
        rules = rules if isinstance(rules, dict) else {"insert": rules}
        unread = {name: value for name, value in self.fields.items() if name not in _READ}
        return Table(
            key=key,
            number=number,
            name=self.name or f"#{number}",
            columns=columns,
            rules=Rules(*(text_of(rules.get(verb)) for verb in ("insert", "update", "delete"))),
            enabled=self.fields.get("enabled") is None or flag_of(self.fields["enabled"]),
            extra={name: it for name, it in unread.items() if (name, it) not in usual.items()},
        )

    def cells(self, row: Any, keys: Sequence[str]) -> dict[str, str]:
        """A short row is filled up, and what a long one has too much joins its last cell."""
        if isinstance(row, dict):
            rest = dict(row)
            row = [rest.pop(name, rest.pop(str(at), "")) for at, name in enumerate(self.columns)]
            row += rest.values()
        cells = [*map(text_of, row if isinstance(row, list) else [row]), *[""] * len(keys)]
        last = len(keys) - 1
        return dict(zip(keys, [*cells[:last], " · ".join(filter(None, cells[last:]))], strict=True))

    def row(
        self, table: Table, cells: dict[str, str], today: date, row_id: str, unsure: date
    ) -> Item:
        """Its day is the one that Nagori wrote, else the one in its date cell, else `unsure`."""
        word = self._days.get(row_id, "")
        if day := date_of(word[:10]):
            extra = {UNDATED: day.isoformat()} if "?" in word else {}
            return new_row(table, cells, day, id=row_id, pinned="*" in word, extra=extra)
        day = date_of(cells.get("date"))
        # A story may be set in any year.
        is_real = day and day.year > 1970 and day <= today
        return new_row(table, cells, day if day and is_real else unsure, id=row_id)

    @cached_property
    def _days(self) -> dict[str, str]:
        seal, words = Seal.on(self.fields), text_of(self.fields.get(DAYS)).split()
        ids = seal.marks if seal else {}
        return dict(zip(ids, words, strict=True)) if len(ids) == len(words) else {}

    def fresh_key(self, taken: Collection[str]) -> str:
        keys = (digest_of([self.name, attempt], 4) for attempt in count())
        return next(key for key in keys if key not in taken)

    def free_number(self, tables: Sequence[Table]) -> int:
        taken = {table.number for table in tables}
        number = self.number
        return max(taken, default=-1) + 1 if number is None or number in taken else number


def tables_in(document: Any, *, skipping: bool = False) -> list[Written]:
    """With `skipping`, a misshapen table costs no other."""
    listed = document.get("tables") if isinstance(document, dict) else document
    if skipping and isinstance(listed, list):
        listed = list(filter(_is_table, listed))
    if not isinstance(listed, list) or not listed or not all(map(_is_table, listed)):
        raise Misshapen(NO_TABLES)
    if len(listed) > MOST_TABLES or any(len(it["columns"]) > MOST_COLUMNS for it in listed):
        raise Misshapen(TOO_WIDE)
    return list(map(Written, listed))


def _is_table(fields: Any) -> bool:
    if not isinstance(fields, dict) or not isinstance(fields.get("rows") or [], list):
        return False
    return isinstance(fields.get("columns"), list) and bool(fields["columns"])
