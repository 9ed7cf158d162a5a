"""A model's answer as the next echoes."""

import re
from collections.abc import Sequence
from datetime import date

from nagori.domain.memory import Add, Change, Item, Trash
from nagori.memory import places
from nagori.memory.history import History
from nagori.memory.musing.echoes import FEWEST, LASTS, LONGEST, MOST, on_mind
from nagori.memory.musing.material import Material
from nagori.memory.state import Memory

AUTHOR = "echoes"
MOST_QUOTES = 2
DISMISSED_SHARE = 0.6

_BETWEEN = re.compile(r"\s+[·|]\s+|[;；]")


def dismissed(memory: Memory, history: History, today: date) -> list[Item]:
    """Lately, even if the reply that they came from has been swiped away since."""
    ids: set[str] = set()
    found = {it.id: it for it in memory.items.values() if it.place == places.ECHOES}
    gone: list[Item] = []
    for change in reversed(history.changes):
        if today - change.at.date() > 2 * LASTS:
            break
        if change.slot not in history.undone and today - change.at.date() <= LASTS:
            ids.update(step.item for step in change.steps if isinstance(step, Trash))
        added = change.added() if change.by == AUTHOR else ()
        gone += [it for it in added if it.id in ids and it.id not in found]
    return [*(it for it in found.values() if it.trashed and it.id in ids), *gone]


def phrases_in(lines: Sequence[str], material: Material, *, is_doubted: bool) -> list[str]:
    parts = (
        part for line in lines if not material.is_quoted(line) for part in _BETWEEN.split(line)
    )
    phrases = (part.strip(" \"'“”「」.。,，*") for part in parts)
    return [
        phrase
        for phrase in phrases
        if any(map(str.isalnum, phrase)) and len(phrase) <= LONGEST and phrase[-1] not in ":："
        if not is_doubted or material.bears_out(phrase)
    ]


def renewal(
    phrases: Sequence[str], material: Material, memory: Memory, shut: Sequence[Item], today: date
) -> Change | None:
    """It rests on all that the model saw, so the old echoes return if that is taken back."""
    current = on_mind(memory, today)
    pins = [echo.words for echo in current if echo.pinned]
    taken: list[str] = []
    for phrase in phrases:
        is_shut = any(_recalls(phrase, echo.words, material) for echo in shut)
        is_there = any(material.is_alike(phrase, other) for other in (*pins, *taken))
        if not (is_shut or is_there) and len(pins) + len(taken) < MOST:
            taken.append(phrase)
    if not taken:
        return None
    older = [it for it in reversed(current) if not it.pinned]
    older = [it for it in older if not any(_recalls(new, it.words, material) for new in taken)]
    kept = {it.id for it in older[: max(0, FEWEST - len(pins) - len(taken))]}
    outgoing = tuple(it.id for it in memory.at(places.ECHOES) if not (it.pinned or it.id in kept))

    def echo(phrase: str) -> Item:
        quotes = material.quotes(material.about(material.topics(phrase))[:MOST_QUOTES])
        return Item(place=places.ECHOES, day=today, text=phrase, quotes=quotes, replaces=outgoing)

    sources = material.quotes(reversed(material.shown))
    return Change(by=AUTHOR, sources=sources, steps=tuple(Add(echo(it)) for it in taken))


def _recalls(one: str, other: str, material: Material) -> bool:
    ones, others = material.topics(one), material.topics(other)
    shared = len(ones & others)
    is_close = shared > 0 and shared >= DISMISSED_SHARE * min(len(ones), len(others))
    return is_close or one.casefold() == other.casefold()
