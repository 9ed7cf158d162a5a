"""Short notices that float in the lower right corner of a widget."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, QPoint, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QColor
from PySide6.QtWidgets import QFrame, QGraphicsDropShadowEffect, QWidget
from shiboken6 import isValid

from nagori.domain.i18n import _
from nagori.widgets.buttons import Button, IconButton
from nagori.widgets.labels import label
from nagori.widgets.layouts import discard, frame, row
from nagori.widgets.theme import px

MOST = 3
WIDEST = 380
BOTTOM = 150
"""Clear of the message box, which reaches the corner while the right panel is folded."""
MILLISECONDS = 8000
MILLISECONDS_PER_CHARACTER = 60
MOST_CHARACTERS = 900
_MOVES = {QEvent.Type.Resize, QEvent.Type.Move, QEvent.Type.Show}


class Toasts(QObject):
    def __init__(self, host: QWidget) -> None:
        super().__init__(host)
        self._host = host
        self.shown: dict[QFrame, str] = {}
        self._subjects: dict[QFrame, object] = {}
        self._kept_clear: QWidget | None = None
        host.installEventFilter(self)

    def keep_clear(self, controls: QWidget) -> None:
        """Stay above these. A click meant for a notice that just went would land on them."""
        self._kept_clear = controls
        controls.installEventFilter(self)

    def add(
        self,
        text: str,
        *,
        is_fault: bool = False,
        undo: Callable[[], object] | None = None,
        details: Callable[[], object] | None = None,
        about: object = None,
    ) -> None:
        """Show a notice for long enough to read it. `withdraw(about)` removes it sooner."""
        for old in [toast for toast, said in self.shown.items() if said == text]:
            self._remove(old)
        while len(self.shown) >= MOST:
            self._remove(next(iter(self.shown)))
        toast = self._make(text, is_fault, {_("Details"): details, _("Undo"): undo})
        self.shown[toast] = text
        self._arrange()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self._host, text))
        self._subjects[toast] = about
        reading = MILLISECONDS * (1 + is_fault) + MILLISECONDS_PER_CHARACTER * len(text)
        QTimer.singleShot(reading, toast, lambda: self._remove(toast))

    def withdraw(self, about: object) -> None:
        for toast in [toast for toast in self.shown if self._subjects[toast] is about]:
            self._remove(toast)

    def clear(self) -> None:
        for toast in list(self.shown):
            self._remove(toast)

    def _make(
        self, text: str, is_fault: bool, links: Mapping[str, Callable[[], object] | None]
    ) -> QFrame:
        words = label(text[:MOST_CHARACTERS], "fault" if is_fault else "", wrap=True)
        line = row(words, margins=(16, 8, 8, 8), gap=12, grow=words)
        toast = frame(line, "floating")
        shadow = QGraphicsDropShadowEffect(toast, blurRadius=24, color=QColor(0, 0, 0, 90))
        shadow.setOffset(0, 4)
        toast.setGraphicsEffect(shadow)
        for button in (Button(title, run, "link") for title, run in links.items() if run):
            button.clicked.connect(lambda: self._remove(toast))
            line.addWidget(button)
        line.addWidget(IconButton("close", _("Close"), lambda: self._remove(toast)))
        toast.setParent(self._host)
        return toast

    def _remove(self, toast: QFrame) -> None:
        if self.shown.pop(toast, None) is not None:
            del self._subjects[toast]
            discard(toast)
            self._arrange()

    def _floor(self) -> int:
        usual, controls = self._host.height() - BOTTOM, self._kept_clear
        if not (controls and isValid(controls) and controls.isVisibleTo(self._host)):
            return usual
        return min(usual, controls.mapTo(self._host, QPoint()).y())

    def _arrange(self) -> None:
        y = self._floor()
        for toast, text in reversed(self.shown.items()):
            links = max(1, len(toast.findChildren(Button)) - 1)
            wanted = toast.fontMetrics().horizontalAdvance(text) + 80 + px(60) * links
            width = min(wanted, px(WIDEST), self._host.width() - 32)
            height = toast.heightForWidth(width)
            y -= height + 8
            toast.setGeometry(self._host.width() - width - 12, y, width, height)
            toast.show()
            toast.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _MOVES and self.shown:
            self._arrange()
        return False
