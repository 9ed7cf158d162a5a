"""Bringing cards and chat logs in, and taking chats out."""

import asyncio
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from nagori.companion.characters import Characters
from nagori.companion.chats import Chats, id_from
from nagori.companion.jobs import Jobs
from nagori.companion.library import Library
from nagori.companion.personas import Personas
from nagori.domain.chat import ChatInfo, Scope
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.people import Card, Character
from nagori.domain.progress import Report, in_thread
from nagori.store.chat import Chat
from nagori.store.files import FORMAT, replace_file

if TYPE_CHECKING:
    from nagori.formats.reader import CardFile, ChatFile, Found


@dataclass(frozen=True)
class Imported:
    kind: Literal["card", "chat"]
    id: str
    name: str
    character: str
    warnings: tuple[str, ...]
    counts: dict[str, int] = field(default_factory=dict)


@dataclass
class Transfer:
    characters: Characters
    personas: Personas
    chats: Chats
    library: Library
    jobs: Jobs

    async def import_file(self, path: Path, to: str = "", otherwise: str = "") -> Imported:
        """Import a file, told by its content.

        A chat goes to the character `to`, else to the one it names, else to `otherwise`; one
        that is missing is made. It is searchable when this returns.
        """

        def read(report: Report) -> "Found":
            from nagori.formats.reader import read_file

            return read_file(path, report)

        with self.jobs.watched() as report:
            found = await in_thread(read, report)
        from nagori.formats.reader import CardFile, ChatFile

        if isinstance(found, CardFile):
            return await self._add_card(found)
        if not isinstance(found, ChatFile):
            raise NagoriError(_("Cannot import {file}. {cause}").format(file=path.name, cause=""))
        name = to.strip() or found.character_name or otherwise
        if not name:
            message = _("{file} does not name its character. Say which one with --character.")
            raise NagoriError(message.format(file=path.name))
        character = self.characters.find(name) or await self.characters.save(Card(name=name))
        title = path.stem.encode(errors="replace").decode()
        return await self._add_chat(found, character, title)

    async def _add_card(self, card: "CardFile") -> Imported:
        character_id = id_from(json.dumps(card.document, sort_keys=True))
        warnings = card.warnings
        if self.characters.get(character_id):
            warnings = (_("This card was imported before, so nothing was added."),)
        else:
            await self.characters.add(character_id, card.document, card.portrait)
        return Imported("card", character_id, card.name, character_id, warnings, dict(card.counts))

    async def _add_chat(self, log: "ChatFile", character: Character, title: str) -> Imported:
        # A message's id covers everything before it, so the last ones stand for the whole log.
        last = [message.id for swipes in log.lines[-1:] for message in swipes.messages]
        # Only to the minute, since some apps drop the seconds when they save a log again.
        ended = [str(swipes.kept.at.timestamp() // 60) for swipes in log.lines[-1:]]
        chat_id, warnings = id_from(character.id, *last, *ended), log.warnings
        shelf = await self.library.shelf(character.id)
        if chat_id in shelf.summaries:
            warnings = (_("This chat was imported before, so nothing was added."),)
            await self.chats.set_archived(await shelf.open(chat_id), False)
        else:
            scope = Scope(character.id)
            info = ChatInfo(
                format=FORMAT, scope=scope, created=log.created, title=title, extra=log.header
            )
            await self.chats.create(chat_id, info, log.lines)
        await self.library.archive(character.id)
        return Imported(
            "chat", chat_id, title, character.id, warnings, {"messages": len(log.lines)}
        )

    def chat_log(self, chat: Chat) -> Iterator[str]:
        """The kept path, with its swipes, as the lines of a SillyTavern log."""
        from nagori.formats.chat_log import write_chat_log

        opening = (chat[position] for position in range(min(len(chat), 50)))
        users = (message.speaker for message in opening if message.role == "user")
        return write_chat_log(
            user_name=next(users, self.personas.current.name),
            character_name=self.characters[chat.character].name,
            created=chat.info.created,
            header=chat.info.extra,
            lines=chat.swipes(),
        )

    async def export_chat(self, chat: Chat, path: Path) -> None:
        await chat.refresh()
        lines = self.chat_log(chat)
        await asyncio.to_thread(lambda: replace_file(path, ("\n".join(lines) + "\n").encode()))
