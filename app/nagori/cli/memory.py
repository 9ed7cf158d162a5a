"""`nagori memory`."""

import json
from argparse import Namespace

from nagori.cli.console import Console
from nagori.companion.companion import Companion
from nagori.companion.sitting import Outcome
from nagori.domain.chat import Scope
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.memory.sheets import csv_line


def scope_of(companion: Companion, flags: Namespace) -> Scope:
    return Scope(companion.characters.named(flags.character).id, flags.universe)


async def known_scope(companion: Companion, flags: Namespace) -> Scope:
    """For work on a memory, which a mistyped universe would seem to have done."""
    scope = scope_of(companion, flags)
    known = await companion.universes.names(scope.character)
    if scope.universe not in known:
        message = _("There is no universe “{name}”. This character has: {known}.")
        raise NagoriError(message.format(name=scope.universe, known=", ".join(known.values())))
    return scope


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


async def run_preset(companion: Companion, flags: Namespace, console: Console) -> None:
    _tell(await companion.tending.run(flags.preset, await known_scope(companion, flags)), console)


async def end_today(companion: Companion, flags: Namespace, console: Console) -> None:
    _tell(await companion.tending.end_today(await known_scope(companion, flags)), console)


async def catch_up(companion: Companion, flags: Namespace, console: Console) -> None:
    _tell(await companion.tending.catch_up(await known_scope(companion, flags)), console)


async def rebuild(companion: Companion, flags: Namespace, console: Console) -> None:
    from nagori.companion.rebuilding import cost_of

    tasks = await companion.rebuilding.tasks(await known_scope(companion, flags))
    for task in tasks:
        console.out(f"{task.title} · {cost_of([task])}\n")
    if not (flags.estimate and tasks):
        _tell(await companion.rebuilding.run(tasks), console)


def _tell(outcome: Outcome, console: Console) -> None:
    if outcome.has_failed:
        raise NagoriError(outcome.said)
    console.out(outcome.said + "\n")
