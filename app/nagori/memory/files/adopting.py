"""Another memory's files, as steps that add what this one lacks. Nothing here is overwritten."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from msgspec.structs import replace

from nagori.domain.i18n import N_
from nagori.domain.memory import Add, Define, Item, Restore, Step, Table
from nagori.memory import places
from nagori.memory.files import indexes, paths
from nagori.memory.files.columns import keyed, known_keys
from nagori.memory.files.entries import UNDATED, Listing
from nagori.memory.files.projection import REQUIRED
from nagori.memory.files.seals import Seal, mark_of
from nagori.memory.files.tables import Written, tables_in
from nagori.memory.files.values import Misshapen, digest_of, is_id, text_of
from nagori.memory.state import Memory

# always-accompany's stock tables in its order, by the keys that Nagori's have.
_STOCK = {
    "时空表格": places.SCENE,
    "角色特征表格": "characters",
    "角色与{{user}}社交表格": "relations",
    "任务、命令或者约定表格": places.TASKS,
    "当日临时记忆": places.EVENTS,
    "重要物品表格（背包）": "inventory",
    "当天事件大总结": places.DIGEST,
    "{{char}}想要记住的关于{{user}}的事情": places.ABOUT,
    "{{char}}永远记住的事情": places.PERMANENT,
    "时空记忆表格": places.DAYS,
}
OTHER_TABLES = ("code_tables.json", "work_tables.json")

SOME_TABLES = N_("A table without lists of “columns” and “rows” was left out. The others came in.")


class Adoption:
    """`files` has each file's JSON, or a Markdown file's text, by its path as it was written."""

    def __init__(self, files: Mapping[str, Any], memory: Memory, today: date) -> None:
        self.misshapen: dict[str, str] = {}
        """What is wrong with each file that was not taken whole, in English."""
        self.added: list[Item] = []
        self.undated: list[str] = []
        """The dates that could not be read."""
        self._known: dict[str, Item] = {}
        self.restored: list[Item] = []
        self._memory, self._today, self._tables = memory, today, memory.tables
        self._seen: Counter[str] = Counter()
        self._taken: set[str] = set()
        self._summed = {place for place in memory.by_place if paths.is_summary(place)}
        placed = {name: _place_of(name) for name in files}
        # Entries are read by the tables' columns, and an index only fills what is still missing.
        order = {paths.TABLES: 0, **dict.fromkeys(paths.INDEXES, 2)}
        for name in sorted(files, key=lambda name: (order.get(placed[name], 1), name)):
            try:
                self._take(placed[name], files[name])
            except Misshapen as error:
                self.misshapen[name] = str(error)
        self.added = _dated(self.added, [*self._known.values()], today)
        deleted = [it for it in self._known.values() if it.trashed == "deleted"]
        # Whoever deleted a few meant it. Whoever deleted them all is bringing them back.
        self.restored = [] if self._known.keys() & memory.live.keys() else deleted
        trashed = sum(it.trashed in ("deleted", "forgotten") for it in self._known.values())
        self.left_in_trash = trashed - len(self.restored)

    @property
    def steps(self) -> list[Step]:
        was = self._memory.tables
        defined = [Define(self._tables, was)] if self._tables != was else []
        return [*defined, *map(Add, self.added), *(Restore(item.id) for item in self.restored)]

    def _take(self, path: str, content: Any) -> None:
        if path == paths.TABLES:
            self._take_tables(sound := tables_in(content, skipping=True))
            if len(sound) < len(content["tables"] if isinstance(content, dict) else content):
                raise Misshapen(SOME_TABLES)
        elif path in OTHER_TABLES:
            self._archive_tables(path.partition("_")[0], tables_in(content))
        elif path in paths.INDEXES:
            self._take_index("warm" if path == paths.MONTH_INDEX else "cold", content)
        elif path == paths.CONFIG:
            tasks = content.get("pending_tasks") if isinstance(content, dict) else None
            self._take_listing(Listing(places.NOTES, tasks if isinstance(tasks, list) else []))
        else:
            is_text = isinstance(content, str)
            self._take_listing(Listing.of(path, {"content": content} if is_text else content))

    def _take_listing(self, listing: Listing) -> None:
        for entry in listing.entries:
            item = listing.item(entry, self._tables, date.min)
            # Neither the place nor today counts, since the same entry may come again from cold.
            named = self._id_for(item.title, item.text, *item.cells.values(), item.day)
            self._add(replace(item, id=item.id if is_id(item.id) else named))
            if item.day == date.min and (
                stated := item.extra.get("date") or item.cells.get("date")
            ):
                self.undated.append(text_of(stated))

    def _id_for(self, *content: object) -> str:
        named = digest_of(content)
        self._seen[named] += 1
        return digest_of([named, self._seen[named]])

    def _is_new(self, item: Item) -> bool:
        return bool(item.words) and item.id not in self._memory.items and item.id not in self._taken

    def _note_known(self, item: Item) -> None:
        if known := self._memory.items.get(item.id):
            self._known[item.id] = known

    def _add(self, item: Item) -> None:
        self._note_known(item)
        if not self._is_new(item):
            return
        if paths.is_summary(item.place):
            twins = {f"{layer}/{item.place.partition('/')[2]}" for layer in ("warm", "cold")}
            # A day has one summary, and a second is kept beside it.
            if twins & self._summed:
                item = replace(item, place=item.place.replace("_summary", "_details/summary"))
            self._summed.add(item.place)
        self._taken.add(item.id)
        self.added.append(item)

    def _take_index(self, layer: str, content: Any) -> None:
        memory = self._memory.after(*self.steps)
        for month, line in indexes.lines_in(content):
            if not indexes.line_of(month, memory):
                place, note_id = indexes.note_place(month, layer), self._id_for(line, month)
                self._add(Item(id=note_id, place=place, day=month, text=line))

    def _archive_tables(self, mode: str, listed: Sequence[Written]) -> None:
        for number, written in enumerate(listed):
            names = list(dict.fromkeys(written.columns))
            header = {"mode": mode, "name": written.name, "columns": names}
            rows = [written.cells(row, names) for row in written.rows]
            self._take_listing(Listing(places.table_archive(f"{mode}_{number}"), rows, header))

    def _take_tables(self, listed: Sequence[Written]) -> None:
        """An unused memory takes the tables as they are, so that prompts that name them run."""
        memory = self._memory
        is_unused = not memory.fold.defines and not memory.under("tables/")
        keys = _keys_of(listed, memory.tables, is_unused=is_unused)
        tables = [] if is_unused else list(memory.tables)
        for written, key in zip(listed, keys, strict=True):
            key = key or written.fresh_key([*keys, *(it.key for it in (*tables, *memory.tables))])
            old = memory.table(key)
            columns = keyed(written.columns, old.columns if old else {}, renamed=True)
            if old and not is_unused:
                added = {key: name for key, name in columns.items() if key not in old.columns}
                table = replace(old, columns=old.columns | added)
            else:
                table = written.table(key, written.free_number(tables), columns)
            if self._take_rows(written, table, list(columns)) or not (old or written.rows):
                tables = _with(table, tables)
            elif is_unused:
                tables.append(table)
        for table in memory.tables:
            if table.key in REQUIRED and all(it.key != table.key for it in tables):
                tables.append(replace(table, number=max(it.number for it in tables) + 1))
        self._tables = tuple(tables)

    def _take_rows(self, written: Written, table: Table, keys: list[str]) -> bool:
        before, seal = len(self.added), Seal.on(written.fields)
        ids: defaultdict[str, list[str]] = defaultdict(list)
        for row_id, mark in reversed(seal.marks.items() if seal else {}.items()):
            ids[mark] += [row_id] * is_id(row_id)
        held = Counter(row.words for row in self._memory.rows(table.key))
        for row in written.rows:
            cells, own = written.cells(row, keys), ids[mark_of(row)]
            row_id = own.pop() if own else self._id_for(written.name, list(cells.values()))
            self._note_known(item := written.row(table, cells, self._today, row_id, date.min))
            held[item.words] -= 1
            if held[item.words] < 0:
                self._add(item)
        return len(self.added) > before


def _dated(added: list[Item], known: list[Item], today: date) -> list[Item]:
    """What has no date is as old as the newest thing beside it, and not as new as the import."""
    dated = [it for it in (*added, *known) if date.min < it.day <= today]
    newest = max((item.day for item in dated), default=today)
    # These tables are emptied together, so their rows are all of the last day.
    daily = {places.of_table(key) for key in (places.SCENE, places.EVENTS, places.DIGEST)}
    last_day = max((item.day for item in dated if item.place in daily), default=None)

    def with_day(item: Item) -> Item:
        if last_day and item.place in daily:
            return replace(item, day=last_day)
        return replace(item, day=newest, extra=item.extra | {UNDATED: newest.isoformat()})

    return [with_day(item) if item.day == date.min else item for item in added]


def _with(table: Table, tables: Sequence[Table]) -> list[Table]:
    return list(({it.key: it for it in tables} | {table.key: table}).values())


def _keys_of(listed: Sequence[Written], ours: Sequence[Table], *, is_unused: bool) -> list[str]:
    """For each table the key of the one that it is, or nothing. Names count before numbers."""
    named = {**_STOCK, **{table.name: table.key for table in ours}}
    numbered = {table.number: table for table in ours}
    keys: list[str] = []
    for written in listed:
        key = written.key or named.get(written.name, "")
        keys.append("" if key in keys else key)
    for at, written in enumerate(listed):
        with suppress(KeyError):
            table = numbered[at if written.number is None else written.number]
            fits = is_unused or all(known_keys(written.columns, table.columns))
            if fits and not keys[at] and table.key not in keys:
                keys[at] = table.key
    return keys


def _place_of(name: str) -> str:
    """A name that would not do on every system, or that names no real day, is replaced."""
    path = paths.file_path(name)
    if path and (paths.day_of(path) or not paths.is_summary(path)):
        return path
    return f"cold/imported/{digest_of(name, 4)}.json"
