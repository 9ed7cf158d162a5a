"""Two small charts: a stacked meter and a calendar of activity."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from nagori.widgets.labels import tip
from nagori.widgets.theme import theme

_PITCH, _CELL = 13, 10


class Meter(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._shares: Sequence[tuple[str, float]] = ()
        self.setAccessibleName(name)
        self.setFixedHeight(6)

    def show_shares(self, shares: Sequence[tuple[str, float]]) -> None:
        """Each is a colour and its part of the whole."""
        self._shares = shares
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        x, bars = 0.0, [(theme().track, float(self.width()))]
        for colour, share in self._shares:
            x = min(self.width(), x + max(share * self.width(), 3 * bool(share)))
            bars.insert(1, (colour, x))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, end in bars:
                bar = QPainterPath()
                bar.addRoundedRect(QRectF(0, 0, end, self.height()), 3, 3)
                painter.fillPath(bar, QColor(colour))


class Calendar(QWidget):
    """A column for each week, as many as fit, ending with the last day that has a count."""

    def __init__(self, name: str, describe: Callable[[date, int], str]) -> None:
        super().__init__()
        self._counts: Mapping[date, int] = {}
        self._last = date.today()
        self._describe = describe
        self.setAccessibleName(name)
        self.setFixedHeight(7 * _PITCH)
        self.setMouseTracking(True)

    def show_counts(self, counts: Mapping[date, int]) -> None:
        self._counts, self._last = counts, max(counts, default=date.today())
        self.update()

    def _weeks(self) -> int:
        return max(1, (self.width() + _PITCH - _CELL) // _PITCH)

    def _day(self, week: int, weekday: int) -> date:
        back = 7 * (self._weeks() - 1 - week) + self._last.weekday() - weekday
        return self._last - timedelta(days=min(back, self._last.toordinal() - 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        busiest = max(self._counts.values(), default=1)
        pitch = (self.width() - _CELL) / max(1, self._weeks() - 1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for week in range(self._weeks()):
                for weekday in range(7):
                    count = self._counts.get(self._day(week, weekday), 0)
                    colour = QColor(theme().accent if count else theme().line)
                    colour.setAlphaF(0.3 + 0.7 * (count / busiest) ** 0.5 if count else 1)
                    painter.setBrush(colour)
                    cell = QRectF(round(week * pitch), weekday * _PITCH, _CELL, _CELL)
                    painter.drawRoundedRect(cell, 2.5, 2.5)

    def day_at(self, point: QPointF) -> date:
        return self._day(int(point.x() * self._weeks() / self.width()), int(point.y() / _PITCH))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        day = self.day_at(event.position())
        self.setToolTip(tip(self._describe(day, self._counts.get(day, 0))))
