"""The centre surface: its tabs, and the page that they choose."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from nagori.companion.events import CharactersChanged, ChatChanged, SettingChanged
from nagori.companion.options import SOURCE
from nagori.domain.chat import MAIN_UNIVERSE
from nagori.domain.i18n import _
from nagori.ui.actions import ACTIONS, menu_items
from nagori.ui.chat.page import ChatPage
from nagori.ui.library_intents import title_of
from nagori.ui.memory.page import MemoryPage
from nagori.ui.navigator import Navigator, Page
from nagori.ui.welcome import Welcome
from nagori.widgets.buttons import Button, IconButton, key_name, open_menu
from nagori.widgets.labels import ShortLabel, icon_label, tip
from nagori.widgets.layouts import STRETCH, Item, column, row, rule

_PAGES: dict[Page, Callable[[Navigator], QWidget]] = {
    "chat": ChatPage,
    "memory": MemoryPage,
    "welcome": Welcome,
}


class Centre(QFrame):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        self.setProperty("kind", "surface")
        self.pages: dict[Page, QWidget] = {}
        self._stack = QStackedWidget()
        self._title = ShortLabel(kind="caption")
        self._title.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._tabs = {
            "chat": self._tab("chat", _("Chat")),
            "memory": self._tab("memory", _("Memory")),
        }
        self._globe = icon_label("globe")
        more: IconButton = IconButton(
            "more", _("Chat menu"), lambda: open_menu(more, menu_items(navigator, "chat"))
        )
        left, find, right = map(self._button, ("left-panel", "find", "right-panel"))
        self._chat_tools = (find, more)
        title = row(self._globe, self._title, gap=6)
        parts: tuple[Item, ...] = (left, *self._tabs.values(), STRETCH, title, 4, find, more, right)
        header = row(*parts, gap=4, margins=(10, 7))
        self.setLayout(column(header, rule(), self._stack, gap=0, grow=self._stack))
        navigator.page_changed.connect(self.show_page)
        navigator.listen(self, SettingChanged, self._leave_welcome)
        navigator.redraw_on(self, self._show_title, ChatChanged, CharactersChanged)
        self.show_page()

    def _tab(self, page: Page, title: str) -> Button:
        tab = Button(title, partial(self._navigator.show_page, page), "tab")
        tab.setCheckable(True)
        return tab

    def _button(self, action_id: str) -> IconButton:
        action = ACTIONS[action_id]
        button = IconButton(action.icon, _(action.title), partial(action.start, self._navigator))
        button.setToolTip(tip(f"{_(action.title)}  {key_name(action.shortcut)}"))
        return button

    def show_page(self) -> None:
        page = self._navigator.page
        if page not in self.pages:
            self.pages[page] = _PAGES[page](self._navigator)
            self._stack.addWidget(self.pages[page])
        self._stack.setCurrentWidget(self.pages[page])
        self.pages[page].setFocus()
        for name, tab in self._tabs.items():
            tab.setChecked((name == "memory") == (page == "memory"))
        for tool in self._chat_tools:
            tool.setVisible(page != "memory")
        self._show_title()

    def _leave_welcome(self, event: SettingChanged) -> None:
        if event.key == SOURCE.key and self._navigator.page == "welcome":
            self._navigator.show_page("chat")

    def _show_title(self) -> None:
        """The chat's title, or whose memory this is. A universe of its own is always named."""
        chat, character = self._navigator.chat, self._navigator.character
        is_memory, parts = self._navigator.page == "memory", []
        if chat is not None and character:
            universe = chat.info.scope.universe
            named = _("Main universe") * is_memory if universe == MAIN_UNIVERSE else universe
            parts = [character.name if is_memory else title_of(chat), named]
        self._title.setText(" · ".join(filter(None, parts)))
        self._globe.setVisible(bool(parts) and all(parts))
        sharing = _("All chats of this character in this universe share one memory.")
        self._title.setToolTip(tip(sharing * is_memory))
