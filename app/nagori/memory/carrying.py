"""What a chat takes along to another universe: the changes that rest on its messages."""

from collections.abc import Iterable, Iterator, Set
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


@dataclass(frozen=True)
class Luggage:
    """One chat's messages, swiped ones included."""

    chat: str
    messages: Set[str]
    marks: Set[str]

    def holds(self, origin: Origin) -> bool:
        return origin.chat == self.chat or origin.message in self.messages


def taught_by(luggage: Luggage, changes: Iterable[Change]) -> Iterator[Change]:
    """With the steps by which the user or the archiving has since dealt with what it taught."""
    items: set[str] = set()
    slots: set[str] = set()

    def follows(step: Step) -> bool:
        return step.item in items if isinstance(step, ItemStep) else _shuts(step, luggage, slots)

    for change in changes:
        if any(map(luggage.holds, change.sources)):
            items.update(item.id for item in change.added())
            slots.add(change.slot)
            yield change
        elif not change.sources and (
            steps := (*filter(follows, change.steps), *_read(change, luggage))
        ):
            slots.add(change.slot)
            yield replace(change, steps=steps, refused=(), note="")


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
        same = [it for it in there.in_slot(change.slot) if it.sources == change.sources]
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
