"""The line of quick replies above the message box."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from nagori.companion.quick_replies import QuickRepliesChanged
from nagori.domain.i18n import _
from nagori.domain.quick_replies import QuickReply, with_input
from nagori.memory.excerpt import excerpt
from nagori.ui.chat.composer import Composer
from nagori.ui.navigator import Navigator
from nagori.ui.stage.actions import edit_quick_replies
from nagori.widgets.buttons import Button, IconButton, MenuItem, open_menu
from nagori.widgets.icons import icon
from nagori.widgets.labels import tip
from nagori.widgets.layouts import discard
from nagori.widgets.theme import px

MOST_BUTTONS = 16
LONGEST_TITLE = 28
_HEIGHT, _GAP = 28, 6


class QuickBar(QWidget):
    """Those that do not fit are in its menu."""

    def __init__(self, navigator: Navigator, composer: Composer) -> None:
        super().__init__()
        self._navigator, self._composer = navigator, composer
        self._replies: list[QuickReply] = []
        self._buttons: list[Button] = []
        self._more = IconButton("more", _("More quick replies"), self._open_menu)
        self._more.setParent(self)
        self.setFixedHeight(px(_HEIGHT))
        self.hide()

    def follow(self) -> None:
        """Call it once the bar is in its layout."""
        self._navigator.redraw_on(self, self._redraw, QuickRepliesChanged)

    def _redraw(self) -> None:
        chat, quick = self._navigator.chat, self._navigator.companion.quick_replies
        replies = [] if chat is None else quick.offered(chat.character)
        if replies != self._replies:
            for button in self._buttons:
                discard(button)
            self._replies = replies
            self._buttons = [self._button(it) for it in replies[:MOST_BUTTONS]]
            self.setVisible(bool(replies))
            self._flow()

    def _button(self, reply: QuickReply) -> Button:
        button = Button(excerpt(reply.title, (), LONGEST_TITLE), partial(self._use, reply), "chip")
        button.setToolTip(tip(reply.text[:400]))
        if not reply.sends:
            button.setIcon(icon("edit", size=12))
            button.setIconSize(QSize(12, 12))
        button.setParent(self)
        return button

    def _flow(self) -> None:
        x, room = 0, self.width() - 26 - _GAP
        for button in self._buttons:
            width = button.sizeHint().width()
            button.setGeometry(x, 0, width, self.height())
            button.setVisible(x + width <= room)
            x += width + _GAP
        last = max((it.geometry().right() for it in self._buttons if not it.isHidden()), default=0)
        self._more.setGeometry(last + _GAP, (self.height() - 26) // 2, 26, 26)

    def _items(self) -> list[MenuItem | None]:
        rest = self._replies[sum(not it.isHidden() for it in self._buttons) :]
        items = [
            MenuItem(excerpt(it.title, (), 60), partial(self._use, it), "" if it.sends else "edit")
            for it in rest
        ]
        edit = MenuItem(_("Quick replies…"), self._edit, "bolt")
        return [*items, None, edit]

    def _open_menu(self) -> None:
        open_menu(self._more, self._items())

    def _edit(self) -> None:
        self._navigator.run(edit_quick_replies(self._navigator))

    def _use(self, reply: QuickReply) -> None:
        composer, box = self._composer, self._composer.box
        parts, sends = with_input(reply.text, box.text), reply.sends and not _holds_shift()
        # A message's macros run when it is sent. For the box they are filled in now, to be read,
        # unless they touch a variable, which must change only once and for good.
        if not sends and "var::" not in reply.text.lower():
            parts[::2] = map(self._navigator.display.expander(), parts[::2])
        text = "".join(parts)
        if reply.takes_input:
            box.selectAll()
            box.insertPlainText(text.strip() if sends else text.lstrip())
            if sends:
                composer.send()
        elif sends:
            composer.send_aside(text)
        else:
            box.insertPlainText(text)
        box.setFocus()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        open_menu(self, self._items()[-1:], event.globalPos())

    def showEvent(self, event: QShowEvent) -> None:
        self._flow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._flow()


def _holds_shift() -> bool:
    return bool(QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier)
