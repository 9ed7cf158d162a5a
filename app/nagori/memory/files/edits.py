"""What someone changed in a file, as steps. Taking the same file twice changes nothing more."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from datetime import date
from itertools import count
from typing import Any

from msgspec.structs import replace

from nagori.domain.i18n import N_
from nagori.domain.memory import Add, Change, Define, Edit, Item, Move, Restore, Step, Table, Trash
from nagori.memory import places
from nagori.memory.discretion import masked_cells
from nagori.memory.files import paths
from nagori.memory.files.columns import keyed
from nagori.memory.files.entries import ID, NO_LIST, WHOLE, Listing, entry_of
from nagori.memory.files.projection import REQUIRED, STANDING
from nagori.memory.files.seals import Seal, definition_mark, mark_of
from nagori.memory.files.tables import Written, tables_in
from nagori.memory.files.values import Misshapen, digest_of, is_id
from nagori.memory.fold import Fold
from nagori.memory.state import Memory, cells_of

A_COPY = N_("It is a copy of another file. To have it read, remove its “_written” line.")

_EDITABLE = (
    *("text", "title", "day", "category", "subtype", "weight", "pinned", "until"),
    *("extra", "last_recalled"),
)


@dataclass
class Reading:
    """One look at the edited files of a memory."""

    memory: Memory
    ever: Set[str]
    """The id of each item that the ledger names. A file is all that is left of any other."""
    today: date
    _used: set[str] = field(default_factory=set)

    def steps(self, path: str, document: Any) -> list[Step]:
        """Raises `Misshapen`. A file without a seal is compared with memory as it is now."""
        seal = Seal.on(document)
        if seal and not seal.is_of(path):
            raise Misshapen(A_COPY)
        if path in paths.INDEXES:
            return []
        if path == paths.TABLES:
            return self._tables(tables_in(document), seal)
        listing, held = Listing.of(path, document), self.memory.at(path)
        if listing.is_whole and (path in STANDING or any(WHOLE not in it.extra for it in held)):
            raise Misshapen(NO_LIST)
        return self._entries(listing, seal)

    def without(self, change: Change) -> "Reading":
        others = (it for it in self.memory.changes if it.id != change.id)
        memory = Memory(Fold().after(others), self.memory.lost, self.memory.language)
        ever = self.ever - ({item.id for item in change.added()} - memory.items.keys())
        return Reading(memory, ever, self.today, self._used)

    def _entries(self, listing: Listing, seal: Seal | None) -> list[Step]:
        now = {} if seal else {item.id: "" for item in self.memory.at(listing.place)}
        left, changed = dict(seal.marks) if seal else now, []
        for entry in listing.entries:
            if _id_in(entry) in self.ever and left.get(_id_in(entry)) == mark_of(entry):
                self._used.add(_id_in(entry))
                del left[_id_in(entry)]
            else:
                changed.append(entry)
        changed = self._named(listing, changed, left)
        steps = [step for entry in changed for step in self._entry(listing, entry, left)]
        return steps + self._removed(left, listing.place)

    def _named(self, listing: Listing, entries: list[Any], left: dict[str, str]) -> list[Any]:
        """An entry that has lost its id is still the item with its words."""
        unclaimed = left.keys() - set(map(_id_in, entries))
        by_words = {it.words: it for it in self.memory.at(listing.place) if it.id in unclaimed}

        def named(entry: Any) -> Any:
            if _id_in(entry) or not by_words:
                return entry
            old = by_words.pop(listing.item(entry, self.memory.tables, self.today).words, None)
            if old and isinstance(entry, dict):
                return entry | {ID: old.id}
            return entry_of(old, self.memory.tables) if old else entry

        return list(map(named, entries))

    def _entry(self, listing: Listing, entry: Any, left: dict[str, str]) -> Iterator[Step]:
        """`left` has the ids that the file held and that no entry has claimed yet."""
        tables, item_id = self.memory.tables, _id_in(entry)
        old = None if item_id in self._used else self.memory.items.get(item_id)
        new = listing.item(entry, tables, self.today, old)
        if not new.words:
            return
        if old is None:
            is_orphan = item_id and item_id not in self.ever and item_id not in self._used
            yield from self._added(replace(new, id=item_id if is_orphan else ""), left)
            return
        self._used.add(old.id)
        was = listing.item(
            entry_of(replace(old, place=listing.place), tables), tables, old.day, old
        )
        changes = {it: getattr(new, it) for it in _EDITABLE if getattr(new, it) != getattr(was, it)}
        cells = dict.fromkeys(was.cells, "") | new.cells
        if cells := {key: it for key, it in cells.items() if it != was.cells.get(key, "")}:
            changes["cells"] = cells
        if changes:
            yield Edit(old.id, **changes)
        # It was pasted here. One that was here all along stays wherever it has gone since.
        if left.pop(old.id, None) is None:
            yield from [Restore(old.id)] * bool(old.trashed)
            yield from [Move(old.id, listing.place)] * (old.place != listing.place)

    def _added(self, item: Item, left: dict[str, str]) -> Iterator[Step]:
        """Its id comes from its words, so that an editor may save the same text again."""
        ids = (digest_of([item.place, item.words, attempt]) for attempt in count())
        item_id = item.id or next(it for it in ids if self._is_free(it, item))
        self._used.add(item_id)
        left.pop(item_id, None)
        if item_id not in self.memory.items:
            yield Add(replace(item, id=item_id))

    def _is_free(self, item_id: str, item: Item) -> bool:
        """Whether it names nothing, or this very item as an earlier save added it."""
        if item_id in self._used or item_id not in self.memory.items:
            return item_id not in self._used
        known = self.memory.live.get(item_id)
        return bool(known and (known.place, known.mark) == (item.place, _stored_mark(item)))

    def _removed(self, ids: Sequence[str] | dict[str, str], place: str) -> list[Step]:
        live = filter(None, map(self.memory.live.get, ids))
        return [Trash(item.id) for item in live if item.place == place]

    def _tables(self, listed: Sequence[Written], seal: Seal | None) -> list[Step]:
        current = {table.key: table for table in self.memory.tables}
        marks = seal.marks if seal else dict.fromkeys(current, "")
        seals = [Seal.on(it.fields) for it in listed]
        is_orphan = any(it.marks.keys() - self.ever for it in seals if it)
        tables: list[Table] = []
        steps: list[Step] = []
        as_before = [it for it in listed if marks.get(it.key) == definition_mark(it.fields)]
        unchanged = [current[it.key] for it in as_before if it.key in current and not is_orphan]
        for written in listed:
            taken = [table.key for table in tables]
            free = [it for it in current.values() if it.key not in taken]
            key = written.key or _key_of(written, free, listed)
            key = key if key and key not in taken else written.fresh_key([*taken, *marks])
            old = current.get(key)
            columns = keyed(written.columns, old.columns if old else {}, renamed=True)
            if is_orphan or marks.get(key) != definition_mark(written.fields):
                table = written.table(key, written.free_number(tables + unchanged), columns)
            elif not old:
                continue
            else:
                table = old
            tables.append(table)
            steps += self._rows(written, table, list(columns))
        for key in (it for it in current if all(table.key != it for table in tables)):
            if key in marks and key not in REQUIRED:
                steps += [Trash(row.id) for row in self.memory.rows(key)]
            else:
                tables.append(replace(current[key], number=_free(current[key].number, tables)))
        is_same = {table.key: table for table in tables} == current
        return steps if is_same else [Define(tuple(tables), self.memory.tables), *steps]

    def _rows(self, written: Written, table: Table, keys: list[str]) -> list[Step]:
        seal = Seal.on(written.fields) if written.key == table.key else None
        rows = () if seal else self.memory.rows(table.key)
        left = dict(seal.marks) if seal else {it.id: mark_of(cells_of(it, table)) for it in rows}
        by_mark = defaultdict(list)
        for row_id, mark in reversed(left.items()):
            by_mark[mark].append(row_id)
        steps: list[Step] = []
        changed = []
        for row in written.rows:
            cells = written.cells(row, keys)
            if not (same := by_mark.get(mark_of(row))):
                changed += [cells] * any(cells.values())
                continue
            del left[row_id := same.pop()]
            self._used.add(row_id)
            if row_id not in self.ever and is_id(row_id):
                steps.append(Add(written.row(table, cells, self.today, row_id, self.today)))
        candidates = list(filter(None, map(self.memory.items.get, left)))
        for cells, old in zip(changed, _likeliest(changed, candidates), strict=True):
            if old is None:
                steps += self._added(written.row(table, cells, self.today, "", self.today), left)
                continue
            left.pop(old.id, None)
            cells = {key: "" for key in old.cells if key not in table.columns} | cells
            if cells := {key: it for key, it in cells.items() if it != old.cells.get(key, "")}:
                steps.append(Edit(old.id, cells=cells))
        return steps + self._removed(left, places.of_table(table.key))


def _id_in(entry: Any) -> str:
    item_id = entry.get(ID) if isinstance(entry, dict) else None
    return item_id if is_id(item_id) else ""


def _stored_mark(item: Item) -> str:
    from nagori.recall.masking import mask_secrets

    cells = masked_cells(item.cells, {})
    return replace(item, text=mask_secrets(item.text), cells=cells).mark


def _key_of(written: Written, tables: Sequence[Table], listed: Sequence[Written]) -> str:
    free = [table for table in tables if all(table.key != it.key for it in listed)]
    named = (table.key for table in free if table.name == written.name)
    numbered = (table.key for table in free if table.number == written.number)
    is_keyed = any(it.key for it in listed)
    return next(named, "") or ("" if is_keyed else next(numbered, ""))


def _free(number: int, tables: Sequence[Table]) -> int:
    taken = {table.number for table in tables}
    return max(taken) + 1 if number in taken else number


def _likeliest(rows: Sequence[dict[str, str]], items: Sequence[Item]) -> list[Item | None]:
    """For each changed row the one that it was: a row has no id, so the most shared cells tell."""
    holders: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for at, item in enumerate(items):
        for pair in item.cells.items():
            holders[pair] += [at] * bool(pair[1])
    pairs = []
    for number, cells in enumerate(rows):
        # A value that many rows have tells little, and would make this quadratic.
        shared = Counter(at for pair in cells.items() for at in holders[pair][:50])
        pairs += [(-score, number, at) for at, score in shared.most_common(5)]
    found: list[Item | None] = [None] * len(rows)
    free = dict(enumerate(items))
    for _score, number, at in sorted(pairs):
        if found[number] is None and at in free:
            found[number] = free.pop(at)
    return found
