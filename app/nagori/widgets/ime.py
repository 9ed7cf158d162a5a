"""Keeps the Enter that confirms input-method text from also sending or submitting it."""

import time

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from nagori.widgets.buttons import ENTER_KEYS

SAME_KEYSTROKE_SECONDS = 0.04
"""Some input methods commit their text and then pass the Enter on; nobody presses twice so fast."""


class ImeGuard(QObject):
    """Follows the focus, so it covers every box without seeing every event of the app."""

    def __init__(self, app: QApplication, parent: QObject) -> None:
        super().__init__(parent)
        self._composing = False
        self._committed_at = 0.0
        app.focusChanged.connect(self._follow)

    def _follow(self, old: QWidget | None, new: QWidget | None) -> None:
        self._composing = False
        if old:
            old.removeEventFilter(self)
        if new:
            new.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QInputMethodEvent):
            if self._composing and not event.preeditString():
                self._committed_at = time.monotonic()
            self._composing = bool(event.preeditString())
        elif isinstance(event, QKeyEvent) and event.key() in ENTER_KEYS:
            just_committed = time.monotonic() - self._committed_at < SAME_KEYSTROKE_SECONDS
            if self._composing or just_committed:
                event.accept()
                return True
        return False
