"""`nagori import` and `nagori export`."""

import asyncio
import json
from argparse import Namespace
from itertools import islice

from nagori.cli.console import Console
from nagori.companion.companion import Companion
from nagori.companion.transfer import Imported
from nagori.domain.errors import NagoriError


async def import_files(companion: Companion, flags: Namespace, console: Console) -> None:
    """Import every file that can be; those that cannot fail the command at its end."""
    done: list[Imported] = []
    faults = []
    for path in flags.files:
        try:
            done.append(await companion.transfer.import_file(path, to=flags.character))
        except NagoriError as error:
            faults.append(str(error))
    if flags.json:
        console.out(json.dumps(list(map(_facts, done)), ensure_ascii=False) + "\n")
    else:
        for imported in done:
            console.out(f"{imported.kind}\t{imported.id}\t{imported.name}\n")
            for warning in imported.warnings:
                console.err(warning)
    if faults:
        raise NagoriError("\n".join(faults))


def _facts(imported: Imported) -> dict[str, object]:
    named = {"kind": imported.kind, "id": imported.id, "name": imported.name}
    return {**named, "warnings": imported.warnings, **imported.counts}


async def export_chat(companion: Companion, flags: Namespace, console: Console) -> None:
    lines = companion.transfer.chat_log(await companion.library.find(flags.chat))
    while batch := await asyncio.to_thread(lambda: list(islice(lines, 1000))):
        console.out("\n".join(batch) + "\n")
