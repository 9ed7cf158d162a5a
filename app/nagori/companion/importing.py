"""One import, of any number of files and folders."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from nagori.companion.imported import Imported, Outcome
from nagori.companion.intake import Intake
from nagori.companion.jobs import explained
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.people import Card, Character
from nagori.domain.progress import Progress, Report, in_thread
from nagori.formats.faults import TableNeeded, shown
from nagori.formats.kinds import Part
from nagori.formats.reader import Bundle, CardFile, ChatFile, PersonaFile, name_of, read_file

if TYPE_CHECKING:
    from nagori.companion.transfer import Transfer

Storing = Callable[[Report], AsyncIterator[Imported]]


class _StoppedError(Exception):
    """Ends the copying of a card's files, in its thread."""


class Importing:
    """A chat goes to the character `to`, else to the one that it names, else to `otherwise`."""

    def __init__(
        self, transfer: "Transfer", outcome: Outcome, report: Report, table: bytes | None
    ) -> None:
        self.transfer, self.outcome, self.intake = transfer, outcome, Intake(transfer)
        self.to = self.otherwise = ""
        self.total = 0
        """How many files there are, as far as is known."""
        self._begun = 0
        self._report, self._table = report, table

    @contextmanager
    def attempt(self, path: Path) -> Iterator[None]:
        """Note a fault with this file and go on, so that one bad file costs no other."""
        try:
            yield
        except Exception as error:
            fault, name = str(explained(error)), shown(path.name)
            named = _("Cannot import {file}. {cause}").format(file=name, cause=fault)
            self.outcome.faults.append(fault if name in fault else named)
            if isinstance(error, TableNeeded):
                self.outcome.locked.append(path)

    async def read(self, path: Path, speaker: str = "") -> tuple[Part, ...]:
        self._begun += 1
        found = await in_thread(
            lambda report: read_file(path, report, table=self._table, speaker=speaker), self._tell
        )
        if isinstance(found, CardFile) and found.needs_table:
            self.outcome.locked.append(path)
        return found.parts if isinstance(found, Bundle) else (found,)

    async def add_file(self, path: Path) -> None:
        characters = self.transfer.characters
        usual = characters.get(self.otherwise)
        chosen = characters.find(self.to) if self.to else usual
        parts = await self.read(path, chosen.name if chosen else self.to)
        await self.add_parts(parts, name_of(path))

    async def add_parts(
        self, parts: Sequence[Part], title: str, character: Character | None = None
    ) -> list[Imported]:
        async def add(report: Report) -> AsyncIterator[Imported]:
            for at, part in enumerate(parts, 1):
                numbered = f"{title} {at}" if len(parts) > 1 else title
                yield await self._add(part, numbered, character, report)

        return await self.store(add)

    async def _add(
        self, part: Part, title: str, character: Character | None, report: Report
    ) -> Imported:
        if isinstance(part, CardFile):
            return await self.intake.add_card(part, report)
        if isinstance(part, ChatFile):
            return await self.intake.add_chat(part, character or await self._owner(part), title)
        if isinstance(part, PersonaFile):
            return await self.intake.add_personas(part)
        return await self.intake.add_document(part)

    async def _owner(self, log: ChatFile) -> Character:
        characters, name = self.transfer.characters, self.to or log.character_name
        # A namesake that came in this import, or whose chat is open, is the one that is meant.
        near = [each.id for each in self.outcome.imported if each.kind == "card"][::-1]
        for character in filter(None, map(characters.get, [*near, self.otherwise])):
            if character.name == name and not self.to:
                return character
        return characters.find(name) or await characters.save(Card(name=name))

    async def store(self, storing: Storing) -> list[Imported]:
        """Store one file. A cancel waits until that is either done or undone."""
        loop, stop = asyncio.get_running_loop(), threading.Event()

        def relay(progress: Progress) -> None:
            if stop.is_set():
                raise _StoppedError
            loop.call_soon_threadsafe(self._tell, progress)

        async def noted() -> list[Imported]:
            before = len(self.outcome.imported)
            with suppress(_StoppedError):
                async for imported in storing(relay):
                    self.outcome.imported.append(imported)
            return self.outcome.imported[before:]

        task = asyncio.create_task(noted())
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            stop.set()
            await asyncio.gather(task, return_exceptions=True)
            raise

    def _tell(self, progress: Progress) -> None:
        is_many = self.total > 1
        self._report(Progress(progress.label, self._begun - 1, self.total) if is_many else progress)

    async def index_chats(self) -> None:
        """Make the chats searchable, once for each character."""
        chats = [each for each in self.outcome.imported if each.kind == "chat"]
        for character in dict.fromkeys(chat.character for chat in chats):
            try:
                await self.transfer.library.archive(character)
            except NagoriError as error:
                self.outcome.faults.append(str(error))
