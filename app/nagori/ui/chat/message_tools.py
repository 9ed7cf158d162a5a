"""The things that can be done to a message, declared once for its buttons, menu and keys."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from nagori.domain.i18n import _
from nagori.store.chat import Chat
from nagori.ui.chat import intents
from nagori.ui.chat.message_body import INDENT, Shown
from nagori.ui.dates import time_of
from nagori.ui.dialogs.sent import show_sent
from nagori.ui.navigator import Navigator
from nagori.ui.pictures.actions import illustrate
from nagori.ui.trash.intents import erase_message
from nagori.widgets.buttons import IconButton, MenuItem, open_menu
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, Item, frame, row
from nagori.widgets.message_text import CopyButton


@dataclass(frozen=True)
class MessageTools:
    navigator: Navigator
    chat: Chat
    shown: Shown
    edit: Callable[[], None]

    def items(self) -> list[MenuItem]:
        navigator, chat, message = self.navigator, self.chat, self.shown.message
        run, about = navigator.run, (navigator, chat, message.id)
        is_reply, is_last = message.role == "assistant", self.shown.is_last
        again = _("Regenerate") if is_reply else _("Get a reply")
        chats = navigator.companion.chats
        hide = _("Show to the model") if message.hidden else _("Hide from the model")
        place = (navigator, chat.character, chat.id, message.id)
        has_words = bool(self.shown.text.strip())
        offered = [
            (
                is_reply or is_last,
                again,
                "regenerate",
                "",
                lambda: run(intents.regenerate(*about)),
            ),
            (is_reply and is_last, _("Continue"), "continue", "", self._go_on),
            (True, _("Copy"), "copy", "Ctrl+C", self._copy),
            (True, _("Edit"), "edit", "F2", self.edit),
            (is_reply and has_words, _("Read aloud"), "speaker", "", self._read_aloud),
            (
                not chat.is_fleeting,
                _("Make a picture of this…"),
                "picture",
                "",
                lambda: run(illustrate(navigator, chat, message)),
            ),
            (True, _("Branch from here"), "branch", "", lambda: run(intents.branch(*about))),
            (
                True,
                _("Branch into a new universe…"),
                "globe",
                "",
                lambda: run(intents.branch_out(*about)),
            ),
            (has_words, _("Remember this"), "pin", "", lambda: run(intents.remember(*place))),
            (
                not self.shown.is_forgotten,
                _("Forget this"),
                "forget",
                "",
                lambda: run(intents.forget(*place)),
            ),
            (bool(message.model), _("What was sent"), "eye", "", lambda: run(show_sent(*about))),
            (
                True,
                hide,
                "hide",
                "",
                lambda: run(chats.set_hidden(chat, message.id, not message.hidden)),
            ),
            (
                bool(message.attachments),
                _("Remove the attachments"),
                "file",
                "",
                lambda: run(intents.detach(*about)),
            ),
            (True, _("Delete"), "trash", "Del", lambda: run(intents.delete(*about))),
            (True, _("Erase for good…"), "forget", "", lambda: run(erase_message(*about))),
        ]
        items = [MenuItem(title, do, icon, key) for on, title, icon, key, do in offered if on]
        return [it for it in items if it.icon in _OFF_THE_RECORD or not chat.is_fleeting]

    def menu(self) -> list[MenuItem | None]:
        """The items, with a separator before those that make, remember and delete."""
        menu: list[MenuItem | None] = []
        for item in self.items():
            menu += [None] * (item.icon in _STARTS_A_GROUP) + [item]
        return menu

    def _go_on(self) -> None:
        self.navigator.run(intents.go_on(self.navigator, self.chat))

    def _read_aloud(self) -> None:
        self.navigator.run(self.navigator.speech.read_aloud(self.chat, self.shown.message))

    def _written(self) -> str:
        return self.navigator.companion.replies.shown(self.shown.message)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._written())

    def swipe(self, step: int) -> None:
        self.navigator.run(intents.swipe(self.navigator, self.chat, self.shown.message.id, step))

    def bar(self) -> QWidget:
        items = self.items()
        buttons = [self._button(item) for item in items if item.icon in _ON_THE_BAR]
        more: IconButton = IconButton("more", _("More"), lambda: open_menu(more, self.menu()))
        if self.shown.message.role == "user":
            when = label(time_of(self.shown.message.at), "caption")
            return frame(row(STRETCH, when, 4, *self._swipes(), *buttons, more, gap=4))
        return frame(row(INDENT - 5, *self._swipes(), *buttons, more, STRETCH, gap=4))

    def _button(self, item: MenuItem) -> IconButton:
        if item.icon != "copy":
            return IconButton(item.icon, item.title, item.run)
        button = CopyButton(item.title)
        button.content = self._written()
        return button

    def _swipes(self) -> list[Item]:
        alternatives = self.shown.alternatives
        if len(alternatives) < 2:
            return []
        at = alternatives.index(self.shown.message.id)
        back = IconButton("left", _("Previous alternative"), lambda: self.swipe(-1))
        back.setEnabled(at > 0)
        forward = IconButton("right", _("Next alternative"), lambda: self.swipe(1))
        return [row(back, label(f"{at + 1} / {len(alternatives)}", "caption"), forward, gap=0)]


_STARTS_A_GROUP = ("picture", "pin", "trash")
_ON_THE_BAR = ("regenerate", "continue", "copy", "edit")
_OFF_THE_RECORD = (*_ON_THE_BAR, "speaker", "hide", "file", "trash")
"""Those that write nothing to disk."""
