"""Applying changes, one after another, to get the items and tables that they leave."""

from collections.abc import Iterable
from copy import copy
from datetime import date

from msgspec import UNSET
from msgspec.structs import asdict, replace

from nagori.domain.memory import (
    Add,
    Change,
    Close,
    Define,
    Edit,
    Erase,
    Finish,
    Forget,
    Item,
    ItemStep,
    Merge,
    Move,
    Origin,
    Read,
    Release,
    Restore,
    Step,
    Touch,
    Trash,
    Withhold,
)
from nagori.memory.places import APPOINTMENTS, is_journal


class Fold:
    """It never changes once it is made, so any thread may read it."""

    def __init__(self) -> None:
        self.changes: list[Change] = []
        self.items: dict[str, Item] = {}
        self.defines: list[Define] = []
        self.withheld: list[Origin] = []
        self.read: list[tuple[str, ...]] = []
        self.closed: set[date] = set()
        self.erased: set[str] = set()
        self.discarded: set[str] = set()
        """The items that the user, and not a model by itself, has ever put in the trash."""
        self._dormant: dict[str, tuple[ItemStep, ...]] = {}

    def after(self, changes: Iterable[Change]) -> "Fold":
        fold = Fold()
        vars(fold).update({name: copy(value) for name, value in vars(self).items()})
        for change in changes:
            fold.changes.append(change)
            for step in change.steps:
                fold._apply(step, change)
            if change.by in ("user", "file", "instruction"):
                fold.discarded.update(it.item for it in change.steps if isinstance(it, Trash))
        return fold

    def _apply(self, step: Step, change: Change) -> None:
        match step:
            case Add(item) if item.id not in self.erased:
                self._add(item, change.sources)
            case Touch(touched):
                self._touch(touched, change.at.date())
            case Define():
                self.defines.append(step)
            case Withhold(origin) | Forget(origin):
                self.withheld.append(origin)
            case Release(origin) if origin in self.withheld:
                self.withheld.remove(origin)
            case Erase(erased):
                self.erased.update(erased)
            case Read(marks):
                self.read.append(marks)
            case Close(day):
                self.closed.add(day)
            case _ if isinstance(step, ItemStep):
                self._alter(step)

    def _touch(self, touched: Iterable[str], day: date) -> None:
        for item in filter(None, map(self.items.get, touched)):
            self.items[item.id] = replace(item, last_recalled=day, recalled=item.recalled + 1)

    def _add(self, item: Item, sources: tuple[Origin, ...]) -> None:
        if known := self.items.get(item.id):
            self.items[item.id] = replace(
                known,
                cells=known.cells | item.cells,
                replaces=tuple(dict.fromkeys(known.replaces + item.replaces)),
                origins=tuple(dict.fromkeys(known.origins + sources)),
                last_recalled=max(known.last_recalled or known.day, item.day),
            )
            return
        if is_journal(item.place) and not item.quotes:
            # An entry that a reply wrote retells that reply.
            item = replace(item, quotes=sources)
        self.items[item.id] = replace(item, origins=sources) if sources else item
        # Its first origin was taken back. What was done to it meanwhile holds for this one.
        for step in self._dormant.pop(item.id, ()):
            self._alter(step)

    def _alter(self, step: ItemStep) -> None:
        item = self.items.get(step.item)
        if item is None:
            self._dormant[step.item] = (*self._dormant.get(step.item, ()), step)
        elif not isinstance(step, Merge):
            self.items[item.id] = _altered(item, step)
        elif (into := self.items.get(step.into)) and into is not item:
            origins = tuple(dict.fromkeys(into.origins + item.origins))
            self.items[into.id] = replace(into, origins=origins)
            self.items[item.id] = replace(item, trashed="merged")


def _altered(item: Item, step: Edit | Move | Finish | Trash | Restore) -> Item:
    match step:
        case Edit():
            changed = {name: value for name, value in asdict(step).items() if value is not UNSET}
            del changed["item"]
            return replace(item, **changed | {"cells": item.cells | changed.get("cells", {})})
        case Move(_item, place):
            return replace(item, place=place)
        case Finish(_item, day, mark):
            has_ended = (
                item.mark == mark and not item.trashed if mark else item.trashed == "deleted"
            )
            done = item.extra | {"completed_at": day.isoformat()}
            return (
                replace(item, place=APPOINTMENTS, trashed=None, extra=done) if has_ended else item
            )
        case Trash(_item, why):
            return replace(item, trashed=why)
        case Restore():
            return replace(item, trashed=None)
