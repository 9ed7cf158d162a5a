"""The hot layer: what the character has in mind on every turn."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import chain

from nagori.domain.memory import Item
from nagori.memory import places
from nagori.memory.excerpt import excerpt
from nagori.memory.files.entries import is_undated
from nagori.memory.sharing import share_out
from nagori.memory.sheets import Names
from nagori.memory.state import Memory
from nagori.prompt.tokens import estimate_tokens

MOST_TOKENS = 10_000
PERMANENT_MEMORIES = 100
RECENT_DAYS = 3
LONGEST_LINE = 1200

_HEADINGS = (
    "Pinned:",
    "About {{user}}:",
    "Lasting memories:",
    "Open tasks:",
    "Lately, about {{user}}:",
    "The last days:",
)

Sections = Sequence[Sequence[Item]]


def hot_tokens(context: int) -> int:
    return min(MOST_TOKENS, context // 8)


def choose_hot(memory: Memory, today: date, tokens: int, *, with_task_rows: bool) -> Sections:
    """The items under each heading, oldest first. Pins are served first, then the rest in turn."""

    def ranked(items: Iterable[Item]) -> list[Item]:
        current = (it for it in items if not it.pinned and (it.until or today) >= today)
        return sorted(current, key=lambda it: (it.strength(today), it.day), reverse=True)

    tasks = [it for it in memory.at(places.APPOINTMENTS) if not it.extra.get("completed_at")]
    pins = [it for it in memory.live.values() if it.pinned and not _is_elsewhere(it)]
    others = (
        ranked(memory.at(places.PROFILE)),
        ranked(memory.at(places.FOREVER))[:PERMANENT_MEMORIES],
        ranked(chain(tasks, memory.rows(places.TASKS) if with_task_rows else ())),
        ranked(memory.under(places.ABOUT_USER)),
        [it for it in list(memory.days.values())[: -RECENT_DAYS - 1 : -1] if not it.pinned],
    )
    room = tokens - estimate_tokens("\n\n".join(_HEADINGS))
    [pinned] = share_out([reversed(pins)], room, _cost)
    shares = share_out(others, room - sum(map(_cost, pinned)), _cost)
    return [sorted(items, key=lambda item: item.day) for items in (pinned, *shares)]


def is_in_table(item: Item) -> bool:
    return places.layer_of(item.place) == "tables"


def _is_elsewhere(item: Item) -> bool:
    return is_in_table(item) or item.place in (places.ECHOES, places.BIOGRAPHY, places.TRAITS)


def spell_hot(sections: Sections, names: Names) -> str:
    listed = zip(_HEADINGS, sections, strict=True)
    spelled = ("\n".join([heading, *map(dated, items)]) for heading, items in listed if items)
    return names.filled("\n\n".join(spelled))


def dated(item: Item) -> str:
    return (
        f"- {excerpt(item.words, (), LONGEST_LINE)} ({item.day}{' or before' * is_undated(item)})"
    )


def _cost(item: Item) -> int:
    return estimate_tokens(dated(item)) + 1
