"""The button in the composer that shows a chat's mode, and changes it."""

from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any, get_args

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from nagori.companion.events import ChatChanged, DocumentsChanged
from nagori.companion.modes.standing import kept_shifts, mode_of
from nagori.domain.chat import Mode
from nagori.domain.i18n import N_, _
from nagori.domain.modes import MODE_TITLES
from nagori.store.chat import Chat
from nagori.ui.modes.actions import EDIT, UNTIL_DONE
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button, MenuItem, literal, open_menu
from nagori.widgets.icons import icon
from nagori.widgets.labels import tip
from nagori.widgets.theme import px

WIDEST_NAME = 110
_ICONS = {"chat": "chat", "code": "terminal", "work": "note"}
_PURPOSES = {
    "chat": N_("For talking."),
    "code": N_("For working on a project's files."),
    "work": N_("For research, documents and slide decks."),
}


class ModePicker(Button):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__("", lambda: navigator.run(self._open(), self), "tool")
        self._navigator = navigator
        self.setAccessibleName(_("Mode"))
        navigator.redraw_on(self, self._redraw, ChatChanged, DocumentsChanged)

    def _redraw(self) -> None:
        chat = self._navigator.chat
        mode = "chat" if chat is None else mode_of(chat)
        self.setIcon(icon(_ICONS[mode]))
        if self.parent():
            self.setHidden(self._navigator.is_in_scene)
        # The other modes are there for their tools, which an off-the-record chat lacks.
        if chat is not None and chat.is_fleeting:
            self.hide()
        if chat is not None and kept_shifts(chat):
            self._navigator.run(self._name_sub_mode(), self)
        else:
            self._show(_(MODE_TITLES[mode]), f"{_('Mode')}\n{_(_PURPOSES[mode])}")

    async def _name_sub_mode(self) -> None:
        modes = self._navigator.companion.modes
        await modes.load()
        chat = self._navigator.chat
        if chat is not None and (sub_mode := modes.duty(chat).sub_mode):
            whole = f"{_(MODE_TITLES[mode_of(chat)])} · {sub_mode.name}\n{sub_mode.description}"
            self._show(sub_mode.name, whole.strip())

    def _show(self, name: str, about: str) -> None:
        short = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, px(WIDEST_NAME))
        self.setText(literal(short))
        self.setAccessibleDescription(name)
        self.setToolTip(tip(about))

    async def _open(self) -> None:
        await self._navigator.companion.modes.load()
        if (chat := self._navigator.chat) is not None:
            menu = open_menu(self, self._items(chat))
            menu.move(self.mapToGlobal(QPoint(0, -menu.height() - 4)))
            self._explain(menu)

    def _explain(self, menu: QMenu) -> None:
        about = {
            literal(it.name): it.description for it in self._navigator.companion.modes.sub_modes.all
        }
        about |= {_(MODE_TITLES[mode]): _(purpose) for mode, purpose in _PURPOSES.items()}
        menu.setToolTipsVisible(True)
        for action in menu.actions():
            action.setToolTip(tip(about.get(action.text(), "")))

    def _items(self, chat: Chat) -> list[MenuItem | None]:
        navigator, modes, mode = self._navigator, self._navigator.companion.modes, mode_of(chat)
        duty, is_idle = modes.duty(chat), chat.id not in navigator.companion.replies.live
        present = duty.sub_mode.id if duty.sub_mode else ""

        def item(
            title: str, is_on: bool, change: Callable[..., Coroutine[Any, Any, None]], *to: str
        ) -> MenuItem:
            def run() -> object:
                # What is typed next is meant for the model, not for a file that had the focus.
                navigator.composer_wanted.emit()
                return navigator.run(change(chat, *to))

            return MenuItem(title, run, "check" * is_on, enabled=is_idle)

        items: list[MenuItem | None] = [
            item(_(MODE_TITLES[it]), it == mode, modes.choose, it) for it in get_args(Mode)
        ]
        if mode == "chat":
            return items
        items += [None, item(_("No sub-mode"), not present, modes.choose, mode)]
        for it in modes.offered_in(mode):
            items.append(item(it.name, it.id == present, modes.choose, mode, it.id))
        flows = [item(it.name, False, modes.begin_flow, it.id) for it in modes.flows_for(chat)]
        starting = MenuItem(_("Start a flow"), lambda: None, "branch", "", False, flows)
        looping = replace(UNTIL_DONE.item(navigator), icon="check" * duty.until_done)
        return [*items, None, starting, looping, EDIT.item(navigator)]
