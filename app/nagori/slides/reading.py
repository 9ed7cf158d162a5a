"""From a model's words to an outline and to slides, and back."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import to_builtins
from msgspec.structs import replace

from nagori.domain.decks import (
    Bullet,
    Chart,
    ChartKind,
    Column,
    LayoutName,
    Picture,
    Point,
    Series,
    Slide,
)
from nagori.domain.errors import NagoriError
from nagori.slides.loose import fields, line, listed, number, paragraphs, parsed, pick

MOST_SLIDES = 60
MOST_BULLETS = 40
MOST_ROWS, MOST_COLUMNS = 60, 8
MOST_CATEGORIES = 36
MOST_SERIES = 6
"""Also of a pie's slices: a theme has six colours."""
LONGEST_NOTES = 5000

_LAYOUTS: dict[LayoutName, str] = {
    "title": "title cover titleslide closing",
    "section": "section sectionheader divider",
    "bullets": "bullets bullet list content text titleandcontent",
    "columns": "columns twocolumns twocolumn twocontent comparison",
    "figure": "figure stat number bignumber",
    "table": "table",
    "chart": "chart graph",
    "image": "image picture photo",
}
_CHARTS: dict[ChartKind, str] = {
    "column": "column",
    "bar": "bar",
    "line": "line area",
    "pie": "pie doughnut donut",
}
_TEXT = "text subtitle caption"
_BULLETS = "bullets points items body content"
_FIGURE = "figure stat value"
_IMAGE = "image picture"
_MARK = re.compile(r"^\s*(?:[-*–]\s+(?!\d)|[•・]\s*)")
_ANY_MARK = re.compile(r"^\s*[-*+–]\s+")
"""Before a number it could be a sign, unless every bullet has one."""


def outline_from(value: Any) -> tuple[Point, ...]:
    points = tuple(map(_point, items_in(value)))
    if not points or not all(it.claim for it in points):
        raise NagoriError("Give `pages`: a list of {claim, evidence, source}, each with a claim.")
    return points


def _point(value: Any) -> Point:
    given = fields(value, "claim")
    claim, evidence = pick(given, "claim title"), pick(given, f"evidence {_BULLETS}")
    return Point(line(claim, 300), line(evidence), line(pick(given, "source sources")))


def items_in(value: Any) -> list[Any]:
    """The pages or slides of a call, even if it wraps them once more or gives only one."""
    value = parsed(value)
    inner = pick(fields(value), "slides pages outline")
    return listed(inner or value, MOST_SLIDES, "pages")


def picture_named(given: dict[str, Any]) -> str:
    return line(pick(fields(pick(given, _IMAGE), "name"), "name path file src url"))


def slide_from(given: dict[str, Any], point: Point, picture: Picture | None = None) -> Slide:
    """What the slide leaves out of its title and source comes from its page of the outline."""
    source = line(pick(given, "source sources")) if given.keys() & {"source", "sources"} else None
    slide = Slide(
        layout=_layout(given),
        title=line(pick(given, "title heading claim") or point.claim),
        notes=paragraphs(pick(given, "notes speaker_notes note"), LONGEST_NOTES),
        source=point.source if source is None else source,
    )
    text = line(pick(given, _TEXT))
    bullets = (Bullet(text),) * bool(text) + _bullets(pick(given, _BULLETS))
    match slide.layout:
        case "title" | "section":
            return replace(slide, text=" · ".join(it.text for it in bullets))
        case "figure":
            inner = fields(pick(given, _FIGURE), "value")
            figure = _needed(line(pick(inner, "value number"), 40), "figure")
            caption = " ".join(it.text for it in bullets) or line(pick(inner, f"{_TEXT} label"))
            return replace(slide, figure=figure, text=caption)
        case "columns" | "table" if bullets:
            raise NagoriError("This layout has no room for text or bullets. Put them in `notes`.")
        case "columns":
            return replace(slide, columns=_columns(given))
        case "table":
            return replace(slide, rows=_rows(given))
        case "chart":
            return replace(slide, chart=_chart(given), bullets=bullets)
        case "image":
            alt = line(pick(given | fields(pick(given, _IMAGE)), "alt alt_text")) or slide.title
            return replace(slide, picture=_needed(picture, "image"), text=alt, bullets=bullets)
    return replace(slide, bullets=_needed(bullets, "bullets"))


def _needed(value: Any, name: str) -> Any:
    if not value:
        raise NagoriError(f"This layout needs `{name}`.")
    return value


def _layout(given: dict[str, Any]) -> LayoutName:
    named = re.sub(r"[\W_]", "", line(pick(given, "layout type kind")).lower())
    held: dict[LayoutName, str] = {
        "chart": "chart series",
        "table": "table rows",
        "image": _IMAGE,
        "figure": _FIGURE,
        "columns": "columns left",
        "bullets": _BULLETS,
    }
    found = next((name for name, keys in held.items() if pick(given, keys)), None)
    layout = next((name for name, words in _LAYOUTS.items() if named in words.split()), found)
    if layout is None and named:
        raise NagoriError(f"The layouts are {', '.join(_LAYOUTS)}.")
    # Content that the named layout cannot hold would be lost unseen.
    return found if found and found != "bullets" else layout or "title"


def _bullets(value: Any) -> tuple[Bullet, ...]:
    bullets = listed(list(_flattened(value, 0)), MOST_BULLETS, "bullets")
    return tuple(it if at else Bullet(it.text) for at, it in enumerate(bullets))


def _flattened(value: Any, depth: int) -> Iterator[Bullet]:
    """Deeper levels join the second."""
    if depth > 4:
        raise NagoriError("Bullets have two levels.")
    items = listed(value, MOST_BULLETS, "bullets")
    is_marked = len(items) > 1 and all(isinstance(it, str) and _ANY_MARK.match(it) for it in items)
    for item in items:
        if isinstance(item, list):
            yield from _flattened(item, depth + 1)
            continue
        given = fields(item, "text")
        words = pick(given, "text title heading point")
        is_sub = depth or number(given.get("level")) or str(words).startswith(("  ", "\t"))
        if text := (_ANY_MARK if is_marked else _MARK).sub("", line(words)):
            yield Bullet(text, bool(is_sub))
        elif isinstance(item, dict):
            raise NagoriError("A bullet is text, or a list of sub-bullets.")
        if inner := pick(given, f"children sub sub_bullets subbullets {_BULLETS}"):
            yield from _flattened(inner, depth + 1)


def _columns(given: dict[str, Any]) -> tuple[Column, ...]:
    sides = listed(given.get("columns") or [given.get("left"), given.get("right")], 2, "columns")
    found = (fields(side, "bullets") for side in sides)
    columns = tuple(
        Column(line(pick(it, "heading title header")), _bullets(pick(it, f"{_BULLETS} text")))
        for it in found
    )
    if len(columns) != 2 or not all(it.bullets for it in columns):
        raise NagoriError("This layout needs `columns`: two of {heading, bullets}.")
    return columns


def _rows(given: dict[str, Any]) -> tuple[tuple[str, ...], ...]:
    table = given | fields(parsed(given.get("table")), "rows" if given.get("table") else "")
    rows = listed(pick(table, "rows data"), MOST_ROWS, "rows")
    header = pick(table, "header headers columns")
    if rows and all(isinstance(it, dict) for it in rows):
        keys = list(dict.fromkeys(key for it in rows for key in it))
        header, rows = keys, [[it.get(key) for key in keys] for it in rows]
    split = (
        it.strip().strip("|").split("|") if isinstance(it, str) else it
        for it in [header] * bool(header) + rows
        if not (isinstance(it, str) and re.fullmatch(r"[\s|:-]+", it))
    )
    cells = [list(map(line, listed(it, MOST_COLUMNS, "columns"))) for it in split]
    if len(cells) < 2 or not (width := max(map(len, cells))):
        raise NagoriError("This layout needs `rows`: a header, and at least one row under it.")
    return tuple((*it, *[""] * (width - len(it))) for it in cells)


def _chart(given: dict[str, Any]) -> Chart:
    chart = given | fields(parsed(given.get("chart")), "kind" if given.get("chart") else "")
    named = line(pick(chart, "kind chart_type type layout")).lower()
    kinds = (kind for kind, words in _CHARTS.items() if any(it in named for it in words.split()))
    if not (kind := next(kinds, "column" if named in ("", "chart", "graph") else None)):
        raise NagoriError(f"The kinds of chart are {', '.join(_CHARTS)}.")
    most = MOST_SERIES if kind == "pie" else MOST_CATEGORIES
    names = listed(pick(chart, "categories labels"), most, "categories")
    categories = _needed(tuple(line(it, 200) or "–" for it in names), "chart.categories")
    written = pick(chart, "series datasets") or [{"values": pick(chart, "values data")}]
    series = _series(written)
    values = [value for it in series for value in it.values if value is not None]
    if not values or any(len(it.values) != len(categories) for it in series):
        raise NagoriError(f"Each series needs {len(categories)} values, one for each category.")
    if kind == "pie" and (len(series) > 1 or min(values) < 0 or not any(values)):
        raise NagoriError("A pie takes one series, with a sum above 0 and no value below 0.")
    if len(series) > 1 and not all(it.name for it in series):
        raise NagoriError("Each series needs a name.")
    is_percent = len(re.findall(r"\d ?[%％]", str(written))) >= len(values)
    return Chart(kind, categories, series, line(chart.get("unit"), 200) or "%" * is_percent)


def _series(value: Any) -> tuple[Series, ...]:
    if isinstance(value, dict) and not pick(fields(value), "values data"):
        value = [{"name": name, "values": values} for name, values in value.items()]
    elif isinstance(value, list) and not isinstance(value[0], dict | list):
        value = [value]
    return tuple(
        Series(
            line(pick(it, "name label"), 200),
            tuple(map(number, listed(pick(it, "values data"), MOST_CATEGORIES, "values"))),
        )
        for it in (fields(each, "values") for each in listed(value, MOST_SERIES, "series"))
    )


def as_written(slide: Slide) -> dict[str, Any]:
    """In the form that `slide_from` reads."""
    given: dict[str, Any] = to_builtins(slide) | {"source": slide.source}
    if slide.bullets:
        given["bullets"] = _nested(slide.bullets)
    if slide.columns:
        sides = ({"heading": it.heading, "bullets": _nested(it.bullets)} for it in slide.columns)
        given["columns"] = list(sides)
    if slide.picture:
        del given["picture"]
        given |= {"image": slide.picture.name, "alt": given.pop("text", "")}
    return given


def _nested(bullets: tuple[Bullet, ...]) -> list[str | list[str]]:
    return [[it.text] if it.is_sub else it.text for it in bullets]
