"""What differs between two versions of a memory, in its own words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from nagori.domain.i18n import _
from nagori.domain.memory import CATEGORIES, Item, Table
from nagori.memory.describing import name_of, words_of
from nagori.memory.redesigns import designed
from nagori.memory.state import Memory
from nagori.memory.versions import Past


@dataclass
class Difference:
    lines: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By the name of their table or list. Each starts with `-` or `+`."""
    added: int = 0
    changed: int = 0
    removed: int = 0


def difference(before: Past, after: Past, memory: Memory) -> Difference:
    """`memory` gives the places their names."""
    found = Difference()
    for old, new in _pairs(_live(before), _live(after)):
        found.added += not old
        found.removed += not new
        found.changed += bool(old and new)
        for sign, item in (("-", old), ("+", new)):
            if item:
                found.lines[name_of(item.place, memory)].append(sign + _line(item, old, new))
    was, are = (_designs(it.tables or designed((), memory.language)) for it in (before, after))
    for key in was | are:
        if was.get(key) != are.get(key):
            found.changed += 1
            pair = (("-", was.get(key)), ("+", are.get(key)))
            found.lines[_("Tables")] += [sign + line for sign, line in pair if line]
    return found


def _live(past: Past) -> dict[str, Item]:
    replaced = {id for item in past.items.values() for id in item.replaces}
    return {id: it for id, it in past.items.items() if not (it.trashed or id in replaced)}


def _pairs(
    before: Mapping[str, Item], after: Mapping[str, Item]
) -> Iterator[tuple[Item | None, Item | None]]:
    """A correction stands beside the fact that it corrects."""
    gone = {id: it for id, it in before.items() if id not in after}
    for id, new in after.items():
        corrected = next((it for it in new.replaces if it in gone), "")
        old = before.get(id) or gone.pop(corrected, None)
        if not old or (words_of(old), old.place, _marks(old)) != (
            words_of(new),
            new.place,
            _marks(new),
        ):
            yield old, new
    yield from ((old, None) for old in gone.values())


def _marks(item: Item) -> tuple[str, ...]:
    return (
        _("Pinned") * item.pinned,
        _(CATEGORIES[item.category]) if item.category in CATEGORIES else item.category,
        f"{item.day} – {item.until}" if item.until else str(item.day),
        _("Weight") + f" {item.weight:g}",
    )


def _line(item: Item, old: Item | None, new: Item | None) -> str:
    """Its words, and whatever else the change touched."""
    if not (old and new and old.id == new.id):
        return words_of(item)
    touched = zip(_marks(item), _marks(old), _marks(new), strict=True)
    marks = ", ".join(mark for mark, was, now in touched if mark and was != now)
    return f"{words_of(item)}  [{marks}]" if marks else words_of(item)


def _designs(tables: tuple[Table, ...]) -> dict[str, str]:
    def line(table: Table) -> str:
        rules = (table.rules.insert, table.rules.update, table.rules.delete)
        parts = (table.name, ", ".join(table.columns.values()), *rules)
        return " · ".join(
            " ".join(it.split()) for it in (*parts, _("Off") * (not table.enabled)) if it
        )

    return {table.key: line(table) for table in tables}
