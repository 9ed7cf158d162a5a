"""Keeps the app's windows off the screen, while the code behind them goes on as if they showed."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QWidget
from shiboken6 import isValid

_OFF_SCREEN = Qt.WidgetAttribute.WA_DontShowOnScreen
_PASSING = (Qt.WindowType.Popup, Qt.WindowType.ToolTip)
_TRAY_PARTS = ("QSystemTrayIconSys", "QBalloonTip")


def mark_harmless(window: QWidget) -> None:
    """It shows nobody's words, and may stay in front of the curtain."""
    window.setProperty("harmless", True)


def _is_harmless(window: QWidget) -> bool:
    is_tray = any(map(window.inherits, _TRAY_PARTS))
    # Open menus are closed as the curtain falls, and then only the tray and the pet can open one.
    return is_tray or isinstance(window, QMenu) or bool(window.property("harmless"))


def _must_close(window: QWidget) -> bool:
    # An open list would take the passcode's keys, and the system draws its own file dialogs.
    return window.windowType() in _PASSING or isinstance(window, QFileDialog)


class Curtain(QObject):
    """Any window is hidden unless it is marked, so a new kind of window needs no thought."""

    def __init__(self, app: QApplication, parent: QObject) -> None:
        super().__init__(parent)
        self._app = app
        self._covered: list[QWidget] = []

    def fall(self) -> None:
        for window in self._app.topLevelWidgets():
            if window.isVisible() and _must_close(window):
                window.close()
            elif window.isVisible():
                self._cover(window)
        self._app.installEventFilter(self)

    def rise(self) -> None:
        self._app.removeEventFilter(self)
        covered, self._covered = list(filter(isValid, self._covered)), []
        for window in sorted(covered, key=_depth):
            window.setAttribute(_OFF_SCREEN, False)
            if window.isVisible():
                window.hide()
                window.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Qt sends this just before it puts a window on the screen.
        if event.type() == QEvent.Type.Show and isinstance(watched, QWidget) and watched.isWindow():
            self._cover(watched)
        return False

    def _cover(self, window: QWidget) -> None:
        if not (_is_harmless(window) or window.testAttribute(_OFF_SCREEN)):
            window.setAttribute(_OFF_SCREEN)
            self._covered.append(window)


def _depth(window: QWidget) -> int:
    """A dialog must come back after the window that it stands on."""
    parent = window.parentWidget()
    return 1 + _depth(parent.window()) if parent else 0
