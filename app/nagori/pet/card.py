"""The small card under the pet: its message box, microphone, menu and the sign of watching."""

from PySide6.QtCore import QPoint, QRectF, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QWidget

from nagori.domain.i18n import _
from nagori.pet.floating import float_over_all, paint_glass, rounded
from nagori.senses.hearing.spelling import gap_between
from nagori.widgets.buttons import IconButton
from nagori.widgets.icons import icon
from nagori.widgets.inputs import line_edit
from nagori.widgets.labels import icon_label, tip
from nagori.widgets.layouts import row
from nagori.widgets.theme import theme

WIDTH, HEIGHT = 288, 40
MOST_ECHOED = 300


class Card(QWidget):
    sent = Signal()
    stopped = Signal()
    dictation_wanted = Signal()
    menu_wanted = Signal(QPoint)

    def __init__(self) -> None:
        super().__init__()
        float_over_all(self, "Nagori card", takes_keys=True)
        self.setFixedSize(WIDTH, HEIGHT)
        self._is_stop = False
        self.has_dictation = False
        """Whether spoken words wait in the box."""
        self.box = line_edit(_("Message"))
        self.box.setProperty("kind", "bare")
        self.setFocusProxy(self.box)
        self.box.returnPressed.connect(self.sent)
        self.eye = icon_label("eye", theme().danger)
        self.eye.setToolTip(tip(_("The screen is being watched")))
        self.eye.setAccessibleName(_("The screen is being watched"))
        self._microphone = IconButton("microphone", _("Dictate"), self.dictation_wanted.emit)
        self._menu = IconButton("more", _("Pet menu"), self._open_menu)
        self._send = IconButton("arrow-up", _("Send"), self._send_or_stop, "send")
        parts = (self.eye, 4, self.box, self._microphone, self._menu, 2, self._send)
        self.setLayout(row(*parts, gap=2, margins=(12, 0, 5, 0), grow=self.box))

    def show_state(
        self, name: str, *, is_replying: bool, is_speaking: bool, is_listening: bool, is_deaf: bool
    ) -> None:
        has_text = bool(self.box.text().strip())
        self.has_dictation &= has_text
        # A message can be sent over speech, but not over a reply.
        is_stop = is_replying or (is_speaking and not has_text)
        if is_stop != self._is_stop:
            self._send.become(*(("stop", _("Stop")) if is_stop else ("arrow-up", _("Send"))))
        self._is_stop = is_stop
        self._microphone.setIcon(icon("microphone", theme().danger if is_listening else ""))
        hint = _("Replying…") if is_replying else _("Talk to {name}").format(name=name)
        if is_listening:
            hint = _("Microphone paused") if is_deaf else _("Listening…")
        self.box.setPlaceholderText(hint)

    @property
    def unseen_words(self) -> str:
        """Dictation that the box is too narrow for. It should be checked before it is sent."""
        text = self.box.text()
        is_cut = self.box.fontMetrics().horizontalAdvance(text) > self.box.width()
        if not (self.has_dictation and is_cut):
            return ""
        return f"“{'…' * (len(text) > MOST_ECHOED)}{text[-MOST_ECHOED:]}”"

    def take_dictation(self, words: str) -> None:
        self.has_dictation = True
        before = self.box.text()[: self.box.cursorPosition()]
        self.box.insert(gap_between(before, words) + words)

    def _send_or_stop(self) -> None:
        (self.stopped if self._is_stop else self.sent).emit()

    def _open_menu(self) -> None:
        self.menu_wanted.emit(self._menu.mapToGlobal(self._menu.rect().bottomLeft()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.stopped.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        # It may be the only way to the menu, so Alt+F4 must not take it away.
        event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        shape = rounded(QRectF(self.rect().adjusted(-1, -1, 1, 1)), HEIGHT / 2 + 1)
        self.setMask(QRegion(shape.toFillPolygon().toPolygon()))

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_glass(self, rounded(QRectF(self.rect()), HEIGHT / 2))
