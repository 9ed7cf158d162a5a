"""The conversations of a ChatGPT or Claude export becoming chats, each only once."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from nagori.companion.chats import id_from
from nagori.companion.imported import Imported
from nagori.domain.chat import ChatInfo, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report
from nagori.formats.diary.assistants import Conversation, read_conversation
from nagori.formats.diary.exports import Member, conversations_in, unzipping
from nagori.formats.faults import FileFault, naming
from nagori.formats.loose import parse_json
from nagori.store.files import FORMAT

if TYPE_CHECKING:
    from nagori.companion.imports.importing import Importing


@dataclass
class ChatImport:
    importing: "Importing"
    path: Path
    members: Sequence[Member]

    async def run(self) -> None:
        await self.importing.store(self._store)

    async def _store(self, report: Report) -> AsyncIterator[Imported]:
        label = _("Reading {file}").format(file=self.path.name)
        before, total = 0, sum(member.size for member in self.members)
        for member in self.members:
            reading = self._read(member)
            while found := await asyncio.to_thread(next, reading, None):
                conversation, read = found
                report(Progress(label, before + read, total, "bytes"))
                yield await self._add(conversation)
            before += member.size

    def _read(self, member: Member) -> Iterator[tuple[Conversation, int]]:
        """A conversation that cannot be read costs no other."""
        user, faults = self.importing.transfer.personas.current.name, self.importing.outcome.faults
        try:
            with naming(Path(member.name)), unzipping():
                for number, (text, read) in enumerate(conversations_in(member), 1):
                    try:
                        if conversation := read_conversation(parse_json(text), user, now()):
                            yield conversation, read
                    except FileFault as fault:
                        message = _("Cannot import conversation {number} of {file}. {cause}")
                        faults.append(message.format(number=number, file=member.name, cause=fault))
        except NagoriError as fault:
            faults.append(str(fault))

    async def _add(self, conversation: Conversation) -> Imported:
        importing, log = self.importing, conversation.chat
        usual = importing.transfer.characters.get(importing.otherwise)
        named = "" if usual and not usual.is_scene else conversation.service
        owner = await importing.owner(named, importing.to)
        scope, transfer = importing.scope_of(owner.id), importing.transfer
        chat_id = id_from(owner.id, conversation.id, *scope.circle)
        shelf, title = await transfer.library.shelf(owner.id), conversation.title
        if is_new := chat_id not in shelf.summaries:
            info = ChatInfo(format=FORMAT, scope=scope, created=log.created, title=title)
            await transfer.chats.create(chat_id, info, log.lines)
        elif (chat := await shelf.open(chat_id)).find(log.lines[-1].kept.id) is None:
            # It went on after the earlier export. If it also went on here, it becomes a branch.
            if chat.tip not in {line.kept.id for line in log.lines}:
                return await importing.intake.add_chat(log, scope, title)
            await transfer.chats.extend(chat, log.lines)
            is_new = True
        name, counts = title or conversation.service, {"messages": len(log.lines)}
        return Imported("chat", chat_id, name, owner.id, log.warnings * is_new, counts, is_new)
