"""The widths, heights and pages of a table."""

import re
from collections.abc import Sequence

from nagori.slides.design import moved
from nagori.slides.fitting import spread, too_long
from nagori.slides.measuring import EAST_ASIAN, line_count, widest_word, width_of
from nagori.slides.shapes import LINE, Grid, Paragraph, Slot, Style

PADDING = (12, 5)
SIZES = (20, 18, 16, 14, 12)
CONTINUED_SIZE = 14
ROOMY_ROW = 54
EASTERN_LINE = 1.5
"""In a table, some programs take the height of a line from the font."""

_AMOUNT = re.compile(r"[-+−~≈<>]?\s?[$€£¥]?\s?\d[\d.,\s]*(\s?[^\s\d]{1,3})?|[-–—]?")

Cells = list[tuple[Paragraph, ...]]


def grids(rows: Sequence[Sequence[str]], slot: Slot, font: str) -> list[Grid]:
    """One for each page. Each has the header."""
    box = slot.inner
    tries = [_measured(rows, box.width, Style(size, font)) for size in SIZES]
    whole = [it for it in tries if _keeps_words(*it[:2])] or tries
    single = (it for it in whole if sum(it[2]) <= box.height)
    small = [it for it in tries if it[0][0][0].style.size <= CONTINUED_SIZE]
    paged = (it for it in small if it[2][0] + max(it[2][1:]) <= box.height)
    if not (found := next(single, None) or next(paged, None)):
        raise _tallest_cell(*tries[-1], box.height)
    cells, widths, (header, *heights) = found
    pages = []
    for span in spread(heights, box.height - header):
        needed = [header, *heights[span]]
        spare = (box.height - sum(needed)) / len(needed)
        roomy = tuple(max(it, min(it + spare, max(ROOMY_ROW, it + 10))) for it in needed)
        place = moved(slot, box._replace(height=sum(roomy)))
        pages.append(Grid(place, widths, roomy, (cells[0], *cells[1:][span])))
    return pages


def _measured(
    rows: Sequence[Sequence[str]], width: float, style: Style
) -> tuple[Cells, tuple[float, ...], list[float]]:
    aligns = [
        "r" if at and any(column) and all(map(_AMOUNT.fullmatch, column)) else "l"
        for at, column in enumerate(zip(*rows[1:], strict=True))
    ]
    cells = [
        tuple(
            Paragraph(text, Style(style.size, style.font, bold=not at, align=align))
            for text, align in zip(row, aligns, strict=True)
        )
        for at, row in enumerate(rows)
    ]
    widths = _widths(cells, width)
    heights = [max(map(_height, row, widths)) for row in cells]
    return cells, widths, heights


def _height(cell: Paragraph, width: float) -> float:
    lines = line_count(cell.text, cell.style, width - 2 * PADDING[0])
    leading = EASTERN_LINE if EAST_ASIAN.search(cell.text) else LINE
    return lines * cell.style.size * leading + 2 * PADDING[1]


def _widths(cells: Cells, width: float) -> tuple[float, ...]:
    """Each column gets its longest word, and what is left goes to those that would wrap."""
    columns, sides = list(zip(*cells, strict=True)), 2 * PADDING[0] + 1
    narrowest = 2 * cells[0][0].style.size
    least = [max(narrowest, *(widest_word(*it[:2]) for it in each)) + sides for each in columns]
    most = [max(narrowest, *(width_of(*it[:2]) for it in each)) + sides for each in columns]
    if sum(most) <= width:
        return tuple(it + (width - sum(most)) / len(most) for it in most)
    if sum(least) > width:
        least = [min(it, width / len(least)) for it in least]
    wants = [max(0, whole - it) ** 0.7 for it, whole in zip(least, most, strict=True)]
    spare = (width - sum(least)) / (sum(wants) or 1)
    return tuple(it + want * spare for it, want in zip(least, wants, strict=True))


def _keeps_words(cells: Cells, widths: Sequence[float]) -> bool:
    placed = (pair for row in cells for pair in zip(row, widths, strict=True))
    return all(widest_word(*cell[:2]) <= width - 2 * PADDING[0] for cell, width in placed)


def _tallest_cell(
    cells: Cells, widths: Sequence[float], heights: Sequence[float], room: float
) -> Exception:
    row = cells[heights.index(max(heights))]
    cell, width = max(zip(row, widths, strict=True), key=lambda it: _height(*it))
    left = room - (max(heights[1:]) if row is cells[0] else heights[0])
    return too_long(cell.text, lambda text: _height(cell._replace(text=text), width) <= left)
