"""Asking the chat's model to word a scene or a look for the picture service."""

import asyncio
from collections.abc import Set

from nagori.companion.chats import position_of
from nagori.companion.companion import Companion
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.pictures import Kind, as_scene
from nagori.memory.answers import without_thoughts
from nagori.prompt.macros import expand
from nagori.store.chat import Chat

MESSAGES = 4
MESSAGE_CHARACTERS = 500
CARD_CHARACTERS = 2500

_MANNER = "Answer in English with one line of short phrases, separated by commas, and nothing else."
_WANTED = {
    "selfie": "Describe a selfie that {name} takes at the end of this: place, light, pose, "
    "expression. Leave out the name, hair, eyes and body.",
    "picture": "Describe a picture of the last moment of this: what is seen, place, light, mood. "
    "Use no names.",
}
_LOOK = "Describe how {name} looks: gender, age, hair, eyes, build, usual clothes. Use no names."


async def suggest_scene(
    companion: Companion, chat: Chat, message_id: str, sender: str, kind: Kind
) -> str:
    end = position_of(chat, message_id) + 1
    latest = [chat[at] for at in range(max(0, end - MESSAGES), end)]
    # A picture's words are told to all who heard its message, so they rest on nothing they missed.
    latest = [it for it in latest if {*latest[-1].witnesses} <= {*it.witnesses}]
    lines = [
        f"{it.speaker}: {companion.replies.shown(it).strip()[-MESSAGE_CHARACTERS:]}"
        for it in latest
        if not it.hidden
    ]
    wanted = _WANTED[kind].format(name=companion.characters[sender].name)
    whose = {chat.character, sender, *(id for it in latest for id in it.witnesses)}
    return await _ask(companion, "\n".join(lines), wanted, whose)


async def suggest_look(companion: Companion, character_id: str) -> str:
    character = companion.characters[character_id]
    scene = companion.staging.scene(character)
    card = await asyncio.to_thread(expand, character.card.description, scene)
    wanted = _LOOK.format(name=character.name)
    return await _ask(companion, card[:CARD_CHARACTERS], wanted, {character_id})


async def _ask(companion: Companion, material: str, wanted: str, whose: Set[str]) -> str:
    sources = companion.sources
    connection = await sources.connect(sources.suited(sources.for_replies, whose), whose=whose)
    answer = await connection.ask(f"{material}\n\n---\n{wanted} {_MANNER}", 200, "picture")
    if not (words := as_scene(without_thoughts(answer))):
        raise NagoriError(_("The model suggested nothing. Try again."))
    return words
