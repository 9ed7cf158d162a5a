"""An item as an entry of its file, and an entry as an item."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from nagori.domain.i18n import N_
from nagori.domain.memory import CATEGORIES, Item, Table
from nagori.memory import places
from nagori.memory.files import paths
from nagori.memory.files.columns import known_keys
from nagori.memory.files.values import Json, Misshapen, brief, date_of, flag_of, number_of, text_of

ID, SEAL = "_id", "_written"
DAYS = "_days"
"""In a table: the day of each row in its seal, with `*` if it is pinned and `?` if undated."""
HEADER, WHOLE = "_file", "_whole"
"""In an item's `extra`: the other fields of its file, and that it is a file's only object."""
UNDATED = "_undated"
"""In an item's `extra`: the day that it was given for want of a date. It is no newer than that."""

NO_LIST = N_("Its “entries” must be a list.")
NO_OBJECT = N_("It must hold an object or a list.")
NO_SUMMARY = N_("A summary needs words in its “summary” field.")

_TEXTS = ("content", "event", "thing", "task", "summary", "text")
_TIMES = ("timestamp", "created_at", "archived_at", "completed_at")
_OWN = {ID, "_table", "content", "title", "day", "category", "subtype", "weight", "pinned", "until"}
_OWN |= {"last_triggered", "type", *_TIMES}
# Generation A's fields, for the tables whose rows it files.
_FIELDS = {
    places.TASKS: {"who": "character", "task": "task", "place": "location", "duration": "duration"},
    places.EVENTS: {"who": "character", "event": "event", "date": "date"}
    | {"place": "location", "emotion": "emotion"},
    places.ABOUT: {"date": "date", "thing": "thing", "reason": "reason"},
    places.PERMANENT: {"event": "event", "date": "date"},
    "inventory": {"owner": "owner", "description": "description", "name": "name", "why": "reason"},
}


def list_name(path: str) -> str:
    return "items" if path.endswith("items_archive.json") else "entries"


def is_undated(item: Item) -> bool:
    """Until someone gives it another day."""
    return UNDATED in item.extra and item.extra[UNDATED] == item.day.isoformat()


def entry_of(item: Item, tables: Sequence[Table]) -> Json:
    entry: Json = {"title": item.title} if item.title else {}
    if item.text or not item.cells:
        entry[_text_field(item)] = item.text
    names = _field_names(item.table, item.cells, tables)
    names |= _stated_names(item, tables)
    entry |= {names[key]: cell for key, cell in item.cells.items()}
    entry |= {k: v for k, v in item.extra.items() if k not in entry and k not in (HEADER, WHOLE)}
    if not places.is_month_summary(item.place):
        entry.setdefault(names.get("date", "date"), item.day.isoformat())
    is_weighed = item.weight != 1 or item.place == places.FOREVER
    stated = {
        "day": _day_of(entry, item.place) != item.day and item.day.isoformat(),
        "category": item.category,
        "subtype": item.subtype,
        "pinned": item.pinned,
        "until": item.until and item.until.isoformat(),
        "last_triggered": item.last_recalled and item.last_recalled.isoformat(),
        "_table": item.table,
    }
    weight = {"weight": brief(item.weight)} if is_weighed else {}
    return entry | weight | {name: it for name, it in stated.items() if it} | {ID: item.id}


def _text_field(item: Item) -> str:
    if paths.is_summary(item.place):
        return "summary"
    if item.cells or item.extra.keys() & _TEXTS:
        return "content"
    if item.place in (places.FOREVER, places.RETIRED_FOREVER):
        return "event"
    return "thing" if "remember_about_user/" in item.place else "content"


def _field_names(table: str, keys: Iterable[str], tables: Sequence[Table]) -> dict[str, str]:
    columns = next((it.columns for it in tables if it.key == table), {})
    names: dict[str, str] = {}
    for key in keys:
        name = _FIELDS.get(table, {}).get(key) or columns.get(key, key)
        names[key] = f"{name} ({key})" if name in _OWN or name in names.values() else name
    return names


def _stated_columns(header: Any) -> list[str]:
    listed = (header.get("_columns") or header.get("columns")) if isinstance(header, dict) else None
    return [it for it in listed if isinstance(it, str)] if isinstance(listed, list) else []


def _stated_names(item: Item, tables: Sequence[Table]) -> dict[str, str]:
    """Generation B lists a file's columns at its top, and its entries must go on using them."""
    stated = [it for it in _stated_columns(item.extra.get(HEADER)) if it not in _OWN]
    columns = next((it.columns for it in tables if it.key == item.table), {})
    return dict(zip(known_keys(stated, columns), stated, strict=True))


def _day_of(entry: Json, place: str) -> date | None:
    # A story may be set in any century, which says nothing of when it was told.
    dated = (date_of(entry.get(name)) for name in ("date", *_TIMES))
    real = (day for day in dated if day and 1970 < day.year < 2100)
    return date_of(entry.get("day")) or paths.day_of(place) or next(real, None)


@dataclass(frozen=True)
class Listing:
    """What one file holds."""

    place: str
    entries: Sequence[Any]
    header: Json = field(default_factory=dict)
    is_whole: bool = False

    @classmethod
    def of(cls, place: str, document: Any) -> "Listing":
        if paths.is_summary(place):
            return cls(place, [_summary(document)])
        if isinstance(document, list):
            return cls(place, document)
        if not isinstance(document, dict):
            raise Misshapen(NO_OBJECT)
        fields = {name: value for name, value in document.items() if name != SEAL}
        name = next((it for it in (list_name(place), "entries", "items") if it in fields), None)
        if name is None and (name := _only_list(fields)) is None:
            return cls(place, [fields] if fields else [], is_whole=True)
        if not isinstance(entries := fields.pop(name), list):
            raise Misshapen(NO_LIST)
        return cls(place, entries, fields)

    def item(
        self, entry: Any, tables: Sequence[Table], today: date, old: Item | None = None
    ) -> Item:
        """Its id is empty, unless the entry gives one. `old` is the item that it was made from."""
        rest = dict(entry) if isinstance(entry, dict) else {"content": entry}
        day = _day_of(rest, self.place) or (old.day if old else today)
        table, cells = self._cells(rest, tables, old)
        text = self._text(rest, cells)
        if not (text or cells or paths.is_summary(self.place)):
            loose = [it for it, value in rest.items() if isinstance(value, str) and value]
            cells = {it: rest.pop(it) for it in loose if it not in (*_OWN, "date", "id")}
            nested = {k: it for k, it in rest.items() if it and isinstance(it, dict | list)}
            text = text_of(nested) if nested and not cells and not rest.get("title") else ""
        if rest.get("date") == day.isoformat():
            del rest["date"]
        rest.pop("day", None)
        weight = _take(rest, "weight", number_of)
        of_file = {HEADER: self.header, WHOLE: self.is_whole}
        return Item(
            id=text_of(rest.pop(ID, "")),
            place=self.place,
            day=day,
            text=text,
            title=text_of(rest.pop("title", "")),
            table=table if cells else "",
            cells=cells,
            category=text_of(rest.pop("category", "")).strip().lower() or self._category(rest),
            subtype=text_of(rest.pop("subtype", "")),
            weight=1.0 if weight is None else max(0.0, weight),
            pinned=flag_of(rest.pop("pinned", False)),
            until=_take(rest, "until", date_of),
            last_recalled=_take(rest, "last_triggered", date_of),
            extra=rest | {name: value for name, value in of_file.items() if value},
        )

    def _text(self, rest: Json, cells: dict[str, str]) -> str:
        names = ("summary", "content") if paths.is_summary(self.place) else _TEXTS
        for name in names[:1] if cells else names:
            if text := text_of(rest.pop(name, "")):
                # Generation B repeats a row's cells as its content.
                return "" if text == " · ".join(filter(None, cells.values())) else text
        return ""

    def _cells(
        self, rest: Json, tables: Sequence[Table], old: Item | None
    ) -> tuple[str, dict[str, str]]:
        table = text_of(rest.pop("_table", "")) or (old.table if old else self._table(tables))
        columns = next((it.columns for it in tables if it.key == table), {})
        keys = dict.fromkeys([*(old.cells if old else ()), *(columns or _FIELDS.get(table, {}))])
        named = {name: key for key, name in _field_names(table, keys, tables).items()}
        stated = _stated_columns(self.header)
        others = [it for it in rest if it not in named and it not in _OWN]
        for name, key in zip(others, known_keys(others, columns), strict=True):
            if (key and name not in columns) or name in stated:
                named[name] = key or name
        found = {named[name]: name for name in rest if name in named}
        if not old and found.keys() <= {"date"}:
            return "", {}
        order = dict.fromkeys(key for key in (*keys, *found) if key in found)
        return table, {key: text_of(rest.pop(found[key])) for key in order}

    def _table(self, tables: Sequence[Table]) -> str:
        name = self.header.get("_source_table") or self.header.get("table")
        if table := next((it for it in tables if it.name == name), None):
            return table.key
        if self.place in (places.APPOINTMENTS, places.RETIRED_APPOINTMENTS):
            return places.TASKS
        if list_name(self.place) == "items":
            return "inventory"
        return places.EVENTS if "_details/" in self.place else ""

    def _category(self, rest: Json) -> str:
        if not places.holds_facts(self.place):
            return ""
        if self.place == places.PROFILE:
            return "profile"
        kind = text_of(rest.get("type")).strip().lower()
        return kind if kind in CATEGORIES else "event" if "forever" in self.place else "custom"


def _only_list(fields: Json) -> str | None:
    """Models make up their own names for a file's list."""
    lists = [name for name, value in fields.items() if isinstance(value, list)]
    return lists[0] if len(lists) == 1 and fields.keys().isdisjoint(_TEXTS) else None


def _summary(document: Any) -> Json:
    fields = document if isinstance(document, dict) else {"summary": document}
    if not any(text_of(fields.get(name)).strip() for name in ("summary", "content", "title")):
        raise Misshapen(NO_SUMMARY)
    unused = (name for name in ("key_events", "tags") if not fields.get(name))
    derived = (SEAL, "year", "month", "daily_index", *unused)
    return {name: value for name, value in fields.items() if name not in derived}


def _take(rest: Json, name: str, read: Any) -> Any:
    """A field's value. One that makes no sense stays among the unknown fields."""
    value = read(rest.get(name))
    if value is not None or not rest.get(name):
        rest.pop(name, None)
    return value


def is_alike(one: Item, other: Item) -> bool:
    """Whether one could be a copy of the other, made by someone who leaves fields out."""
    shared = (key for key, cell in one.cells.items() if cell and other.cells.get(key))
    return gist(one) == gist(other) and all(one.cells[key] == other.cells[key] for key in shared)


def gist(item: Item) -> str:
    main = next(filter(None, map(item.cells.get, _TEXTS)), "")
    return " ".join((main or item.words).casefold().split())
