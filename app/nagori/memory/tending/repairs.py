"""P6's rules: the faults of tables that code can mend."""

from collections.abc import Iterator

from nagori.domain.memory import Item, Merge, Move, Step, Trash
from nagori.memory import places
from nagori.memory.state import Memory


def repairs(memory: Memory) -> Iterator[Step]:
    """Blank rows, rows written twice on one day, and rows whose table is gone."""
    for place, rows in memory.by_place.items():
        if places.layer_of(place) != "tables":
            continue
        key = place.partition("/")[2]
        first: dict[object, Item] = {}
        for row in rows:
            said = (row.day, *((name, it.casefold()) for name, it in row.cells.items() if it))
            if not row.words:
                yield Trash(row.id)
            elif not memory.table(key):
                yield Move(row.id, places.table_archive(key))
            elif first.setdefault(said, row) is not row and not row.pinned:
                yield Merge(row.id, first[said].id)
