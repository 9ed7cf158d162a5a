"""`nagori chat`."""

import json
from argparse import Namespace

from nagori.cli.console import Console
from nagori.companion.companion import Companion
from nagori.companion.events import ReplyChanged
from nagori.companion.reply import Reply
from nagori.domain.chat import MAIN_UNIVERSE
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.chat import Chat


async def talk(companion: Companion, flags: Namespace, console: Console) -> None:
    if flags.regenerate and not flags.chat:
        raise NagoriError(_("--regenerate needs --chat, to know which reply to make again."))
    chat = await _chat_for(companion, flags)
    if flags.regenerate and chat is not None:
        await _show(companion, companion.replies.regenerate(chat), flags, console)
        return
    while text := await _next_message(flags, console):
        if chat is None:
            chat = await _new_chat(companion, flags, console)
        await _show(companion, await companion.replies.send(chat, text), flags, console)
        if flags.message is not None:
            return


async def _next_message(flags: Namespace, console: Console) -> str:
    if flags.message is not None:
        if not flags.message.strip():
            raise NagoriError(_("The message is empty."))
        return str(flags.message)
    while line := await console.read_line():
        if line.strip():
            return line.rstrip("\r\n")
    return ""


async def _chat_for(companion: Companion, flags: Namespace) -> Chat | None:
    named = companion.characters.named(flags.character) if flags.character else None
    if flags.chat is None:
        return None
    chat = await companion.library.find(flags.chat)
    other_universe = flags.universe not in (None, chat.info.scope.universe)
    if other_universe or (named and named.id != chat.character):
        message = _("The chat {id} belongs to another character or universe.")
        raise NagoriError(message.format(id=chat.id))
    return chat


async def _new_chat(companion: Companion, flags: Namespace, console: Console) -> Chat:
    characters = companion.characters
    character = characters.named(flags.character) if flags.character else await characters.default()
    chat = await companion.chats.start(character, flags.universe or MAIN_UNIVERSE)
    if not flags.json:
        console.err(_("Chat {id} with {name}").format(id=chat.id, name=character.name))
    return chat


async def _show(companion: Companion, reply: Reply, flags: Namespace, console: Console) -> None:
    printed, status = 0, ""

    def follow(event: ReplyChanged) -> None:
        nonlocal printed, status
        if reply.status and reply.status != status:
            console.err(status := reply.status)
        if not flags.json:
            streaming = companion.replies.live.get(reply.chat.id) is reply
            shown = companion.replies.shown(reply.message, streaming=streaming)
            console.out(shown[printed:])
            printed = max(printed, len(shown))

    unfollow = companion.events.on(ReplyChanged, follow)
    try:
        message = await reply.result()
    finally:
        unfollow()
        # Nobody is left to read it if the command was interrupted.
        if companion.replies.live.get(reply.chat.id) is reply:
            await companion.replies.stop(reply.chat.id)
        if printed:
            console.out("\n")
    if message.ending in (None, "stopped"):
        raise NagoriError(_("The reply was stopped."))
    if flags.json:
        turn = {"chat": reply.chat.id, "reply": companion.replies.shown(message)}
        console.out(json.dumps(turn, ensure_ascii=False) + "\n")
