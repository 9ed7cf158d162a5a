"""Choosing a day from a month's calendar."""

from collections.abc import Callable
from datetime import date

from PySide6.QtCore import QDate, QPoint, Qt
from PySide6.QtGui import QColor, QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QMenu, QToolButton, QWidget, QWidgetAction

from nagori.widgets.icons import icon
from nagori.widgets.theme import px, theme


def pick_day(under: QWidget, day: date, picked: Callable[[date], object]) -> None:
    menu, tokens = QMenu(under), theme()
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    calendar = QCalendarWidget(menu)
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
        f"QTableView {{ border: none; selection-background-color: {tokens.accent};"
        f" selection-color: {tokens.on_accent}; }}"
        "QTableView::item { padding: 0; border: none; }"
        f"QTableView::item:selected {{ background: {tokens.accent}; color: {tokens.on_accent};"
        " border-radius: 6px; }"
    )

    def dim_other_months(year: int, month: int) -> None:
        faint, first = QTextCharFormat(), QDate(year, month, 1)
        faint.setForeground(QColor(tokens.muted))
        calendar.setDateTextFormat(QDate(), QTextCharFormat())
        for near in map(first.addDays, range(-7, 43)):
            if near.month() != month:
                calendar.setDateTextFormat(near, faint)

    dim_other_months(day.year, day.month)
    calendar.currentPageChanged.connect(dim_other_months)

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
