"""Carrying a change of the tables' design over to tables that it was not made from.

That happens when an older change is undone or redone.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from nagori.domain.i18n import LANGUAGES
from nagori.domain.memory import Define, Table
from nagori.memory.templates import template


def designed(defines: Sequence[Define], language: str) -> tuple[Table, ...]:
    tables = template("companion", language)
    # Customised tables stay in the language in which that was first done.
    if defines and defines[0].was != tables:
        stock = (template("companion", each) for each in LANGUAGES)
        tables = next((each for each in stock if each == defines[0].was), tables)
    for define in defines:
        is_direct = define.was is None or define.was == tables
        tables = define.tables if is_direct else _carried_over(define, tables)
    return tables


def _carried_over(define: Define, tables: Sequence[Table]) -> tuple[Table, ...]:
    now, was, new = (
        {it.key: it for it in its} for its in (tables, define.was or (), define.tables)
    )
    merged = _merged(now, was, new)
    for key in now.keys() & was.keys() & new.keys():
        columns = _merged(now[key].columns, was[key].columns, new[key].columns)
        fields = _merged(asdict(now[key]), asdict(was[key]), asdict(new[key]))
        merged[key] = replace(Table(**fields), columns=columns or new[key].columns)
    numbered: dict[int, Table] = {}
    for table in merged.values():
        last = max(it.number for it in (*merged.values(), *numbered.values()))
        number = last + 1 if table.number in numbered else table.number
        numbered[number] = replace(table, number=number)
    return tuple(numbered[number] for number in sorted(numbered))


def _merged(
    now: Mapping[str, Any], was: Mapping[str, Any], new: Mapping[str, Any]
) -> dict[str, Any]:
    """`now`, with what was added, changed, moved and removed between `was` and `new`."""
    is_moved = [key for key in was if key in new] != [key for key in new if key in was]
    return {
        key: new[key] if key in new and new[key] != was.get(key) else now[key]
        for key in ({**new, **now} if is_moved else {**now, **new})
        if key not in was or (key in now and key in new)
    }
