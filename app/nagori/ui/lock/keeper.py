"""Locks and unlocks: at the start, on request, and when the user has been away."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QWindow
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget
from shiboken6 import isValid

from nagori.companion.events import SettingChanged
from nagori.companion.schedules.events import Arrived
from nagori.domain.i18n import _
from nagori.store.passcode import has_passcode
from nagori.ui.lock.actions import LOCK_NOW
from nagori.ui.lock.screen import LockScreen
from nagori.ui.navigator import Navigator
from nagori.ui.options import LOCK_AFTER
from nagori.widgets.curtain import Curtain
from nagori.widgets.layouts import discard

MINUTE_MILLISECONDS = 60_000
_SIGNS_OF_LIFE = {
    QEvent.Type.KeyPress,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseMove,
    QEvent.Type.TouchBegin,
    QEvent.Type.Wheel,
}


class LockKeeper(QObject):
    def __init__(self, app: QApplication, navigator: Navigator) -> None:
        super().__init__(navigator)
        self._navigator, self._companion = navigator, navigator.companion
        self._curtain = Curtain(app, self)
        self.screen: LockScreen | None = None
        self._last_used: QWidget | None = None
        self._absence = QTimer(self, singleShot=True)
        self._absence.timeout.connect(self._lock_if_away)
        app.focusWindowChanged.connect(self._watch)
        navigator.lock_wanted.connect(self.lock)
        navigator.closing.connect(self._close)
        navigator.listen(self, SettingChanged, self._follow_setting)
        navigator.listen(self, Arrived, lambda _event: self._mention_arrival())
        self._wait()

    def lock(self, *, is_unasked: bool = False) -> None:
        navigator = self._navigator
        if not navigator.is_locked and has_passcode(self._companion.home):
            self._absence.stop()
            navigator.is_locked = True
            self._curtain.fall()
            navigator.hushed.emit()
            navigator.run(navigator.dictation.stop())
            navigator.lock_changed.emit()
            if navigator.window.isVisible():
                # The user may be typing in another program, which must keep the keyboard.
                self._screen().showMinimized() if is_unasked else self.ask()

    def ask(self, reason: str = "") -> None:
        """Bring up the window that takes the passcode."""
        screen = self._screen()
        screen.explain(reason)
        screen.showNormal()
        screen.raise_()
        screen.activateWindow()

    def _mention_arrival(self) -> None:
        """A notification soon goes, and some desktops have none."""
        if self._navigator.is_locked:
            screen = self._screen()
            screen.explain(_("There is a new message. Unlock Nagori to read it."))
            if not screen.isVisible():
                screen.showMinimized()
            QApplication.alert(screen)

    def _screen(self) -> LockScreen:
        if not self.screen:
            self.screen = LockScreen(self._navigator)
            self.screen.opened.connect(self._unlock)
        return self.screen

    def _lock_if_away(self) -> None:
        if self._navigator.dictation.is_on:
            self._wait()
        else:
            self.lock(is_unasked=QApplication.activeWindow() is None)

    def _unlock(self) -> None:
        self._navigator.is_locked = False
        self._curtain.rise()
        self._put_screen_away()
        self._navigator.lock_changed.emit()
        self._return_to(self._last_used)
        self._wait()

    def _return_to(self, used: QWidget | None) -> None:
        """Or what was meant for an off-the-record chat would be typed into one that is kept."""
        main = self._navigator.window
        is_back = used is not None and isValid(used) and used.isVisible() and not used.isMinimized()
        front = used if is_back and isinstance(used, QMainWindow) else main
        if front is main or not main.isVisible():
            self._navigator.window_wanted.emit()
        if front is not main:
            front.raise_()
            front.activateWindow()

    def _put_screen_away(self) -> None:
        if self.screen:
            discard(self.screen)
            self.screen = None

    def _close(self) -> None:
        self._absence.stop()
        self._put_screen_away()

    def _follow_setting(self, event: SettingChanged) -> None:
        if event.key == LOCK_AFTER.key:
            self._wait()

    def _wait(self) -> None:
        minutes = int(self._companion.preferences.get(LOCK_AFTER))
        if minutes and not self._navigator.is_locked:
            self._absence.start(minutes * MINUTE_MILLISECONDS)
        else:
            self._absence.stop()

    def _watch(self, window: QWindow | None) -> None:
        # A filter on the whole app would call Python for each event of each widget.
        if window:
            window.installEventFilter(self)
        if (active := QApplication.activeWindow()) and not self._navigator.is_locked:
            self._last_used = (active.parentWidget() or active).window()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self._absence.isActive() and event.type() in _SIGNS_OF_LIFE:
            self._absence.start()
        # A dialog or an open menu blocks the window's shortcuts, and this one must always work.
        if event.type() == QEvent.Type.KeyPress and _is_lock_key(event):
            self.lock()
            return self._navigator.is_locked
        return False


def _is_lock_key(event: QEvent) -> bool:
    keys = QKeySequence(LOCK_NOW.shortcut)
    return isinstance(event, QKeyEvent) and QKeySequence(event.keyCombination()) == keys
