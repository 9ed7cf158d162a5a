"""The files that a memory is shown as. They hold only what is live."""

from nagori.domain.memory import Item, Table
from nagori.memory import places
from nagori.memory.files import indexes, paths
from nagori.memory.files.entries import HEADER, WHOLE, entry_of, list_name
from nagori.memory.files.values import Json
from nagori.memory.state import Memory, cells_of

STANDING = (paths.TABLES, places.PROFILE, places.FOREVER, places.APPOINTMENTS, *paths.INDEXES)
"""These are there even when empty, so that there is something to type into."""
REQUIRED = (places.EVENTS, places.DIGEST)


def paths_of(memory: Memory) -> list[str]:
    # The ledger is a file too, so a place in it is not trusted to be a safe path.
    held = (place for place in memory.by_place if paths.file_path(place) == place)
    return sorted({*STANDING, *held})


def document_of(path: str, memory: Memory) -> Json:
    if path == paths.TABLES:
        return {"tables": [_table(table, memory) for table in memory.tables]}
    if path in paths.INDEXES:
        return (indexes.month_index if path == paths.MONTH_INDEX else indexes.year_index)(memory)
    items = memory.at(path)
    if items and paths.is_summary(path):
        return _summary(items[-1], memory)
    if len(items) == 1 and items[0].extra.get(WHOLE) and path not in STANDING:
        return entry_of(items[0], memory.tables)
    headers = (it for item in items if isinstance(it := item.extra.get(HEADER), dict))
    header = {name: value for each in headers for name, value in each.items()}
    return header | {list_name(path): [entry_of(item, memory.tables) for item in items]}


def _summary(item: Item, memory: Memory) -> Json:
    entry = entry_of(item, memory.tables)
    if places.is_day_summary(item.place) or not (month := places.month_of(item.place)):
        return {"date": "", "title": "", "summary": "", "key_events": [], "tags": []} | entry
    listed = {"daily_index": indexes.daily_index(month, memory)}
    return {"year": month.year, "month": month.month, "title": ""} | entry | listed


def _table(table: Table, memory: Memory) -> Json:
    rules = table.rules
    own = {
        "id": table.number,
        "name": table.name,
        "columns": list(table.columns.values()),
        "rows": [list(cells_of(row, table)) for row in memory.rows(table.key)],
        "rules": {"insert": rules.insert, "update": rules.update, "delete": rules.delete},
        "enabled": table.enabled,
        "_key": table.key,
    }
    return own | standing_fields(table.key) | {k: v for k, v in table.extra.items() if k not in own}


def standing_fields(key: str) -> Json:
    """What always-accompany expects of every table, and Nagori has no use for."""
    return {"required": key in REQUIRED, "user_customizable": True}
