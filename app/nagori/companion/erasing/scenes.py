"""A scene's words are in its own chat and in each member's copy, and go from all of them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from nagori.companion.chats import copy_id
from nagori.companion.erasing.haul import Haul, Loss
from nagori.companion.erasing.wish import Wish
from nagori.store.home import Home
from nagori.store.trash import Parcel


def chats_going(home: Home, wish: Wish, going: Iterable[Parcel]) -> set[str]:
    """One in the trash may have been imported again, and its copies are then that one's."""
    trashed = {log.stem for parcel in going for log in parcel.folder.rglob("chats/*.jsonl")}
    return {*wish.chats} | trashed - {log.stem for log in home.characters.glob("*/chats/*.jsonl")}


def wish_for(character: str, wish: Wish, chats: Iterable[str], shared: Sequence[str]) -> Wish:
    """With the character's copies of what goes, and the `shared` messages that others lose."""
    if shared and wish.character not in ("", character):
        wish = replace(wish, character=character, words="", messages=(), items=())
    copies = (copy_id(chat, character) for chat in chats)
    deleted = ((copy_id(chat, character), id) for chat, id in wish.deleted)
    return replace(
        wish,
        messages=(*wish.messages, *shared),
        chats=(*wish.chats, *copies),
        deleted=(*wish.deleted, *deleted),
    )


def scenes_of(home: Home, haul: Haul) -> list[Path]:
    """The logs of the scenes' chats that this character has copies of."""
    own, pattern = {log.stem for log in haul.chats()}, "characters/*/chats/*.jsonl"
    logs = (*home.root.glob(pattern), *home.trash.glob(f"*/{pattern}"))
    return [log for log in logs if copy_id(log.stem, haul.character) in own]


def shared_in(hauls: Sequence[Haul]) -> tuple[str, ...]:
    """The messages of scenes that were found."""
    found = (message for haul in hauls for message in haul.messages.values())
    return tuple(dict.fromkeys(message.id for message in found if message.witnesses))


def losses_once(hauls: Sequence[Haul]) -> list[Loss]:
    """A scene's message is listed as its own chat has it, since a copy has no title."""
    shared, losses = set(shared_in(hauls)), dict[tuple[str, str], Loss]()
    for haul in sorted(hauls, key=lambda it: not _is_a_scenes(it)):
        for loss in haul.losses.values():
            losses.setdefault((loss.id, "" if loss.id in shared else haul.character), loss)
    return list(losses.values())


def _is_a_scenes(haul: Haul) -> bool:
    return any(it.witnesses and haul.character not in it.witnesses for it in haul.messages.values())
