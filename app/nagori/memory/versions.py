"""A memory's versions in git: writing them, telling them apart, and the way back to one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import groupby
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from nagori.domain.i18n import _
from nagori.domain.memory import Add, Change, Define, Edit, Item, Move, Restore, Step, Table, Trash
from nagori.domain.progress import Progress, Report
from nagori.memory import places
from nagori.memory.files.paths import folder_of
from nagori.memory.fold import Fold
from nagori.memory.history import History
from nagori.memory.mind import Circle
from nagori.memory.redesigns import designed
from nagori.memory.state import Memory
from nagori.store.annals import Annals, Version
from nagori.store.files import json_line

if TYPE_CHECKING:
    from dulwich.objects import ObjectID

TABLES = "tables.jsonl"

_EDITABLE = [it for it in Edit.__struct_fields__ if it not in ("item", "cells", "last_recalled")]


@dataclass(frozen=True)
class Past:
    """One memory as a version has it."""

    items: Mapping[str, Item] = field(default_factory=dict)
    tables: tuple[Table, ...] = ()
    """Empty while they were the stock ones."""

    @classmethod
    def of(cls, memory: Memory) -> "Past":
        items = {id: _lasting(it) for id, it in memory.items.items()}
        return cls(items, memory.tables if memory.fold.defines else ())


@dataclass(frozen=True)
class Day:
    """The last version of a day on which one memory changed."""

    at: datetime
    tree: "ObjectID | None"


def _lasting(item: Item) -> Item:
    """Without what every recall changes."""
    cells = {column: cell for column, cell in item.cells.items() if cell}
    return replace(item, cells=cells, last_recalled=None, recalled=0, origins=())


class _Files:
    """An item's line is made once, however many days it is written for."""

    def __init__(self) -> None:
        self._lines: dict[str, tuple[Item, str, bytes]] = {}

    def of(self, memories: Mapping[Circle, Memory]) -> dict[str, bytes]:
        lines = defaultdict(list)
        for circle, memory in memories.items():
            folder = folder_of(*circle)
            for id, item in memory.items.items():
                if id not in self._lines or self._lines[id][0] is not item:
                    name = f"{places.layer_of(item.place)}/{item.day.isoformat()[:7]}.jsonl"
                    self._lines[id] = item, name, json_line(_lasting(item))
                _item, name, line = self._lines[id]
                lines[f"{folder}/{name}"].append(line)
            if memory.fold.defines:
                lines[f"{folder}/{TABLES}"] += map(json_line, memory.tables)
        return {path: b"".join(each) for path, each in lines.items()}


def record(
    annals: Annals,
    changes: Sequence[Change],
    memories: Mapping[Circle, Memory],
    at: datetime,
    report: Report,
) -> None:
    """Commit the memories, after a version for each earlier day that the ledger alone knows."""
    files, last = _Files(), next(annals.versions(), None)
    annals.tidy()
    ends = _ends_of_days(changes, last, at.astimezone().date())
    for done, (end, then) in enumerate(_replayed(changes, ends, memories)):
        report(Progress(_("Writing the memory's history"), done, len(ends)))
        annals.record(files.of(then), end)
    annals.record(files.of(memories), at)
    annals.tidy()


def _ends_of_days(changes: Sequence[Change], last: Version | None, today: date) -> list[int]:
    """The place in the ledger of each unrecorded day's last change."""
    since = last.at.timestamp() + 1 if last else 0
    days = (
        (it.at.astimezone().date(), n) for n, it in enumerate(changes) if it.at.timestamp() > since
    )
    return sorted(n for day, n in dict(days).items() if day < today)


def _replayed(
    changes: Sequence[Change], ends: Sequence[int], memories: Mapping[Circle, Memory]
) -> Iterator[tuple[datetime, dict[Circle, Memory]]]:
    histories = {circle: History() for circle in memories}
    folds, start = dict.fromkeys(memories, Fold()), 0
    for end in ends:
        for change in changes[start : end + 1]:
            histories[change.universe, change.audience].add(change)
        start = end + 1
        for circle, history in histories.items():
            counting, known = list(history.counting(memories[circle].lost)), folds[circle]
            if counting[: len(known.changes)] != known.changes:
                known = Fold()
            folds[circle] = known.after(counting[len(known.changes) :])
        then = {it: Memory(fold, language=memories[it].language) for it, fold in folds.items()}
        yield changes[end].at, then


def days_of(annals: Annals, circle: Circle) -> list[Day]:
    """The newest first."""
    ends = [
        next(run) for _day, run in groupby(annals.versions(), lambda it: it.at.astimezone().date())
    ]
    days = [Day(it.at, annals.folder_in(it, folder_of(*circle))) for it in ends]
    trees = [*(it.tree for it in days), None]
    return [day for day, before in zip(days, trees[1:], strict=True) if day.tree != before]


def read_past(annals: Annals, day: Day | None) -> Past:
    items: list[Item] = []
    tables: list[Table] = []
    for name, blob in annals.files(day.tree if day else None).items():
        if name == TABLES:
            tables = msgspec.json.Decoder(Table).decode_lines(annals.content(blob))
        else:
            items += msgspec.json.Decoder(Item).decode_lines(annals.content(blob))
    return Past({it.id: it for it in items}, tuple(tables))


def steps_back(memory: Memory, past: Past) -> list[Step]:
    """What makes the memory as it was. Anything newer goes to its trash."""
    missing = (it for id, it in past.items.items() if id not in memory.items)
    steps: list[Step] = [Add(it) for it in missing if it.replaces or not it.trashed]
    # What was done to an item while it did not count takes effect when it is added.
    for id, item in memory.after(*steps).items.items():
        # A correction hides the older fact even from the trash.
        was = past.items.get(id) or replace(item, replaces=(), trashed=item.trashed or "deleted")
        steps += _steps_between(_lasting(item), _lasting(was))
    if (tables := past.tables or designed((), memory.language)) != memory.tables:
        steps.append(Define(tables, memory.tables))
    return steps


def _steps_between(item: Item, was: Item) -> Iterator[Step]:
    edits = {it: getattr(was, it) for it in _EDITABLE if getattr(was, it) != getattr(item, it)}
    if was.cells != item.cells:
        edits["cells"] = dict.fromkeys(item.cells, "") | was.cells
    if edits:
        yield Edit(item.id, **edits)
    if was.place != item.place:
        yield Move(item.id, was.place)
    if was.trashed != item.trashed:
        yield Trash(item.id, was.trashed) if was.trashed else Restore(item.id)
