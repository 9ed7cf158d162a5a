"""Sections of a side panel that remember whether they are folded."""

from PySide6.QtWidgets import QWidget

from nagori.ui.navigator import Navigator
from nagori.widgets.folds import Section


def section(
    navigator: Navigator,
    name: str,
    title: str,
    body: QWidget,
    tool: QWidget | None = None,
) -> Section:
    desk = navigator.companion.desk

    def remember(is_open: bool) -> None:
        desk.layout.open[name] = is_open
        desk.keep_layout()

    made = Section(title, body, is_open=desk.layout.open.get(name, True), tool=tool)
    made.toggled.connect(remember)
    return made
