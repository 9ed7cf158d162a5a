"""`<tableEdit>`: a model's calls become steps on the rows that it saw."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from hashlib import blake2b
from typing import Any

import msgspec

from nagori.domain.i18n import N_
from nagori.domain.memory import Add, Edit, Item, Move, Refusal, Step, Table, Trash
from nagori.memory import places
from nagori.memory.calls import Call, plain, read_calls
from nagori.memory.state import Memory

TAG = "tableEdit"
LONGEST_CELL = 2000
QUOTED_CALL = 160

_CALLS = ("insertRow", "updateRow", "deleteRow", "archiveRows", "moveToStash")

NO_TABLE = N_("There is no such table.")
NO_ROW = N_("There is no such row.")
NO_CELLS = N_("It gives no value for any column of the table.")
LONG_CELL = N_("A cell holds at most 2,000 characters.")


class Refused(Exception):
    """Its argument is the cause."""


def refusal(call: Call, cause: str) -> Refusal:
    return Refusal(" ".join(call.text.split())[:QUOTED_CALL], cause)


def edit_tables(
    bodies: Iterable[str], memory: Memory, seed: str, day: date
) -> tuple[list[Step], list[Refusal]]:
    """`seed` names the reply, so that its rows keep their ids when its words are edited."""
    editor, refused = _Editor(memory, seed, day), []
    for call in read_calls("\n".join(bodies), _CALLS):
        try:
            editor.take(call)
        except Refused as error:
            refused.append(refusal(call, str(error)))
    return [*editor.steps, *editor.removals.values()], refused


class _Editor:
    """Row numbers never shift within a reply, since removals wait until the end."""

    def __init__(self, memory: Memory, seed: str, day: date) -> None:
        self.steps: list[Step] = []
        self.removals: dict[str, Step] = {}
        self._tables, self._seed, self._day = memory.tables, seed, day
        self._rows = {it.key: [row.id for row in memory.rows(it.key)] for it in memory.tables}
        self._inserted: Counter[str] = Counter()

    def take(self, call: Call) -> None:
        if call.fault:
            raise Refused(call.fault)
        named, *rest = call.arguments or [""]
        table = self._table(named)
        if call.name == "insertRow":
            self._insert(table, _cells(table, rest[-1] if rest else {}))
        elif call.name == "updateRow":
            self._update(table, rest)
        else:
            self._remove(table, rest, archives=call.name == "archiveRows")

    def _table(self, named: Any) -> Table:
        number = _number(named)
        by_number = (it for it in self._tables if it.number == number)
        by_name = (it for it in self._tables if str(named).casefold() == it.name.casefold())
        if table := next(by_number, None) or next(by_name, None):
            return table
        if number is None or number >= len(self._tables):
            raise Refused(NO_TABLE)
        return self._tables[number]

    def _insert(self, table: Table, cells: dict[str, str]) -> None:
        if not any(cells.values()):
            raise Refused(NO_CELLS)
        self._inserted[table.key] += 1
        named = f"{self._seed} {table.key} {self._inserted[table.key]}"
        row_id = blake2b(named.encode(), digest_size=8).hexdigest()
        self._rows[table.key].append(row_id)
        self.steps.append(Add(new_row(table, cells, self._day, id=row_id)))

    def _update(self, table: Table, arguments: list[Any]) -> None:
        if len(arguments) < 2 or (number := _number(arguments[0])) is None:
            raise Refused(NO_ROW)
        cells, rows = _cells(table, arguments[-1]), self._rows[table.key]
        if number < len(rows):
            self.steps.append(Edit(rows[number], cells=cells))
        else:
            self._insert(table, cells)

    def _remove(self, table: Table, arguments: list[Any], *, archives: bool) -> None:
        listed = [each for it in arguments for each in (it if isinstance(it, list) else [it])]
        rows = self._rows[table.key]
        numbers = [n for n in map(_number, listed) if n is not None and n < len(rows)]
        if not numbers or len(numbers) < len(listed):
            raise Refused(NO_ROW)
        for row in map(rows.__getitem__, numbers):
            self.removals[row] = (
                Move(row, places.table_archive(table.key)) if archives else Trash(row)
            )


def new_row(table: Table, cells: dict[str, str], day: date, **fields: Any) -> Item:
    """Its cells are kept in the order of the columns, so that it reads well wherever it goes."""
    ordered = {column: cells.get(column, "") for column in table.columns}
    return Item(place=places.of_table(table.key), table=table.key, cells=ordered, day=day, **fields)


def _number(written: Any) -> int | None:
    digits = str(written).strip().removeprefix("#")
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


def _cells(table: Table, given: Any) -> dict[str, str]:
    keys = list(table.columns)
    named = {name.casefold(): key for key, name in table.columns.items()}
    named |= {str(number): key for number, key in enumerate(keys)}
    given = dict(enumerate(given)) if isinstance(given, list) else given
    pairs = given.items() if isinstance(given, dict) else ()
    cells = {
        key: _text(value)
        for name, value in pairs
        if (key := named.get(str(name).strip().casefold()))
    }
    if not cells:
        raise Refused(NO_CELLS)
    if max(map(len, cells.values())) > LONGEST_CELL:
        raise Refused(LONG_CELL)
    return cells


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, dict):
        return msgspec.json.encode(plain(value)).decode()
    return "" if plain(value) is None else str(value).strip()
