"""Choosing who the user is: everywhere, with the open character, or in the open chat."""

from nagori.companion.options import PERSONA
from nagori.domain.people import Persona
from nagori.ui.navigator import Navigator


def in_use(navigator: Navigator) -> Persona:
    personas, chat = navigator.companion.personas, navigator.chat
    return personas.current if chat is None else personas.in_chat(chat.info)


def is_kept_for_chat(navigator: Navigator) -> bool:
    chat = navigator.chat
    return chat is not None and navigator.companion.personas.get(chat.info.persona) is not None


def is_kept_for_character(navigator: Navigator) -> bool:
    character = navigator.character
    return bool(character and navigator.companion.personas.get(character.links.persona))


async def choose(navigator: Navigator, persona_id: str) -> None:
    """It takes the place of the one in use, and reaches no further than that did."""
    companion, chat = navigator.companion, navigator.chat
    if chat is not None and is_kept_for_chat(navigator):
        await companion.chats.set_persona(chat, persona_id)
    elif chat is not None and is_kept_for_character(navigator):
        await companion.personas.keep_for(chat.character, persona_id)
    else:
        companion.preferences.set(PERSONA, persona_id)


async def toggle_for_chat(navigator: Navigator) -> None:
    if (chat := navigator.chat) is not None:
        kept = "" if is_kept_for_chat(navigator) else in_use(navigator).id
        await navigator.companion.chats.set_persona(chat, kept)


async def toggle_for_character(navigator: Navigator) -> None:
    if character := navigator.character:
        kept = "" if is_kept_for_character(navigator) else in_use(navigator).id
        await navigator.companion.personas.keep_for(character.id, kept)
