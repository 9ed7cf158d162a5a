"""Bringing files in and taking them out. The formats are loaded when they are first needed."""

import asyncio
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nagori.companion.characters import Characters
from nagori.companion.chats import Chats, for_export
from nagori.companion.diary.diary import Diary
from nagori.companion.documents import Documents
from nagori.companion.imported import Imported, Outcome
from nagori.companion.jobs import Jobs
from nagori.companion.library import Library
from nagori.companion.macros import Globals
from nagori.companion.memories import Memories
from nagori.companion.memory_presets import MemoryPresets
from nagori.companion.personas import Personas
from nagori.companion.preferences import Preferences
from nagori.companion.presets import Presets
from nagori.companion.quick_replies import QuickReplies
from nagori.companion.sources import Sources
from nagori.domain.chat import MAIN_UNIVERSE, OWNER, Scope, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import N_, _
from nagori.domain.progress import Report, in_thread, unreported
from nagori.domain.settings import Setting
from nagori.memory.sheets import Names
from nagori.store.chat import Chat
from nagori.store.documents import Document, Kind
from nagori.store.files import readable_json, replace_file, replacing
from nagori.store.home import Home

if TYPE_CHECKING:
    from nagori.companion.brain.importing import BrainImport
    from nagori.companion.handoffs.keeper import Handoffs
    from nagori.companion.imports.importing import Importing
    from nagori.formats.brain.finding import Source
    from nagori.formats.card_export import Container

RPACK_TABLE = Setting("import.rpack_table", N_("Risu's rpack table"), "")
CONTAINERS: "tuple[Container, ...]" = ("png", "charx", "json")


@dataclass
class Transfer:
    home: Home
    preferences: Preferences
    characters: Characters
    personas: Personas
    presets: Presets
    books: Documents
    scripts: Documents
    chats: Chats
    library: Library
    jobs: Jobs
    sources: Sources
    globals: Globals
    memories: Memories
    memory_presets: MemoryPresets
    quick_replies: QuickReplies
    handoffs: "Callable[[], Handoffs]"
    diary: Diary
    _importing: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)

    async def import_paths(
        self,
        paths: Sequence[Path],
        outcome: Outcome,
        *,
        to: str = "",
        otherwise: str = "",
        table: Path | None = None,
        circle: tuple[str, str] = (MAIN_UNIVERSE, OWNER),
        for_diary: bool = False,
    ) -> None:
        """Import files, told by their content, and folders. What happens is noted in `outcome`.

        A chat goes to the character `to`, else to the one it names, else to the one whose id is
        `otherwise`; one that is missing is made. So does a memory. Both join the universe and
        audience in `circle`, and are searchable when this returns.
        """
        # Off the window's thread, since the first import of the formats takes a while.
        await asyncio.to_thread(__import__, "nagori.companion.imports.tavern")
        await asyncio.to_thread(__import__, "nagori.companion.imports.accompany")
        await asyncio.to_thread(__import__, "nagori.formats.brain.finding")
        await asyncio.to_thread(__import__, "nagori.companion.diary.finding")
        from nagori.companion.imports.importing import Importing

        unpacking = await self._table(table)
        # One at a time, or two imports of one file would each find it missing.
        async with self._importing:
            with self.jobs.watched() as report, ExitStack() as opened:
                importing = Importing(self, outcome, report, unpacking)
                importing.to, importing.otherwise = to.strip(), otherwise
                importing.circle, importing.is_for_diary = circle, for_diary
                await _import_all(importing, paths, opened)
            await importing.index_chats()
        outcome.is_whole = True

    async def import_file(self, path: Path, to: str = "") -> Imported:
        """Import one file, and give the first thing in it. A fault is raised."""
        await self.import_paths([path], outcome := Outcome(), to=to)
        if outcome.faults:
            raise NagoriError("\n".join(outcome.faults))
        return outcome.imported[0]

    async def use_table(self, path: Path) -> None:
        """Read Risu's files with this rpack table from now on. The file stays where it is."""
        await self._table(path)
        self.preferences.set(RPACK_TABLE, str(path))

    async def _table(self, path: Path | None) -> bytes | None:
        from nagori.formats.rpack import read_table

        if path:
            return await asyncio.to_thread(read_table, path)
        # If the remembered one has gone, the first file that needs it asks again.
        with suppress(NagoriError):
            if remembered := self.preferences.get(RPACK_TABLE):
                return await asyncio.to_thread(read_table, Path(remembered))
        return None

    def chat_log(self, chat: Chat) -> Iterator[str]:
        """The kept path, with its swipes, as the lines of a SillyTavern log."""
        from nagori.formats.chat_log import write_chat_log

        opening = (chat[position] for position in range(min(len(chat), 50)))
        users = (message.speaker for message in opening if message.role == "user")
        header, lines = for_export(chat)
        return write_chat_log(
            user_name=next(users, self.personas.in_chat(chat.info).name),
            character_name=self.characters[chat.character].name,
            created=chat.info.created,
            header=header,
            lines=lines,
        )

    async def export_chat(self, chat: Chat, path: Path) -> None:
        await chat.refresh()
        lines = self.chat_log(chat)
        await asyncio.to_thread(lambda: replace_file(path, ("\n".join(lines) + "\n").encode()))

    async def export_card(self, character_id: str, container: "Container", path: Path) -> None:
        character, book = self.characters[character_id], await self._book_of(character_id)

        def write(report: Report) -> None:
            from nagori.companion.exporting import write_character_file

            with replacing(path) as file:
                write_character_file(file, self.home, character, book, container, report)

        with self.jobs.watched() as report:
            await in_thread(write, report)

    async def card_json(self, character_id: str) -> bytes:
        from nagori.companion.exporting import write_character_file

        file, character = io.BytesIO(), self.characters[character_id]
        book = await self._book_of(character_id)
        await asyncio.to_thread(
            write_character_file, file, self.home, character, book, "json", unreported
        )
        return file.getvalue()

    async def _book_of(self, character_id: str) -> Document | None:
        from nagori.formats.books import world_of

        return self.books.named(world_of(await self.characters.document(character_id)))

    async def document_json(self, kind: Kind, document: Document) -> bytes:
        """A preset, a book or a set of scripts as SillyTavern imports it."""
        value: Any = document.data.get("scripts", []) if kind == "regex" else document.data
        if kind != "regex" and "name" in value:
            value = value | {"name": document.name}
        return await asyncio.to_thread(readable_json, value)

    async def export_memory(self, scope: Scope, path: Path) -> None:
        memory = await self.memories.of(scope)

        def write(report: Report) -> None:
            from nagori.companion.memory_export import write_memory_zip

            with replacing(path) as file:
                write_memory_zip(file, memory, report)

        with self.jobs.watched() as report:
            await in_thread(write, report)

    async def tables_csv(self, scope: Scope, table: str = "") -> bytes:
        """All the tables, or the one with this key, number or name."""
        from nagori.companion.memory_export import tables_csv

        persona = self.personas.with_character(scope.character)
        names = Names(self.characters[scope.character].name, persona.name)
        sheets = [
            sheet
            for sheet in (await self.memories.of(scope)).sheets
            for it in [sheet.table]
            if table in ("", it.key, str(it.number), it.name, names.filled(it.name))
        ]
        if not sheets:
            raise NagoriError(_("There is no such table."))
        return await asyncio.to_thread(tables_csv, sheets, names)

    async def facts_csv(self, scope: Scope) -> bytes:
        from nagori.companion.memory_export import facts_csv

        return await asyncio.to_thread(facts_csv, await self.memories.of(scope), now().date())

    def memory_presets_json(self) -> bytes:
        from nagori.formats.accompany import write_memory_presets

        return readable_json(write_memory_presets(self.memory_presets.book, now()))

    def personas_json(self) -> bytes:
        """Every persona, as SillyTavern's backup."""
        from nagori.formats.personas import write_backup

        if not (stored := [persona for persona in self.personas.all if persona.id]):
            raise NagoriError(_("There are no personas to export yet."))
        return readable_json(write_backup(stored, self.personas.current.id))


async def _import_all(importing: "Importing", paths: Sequence[Path], opened: ExitStack) -> None:
    from nagori.companion.diary.finding import sort_out
    from nagori.companion.imports.accompany import AccompanyImport
    from nagori.companion.imports.tavern import TavernImport
    from nagori.formats.accompany_folder import open_tree
    from nagori.formats.brain.finding import find_source
    from nagori.formats.tavern_folder import find_users, loose_files

    pasts, paths = await asyncio.to_thread(sort_out, importing, paths, opened)
    files: list[Path] = []
    users: list[TavernImport | AccompanyImport | BrainImport] = []
    for path in paths:
        with importing.attempt(path):
            is_folder = await asyncio.to_thread(path.is_dir)
            brain = await asyncio.to_thread(find_source, path)
            if brain and brain.shape == "brain":
                users.append(await _brain_import(importing, brain))
            elif found := await asyncio.to_thread(find_users, path) if is_folder else []:
                users += [TavernImport(importing, it, leads=it is found[0]) for it in found]
                importing.total += sum(user.file_count for user in found)
            elif tree := await asyncio.to_thread(open_tree, path):
                opened.callback(tree.close)
                users.append(held := await asyncio.to_thread(AccompanyImport, importing, tree))
                importing.total += held.file_count
            elif brain:
                users.append(await _brain_import(importing, brain))
            elif not is_folder:
                files.append(path)
            else:
                files += await asyncio.to_thread(loose_files, path)
    importing.total += len(files)
    for user in users:
        await user.run()
    for path in _cards_first(files):
        with importing.attempt(path):
            await importing.add_file(path)
    # These come last and count for themselves, since one may be far longer than all the rest.
    importing.total = 0
    for path, past in pasts:
        with importing.attempt(path):
            await past.run()


async def _brain_import(importing: "Importing", source: "Source") -> "BrainImport":
    await asyncio.to_thread(__import__, "nagori.companion.brain.importing")
    from nagori.companion.brain.importing import BrainImport

    importing.total += 1
    return BrainImport(importing, source)


def _cards_first(paths: Sequence[Path]) -> list[Path]:
    """So that groups find their members, and chats their characters."""

    def rank(path: Path) -> tuple[bool, bool]:
        # SillyTavern names a group's file after the moment when it was made.
        return path.suffix.lower() == ".jsonl", path.stem.isdigit() and path.suffix == ".json"

    return sorted(paths, key=rank)
