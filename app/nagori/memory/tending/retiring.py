"""P4's rules: what leaves the hot layer. It is still recalled from the warm one."""

from collections.abc import Iterable, Iterator
from datetime import date

from nagori.domain.memory import Item, Move, Step
from nagori.memory import places
from nagori.memory.state import Memory

MOST_ABOUT_USER = 400
FEWER_ABOUT_USER = 250
IDLE_DAYS = 50
SETTLING_DAYS = 7
"""A model is not asked about what is newer."""


def is_safe(item: Item) -> bool:
    return item.pinned or item.place == places.PROFILE


def retiring(items: Iterable[Item]) -> list[Step]:
    named = {places.FOREVER: places.RETIRED_FOREVER}
    named[places.APPOINTMENTS] = places.RETIRED_APPOINTMENTS
    return [
        Move(it.id, named.get(it.place) or places.RETIRED + it.place.removeprefix("hot/"))
        for it in items
        if not is_safe(it)
    ]


def faded(memory: Memory, today: date, *, with_todays: bool) -> Iterator[Item]:
    """`with_todays` includes the tasks that were finished today."""
    yield from _oldest_about_user(memory)
    for item in memory.at(places.FOREVER):
        if item.weight < 1 and (today - (item.last_recalled or item.day)).days >= IDLE_DAYS:
            yield item
    for task in memory.at(places.APPOINTMENTS):
        if (ended := task.extra.get("completed_at")) and (with_todays or ended != f"{today}"):
            yield task


def _oldest_about_user(memory: Memory) -> Iterator[Item]:
    """A day's file goes whole."""
    if (count := len(memory.under(places.ABOUT_USER))) <= MOST_ABOUT_USER:
        return
    for place in sorted(it for it in memory.by_place if it.startswith(places.ABOUT_USER)):
        if count < FEWER_ABOUT_USER:
            return
        yield from memory.at(place)
        count -= sum(not item.pinned for item in memory.at(place))


def doubtful(memory: Memory, today: date) -> list[Item]:
    """What a model may find to be over, oldest first."""
    hot = (*memory.at(places.FOREVER), *memory.under(places.ABOUT_USER))
    settled = (it for it in hot if (today - (it.last_recalled or it.day)).days >= SETTLING_DAYS)
    return sorted((it for it in settled if not is_safe(it)), key=lambda item: item.day)
