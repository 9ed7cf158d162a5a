"""What ending a day does to the tables. A row goes by the day it was written, not by its cells."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta

from nagori.domain.memory import Add, Finish, Item, Move, Step, Trash
from nagori.memory import places
from nagori.memory.excerpt import excerpt
from nagori.memory.state import Memory
from nagori.memory.table_edit import new_row

ABOUT_DAYS = 3
RECENT_DAYS = 2
PERMANENT_ROWS = 200
DAY_ROW_CHARACTERS = 200

_PAST = r"done|completed|finished|已完成|完成了|完了|済み?|已结束|已結束"
_TICK = r"[✓✔✅☑]\ufe0f?"
# "Get the homework done" is still to do, so the word must stand apart from the task.
_ENDS_DONE = re.compile(
    rf"(?:\A|[(\[（【:：,，;；—–]|\s-)\s*(?:{_PAST}|complete|完成)"
    rf"[\s)\]）】.。!！]*(?:{_TICK})?\Z",
    re.IGNORECASE,
)
# At the start, "Complete:" is an order, and a mark may be for the first of several things.
_PARTLY_DONE = re.compile(
    rf"\A[(\[（【]?(?:(?:{_PAST})\s*[)\]）】:：]|(?:complete|完成)[)\]）】]|{_TICK})"
    rf"|{_TICK}[\s)\]）】.。]*\Z",
    re.IGNORECASE,
)
_SEVERAL = re.compile(r"[,，、;；\n]|[.。]\s*\w")
_STILL_OPEN = re.compile(r"[☐✗✘❌]|\bto[ -]?do\s*:|\b(?:pending|not yet)\b|未完|待[办辦]", re.I)


def held(memory: Memory, key: str) -> list[Item]:
    """A table's rows, with those that are withheld for now."""
    place = places.of_table(key)
    return [it for it in memory.items.values() if it.place == place and not it.trashed]


def filed(rows: Iterable[Item]) -> list[Step]:
    return [Move(row.id, places.day_details(row.day, row.table)) for row in rows]


def ending(memory: Memory, day: date, today: date) -> list[Step]:
    """Steps three to nine of ending a day, once its summary is in `memory`.

    The month's index, step eight, is derived from the summaries.
    """
    keys = (places.DIGEST, places.EVENTS, *[places.SCENE] * (day == today))
    return [
        *_day_row(memory, day, today),
        *filed(row for key in keys for row in held(memory, key) if _is_over(row, day, today)),
        *_finished_tasks(memory, day),
    ]


def _is_over(row: Item, day: date, today: date) -> bool:
    return day in (row.day, today)


def _day_row(memory: Memory, day: date, today: date) -> list[Step]:
    table, summary = memory.table(places.DAYS), memory.days.get(day)
    if not (table and summary) or (today - day).days > RECENT_DAYS:
        return []
    earlier = [row for row in held(memory, places.DAYS) if row.day == day and row.basis]
    if any(row.basis == {summary.id: summary.mark} for row in earlier):
        return []
    text = excerpt(summary.words, (), DAY_ROW_CHARACTERS)
    cells = {"date": day.isoformat(), main_column(table.columns, "summary"): text}
    basis, replaces = {summary.id: summary.mark}, tuple(row.id for row in earlier)
    return [Add(new_row(table, cells, day, basis=basis, replaces=replaces))]


def main_column(columns: Mapping[str, str], usual: str) -> str:
    return usual if usual in columns else next(reversed(list(columns)), usual)


def _finished_tasks(memory: Memory, day: date) -> Iterator[Step]:
    """The table's rule is to delete a task when it is done. What the user deleted stays so."""
    deleters = {
        step.item: change.by
        for change in memory.changes
        for step in change.steps
        if isinstance(step, Trash)
    }
    for task in memory.items.values():
        if task.place != places.of_table(places.TASKS) or task.day > day:
            continue
        if task.trashed == "deleted" and deleters.get(task.id) == "reply":
            yield Finish(task.id, day)
        elif not task.trashed and is_marked_done(task.cells.values()):
            yield Finish(task.id, day, task.mark)


def is_marked_done(cells: Iterable[str]) -> bool:
    """In doubt a task stays open, since one that is filed is no longer kept in mind."""
    texts = [cell.strip() for cell in cells]
    return not any(map(_STILL_OPEN.search, texts)) and any(
        _ENDS_DONE.search(text) or (_PARTLY_DONE.search(text) and not _SEVERAL.search(text))
        for text in texts
    )


def trimming(memory: Memory, today: date) -> list[Step]:
    """What keeps three of the tables short, whether or not days are ever ended."""

    def older(key: str, days: int) -> list[Item]:
        return [row for row in held(memory, key) if row.day < today - timedelta(days)]

    past = older(places.DAYS, RECENT_DAYS)
    return [
        *(Move(row.id, places.about_user(row.day)) for row in older(places.ABOUT, ABOUT_DAYS)),
        *(Move(row.id, places.FOREVER) for row in memory.rows(places.PERMANENT)[:-PERMANENT_ROWS]),
        # One that repeats a summary adds nothing. Any other is the only copy of its words.
        *(Trash(row.id, "outdated") for row in past if row.basis and not row.pinned),
        *filed(row for row in past if row.pinned or not row.basis),
    ]
