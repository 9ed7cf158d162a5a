"""Short notices that float at the top of a widget."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QColor
from PySide6.QtWidgets import QFrame, QGraphicsDropShadowEffect, QWidget

from nagori.domain.i18n import _
from nagori.widgets.buttons import Button, IconButton
from nagori.widgets.labels import label
from nagori.widgets.layouts import discard, frame, row

MOST = 3
WIDEST = 560
TOP = 60
MILLISECONDS = 8000
MOST_CHARACTERS = 900


class Toasts(QObject):
    def __init__(self, host: QWidget) -> None:
        super().__init__(host)
        self._host = host
        self.shown: dict[QFrame, str] = {}
        host.installEventFilter(self)

    def add(
        self, text: str, *, is_fault: bool = False, undo: Callable[[], object] | None = None
    ) -> None:
        """A fault stays until it is closed; anything else leaves by itself."""
        for old in [toast for toast, said in self.shown.items() if said == text]:
            self._remove(old)
        while len(self.shown) >= MOST:
            self._remove(next(iter(self.shown)))
        toast = self._make(text, is_fault, undo)
        self.shown[toast] = text
        self._arrange()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self._host, text))
        if not is_fault:
            QTimer.singleShot(MILLISECONDS, toast, lambda: self._remove(toast))

    def _make(self, text: str, is_fault: bool, undo: Callable[[], object] | None) -> QFrame:
        words = label(text[:MOST_CHARACTERS], "fault" if is_fault else "", wrap=True)
        line = row(words, margins=(16, 8, 8, 8), gap=12, grow=words)
        toast = frame(line, "floating")
        shadow = QGraphicsDropShadowEffect(toast, blurRadius=24, color=QColor(0, 0, 0, 90))
        shadow.setOffset(0, 4)
        toast.setGraphicsEffect(shadow)
        if undo:
            button = Button(_("Undo"), undo, "link")
            button.clicked.connect(lambda: self._remove(toast))
            line.addWidget(button)
        line.addWidget(IconButton("close", _("Close"), lambda: self._remove(toast)))
        toast.setParent(self._host)
        return toast

    def _remove(self, toast: QFrame) -> None:
        if self.shown.pop(toast, None) is not None:
            discard(toast)
            self._arrange()

    def _arrange(self) -> None:
        y = TOP
        for toast, text in self.shown.items():
            wanted = toast.fontMetrics().horizontalAdvance(text) + 140
            width = min(wanted, WIDEST, self._host.width() - 32)
            toast.setGeometry(
                (self._host.width() - width) // 2, y, width, toast.heightForWidth(width)
            )
            toast.show()
            toast.raise_()
            y += toast.height() + 8

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._arrange()
        return False
