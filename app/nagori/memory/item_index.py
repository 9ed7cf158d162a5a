"""A memory's items, dressed as a chat so that the search index can follow them."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time
from functools import lru_cache
from hashlib import blake2b

from nagori.domain.chat import Message
from nagori.domain.memory import Item
from nagori.memory.places import ECHOES, TRAITS
from nagori.memory.state import Memory


def noon_of(day: date) -> datetime:
    """In this moment's zone, since Windows knows of none before 1970."""
    return datetime.combine(day, time(12), datetime.now().astimezone().tzinfo)


@lru_cache(maxsize=1 << 17)
def _digest(item_id: str, mark: str, day: date) -> int:
    named = f"{item_id} {mark} {day}".encode(errors="replace")
    return int.from_bytes(blake2b(named, digest_size=8).digest()) >> 1


class ItemTranscript:
    def __init__(self, memory: Memory, passages: Sequence[Item] = ()) -> None:
        self.memory, self.passages = memory, passages
        # Echoes and traits are in the prompt for as long as they matter, and no longer.
        self.items: list[Item] = [
            item
            for item in memory.live.values()
            if item.words and item.place not in (ECHOES, TRAITS)
        ]
        self.items += passages
        self.digests = array("q", (_digest(it.id, it.mark, it.day) for it in self.items))

    @property
    def diary_digests(self) -> tuple[int, ...]:
        return tuple(self.digests[len(self.items) - len(self.passages) :])

    def __len__(self) -> int:
        return len(self.items)

    def read(self, positions: Iterable[int]) -> Iterator[Message]:
        for item in map(self.items.__getitem__, positions):
            yield Message(
                id=item.id, role="user", speaker="", at=noon_of(item.day), text=item.words
            )
