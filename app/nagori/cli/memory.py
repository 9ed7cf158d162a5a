"""`nagori memory`."""

import json
from argparse import Namespace

from nagori.cli.console import Console
from nagori.companion.companion import Companion
from nagori.domain.chat import Scope
from nagori.memory.sheets import csv_line


def scope_of(companion: Companion, flags: Namespace) -> Scope:
    return Scope(companion.characters.named(flags.character).id, flags.universe)


async def show_tables(companion: Companion, flags: Namespace, console: Console) -> None:
    memory = await companion.memories.of(scope_of(companion, flags))
    listed = [
        {
            "id": table.number,
            "name": table.name,
            "columns": list(table.columns.values()),
            "rows": rows,
        }
        for table, rows in ((sheet.table, sheet.rows) for sheet in memory.sheets)
    ]
    if flags.json:
        console.out(json.dumps(listed, ensure_ascii=False) + "\n")
        return
    for sheet in memory.sheets:
        lines = map(csv_line, (sheet.table.columns.values(), *sheet.rows))
        console.out("\n".join([f"#{sheet.table.number} {sheet.table.name}", *lines, "\n"]))
