"""The calls that show a model how to keep the tables, written for the tables that there are."""

import json
from collections.abc import Sequence

from nagori.domain.memory import Table
from nagori.memory import places
from nagori.memory.sheets import Names


def example_calls(tables: Sequence[Table], names: Names) -> str:
    usable = {table.key: table for table in tables if table.enabled and table.columns}
    if not usable:
        return ""
    first = next(iter(usable.values()))
    told, rated, ended = (
        usable.get(it, first) for it in (places.EVENTS, "relations", places.TASKS)
    )
    added = ", ".join(_cell(told, key, names) for key in list(told.columns)[:2])
    changed = "affection" if "affection" in rated.columns else [*rated.columns][-1]
    return (
        f"insertRow({told.number}, {{{added}}})\n"
        f"updateRow({rated.number}, 0, {{{_cell(rated, changed, names)}}})\n"
        f"deleteRow({ended.number}, 1)"
    )


def _cell(table: Table, key: str, names: Names) -> str:
    value = "65" if key == "affection" else names.filled(table.columns[key]).lower()
    return f"{list(table.columns).index(key)}: {json.dumps(value, ensure_ascii=False)}"
