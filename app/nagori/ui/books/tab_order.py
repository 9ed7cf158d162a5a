"""Tab order that follows the layout. Qt's own follows the order in which controls were made."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget


def order_tabs(window: QWidget) -> None:
    for first, second in pairwise(_stops(window)):
        QWidget.setTabOrder(first, second)


def _stops(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(part, QLayout):
        for at in range(part.count()):
            if item := part.itemAt(at):
                yield from _stops(item.widget() or item.layout())
    elif isinstance(part, QScrollArea):
        yield from _stops(part.widget())
    elif part and part.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield part
    elif part:
        yield from _stops(part.layout())
