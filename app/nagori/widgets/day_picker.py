"""Choosing a day from a month's calendar."""

from collections.abc import Callable
from datetime import date

from PySide6.QtCore import QDate, QPoint, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QMenu, QToolButton, QWidget, QWidgetAction

from nagori.widgets.icons import icon
from nagori.widgets.theme import px, theme


class _Month(QCalendarWidget):
    def paintCell(self, painter: QPainter, rect: QRect, day: QDate) -> None:
        """The style sheet would give every day one colour."""
        tokens, is_chosen = theme(), day == self.selectedDate()
        ink = tokens.text if day.month() == self.monthShown() else tokens.muted
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(rect, QColor(tokens.raised))
        if is_chosen:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(tokens.accent))
            painter.drawRoundedRect(rect.adjusted(2, 1, -2, -1), 6, 6)
        painter.setPen(QColor(tokens.on_accent if is_chosen else ink))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, str(day.day()))
        painter.restore()


def pick_day(under: QWidget, day: date, picked: Callable[[date], object]) -> None:
    menu, tokens = QMenu(under), theme()
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    calendar = _Month(menu)
    calendar.setDateRange(QDate(1900, 1, 1), QDate(2100, 12, 31))
    calendar.setSelectedDate(QDate(day.year, day.month, day.day))
    calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
    calendar.setMinimumSize(px(300), px(240))
    for weekend in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
        calendar.setWeekdayTextFormat(weekend, QTextCharFormat())
    for name, arrow in (("prevmonth", "left"), ("nextmonth", "right")):
        if button := calendar.findChild(QToolButton, f"qt_calendar_{name}"):
            button.setIcon(icon(arrow))
    calendar.setStyleSheet(
        f"QWidget {{ background: {tokens.raised}; alternate-background-color: {tokens.raised}; }}"
        f"QToolButton {{ color: {tokens.text}; border: none; padding: 6px; }}"
        "QToolButton::menu-indicator { image: none; }"
        "QTableView, QTableView::item { padding: 0; border: none; }"
    )

    def take(chosen: QDate) -> None:
        menu.close()
        picked(date(chosen.year(), chosen.month(), chosen.day()))

    calendar.clicked.connect(take)
    calendar.activated.connect(take)
    holder = QWidgetAction(menu)
    holder.setDefaultWidget(calendar)
    menu.addAction(holder)
    menu.popup(under.mapToGlobal(QPoint(0, under.height())))
    calendar.setFocus()
