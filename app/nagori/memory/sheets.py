"""The tables as a model reads them: CSV, with the row numbers that its edits refer to."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from nagori.domain.memory import Sheet, Table
from nagori.memory.sharing import share_out
from nagori.prompt.tokens import estimate_tokens

Row = tuple[int, Sequence[str]]


class Names(Struct, frozen=True):
    char: str
    user: str

    def filled(self, text: str) -> str:
        return text.replace("{{char}}", self.char).replace("{{user}}", self.user)


def csv_line(cells: Iterable[object]) -> str:
    """On one line, so that no cell can pass for a heading."""
    text = io.StringIO()
    csv.writer(text).writerow(" ".join(str(cell).split()) for cell in cells)
    return text.getvalue().rstrip("\r\n")


def spell_tables(sheets: Sequence[Sheet], names: Names, tokens: int, *, to_edit: bool) -> str:
    """The enabled tables in about `tokens`. The rules give way first, and then the oldest rows.

    Unless they are `to_edit`, empty tables and rules are left out.
    """
    sheets = [sheet for sheet in sheets if sheet.table.enabled and (sheet.rows or to_edit)]
    rules = [_rules(sheet.table) if to_edit else "" for sheet in sheets]
    frame = sum(estimate_tokens(_heading(sheet.table)) for sheet in sheets)
    if frame + estimate_tokens("".join(rules)) > tokens * 2 // 3:
        rules = [""] * len(sheets)
    room = tokens - frame - estimate_tokens("".join(rules))
    newest_first = [reversed(list(enumerate(sheet.rows))) for sheet in sheets]
    shown = share_out(newest_first, room, lambda row: estimate_tokens(_row(row)) + 1)
    spelled = (
        _table(sheet, rows[::-1], rule)
        for sheet, rows, rule in zip(sheets, shown, rules, strict=True)
        if rows or to_edit
    )
    return names.filled("\n\n".join(spelled)) if room >= 0 else ""


def spell_changes(
    before: Sequence[Sheet],
    after: Sequence[Sheet],
    names: Names,
    has_shifted: Callable[[str], bool],
) -> str:
    """The rows that differ. A table whose row numbers have shifted is given whole."""
    spelled = []
    for old, new in zip(before, after, strict=True):
        if not new.table.enabled or old.rows == new.rows:
            continue
        rows = list(enumerate(new.rows))
        if has_shifted(new.table.key):
            spelled.append(_table(new, rows, "(This is the whole table now.)"))
        else:
            changed = [(at, cells) for at, cells in rows if old.rows[at : at + 1] != (cells,)]
            spelled.append("\n".join([_heading(new.table), *map(_row, changed)]))
    return names.filled("\n".join(spelled))


def _heading(table: Table) -> str:
    columns = (f"{at}:{name}" for at, name in enumerate(table.columns.values()))
    return f"#{table.number} {' '.join(table.name.split())}\n{csv_line(['row', *columns])}"


def _row(row: Row) -> str:
    return csv_line([row[0], *row[1]])


def _rules(table: Table) -> str:
    rules = table.rules
    named = {"insert": rules.insert, "update": rules.update, "delete": rules.delete}
    stated = " | ".join(f"{verb}: {' '.join(it.split())}" for verb, it in named.items() if it)
    return stated and f"({stated})"


def _table(sheet: Sheet, rows: Sequence[Row], closing: str) -> str:
    hidden = len(sheet.rows) - len(rows)
    gap = f"({hidden} earlier rows are not shown.)" if hidden else ""
    return "\n".join(filter(None, [_heading(sheet.table), gap, *map(_row, rows), closing]))
