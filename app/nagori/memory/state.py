"""A memory at one moment: what the changes that count add up to."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import chain

from nagori.domain.memory import Change, Edit, Item, Origin, Sheet, Step, Table
from nagori.memory import places
from nagori.memory.fold import Fold
from nagori.memory.redesigns import designed


@dataclass(frozen=True, eq=False)
class Memory:
    """It never changes, so any thread may read it."""

    fold: Fold
    lost: Set[str] = frozenset()
    """The marks of the messages that the ledger names, but that are not kept."""
    language: str = "en"
    project: str | None = None
    """If set, the mark of the only project whose tables it has. Empty is for none."""
    hidden: Set[str] = frozenset()
    """The marks of the kept messages that the model must not see, nor read of in a retelling."""

    def within(self, project: str | None) -> "Memory":
        """As a chat in this project, or in none, sees its tables. The same object each time."""
        mark = places.project_mark(project)
        if all(places.project_of(table.key) in ("", mark) for table in self.tables):
            return self
        return self._views.setdefault(mark, replace(self, project=mark))

    @cached_property
    def _views(self) -> dict[str, "Memory"]:
        return {}

    def after(self, *steps: Step) -> "Memory":
        """As it would be with these steps, which are stored nowhere."""
        return replace(self, fold=self.fold.after([Change(by="user", steps=steps)]))

    @property
    def changes(self) -> Sequence[Change]:
        """Those that count, in the order in which they apply."""
        return self.fold.changes

    @property
    def items(self) -> Mapping[str, Item]:
        """Every item that counts, by id and oldest first: live, replaced, stale or trashed."""
        return self.fold.items

    @cached_property
    def tables(self) -> tuple[Table, ...]:
        tables, seen = designed(self.fold.defines, self.language), ("", self.project)
        return tuple(
            it for it in tables if self.project is None or places.project_of(it.key) in seen
        )

    def table(self, key: str) -> Table | None:
        return next((table for table in self.tables if table.key == key), None)

    @cached_property
    def stale(self) -> Set[str]:
        """The summaries whose sources have changed. They are withheld until they are rebuilt."""
        stale: set[str] = set()
        # A summary comes after what it sums up, so one pass reaches summaries of summaries.
        for item in self.items.values():
            if (item.basis or item.quotes) and not self._is_sound(item, stale):
                stale.add(item.id)
        return stale

    def _is_sound(self, summary: Item, stale: Set[str]) -> bool:
        for item_id, mark in summary.basis.items():
            item = self.items.get(item_id)
            if not item or item.mark != mark or item_id in stale:
                return False
            # Tidying a fact away does not make what was said of it untrue.
            if item.trashed in ("deleted", "forgotten"):
                return False
        return not any(quote.mark in self.unquotable for quote in summary.quotes)

    @cached_property
    def unquotable(self) -> Set[str]:
        return self.lost | self.hidden | self.withheld_marks

    def disowns(self, change: Change) -> bool:
        """Whether the user has deleted, forgotten or taken back any of what a change wrote."""
        added = {item.id for item in change.added()}
        edited = {step.item for step in change.steps if isinstance(step, Edit)} - added
        discarded = (self.items.get(id) for id in (added | edited) & self.fold.discarded)
        return (
            any(source.mark in self.withheld_marks for source in change.sources)
            or any(item and item.trashed for item in discarded)
            or not edited <= self.items.keys()
        )

    @cached_property
    def withheld_marks(self) -> Set[str]:
        return {origin.mark for origin in self.withheld}

    @cached_property
    def replaced_by(self) -> Mapping[str, Item]:
        """For each item that is history now, the newest one that stands in its place."""
        newer = (it for it in self.items.values() if it.replaces and it.id not in self.stale)
        # A rejection that the user deleted ends nothing.
        newer = (it for it in newer if not (it.trashed and it.place == places.TRAITS))
        return {old: item for item in newer for old in item.replaces if old in self.items}

    @cached_property
    def corrections(self) -> Mapping[str, Item]:
        """By the mark of a message whose fact was replaced, the fact that holds now."""
        corrections: dict[str, Item] = {}
        for old, new in self.replaced_by.items():
            newer = {new.id: new}
            while (new := self.replaced_by.get(new.id, new)).id not in newer:
                newer[new.id] = new
            # A summary that stands in for several facts contradicts none of them.
            if places.holds_facts(new.place) and not (new.basis or new.trashed):
                marks = {origin.mark for origin in self.items[old].origins}
                corrections |= dict.fromkeys(marks - {it.mark for it in new.origins}, new)
        return corrections

    @cached_property
    def live(self) -> Mapping[str, Item]:
        """The items that are offered as true."""
        unsaid = self.replaced_by.keys() | self.stale
        return {id: it for id, it in self.items.items() if not (it.trashed or id in unsaid)}

    @cached_property
    def by_place(self) -> Mapping[str, Sequence[Item]]:
        placed = defaultdict(list)
        for item in self.live.values():
            placed[item.place].append(item)
        return dict(placed)

    def at(self, place: str) -> Sequence[Item]:
        return self.by_place.get(place, ())

    def under(self, folder: str) -> list[Item]:
        found = (items for place, items in self.by_place.items() if place.startswith(folder))
        return list(chain.from_iterable(found))

    def rows(self, key: str) -> Sequence[Item]:
        return self.at(places.of_table(key))

    @cached_property
    def sheets(self) -> tuple[Sheet, ...]:
        return tuple(
            Sheet(table, tuple(cells_of(row, table) for row in self.rows(table.key)))
            for table in self.tables
        )

    @cached_property
    def facts(self) -> Sequence[Item]:
        held = (items for place, items in self.by_place.items() if places.holds_facts(place))
        return list(chain.from_iterable(held))

    @cached_property
    def days(self) -> Mapping[date, Item]:
        """Each day's summary, warm or cold, oldest first."""
        found = (it[-1] for place, it in self.by_place.items() if places.is_day_summary(place))
        return {item.day: item for item in sorted(found, key=lambda item: item.day)}

    @cached_property
    def months(self) -> Mapping[date, Item]:
        """Each month's summary by its first day, oldest first."""
        found = (it[-1] for place, it in self.by_place.items() if places.is_month_summary(place))
        return {it.day.replace(day=1): it for it in sorted(found, key=lambda item: item.day)}

    @property
    def withheld(self) -> Sequence[Origin]:
        """The messages that recall must not find."""
        return self.fold.withheld

    @cached_property
    def read(self) -> Set[str]:
        """The marks of the messages that have been searched for facts."""
        return frozenset(chain.from_iterable(self.fold.read))

    @property
    def closed(self) -> Set[date]:
        return self.fold.closed


def cells_of(row: Item, table: Table) -> tuple[str, ...]:
    return tuple(row.cells.get(column, "") for column in table.columns)
