"""SillyTavern's groups: a file in `groups`, which names its chats in `group chats`."""

from pathlib import PurePosixPath
from typing import Any
from unicodedata import normalize

from msgspec import Struct

from nagori.domain.chat import Message
from nagori.domain.scenes import Order
from nagori.formats.chat_log import ChatFile
from nagori.formats.faults import shown
from nagori.formats.loose import as_list, as_name, as_number, as_object, as_text

_ORDERS: dict[object, Order] = {1: "turn", 2: "pick"}
"""By `activation_strategy`. The natural order is 0 and the pooled one 3."""


class GroupFile(Struct, frozen=True):
    id: str
    name: str
    members: tuple[str, ...]
    """By the file name of their card, without its suffix."""
    muted: tuple[str, ...]
    order: Order
    chats: dict[str, dict[str, Any]]
    """By file name, with the metadata that older versions kept here rather than in the log."""


def is_group(document: Any) -> bool:
    fields = as_object(document)
    marks = {"activation_strategy", "disabled_members", "chat_id", "allow_self_responses"}
    return isinstance(fields.get("members"), list) and not marks.isdisjoint(fields)


def read_group(document: dict[str, Any], name: str) -> GroupFile:
    current = document.get("chat_id") or document.get("id")
    metadata = as_object(document.get("past_metadata"))
    if present := as_object(document.get("chat_metadata")):
        metadata = metadata | {as_text(current): present}
    chats = map(as_text, filter(None, [*as_list(document.get("chats")), current]))
    return GroupFile(
        id=as_text(document.get("id")) or name,
        name=as_name(document.get("name")) or name,
        members=_cards(document.get("members")),
        muted=_cards(document.get("disabled_members")),
        order=_ORDERS.get(as_number(document.get("activation_strategy")), "mention"),
        chats={_key(chat): as_object(metadata.get(chat)) for chat in chats},
    )


def card_of(message: Message) -> str:
    """The file name of its speaker's card, which a group's log states on every reply."""
    return _card(message.extra.get("original_avatar"))


def is_group_chat(log: ChatFile) -> bool:
    """In any other log, only a line sent as someone else names a card."""
    said = [line.kept for line in log.lines if not line.kept.hidden]
    cards = {card_of(it) for it in said if it.role == "assistant"}
    return any(it.witnesses for it in said) or (len(cards) > 1 and "" not in cards)


def _key(name: str) -> str:
    return normalize("NFC", shown(name))


def _card(avatar: Any) -> str:
    # The oldest versions listed members by name.
    path = PurePosixPath(name := as_text(avatar))
    return _key(path.stem if path.suffix.lower() in (".png", ".webp") else name)


def _cards(avatars: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_card, as_list(avatars)))))
