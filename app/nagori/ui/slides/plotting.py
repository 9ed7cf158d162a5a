"""A chart in the preview, in the places that the file gives its parts."""

import cmath
import math
from dataclasses import replace

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPen

from nagori.slides.charts import AXIS_STRENGTH, GRID_STRENGTH
from nagori.slides.measuring import width_of
from nagori.slides.plots import GAP, KEY, figure, names_in_legend
from nagori.slides.shapes import Plot
from nagori.ui.slides.ink import Align, Ink

_WIDE = 400
"""Room for a label that does not wrap."""


def draw_plot(ink: Ink, plot: Plot) -> None:
    corner = Align.AlignLeft | Align.AlignTop
    ink.label(plot.chart.unit, replace(plot.style, colour="tx2"), QRectF(*plot.slot.box), corner)
    _legend(ink, plot)
    if plot.chart.kind == "pie":
        _pie(ink, plot)
        return
    _axes(ink, plot)
    for at in range(len(plot.chart.series)):
        (_line if plot.chart.kind == "line" else _bars)(ink, plot, at)


def _accent(at: int) -> str:
    return f"accent{at + 1}"


def _point(plot: Plot, place: float, value: float) -> QPointF:
    """`place` counts categories from the start of their axis."""
    x, y, width, height = plot.area
    along = place / len(plot.chart.categories)
    up = (value - plot.ticks[0]) / (plot.ticks[-1] - plot.ticks[0])
    if plot.chart.kind == "bar":
        return QPointF(x + up * width, y + along * height)
    return QPointF(x + along * width, y + (1 - up) * height)


def _beside(ink: Ink, plot: Plot, text: str, at: QPointF, side: str, room: float = _WIDE) -> None:
    box, align = {
        "above": (QRectF(-room / 2, -84, room, 80), Align.AlignHCenter | Align.AlignBottom),
        "below": (QRectF(-room / 2, 6, room, 80), Align.AlignHCenter | Align.AlignTop),
        "left": (QRectF(-room - 8, -40, room, 80), Align.AlignRight | Align.AlignVCenter),
        "right": (QRectF(6, -40, room, 80), Align.AlignLeft | Align.AlignVCenter),
    }[side]
    ink.label(text, plot.style, box.translated(at), align)


def _axes(ink: Ink, plot: Plot) -> None:
    count, is_lying = len(plot.chart.categories), plot.chart.kind == "bar"
    for tick in () if plot.shows_values else plot.ticks:
        start, end = _point(plot, 0, tick), _point(plot, count, tick)
        ink.rule(QLineF(start, end), "tx2", GRID_STRENGTH)
        at, side = (end, "below") if is_lying else (start, "left")
        _beside(ink, plot, figure(tick, plot.decimals), at, side)
    ink.rule(QLineF(_point(plot, 0, 0), _point(plot, count, 0)), "tx2", AXIS_STRENGTH)
    room = plot.area.x - plot.slot.box.x - 8 if is_lying else plot.area.width / count * plot.every
    for place in range(0, count, plot.every):
        at, side = _point(plot, place + 0.5, plot.ticks[0]), "left" if is_lying else "below"
        _beside(ink, plot, plot.chart.categories[place], at, side, room)


def _bars(ink: Ink, plot: Plot, series: int) -> None:
    width = 1 / (len(plot.chart.series) + GAP)
    sides = ("right", "left") if plot.chart.kind == "bar" else ("above", "below")
    for place, value in enumerate(plot.chart.series[series].values):
        if value is None:
            continue
        start = place + (GAP / 2 + series) * width
        bar = QRectF(_point(plot, start, 0), _point(plot, start + width, value)).normalized()
        ink.painter.fillRect(bar, ink.colour(_accent(series)))
        if plot.shows_values:
            end = _point(plot, start + width / 2, value)
            _beside(ink, plot, figure(value, plot.decimals), end, sides[value < 0])


def _line(ink: Ink, plot: Plot, series: int) -> None:
    last = None
    for place, value in enumerate(plot.chart.series[series].values):
        if value is None:
            last = None
            continue
        point = _point(plot, place + 0.5, value)
        ink.rule(QLineF(point if last is None else last, point), _accent(series), weight=3)
        ink.painter.setBrush(ink.colour(_accent(series)))
        ink.painter.drawEllipse(last := point, 2.5, 2.5)
        if plot.shows_values:
            _beside(ink, plot, figure(value, plot.decimals), point, "above")


def _pie(ink: Ink, plot: Plot) -> None:
    values, disc = [it or 0 for it in plot.chart.series[0].values], QRectF(*plot.area)
    turned = 0.0
    for at, share in enumerate(it / sum(values) for it in values):
        ink.painter.setPen(QPen(ink.colour("bg1"), 2))
        ink.painter.setBrush(ink.colour(_accent(at)))
        # Qt counts sixteenths of a degree, against the clock from three.
        ink.painter.drawPie(disc, round((0.25 - turned) * 5760), round(-share * 5760))
        angle = (turned + share / 2 - 0.25) * math.tau
        out = cmath.rect(disc.width() / 2 + plot.style.size * 1.4, angle)
        box = QRectF(out.real - 50, out.imag - 20, 100, 40).translated(disc.center())
        ink.label(f"{share:.0%}", plot.style, box, Align.AlignCenter)
        turned += share


def _legend(ink: Ink, plot: Plot) -> None:
    if not (box := plot.legend):
        return
    names, size = names_in_legend(plot.chart), plot.style.size
    entry = max(width_of(it, plot.style) for it in names) + KEY * size
    across = (
        1 if plot.chart.kind == "pie" else max(1, min(len(names), int(box.width / entry + 0.01)))
    )
    width, height = box.width / across, box.height / math.ceil(len(names) / across)
    for at, name in enumerate(names):
        key = QPointF(box.x + at % across * width + size, box.y + (at // across + 0.5) * height)
        ink.painter.setPen(Qt.PenStyle.NoPen)
        ink.painter.setBrush(ink.colour(_accent(at)))
        ink.painter.drawRect(QRectF(-8, -4, 8, 8).translated(key))
        _beside(ink, plot, name, key, "right")
