"""Importing a brain, or Claude Code's memory files. What is here already is never overwritten."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nagori.companion.brain.carried import persona_of, second_summaries, taken_back, with_persona
from nagori.companion.brain.contents import PERSONA_ID, Contents, Reader, Tables
from nagori.companion.imported import Imported
from nagori.domain.chat import new_id, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _, ngettext
from nagori.domain.memory import Add, Change, Define, Item, Restore, Step, Table
from nagori.domain.people import Card, Character, Persona
from nagori.domain.progress import Report
from nagori.formats.brain import notes
from nagori.formats.brain.check import secrets_in
from nagori.formats.brain.finding import Source
from nagori.formats.brain.folder import OWNER, text_of
from nagori.formats.brain.memory_file import tidied, without_secrets
from nagori.formats.brain.secrets import redacted
from nagori.formats.faults import naming, shown
from nagori.memory import places
from nagori.memory.redesigns import designed
from nagori.memory.state import Memory

if TYPE_CHECKING:
    from nagori.companion.imports.importing import Importing


@dataclass
class _Read:
    contents: Contents
    pages: dict[str, str]
    warnings: list[str]


@dataclass
class BrainImport:
    importing: "Importing"
    source: Source

    async def run(self) -> None:
        importing, path = self.importing, self.source.path
        with importing.attempt(path):
            read = await importing.read_reporting(self._read)
            cannot = _("Cannot import {file}. {cause}")
            faults = read.contents.faults.items()
            importing.outcome.faults += [cannot.format(file=shown(k), cause=v) for k, v in faults]
            importing.outcome.skipped += self.source.left_out()
            if read.contents.items or read.pages:
                await importing.store(lambda _report: self._store(read))
            elif not faults:
                raise NagoriError(_("It holds no memories."))

    def _read(self, report: Report) -> _Read:
        with naming(self.source.path):
            files = self.source.read(report)
        reader = Reader({}, now().date(), report)
        contents = reader.read(files, self.source.is_memory)
        pages = {}
        for path, data in files.items():
            try:
                if self.source.is_notes(path):
                    found = notes.notes_in(text_of(data), is_listing=path.lower() == "memory.md")
                    contents.items |= {it.id: reader.settled(it, "") for it in found}
                if path.endswith(".md") and (path.startswith("handoff/") or b"::BOUNDARY" in data):
                    pages[path] = redacted(text_of(data))
            except UnicodeError:
                contents.faults[path] = _("It is not UTF-8 text.")
        masked = _("{where} It was left out.")
        warnings = [masked.format(where=it) for it in secrets_in(list(files.items()), report)]
        return _Read(contents, pages, warnings[:20])

    async def _store(self, read: _Read) -> AsyncIterator[Imported]:
        transfer, contents = self.importing.transfer, read.contents
        owner = await self._owner(contents)
        if persona := contents.items.get(PERSONA_ID):
            await transfer.sources.privacy.note_gift(owner.id, persona.title)
        scope = self.importing.scope_of(owner.id)
        memory = await transfer.memories.of(scope)
        changes = tuple((await transfer.memories.history(scope)).changes)
        gained, steps, left = await asyncio.to_thread(_adopted, contents, memory, changes)
        change = Change(by="import", steps=tuple(steps), note=shown(self.source.path.name))
        undos = [await transfer.memories.commit(scope, change)] if steps else []
        taken = await transfer.handoffs().carried.take(scope, read.pages)
        undos += [taken.undo] * bool(taken.handoffs or taken.boundaries)
        await self._introduce_owner(contents)

        async def undo() -> None:
            for each in undos:
                await each()

        rows = sum(places.layer_of(item.place) == "tables" for item in gained)
        counts = {"rows": rows, "entries": len(gained) - rows}
        counts |= {"handoffs": taken.handoffs, "boundaries": taken.boundaries}
        warnings = (*read.warnings, *taken.warnings, *_left_out(left))
        about = (owner.id, owner.name, owner.id, warnings, counts)
        yield Imported("memory", *about, bool(undos), undo if undos else None)

    async def _owner(self, contents: Contents) -> Character:
        """A card takes the brain's persona only if it has none."""
        importing, persona = self.importing, contents.items.get(PERSONA_ID)
        character = await importing.owner(persona.title if persona else "", importing.to)
        if not persona or persona_of(character.card).cells:
            return character
        card: Card = with_persona(character.card, persona, without_secrets(persona, {}))
        characters = importing.transfer.characters
        return character if card == character.card else await characters.save(card, character.id)

    async def _introduce_owner(self, contents: Contents) -> None:
        personas, owner = self.importing.transfer.personas, contents.souls[OWNER]
        if owner.persona and not personas.current.id:
            about = redacted(owner.persona.get("description", ""))
            await personas.save(Persona(new_id(), owner.name or _("User"), about))


def _left_out(count: int) -> Iterator[str]:
    if count:
        yield ngettext(
            "{count} of its memories was deleted or taken back here, and stays so.",
            "{count} of its memories were deleted or taken back here, and stay so.",
            count,
        ).format(count=count)


def _adopted(
    contents: Contents, memory: Memory, changes: tuple[Change, ...]
) -> tuple[list[Item], list[Step], int]:
    """The items gained, the steps for that, and how many stay out."""
    items = {id: item for id, item in contents.items.items() if id != PERSONA_ID}
    gone = taken_back(changes, memory) & items.keys()
    known = [memory.items[id] for id in items if id in memory.items]
    new = [
        without_secrets(tidied(item), {})
        for id, item in items.items()
        if id not in memory.items and id not in gone
    ]
    # Whoever deleted a few meant it. Whoever deleted them all is bringing them back.
    is_emptied = not any(item.id in memory.live for item in known)
    restored = [item for item in known if is_emptied and item.trashed == "deleted"]
    steps: list[Step] = [*_room_for(new, contents.tables, memory), *map(Add, new)]
    steps += [Restore(item.id) for item in restored]
    steps += second_summaries(memory.after(*steps), memory.live) if steps else ()
    trashed = sum(item.trashed in ("deleted", "forgotten") for item in known)
    return [*new, *restored], steps, len(gone) + trashed - len(restored)


def _room_for(new: list[Item], theirs: Tables, memory: Memory) -> list[Step]:
    """An unused memory takes the tables as they are. Any other gains what the new rows need."""
    if theirs and not memory.fold.defines and not memory.under("tables/"):
        return [Define(theirs, memory.tables)]
    tables = {table.key: table for table in memory.tables}
    needed = {item.table for item in new}
    for table in theirs or designed((), memory.language):
        if table.key in needed:
            tables[table.key] = _widened(tables, table)
    wider = tuple(tables.values())
    return [] if wider == memory.tables else [Define(wider, memory.tables)]


def _widened(tables: dict[str, Table], theirs: Table) -> Table:
    if ours := tables.get(theirs.key):
        more = {key: name for key, name in theirs.columns.items() if key not in ours.columns}
        return replace(ours, columns=ours.columns | more)
    return replace(theirs, number=1 + max(it.number for it in tables.values()))
