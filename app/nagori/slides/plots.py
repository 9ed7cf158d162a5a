"""Where a chart's parts go, so that each of its labels has room."""

import math
from dataclasses import replace

from msgspec.structs import replace as changed

from nagori.domain.decks import Chart
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.slides.design import moved
from nagori.slides.fitting import too_long
from nagori.slides.measuring import line_count, widest_word, width_of
from nagori.slides.shapes import Box, Plot, Slot, Style

SIZES = (16, 14, 12)
LABEL_LINE = 1.45
"""In sizes of the type. It is enough for East Asian fonts."""
KEY = 2.5
"""The room of a legend's key and its gaps, in sizes of the type."""
GAP = 0.6
"""Between groups of bars, in widths of a bar."""


def figure(value: float, decimals: int) -> str:
    return f"{value:,.{decimals}f}"


def names_in_legend(chart: Chart) -> list[str]:
    if chart.kind == "pie":
        return list(chart.categories)
    return [it.name for it in chart.series] * (len(chart.series) > 1)


def plot_of(chart: Chart, slot: Slot, font: str) -> Plot:
    """Columns whose labels have no room side by side become bars."""
    slot = moved(slot, slot.inner)
    charts = [chart, changed(chart, kind="bar")] if chart.kind == "column" else [chart]
    for each in charts:
        plots = [it for size in SIZES if (it := _plot(each, slot, Style(size, font, "tx1")))]
        if plots:
            return min(plots, key=lambda it: (it.every > 1, not it.shows_values))

    longest = max([*chart.categories, *names_in_legend(chart), chart.unit], key=len)

    def holds(text: str) -> bool:
        return bool(_plot(_cut(charts[-1], len(text)), slot, Style(SIZES[-1], font)))

    if holds(longest[:2]):
        raise too_long(longest, holds)
    raise NagoriError(_("The chart has too many categories or series to be read. Split it."))


def _cut(chart: Chart, length: int) -> Chart:
    series = tuple(changed(it, name=it.name[:length]) for it in chart.series)
    categories = tuple(it[:length] for it in chart.categories)
    return Chart(chart.kind, categories, series, chart.unit[:length])


def _plot(chart: Chart, slot: Slot, style: Style) -> Plot | None:
    line, box = style.size * LABEL_LINE, slot.box
    # PowerPoint wraps a chart's title at about four fifths of its width.
    if width_of(chart.unit, style) > box.width * 0.75:
        return None
    box = box.inset(0, (line + 6) * bool(chart.unit), 0, 0)
    if chart.kind == "pie":
        return _pie(Plot(slot, chart, style, box))
    values = [value for it in chart.series for value in it.values if value is not None]
    ticks = _ticks(min(0, *values), max(0, *values))
    plot = Plot(slot, chart, style, box, ticks, _decimals(values))
    if names := names_in_legend(chart):
        entry = (
            max(width_of(it, style) for it in names)
            + (KEY + 1.5 * (chart.kind == "line")) * style.size
        )
        if not (across := min(len(names), int(box.width // entry))) or len(names) > 2 * across:
            return None
        height, width = math.ceil(len(names) / across) * line + 6, across * entry
        legend = Box(box.x + (box.width - width) / 2, box.bottom - height, width, height)
        plot = replace(plot, legend=legend, area=box.inset(0, 0, 0, height + 4))
    widest = max(width_of(figure(it, plot.decimals), style) for it in values)
    placed = _lying(plot, widest) if chart.kind == "bar" else _upright(plot, widest)
    return placed if placed and min(placed.area[2:]) > 80 else None


def _decimals(values: list[float] | tuple[float, ...]) -> int:
    """Enough to tell the values exactly, or else for four figures of the largest."""
    most = min(10, max(1, 3 - math.floor(math.log10(max(map(abs, values)) or 1))))
    return next((n for n in range(most) if all(round(it, n) == it for it in values)), most)


def _ticks(low: float, high: float) -> tuple[float, ...]:
    """As Office would choose them. The file leaves the axis free, to follow edited data."""
    span = max(high - low, 1e-9) if high != low else 1
    low, high = low - span / 20 * (low < 0), high + span / 20 * (high > 0 or not low)
    power = 10 ** math.floor(math.log10(span / 10))
    step = next(power * it for it in (1, 2, 5, 10, 20) if (high - low) / (power * it) <= 9)
    steps = range(math.floor(low / step), math.ceil(high / step) + 1)
    return tuple(round(it * step, 12) for it in steps)


def _with_axis(plot: Plot) -> tuple[Plot, float]:
    """And the width of the axis's widest number."""
    plot = replace(plot, shows_values=False, decimals=_decimals(plot.ticks))
    return plot, max(width_of(figure(it, plot.decimals), plot.style) for it in plot.ticks)


def _upright(plot: Plot, widest: float) -> Plot | None:
    chart, style, line = plot.chart, plot.style, plot.style.size * LABEL_LINE
    count, is_line = len(chart.categories), chart.kind == "line"
    room = plot.area.width / count / (1 if is_line else len(chart.series) + GAP)
    left = 0.0
    if widest > room * (1.4 if len(chart.series) == 1 and not is_line else 1) or (
        is_line and len(chart.series) > 1
    ):
        plot, left = _with_axis(plot)
        left += 12
    each = (plot.area.width - left) / count - 6
    lines = max(line_count(it, style, each) for it in chart.categories)
    right = 0.0
    if lines > 3 or max(widest_word(it, style) for it in chart.categories) > each:
        # Along a line the labels are steps in time, so some can be left out.
        label = max(width_of(it, style) for it in chart.categories) + 10
        left, right, lines = max(left, label / 2), label / 2, 1
        every = math.ceil(label * count / max(1, plot.area.width - left - right))
        if not is_line or every > count / 3:
            return None
        plot = replace(plot, every=every)
    return replace(plot, area=plot.area.inset(left, line, right, lines * line + 10))


def _lying(plot: Plot, widest: float) -> Plot | None:
    chart, style, line = plot.chart, plot.style, plot.style.size * LABEL_LINE
    count, foot = len(chart.categories), 0.0
    if plot.area.height / count / (len(chart.series) + GAP) < style.size:
        (plot, widest), foot = _with_axis(plot), line + 8
    each = (plot.area.height - foot) / count
    labels = min(plot.area.width * 0.4, max(width_of(it, style) for it in chart.categories) + 1)
    lines = max(line_count(it, style, labels) for it in chart.categories)
    if lines * line > each or max(widest_word(it, style) for it in chart.categories) > labels:
        return None
    area = plot.area.inset(labels + 16, 0, widest, foot)
    is_crowded = not plot.shows_values and widest * 3 > area.width
    return None if is_crowded else replace(plot, area=area)


def _pie(plot: Plot) -> Plot | None:
    box, style, names = plot.area, plot.style, plot.chart.categories
    width = max(width_of(it, style) for it in names) + KEY * style.size
    height, rim = len(names) * style.size * 2.2, style.size * 3
    side = min(box.height - rim * 1.2, box.width - width - 2 * rim)
    if side < 120 or height > box.height:
        return None
    left, middle = box.x + (box.width - side - width) / 2, box.y + box.height / 2
    area = Box(left - rim / 2, middle - side / 2, side, side)
    return replace(
        plot, area=area, legend=Box(area.right + rim, middle - height / 2, width, height)
    )
