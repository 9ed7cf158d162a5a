"""The biography as it stood after each change to it, and the way back to any of those."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from nagori.domain.memory import Add, Change, Dream, Edit, Item, ItemStep, Restore, Step, Trash
from nagori.memory import places
from nagori.memory.fold import Fold
from nagori.memory.state import Memory

Lines = Mapping[str, Item]


@dataclass(frozen=True)
class Versions:
    """They are numbered from 1, and 0 is the empty one. All of this blocks."""

    memory: Memory

    @cached_property
    def changes(self) -> Sequence[Change]:
        """The change that made each version, with only its steps on the biography."""
        ids = {id for id, item in self.memory.items.items() if item.place == places.BIOGRAPHY}

        def is_on_it(step: Step) -> bool:
            if isinstance(step, Add):
                return step.item.id in ids
            return isinstance(step, Dream) or (isinstance(step, ItemStep) and step.item in ids)

        cut = ((it, tuple(filter(is_on_it, it.steps))) for it in self.memory.changes if ids)
        return [
            replace(change, steps=steps)
            for change, steps in cut
            if not all(isinstance(step, Dream) for step in steps)
        ]

    def _items(self, number: int) -> Lines:
        return Fold().after(self.changes[:number]).items

    def lines(self, number: int) -> Lines:
        items = self._items(number)
        replaced = {old for item in items.values() for old in item.replaces}
        return {id: it for id, it in items.items() if not (it.trashed or id in replaced)}

    def going_back(self, number: int) -> list[Step]:
        """Steps that make a new version like an old one. What is out of date stays withheld."""
        return list(self._going_back(self._items(number)))

    def _going_back(self, then: Lines) -> Iterator[Step]:
        for id, item in self._items(len(self.changes)).items():
            old = then.get(id) or replace(item, replaces=(), trashed=item.trashed or "outdated")
            names = ("text", "title", "category", "pinned", "replaces", "basis", "quotes")
            if changed := {
                it: getattr(old, it) for it in names if getattr(old, it) != getattr(item, it)
            }:
                yield Edit(id, **changed)
            if old.trashed != item.trashed:
                yield Trash(id, old.trashed) if old.trashed else Restore(id)


def difference(old: Lines, new: Lines) -> tuple[list[Item], list[Item]]:
    """The lines that went, and those that came. A reworded one is among both."""

    def only_in(one: Lines, other: Lines) -> list[Item]:
        return [it for id, it in one.items() if id not in other or other[id].mark != it.mark]

    return only_in(old, new), only_in(new, old)
