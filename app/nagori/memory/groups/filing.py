"""Whose an item is. The id is in its place, since a long number in its text could be masked."""

from collections.abc import Iterable
from datetime import date

from nagori.domain.chat import Message
from nagori.domain.memory import Item
from nagori.memory.state import Memory

FOLDER = "hot/members/"
GROUP = ""
"""In place of a member's id, for what is the whole group's."""
TOPICS = "hot/topics.json"
NAME = "name"
"""In an item's `extra`: what its text calls its member."""


def place_of(member: str) -> str:
    return f"{FOLDER}{member}.json" if member else TOPICS


def member_of(item: Item) -> str:
    is_filed = item.place.startswith(FOLDER)
    return item.place.removeprefix(FOLDER).removesuffix(".json") if is_filed else GROUP


def others_in(item: Item) -> list[str]:
    """The ids of the other members whom it names. What it says of them is only hearsay."""
    return item.subtype.split()


def concerns(item: Item, member: str) -> bool:
    return member == member_of(item) or member in others_in(item)


def writer_of(message: Message) -> str:
    """Their id on the platform; empty for the character."""
    return message.author.rpartition(":")[2] if message.role == "user" else ""


def strongest_first(items: Iterable[Item], today: date) -> list[Item]:
    """What the owner wrote leads, and the later of two equals."""
    ranked = sorted(items, key=lambda it: (is_lasting(it), it.strength(today)))
    return ranked[::-1]


def is_lasting(item: Item) -> bool:
    return item.pinned or not item.origins


def about(memory: Memory, member: str) -> list[Item]:
    return [item for item in memory.live.values() if concerns(item, member)]
