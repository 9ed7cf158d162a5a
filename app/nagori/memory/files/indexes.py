"""The month and year indexes. They are worked out from what they list, so they are never stale."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Any

from nagori.memory import places
from nagori.memory.files import paths
from nagori.memory.files.values import Json, number_of, text_of
from nagori.memory.state import Memory


def note_place(month: date, layer: str) -> str:
    """Where the line is kept that an index gave to a month with no summary."""
    return f"{layer}/{month.year:04}/{month:%m}/month_note.json"


def line_of(month: date, memory: Memory) -> str:
    notes = [it for layer in ("cold", "warm") for it in memory.at(note_place(month, layer))]
    said = memory.months.get(month) or (notes[-1] if notes else None)
    return said.text if said else ""


def _months(memory: Memory, layer: str) -> list[tuple[date, list[int]]]:
    days: defaultdict[date, set[date | None]] = defaultdict(set)
    for place in memory.by_place:
        if place.startswith(layer) and (month := places.month_of(place)):
            days[month].add(None if places.is_month_summary(place) else paths.day_of(place))
    return [(month, sorted(day.day for day in days[month] if day)) for month in sorted(days)]


def month_index(memory: Memory) -> Json:
    months = [
        {"year": it.year, "month": it.month, "summary": line_of(it, memory), "days_with_data": days}
        for it, days in _months(memory, "warm/")
    ]
    return {"months": months}


def year_index(memory: Memory) -> Json:
    years: defaultdict[int, list[Json]] = defaultdict(list)
    for month, _days in _months(memory, "cold/"):
        summary = memory.months.get(month)
        file = summary.place if summary else f"cold/{month.year:04}/{month:%m}/"
        years[month.year] += [
            {"month": month.month, "summary": line_of(month, memory), "file": file}
        ]
    return {"years": [{"year": year, "months": months} for year, months in years.items()]}


def daily_index(month: date, memory: Memory) -> list[Json]:
    return [
        {"date": day.isoformat(), "title": item.title, "file": f"{day:%d}_summary.json"}
        for day, item in memory.days.items()
        if day.replace(day=1) == month
    ]


def lines_in(index: Any) -> Iterator[tuple[date, str]]:
    """What someone else's index says of each month, which is all that cannot be worked out."""
    years = [it for it in _listed(index, "years") if isinstance(it, dict)]
    for holder in (index, *years):
        for entry in (it for it in _listed(holder, "months") if isinstance(it, dict)):
            year = number_of(entry.get("year", holder.get("year"))) or 0
            month = number_of(entry.get("month")) or 0
            line = text_of(entry.get("summary")).strip()
            if line and 1970 < year < 9999 and 1 <= month <= 12:
                yield date(int(year), int(month), 1), line


def _listed(holder: Any, name: str) -> list[Any]:
    found = holder.get(name) if isinstance(holder, dict) else None
    return found if isinstance(found, list) else []
