"""A calendar of activity: a column for each week, as many as fit."""

from collections.abc import Callable, Mapping, Set
from datetime import date

from PySide6.QtCore import QLocale, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from nagori.widgets.labels import tip
from nagori.widgets.theme import sized, theme

_PITCH, _CELL = 13, 10
_EDGE = 2
"""Room for the ring around the chosen day."""
_MONTHS = 16
_STEPS = {Qt.Key.Key_Left: -7, Qt.Key.Key_Right: 7, Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


def _day(ordinal: int) -> date:
    return date.fromordinal(min(max(1, ordinal), date.max.toordinal()))


class Calendar(QWidget):
    """A day's colour shows its count, and a dot that it is noted."""

    picked = Signal(object)
    turned = Signal()

    def __init__(self, name: str, describe: Callable[[date, int], str]) -> None:
        super().__init__()
        self.chosen: date | None = None
        self._counts: Mapping[date, int] = {}
        self._noted: Set[date] = frozenset()
        self._first = self._last = date.today()
        self._weeks_back = 0
        self._describe = describe
        self.setAccessibleName(name)
        self.setFixedHeight(7 * _PITCH + _EDGE + _MONTHS)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_counts(self, counts: Mapping[date, int], noted: Set[date]) -> None:
        days = counts.keys() | noted or {date.today()}
        self._counts, self._noted, self._first, self._last = counts, noted, min(days), max(days)
        self.turn(0)

    def choose(self, day: date | None) -> None:
        self.chosen = day
        if day and not self._day_in(0, 0) <= day <= self._day_in(self._weeks() - 1, 6):
            self._weeks_back = (self._last - day).days // 7 - self._weeks() // 2
        self.turn(0)

    def can_turn(self, direction: int) -> bool:
        return self._weeks_back > 0 if direction > 0 else self._day_in(0, 0) > self._first

    def turn(self, direction: int) -> None:
        """Go a page of weeks on, or back."""
        most = (self._last - self._first).days // 7 + 2 - self._weeks()
        self._weeks_back = max(0, min(most, self._weeks_back - direction * self._weeks()))
        self.update()
        self.turned.emit()

    def _weeks(self) -> int:
        return max(2, (self.width() - 2 * _EDGE + _PITCH - _CELL) // _PITCH)

    def _day_in(self, week: int, weekday: int) -> date:
        weeks = self._weeks() - 1 - week + self._weeks_back
        return _day(self._last.toordinal() - 7 * weeks - self._last.weekday() + weekday)

    def _cell(self, week: int, weekday: int) -> QRectF:
        pitch = (self.width() - 2 * _EDGE - _CELL) / (self._weeks() - 1)
        return QRectF(_EDGE + round(week * pitch), _EDGE + weekday * _PITCH, _CELL, _CELL)

    def day_at(self, point: QPointF) -> date:
        week = int(point.x() * self._weeks() / self.width())
        return self._day_in(week, min(6, int(point.y() / _PITCH)))

    def paintEvent(self, event: QPaintEvent) -> None:
        busiest = max(self._counts.values(), default=1)
        ringed = self.chosen or (self._last if self.hasFocus() else None)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(sized(self.font(), 11))
            for week in range(self._weeks()):
                self._paint_month(painter, week)
                for weekday in range(7):
                    day, cell = self._day_in(week, weekday), self._cell(week, weekday)
                    self._paint_day(painter, day, cell, busiest)
                    if day == ringed:
                        ring = QColor(theme().accent if self.hasFocus() else theme().text)
                        painter.setPen(QPen(ring, 1.5))
                        painter.setBrush(Qt.BrushStyle.NoBrush)
                        painter.drawRoundedRect(cell.adjusted(-1, -1, 1, 1), 3, 3)

    def _paint_day(self, painter: QPainter, day: date, cell: QRectF, busiest: int) -> None:
        tokens, count = theme(), self._counts.get(day, 0)
        colour = QColor(tokens.accent if count else tokens.line)
        colour.setAlphaF(0.25 + 0.75 * (count / busiest) ** 0.75 if count else 1)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(cell, 2.5, 2.5)
        if day in self._noted:
            dot = QColor(tokens.surface if count else tokens.accent)
            dot.setAlphaF(0.6)
            painter.setBrush(dot)
            painter.drawEllipse(cell.center(), 1.2, 1.2)

    def _paint_month(self, painter: QPainter, week: int) -> None:
        day = self._day_in(week, 6)
        if day.day <= 7 and week < self._weeks() - 2:
            month = QLocale().standaloneMonthName(day.month, QLocale.FormatType.ShortFormat)
            painter.setPen(QColor(theme().muted))
            place = QPointF(self._cell(week, 0).x(), self.height() - 3)
            painter.drawText(place, str(day.year) if day.month == 1 else month)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.turn(0)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        day = self.day_at(event.position())
        self.setToolTip(tip(self._describe(day, self._counts.get(day, 0))))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(self.day_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            self.picked.emit(_day(self.chosen.toordinal() + step) if self.chosen else self._last)
        else:
            event.ignore()
