"""What a user can do to a chat and its messages."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from hashlib import sha256
from itertools import islice

from msgspec.structs import replace

from nagori.companion.events import ChatChanged, Events
from nagori.companion.library import Library
from nagori.companion.personas import Personas
from nagori.domain.chat import (
    MAIN_UNIVERSE,
    Attachment,
    ChatInfo,
    Message,
    Scope,
    Swipes,
    new_id,
    now,
)
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.people import Character
from nagori.domain.progress import Progress, Report, in_thread
from nagori.memory.excerpt import excerpt
from nagori.prompt.macros import MacroScene, expand
from nagori.store.chat import Chat
from nagori.store.files import FORMAT

Undo = Callable[[], Awaitable[object]]

TITLE_CHARACTERS = 48
MESSAGE_CHARACTERS = 1_000_000


class Chats:
    def __init__(self, library: Library, personas: Personas, events: Events) -> None:
        self._library = library
        self._personas = personas
        self._events = events

    async def start(self, character: Character, universe: str = MAIN_UNIVERSE) -> Chat:
        """A new chat that opens with the character's greetings as swipes."""
        info = ChatInfo(format=FORMAT, scope=Scope(character.id, universe), created=now())
        greetings = self.greetings(character)
        return await self.create(new_id(), info, [Swipes(greetings)] if greetings else [])

    def greetings(self, character: Character) -> tuple[Message, ...]:
        card = character.card
        scene = MacroScene(card, self._personas.current, now())
        texts = [
            expand(text, scene).strip() for text in (card.first_mes, *card.alternate_greetings)
        ]
        # The same greeting has the same id in every chat, so that it is remembered only once.
        return tuple(
            Message(id=id_from(text), role="assistant", speaker=card.name, at=scene.now, text=text)
            for text in dict.fromkeys(filter(None, texts))
        )

    async def create(self, chat_id: str, info: ChatInfo, lines: Iterable[Swipes]) -> Chat:
        shelf = await self._library.shelf(info.scope.character)
        chat = await shelf.create(chat_id, info, lines)
        await self._changed(chat)
        return chat

    async def branch(self, chat: Chat, message_id: str) -> Chat:
        """A new chat that shares this one's messages up to the one given."""
        await chat.refresh()
        title = _("{title} (branch)").format(title=chat.info.title or _("New chat"))
        info = replace(chat.info, created=now(), title=title, branched_from=chat.id, archived=False)
        shared = islice(chat.swipes(), position_of(chat, message_id) + 1)
        return await self.create(new_id(), info, shared)

    async def say(self, chat: Chat, text: str, attachments: Sequence[Attachment] = ()) -> Message:
        """Record the user's message. It is on disk when this returns."""
        _check(text, attachments)
        message = Message(
            id=new_id(),
            role="user",
            speaker=self._personas.current.name,
            at=now(),
            text=text,
            attachments=tuple(attachments),
        )
        await chat.add(message)
        await self._changed(chat)
        if not chat.info.title:
            await self.rename(chat, title_from(message))
        return chat.find(message.id) or message

    async def put(self, chat: Chat, message: Message) -> None:
        await chat.put(message)
        await self._changed(chat)

    async def edit(self, chat: Chat, message_id: str, text: str) -> None:
        await chat.refresh()
        message = chat[position_of(chat, message_id)]
        _check(text, message.attachments)
        if text != message.text:
            await self.put(chat, replace(message, text=text, revision=message.revision + 1))

    async def swipe(self, chat: Chat, message_id: str, step: int) -> None:
        """Keep the alternative `step` places along, if there is one."""
        alternatives = chat.alternatives(position_of(chat, message_id))
        wanted = alternatives.index(message_id) + step
        if 0 <= wanted < len(alternatives):
            await chat.select(alternatives[wanted])
            await self._changed(chat)

    async def delete_message(self, chat: Chat, message_id: str) -> Undo:
        await chat.delete(message_id)
        await self._changed(chat)

        async def undo() -> None:
            await chat.restore(message_id)
            await self._changed(chat)

        return undo

    async def rename(self, chat: Chat, title: str) -> None:
        await chat.describe(title=" ".join(title.split()))
        await self._changed(chat)

    async def set_archived(self, chat: Chat, archived: bool) -> None:
        await chat.describe(archived=archived)
        await self._changed(chat)

    async def delete(self, chat: Chat, *, keep_memory: bool) -> Undo:
        """Take a chat off the list. Unless its memory is kept, it goes to the trash."""
        if keep_memory:
            await self.set_archived(chat, True)
            return lambda: self.set_archived(chat, False)
        shelf = await self._library.shelf(chat.character)
        trashed = await shelf.throw_away(chat.id)
        self._events.emit(ChatChanged(chat.character, chat.id))

        async def undo() -> None:
            await self._changed(await shelf.take_back(trashed))

        return undo

    async def _changed(self, chat: Chat) -> None:
        (await self._library.shelf(chat.character)).note(chat)
        self._events.emit(ChatChanged(chat.character, chat.id))


def id_from(*content: str) -> str:
    return sha256("\0".join(content).encode()).hexdigest()[:16]


def title_from(message: Message) -> str:
    text = message.text.strip() or ", ".join(each.name for each in message.attachments)
    return excerpt(text[: 10 * TITLE_CHARACTERS], (), TITLE_CHARACTERS)


def position_of(chat: Chat, message_id: str) -> int:
    position = chat.position(message_id)
    if position is None:
        raise NagoriError(_("That message is no longer part of its chat."))
    return position


def _check(text: str, attachments: Sequence[Attachment]) -> None:
    if not text.strip() and not attachments:
        raise NagoriError(_("The message is empty."))
    if len(text) > MESSAGE_CHARACTERS:
        raise NagoriError(_("A message can hold at most a million characters."))


async def find_text(chat: Chat, wanted: str) -> list[str]:
    """The ids of the kept messages that hold `wanted`, in any letter case, oldest first."""
    await chat.refresh()
    transcript, needle = chat.transcript(), wanted.casefold()

    def scan(report: Report) -> list[str]:
        found = []
        for position, message in enumerate(transcript.read(range(len(transcript)))):
            if position % 2000 == 0:
                report(Progress("", position, len(transcript)))
            if needle in message.text.casefold():
                found.append(message.id)
        return found

    return await in_thread(scan)
