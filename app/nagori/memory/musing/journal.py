"""The journal: entries in the character's own words, to which a model can only add."""

from collections.abc import Iterable
from datetime import date

from msgspec.structs import replace

from nagori.domain.memory import Add, Item, Step
from nagori.domain.tags import Block
from nagori.memory import places
from nagori.memory.excerpt import excerpt
from nagori.memory.files.values import digest_of
from nagori.memory.refusals import is_refusal
from nagori.memory.state import Memory

TAG = "journalEntry"
LONGEST_ENTRY = 2000
MOST_IN_A_REPLY = 3


def entry(text: str, day: date) -> Item:
    whole = text if len(text) <= LONGEST_ENTRY else excerpt(text, (), LONGEST_ENTRY - 1)
    return Item(place=places.journal(day), day=day, text=whole)


def is_new(item: Item, memory: Memory) -> bool:
    """A model that sees its earlier entries tends to write one again, even one that was deleted."""
    written = (it for it in memory.items.values() if places.is_journal(it.place))
    return all(it.mark != item.mark for it in written)


def written_in(blocks: Iterable[Block], memory: Memory, seed: str, day: date) -> list[Step]:
    texts = dict.fromkeys(it.body.strip() for it in blocks if it.tag == TAG and it.is_closed)
    said = [it for it in texts if any(map(str.isalnum, it)) and not is_refusal(it)]
    return [
        Add(replace(item, id=digest_of([seed, TAG, number])))
        for number, text in enumerate(said[:MOST_IN_A_REPLY])
        if is_new(item := entry(text, day), memory)
    ]


def written_at(memory: Memory) -> set[str]:
    """The ids of the messages at which an entry was written, even one that was since deleted."""
    written = (it for it in memory.items.values() if places.is_journal(it.place))
    return {origin.message for item in written for origin in item.origins}
