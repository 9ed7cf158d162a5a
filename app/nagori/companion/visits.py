"""What comes through a bot: whose memory it belongs to, its chat, and its answer."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from nagori.companion.chats import id_from
from nagori.companion.companion import Companion
from nagori.companion.prompting import Venue
from nagori.domain.audiences import group_audience, is_group, person_audience
from nagori.domain.bots import PLATFORMS, BotSetup
from nagori.domain.chat import Attachment, ChatInfo, Message, Scope, new_id, now
from nagori.domain.citations import listed
from nagori.domain.schedules import Address
from nagori.domain.tags import THOUGHT_TAGS, without_tags
from nagori.store.chat import Chat
from nagori.store.files import FORMAT

_MARK = 10
"""So many letters of a chat's id name its channel."""

_WHERE = "You are writing on {platform}, so keep to the length of a chat message. "
_OVERHEARD = "Other people can read this channel: bring up private things only when asked to."
_ALONE = "This is a private chat with a visitor. You have no tools here."
_AMONG = (
    "This is a group chat, and each message begins with its writer's name. Indented lines are "
    "that writer's too. Answer the last one, as yourself alone. You have no tools here."
)


@dataclass(frozen=True)
class Place:
    platform: str
    channel: str
    is_direct: bool = False

    @property
    def mark(self) -> str:
        return id_from(self.platform, self.channel)[:_MARK]

    def message_id(self, id_there: str) -> str:
        return id_from(self.platform, self.channel, id_there)


def is_owner(setup: BotSetup, author: str) -> bool:
    return bool(setup.owner) and author == setup.owner


def group_scope(setup: BotSetup, platform: str, channel: str) -> Scope:
    return Scope(setup.character, audience=group_audience(platform, channel))


def scope_for(setup: BotSetup, place: Place, author: str, *, is_addressed: bool) -> Scope | None:
    """Whose memory a message feeds and reads; `None` if it is not to be read at all."""
    own = Scope(setup.character, setup.universe) if is_owner(setup, author) else None
    if place.is_direct:
        theirs = Scope(setup.character, audience=person_audience(place.platform, author))
        return own or (theirs if setup.strangers else None)
    if (channel := setup.channels.get(place.channel)) is None:
        return None
    if own and channel.my_memory and is_addressed:
        return own
    return group_scope(setup, place.platform, place.channel)


@dataclass
class Visits:
    companion: Companion

    async def chat(self, place: Place, scope: Scope, title: str) -> Chat:
        """One that the owner has since deleted, moved or given a project is not gone on with."""
        shelf = await self.companion.library.shelf(scope.character)
        for it in list(shelf.summaries.values()):
            if it.id.startswith(place.mark) and it.scope == scope and not it.archived:
                chat = await shelf.open(it.id)
                if not scope.is_owners and chat.info.title != title:
                    await self.companion.chats.rename(chat, title)
                return chat
        info = ChatInfo(format=FORMAT, scope=scope, created=now(), title=title)
        return await self.companion.chats.create(place.mark + new_id()[_MARK:], info, [])

    async def hear(
        self,
        chat: Chat,
        message_id: str,
        author: str,
        name: str,
        text: str,
        attachments: Sequence[Attachment] = (),
    ) -> Message:
        companion = self.companion
        owner = companion.personas.in_chat(chat.info)
        message = Message(
            id=message_id,
            role="user",
            speaker=owner.name if chat.info.scope.is_owners else name,
            author=author,
            at=now(),
            text=text,
            off_record=companion.chats.is_off_record(),
            attachments=tuple(attachments),
        )
        await self._idle(chat)
        return await companion.chats.record(chat, message)

    async def answer(
        self, chat: Chat, place: Place, depth: int, overheard: Sequence[str] = (), topic: str = ""
    ) -> Message:
        """Nobody is asked for an approval, since whoever writes is not at the window."""
        companion, scope = self.companion, chat.info.scope
        # No word of anyone else's enters a turn that has the owner's memory and tools.
        overheard = overheard if is_group(scope.audience) else ()
        venue = Venue(_briefing(place, scope), max(1, depth - len(overheard)), overheard)
        await self._idle(chat)
        address = Address(place.platform, place.channel, place.is_direct, topic=topic)
        companion.prompter.venues[chat.id] = venue._replace(address=address)
        try:
            with companion.approvals.unattended(chat.id):
                reply = companion.replies.answer(chat)
                try:
                    return await reply.result()
                except asyncio.CancelledError:
                    await companion.replies.stop(chat.id)
                    raise
        finally:
            del companion.prompter.venues[chat.id]
            if not scope.is_owners:
                companion.replies.dismiss_failure(chat.id)

    async def withdraw(self, chat: Chat, message_id: str) -> None:
        """Delete the answer to a message, and so what it taught, since it did not arrive."""
        if self.companion.characters.get(chat.character):
            for answer in _answers_to(chat, message_id):
                await self.companion.chats.delete_message(chat, answer)

    def words_of(self, reply: Message) -> str:
        """Without what is meant for the program, or was only thought."""
        hidden = (*self.companion.prompter.block_tags, *THOUGHT_TAGS)
        words = without_tags(self.companion.replies.shown(reply), hidden).strip()
        return f"{words}\n\n{listed(reply)}".strip()

    async def _idle(self, chat: Chat) -> None:
        """The owner may be using the same chat in the window."""
        while (reply := self.companion.replies.live.get(chat.id)) and reply.task:
            await asyncio.wait([reply.task])

    async def reword(self, character: str, place: Place, message_id: str, text: str) -> None:
        async for chat, position in self._holders(character, place, message_id):
            if chat[position].role == "user" and text.strip():
                await self.companion.chats.edit(chat, message_id, text)

    async def unsay(self, character: str, place: Place, message_id: str) -> None:
        """The answer goes too, since it repeats the message and may have learnt from it."""
        async for chat, _position in self._holders(character, place, message_id):
            for each in (*_answers_to(chat, message_id), message_id):
                await self.companion.chats.delete_message(chat, each)

    async def _holders(
        self, character: str, place: Place, message_id: str
    ) -> AsyncIterator[tuple[Chat, int]]:
        if not self.companion.characters.get(character):
            return
        shelf = await self.companion.library.shelf(character)
        for chat_id in [it for it in shelf.summaries if it.startswith(place.mark)]:
            chat = await shelf.open(chat_id)
            await self._idle(chat)
            if (position := chat.position(message_id)) is not None:
                yield chat, position


def _answers_to(chat: Chat, message_id: str) -> list[str]:
    if (position := chat.position(message_id)) is None:
        return []
    following = chat.transcript().read(range(len(chat))[position + 1 : position + 2])
    return [it.id for it in following if it.role == "assistant"]


def _briefing(place: Place, scope: Scope) -> str:
    where = _WHERE.format(platform=PLATFORMS[place.platform])
    if scope.is_owners:
        return where.strip() if place.is_direct else where + _OVERHEARD
    company = _AMONG if is_group(scope.audience) else _ALONE
    return f"{where}{company} Today is {now().date().isoformat()}."
