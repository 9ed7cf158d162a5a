"""Messages that the character sends first. They answer no message, real or made up."""

import asyncio
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nagori.companion.events import Events, ReplyChanged
from nagori.companion.options import SOURCE
from nagori.companion.reply import Remark
from nagori.companion.schedules.events import Arrived
from nagori.companion.sent import recording
from nagori.companion.sources import Connection
from nagori.domain.chat import Message, Occasion
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import Request
from nagori.domain.tags import without_tags
from nagori.prompt.layout import Prompt
from nagori.store.chat import Chat

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

MODEL_SECONDS = 90.0


async def latest_chat(companion: "Companion", character: str, universe: str | None) -> Chat | None:
    """Outside any project."""
    shelf = await companion.library.shelf(character)
    latest = next((it for it in shelf.listed(universe) if not it.scope.project), None)
    return await shelf.open(latest.id) if latest else None


def outline_for(companion: "Companion", chat: Chat, id: str, occasion: Occasion) -> Message:
    """It is kept out of memory, which must not learn again what it was only reminded of."""
    # A reminder must arrive even in a scene whose members are all muted or away.
    is_silent = companion.characters[chat.character].is_scene and not companion.scenes.can_speak(
        chat
    )
    outline = companion.replies.outline(
        chat, chat.tip, companion.scenes.in_front(chat) if is_silent else ""
    )
    return replace(outline, id=id, occasion=occasion, off_record=True, ending="stop")


def require_model(companion: "Companion") -> None:
    """With no source chosen, the built-in model would be fetched unasked."""
    if not companion.preferences.get(SOURCE):
        raise NagoriError(_("Choose a model in the window first."))


async def in_character(companion: "Companion", chat: Chat, outline: Message) -> Message:
    """What the model makes of the outline's occasion, with no tools. It is not stored yet."""
    require_model(companion)
    replies, remark = companion.replies, Remark(chat, len(chat), outline, Events())

    async def deliver(connection: Connection, prompt: Prompt, request: Request) -> None:
        async with recording(companion.home, remark, connection, prompt, request):
            await remark.stream(connection, request)

    try:
        async with asyncio.timeout(MODEL_SECONDS):
            await replies.maker.make(remark, companion.sources.for_replies, deliver=deliver)
    except TimeoutError:
        raise NagoriError(_("The model took too long.")) from None
    remark.update(text=without_tags(remark.message.text, replies.prompter.block_tags).strip())
    await replies.keeper.settle(remark, outline)
    return remark.message


async def until_free(companion: "Companion", chat: Chat) -> None:
    has_changed = asyncio.Event()
    stop = companion.events.on(ReplyChanged, lambda _event: has_changed.set())
    try:
        while chat.id in companion.replies.live:
            await has_changed.wait()
            has_changed.clear()
    finally:
        stop()


async def append(companion: "Companion", chat: Chat, message: Message) -> None:
    """At the end of the chat, wherever that is once no reply is being made."""
    while True:
        await until_free(companion, chat)
        await chat.refresh()
        if message.parent != chat.tip:
            message = replace(message, parent=chat.tip, state=None)
        if await companion.chats.interject(
            chat, message, lambda: chat.id not in companion.replies.live
        ):
            return


def announce(companion: "Companion", arrived: Arrived) -> None:
    """A face that has the chat in view marks it read again."""
    companion.desk.mark_unread(arrived.chat, arrived.scope.character)
    companion.events.emit(arrived)
