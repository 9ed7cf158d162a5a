"""Who can stand beside a chat, with which pictures, and what they show now."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from nagori.companion.companion import Companion
from nagori.domain.actors import speeches_in
from nagori.domain.chat import Message
from nagori.domain.cues import cues_in
from nagori.domain.pet import Outfit, Reaction
from nagori.pet.reactions import NEUTRAL, Repertoire
from nagori.store.chat import Chat
from nagori.ui.scenes.faces import character_called

if TYPE_CHECKING:
    from nagori.pet.packs import Pack

LOOK_BACK = 20
"""Messages searched for the latest reply."""


@dataclass(frozen=True)
class Player:
    pack: "Pack"
    repertoire: Repertoire

    def expression_for(self, text: str) -> str | None:
        """That of the last cue in `text` which has a picture."""
        reactions = map(self.repertoire.reaction_to, reversed(cues_in(text)))
        return next((it.expression for it in reactions if it and it.expression), None)

    @property
    def resting(self) -> str:
        return self.repertoire.reactions[NEUTRAL].expression or self.pack.resting


def folder_of(outfit: Outfit) -> str:
    """A Live2D model stays on the desktop, and its character's pictures stand in for it."""
    return outfit.pictures if outfit.look in ("pictures", "live2d") else ""


def player_with(pack: "Pack", outfit: Outfit) -> Player:
    """A portrait makes no motions, so only the expressions of the pet's cues count."""
    faces = {cue: Reaction(it.expression) for cue, it in outfit.cues.items()}
    return Player(pack, Repertoire(pack.expressions, (), faces))


async def pack_of(companion: Companion, character_id: str) -> "Pack | None":
    outfit = companion.outfits.of(character_id)

    def read() -> "Pack | None":
        files = companion.characters.expressions(character_id)
        if not (files or folder_of(outfit) or outfit.look == "mascot"):
            return None
        from nagori.pet.packs import Mascot, Pictures, pictures_in

        if folder := folder_of(outfit):
            return pictures_in(Path(folder))
        return Mascot() if outfit.look == "mascot" else Pictures(files)

    return await asyncio.to_thread(read)


def members_of(companion: Companion, chat: Chat) -> list[str]:
    character = companion.characters.get(chat.character)
    cast = character.cast if character else None
    return list(cast.current) if cast else [chat.character]


def parts_in(companion: Companion, chat: Chat, reply: Message) -> list[tuple[str, str]]:
    """By id, whoever has lines in a reply, and those. A name that no card bears has no part."""
    characters = companion.characters
    if not (own := characters.get(reply.actor or chat.character)):
        return []
    parts, near = [], characters.get(chat.character) or own
    for actor, text in speeches_in(reply.text):
        if player := character_called(characters, actor, near) if actor else own:
            parts.append((player.id, text))
    return parts


def latest_reply(companion: Companion, chat: Chat) -> Message | None:
    if live := companion.replies.live.get(chat.id):
        return live.message
    recent = (chat[at] for at in reversed(range(len(chat))[-LOOK_BACK:]))
    return next((it for it in recent if it.role == "assistant"), None)
