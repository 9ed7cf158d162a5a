"""What a chat takes along to another universe: the changes that rest on its messages."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from msgspec.structs import replace

from nagori.domain.chat import new_id
from nagori.domain.memory import (
    Change,
    Define,
    Forget,
    ItemStep,
    Origin,
    Read,
    Redo,
    Release,
    Step,
    Table,
    Undo,
    Withhold,
)
from nagori.memory import places
from nagori.memory.history import History
from nagori.memory.state import Memory

MOST_ANCHORS = 3
"""The last sightings of a trait, any one of which keeps what the user did to it in force."""

Sightings = Mapping[str, Sequence[tuple[Origin, ...]]]


@dataclass(frozen=True)
class Luggage:
    """One chat's messages, swiped ones included."""

    chat: str
    messages: Set[str]
    marks: Set[str]

    def holds(self, origin: Origin) -> bool:
        return origin.chat == self.chat or origin.message in self.messages


def taught_by(luggage: Luggage, changes: Iterable[Change], there: Memory) -> Iterator[Change]:
    """With the steps by which the user or the archiving has since dealt with what it taught.

    Those stay behind if the memory `there` knows the same item from chats of its own.
    """
    items: set[str] = set()
    slots: set[str] = set()
    sightings: dict[str, list[tuple[Origin, ...]]] = {}

    def follows(step: Step) -> bool:
        if not isinstance(step, ItemStep):
            return _shuts(step, luggage, slots)
        return step.item in items and not _is_native(step, luggage, there)

    for change in changes:
        if any(map(luggage.holds, change.sources)):
            for item in change.added():
                items.add(item.id)
                if item.place == places.TRAITS:
                    sightings.setdefault(item.id, []).append(change.sources)
            slots.add(change.slot)
            yield _sparing(change, luggage, there)
        elif not change.sources and (
            steps := (*filter(follows, change.steps), *_read(change, luggage))
        ):
            slots.add(change.slot)
            yield from _anchored(replace(change, steps=steps, refused=(), note=""), sightings)


def _is_native(step: Step, luggage: Luggage, there: Memory) -> bool:
    item = there.items.get(step.item) if isinstance(step, ItemStep) else None
    if item is None or not item.origins:
        return item is not None and item.place == places.TRAITS
    return not all(map(luggage.holds, item.origins))


def _sparing(change: Change, luggage: Luggage, there: Memory) -> Change:
    """What an earlier move anchored is still the user's doing, and no reply's."""
    if change.by == "reply" or any(change.added()):
        return change
    steps = (step for step in change.steps if not _is_native(step, luggage, there))
    return replace(change, steps=tuple(steps))


def _anchored(change: Change, sightings: Sightings) -> Iterator[Change]:
    """A trait's id is alike in every universe, so a step on one must leave again with its chat."""
    on_traits: dict[tuple[Origin, ...], list[Step]] = {}
    others: list[Step] = []
    for step in change.steps:
        seen = sightings.get(step.item, ()) if isinstance(step, ItemStep) else ()
        others += [] if seen else [step]
        for sources in dict.fromkeys(seen[-MOST_ANCHORS:]):
            on_traits.setdefault(sources, []).append(step)
    if others:
        yield replace(change, steps=tuple(others))
    for sources, steps in on_traits.items():
        slot = change.slot
        yield replace(change, id=new_id(), instead_of=slot, sources=sources, steps=tuple(steps))


def shut_out(luggage: Luggage, changes: Iterable[Change]) -> Iterator[Change]:
    """Only what keeps its messages forgotten, which even an empty memory must honour."""
    slots: set[str] = set()
    for change in changes:
        if steps := tuple(step for step in change.steps if _shuts(step, luggage, slots)):
            slots.add(change.slot)
            yield replace(change, steps=steps, refused=(), note="")


def _shuts(step: Step, luggage: Luggage, slots: Set[str]) -> bool:
    if isinstance(step, Undo | Redo):
        return step.change in slots
    return isinstance(step, Withhold | Release | Forget) and luggage.holds(step.origin)


def _read(change: Change, luggage: Luggage) -> list[Read]:
    marks = (mark for step in change.steps if isinstance(step, Read) for mark in step.marks)
    own = tuple(mark for mark in marks if mark in luggage.marks)
    return [Read(own)] if own else []


def lacking(changes: Iterable[Change], there: History) -> Iterator[Change]:
    """Without the steps that a universe has already, from an earlier visit or from a branch."""
    for change in changes:
        same = [it for it in there.in_slot(change.slot) if it.sources in ((), change.sources)]
        known = [step for each in same for step in each.steps]
        if not same:
            yield change
        elif steps := tuple(step for step in change.steps if step not in known):
            yield replace(change, id=new_id(), instead_of=change.slot, steps=steps)


def room_for(
    changes: Iterable[Change], project: str | None, here: Memory, there: Memory
) -> list[Step]:
    """The tables and columns that the rows need, where the other universe lacks them."""
    needed: dict[str, set[str]] = {}
    for row in (item for change in changes for item in change.added() if item.table):
        needed.setdefault(row.table, set()).update(here.items.get(row.id, row).cells)
    tables = {table.key: table for table in there.tables}
    for table in here.tables:
        is_own = project and places.project_of(table.key) == places.project_mark(project)
        if table.key in needed or is_own:
            tables[table.key] = _fitted(table, needed.get(table.key, set()), tables)
    wider = tuple(tables.values())
    return [] if wider == there.tables else [Define(wider, there.tables)]


def _fitted(table: Table, used: Set[str], tables: dict[str, Table]) -> Table:
    if known := tables.get(table.key):
        missing = used - known.columns.keys()
        more = {key: name for key, name in table.columns.items() if key in missing}
        return replace(known, columns=known.columns | more)
    return replace(table, number=1 + max((it.number for it in tables.values()), default=-1))
