"""`<memoryArchive>`: a model's calls on files become steps. None of them erases anything."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import Any

import msgspec
from msgspec.structs import replace

from nagori.domain.i18n import N_
from nagori.domain.memory import Add, Edit, Item, Merge, Move, Refusal, Step, Trash
from nagori.memory import places
from nagori.memory.calls import Call, plain, read_calls
from nagori.memory.files import indexes, paths
from nagori.memory.files.entries import WHOLE, Listing, is_alike
from nagori.memory.files.values import Misshapen, digest_of
from nagori.memory.state import Memory
from nagori.memory.table_edit import NO_TABLE, Refused, refusal

TAG = "memoryArchive"
LONGEST_ENTRY = 10_000
MOST_ENTRIES = 500
HEAVIEST = 10.0

BAD_PATH = N_("A path must lie inside this memory, such as hot/forever.json.")
BAD_DAY = N_("The path names no real day or month.")
NO_FILE = N_("There is no such file or folder.")
NO_ENTRY = N_("There is no such entry.")
NO_CONTENT = N_("It gives nothing to write.")
NOT_THAT_FILE = N_("That file cannot be changed in this way. Tables are changed with tableEdit.")
NOT_FOR_CALLS = N_("No call can change the journal, the biography or the echoes.")
TOO_MUCH = N_("One call takes at most 500 entries, of 10,000 characters each.")

_CALLS = (
    *("createFile", "appendToFile", "updateFile", "updateIndex"),
    *("moveEntries", "clearTable", "deleteFile"),
)


def edit_files(
    bodies: Iterable[str], memory: Memory, seed: str, day: date
) -> tuple[list[Step], list[Refusal]]:
    clerk, refused = _Clerk(memory, seed, day), []
    for call in read_calls("\n".join(bodies), _CALLS):
        try:
            clerk.take(call)
        except (Refused, Misshapen) as error:
            refused.append(refusal(call, str(error)))
    return clerk.steps, refused


class _Clerk:
    """A call is checked before it takes a step, so a refused one leaves nothing behind."""

    def __init__(self, memory: Memory, seed: str, day: date) -> None:
        self.steps: list[Step] = []
        self._memory, self._seed, self._day = memory, seed, day
        self._at = {place: list(items) for place, items in memory.by_place.items()}
        # As in a table, numbers never shift within a reply.
        self._numbered = {place: list(items) for place, items in self._at.items()}
        self._made = 0

    def take(self, call: Call) -> None:
        if call.fault:
            raise Refused(call.fault)
        named, *rest = [plain(each) for each in call.arguments] or [""]
        if call.name == "clearTable":
            self._clear(str(named))
        elif call.name == "moveEntries":
            self._move(str(named), rest)
        elif call.name == "deleteFile":
            self._delete(_writable(str(named)))
        elif not rest:
            raise Refused(NO_CONTENT)
        elif (path := paths.file_path(str(named))) in paths.INDEXES:
            self._index(path, _decoded(rest[0]))
        else:
            self._write(call.name, _writable(str(named)), _decoded(rest[0]))

    def _write(self, verb: str, path: str, content: Any) -> None:
        is_summary, held = paths.is_summary(path), self._at.get(path, [])
        if is_summary and isinstance(content, dict) and verb == "updateIndex" and held:
            known = {"title": held[-1].title, "summary": held[-1].text} | held[-1].extra
            content = known | content
        is_listed = isinstance(content, list)
        overwrites = verb == "createFile" or (verb == "updateFile" and not is_listed)
        if is_summary and is_listed and (held or len(content) != 1):
            raise Refused(NOT_THAT_FILE)
        if is_summary:
            self._sum_up(self._items(path, content[0] if is_listed else content)[0])
            return
        items = self._items(path, {"content": content} if isinstance(content, str) else content)
        for old in list(held) if overwrites else ():
            if not old.pinned and not any(is_alike(old, new) for new in items):
                self._trash(old)
        for item in items:
            self._add(item)

    def _items(self, path: str, content: Any) -> list[Item]:
        listing = Listing.of(path, content)
        sizes = (len(str(entry)) for entry in (listing.header, *listing.entries))
        if len(listing.entries) > MOST_ENTRIES or max(sizes) > LONGEST_ENTRY:
            raise Refused(TOO_MUCH)
        read = (listing.item(it, self._memory.tables, self._day) for it in listing.entries)
        items = [replace(it, pinned=False, weight=min(it.weight, HEAVIEST)) for it in read]
        if listing.entries and not any(item.words for item in items):
            raise Refused(NO_CONTENT)
        return [item for item in items if item.words]

    def _add(self, item: Item) -> None:
        held = self._at.setdefault(item.place, [])
        if twin := next((it for it in held if is_alike(it, item)), None):
            if item.weight not in (1, twin.weight):
                self.steps.append(Edit(twin.id, weight=item.weight))
            return
        self._made += 1
        extra = {name: it for name, it in item.extra.items() if name != WHOLE or not held}
        item = replace(item, id=digest_of([self._seed, TAG, self._made]), extra=extra)
        self.steps.append(Add(item))
        held.append(item)
        self._numbered.setdefault(item.place, []).append(item)

    def _sum_up(self, summary: Item) -> None:
        """The day's or month's earlier summaries stay as history, whichever layer they are in."""
        twins = [f"{layer}/{summary.place.partition('/')[2]}" for layer in ("warm", "cold")]
        live = [item for place in twins for item in self._at.get(place, ())]
        if any((it.words, it.extra) == (summary.words, summary.extra) for it in live):
            return
        stale = [it for it in self._memory.stale if self._memory.items[it].place in twins]
        place = twins[1] if self._at.get(twins[1]) else summary.place
        self._at |= {twin: [] for twin in twins}
        older = (*sorted(stale), *(item.id for item in live))
        day = paths.day_of(place) or summary.day
        self._add(replace(summary, place=place, day=day, replaces=older))

    def _index(self, path: str, content: Any) -> None:
        layer = "warm" if path == paths.MONTH_INDEX else "cold"
        for month, line in indexes.lines_in(content):
            place = indexes.note_place(month, layer)
            summed = places.month_summary(month)
            if not (self._at.get(summed) or month in self._memory.months):
                self._write("createFile", place, [line])

    def _trash(self, item: Item) -> None:
        self.steps.append(Trash(item.id, "outdated"))
        self._at[item.place].remove(item)

    def _delete(self, path: str) -> None:
        if not self._numbered.get(path):
            raise Refused(NO_FILE)
        for item in [it for it in self._at.get(path, ()) if not it.pinned]:
            self._trash(item)

    def _clear(self, named: str) -> None:
        tables = self._memory.tables
        numbers = {str(at): it for at, it in enumerate(tables)}
        numbers |= {name: it for it in tables for name in (str(it.number), it.name)}
        if not (table := numbers.get(named.removeprefix("#"))):
            raise Refused(NO_TABLE)
        for row in list(self._at.get(places.of_table(table.key), ())):
            if table.key in (places.EVENTS, places.DIGEST):
                self._file_away(row, places.day_details(row.day, table.key))
            else:
                self._trash(row)

    def _file_away(self, row: Item, place: str) -> None:
        """A row takes the place of the copy that the model has just filed for its day."""
        folder = place.rpartition("/")[0]
        filed = (it for at, items in self._at.items() if at.startswith(folder) for it in items)
        copy = next((it for it in filed if is_alike(it, row) and Add(it) in self.steps), None)
        self._relocate(row, copy.place if copy else place)

    def _move(self, source: str, rest: list[Any]) -> None:
        if not rest or not isinstance(target := rest[-1], str):
            raise Refused(BAD_PATH)
        if len(rest) > 1:
            chosen = self._chosen(_writable(source), rest[0])
            moves = [(item, _writable(target)) for item in chosen]
        else:
            moves = self._whole_moves(source, target)
        if any(paths.is_summary(it.place) != paths.is_summary(to) for it, to in moves):
            raise Refused(NOT_THAT_FILE)
        for item, place in moves:
            self._relocate(item, place)

    def _chosen(self, path: str, numbers: Any) -> list[Item]:
        if not (numbered := self._numbered.get(path)):
            raise Refused(NO_FILE)
        named = {str(at): item for at, item in enumerate(numbered)}
        wanted = dict.fromkeys(map(str, numbers if isinstance(numbers, list) else [numbers]))
        if not wanted or wanted.keys() - named.keys():
            raise Refused(NO_ENTRY)
        return [named[number] for number in wanted if named[number] in self._at[path]]

    def _whole_moves(self, source: str, target: str) -> list[tuple[Item, str]]:
        start, end = paths.folder_path(source), paths.folder_path(target)
        if not start or not end:
            raise Refused(BAD_PATH)
        if places.is_journal(start):
            raise Refused(NOT_FOR_CALLS)
        if start.endswith(".json/"):
            path = _writable(source)
            into = end if end.endswith(".json/") else end + path.rpartition("/")[2]
            moved = {path: into}
        else:
            inside = (it for it in self._at if it.startswith(start) and not places.is_mused(it))
            moved = {it: end + it.removeprefix(start) for it in inside}
        moves = [(it, _writable(to)) for at, to in moved.items() for it in self._at.get(at, ())]
        if start.startswith("tables/") or not moves:
            raise Refused(NO_FILE)
        return moves

    def _relocate(self, item: Item, place: str) -> None:
        if place == item.place:
            return
        held = self._at.setdefault(place, [])
        # Stock prompts append entries and then move the same ones. The original keeps its sources.
        if copy := next((it for it in held if is_alike(it, item)), None):
            if Add(copy) in self.steps:
                self.steps.remove(Add(copy))
                held.remove(copy)
            elif copy.day == item.day:
                self.steps.append(Merge(copy.id, item.id))
                held.remove(copy)
        self.steps.append(Move(item.id, place))
        self._at[item.place].remove(item)
        held.append(moved := replace(item, place=place))
        self._numbered.setdefault(place, []).append(moved)


def _writable(written: str) -> str:
    if not (path := paths.file_path(written)):
        raise Refused(BAD_PATH)
    if path in (paths.TABLES, paths.CONFIG, *paths.INDEXES):
        raise Refused(NOT_THAT_FILE)
    if places.is_mused(path):
        raise Refused(NOT_FOR_CALLS)
    if "yyyy" in path or (paths.is_summary(path) and not paths.day_of(path)):
        raise Refused(BAD_DAY)
    return path


def _decoded(content: Any) -> Any:
    """Some models put the JSON in quotes."""
    if isinstance(content, str) and content.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            if content.count("{") + content.count("[") <= MOST_ENTRIES:
                return msgspec.json.decode(content)
    return content
