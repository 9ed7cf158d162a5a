"""The left panel: characters and chats, then what shapes their prompts."""

from collections.abc import Callable

from PySide6.QtWidgets import QSizePolicy, QWidget

from nagori.domain.i18n import _
from nagori.ui.actions import ACTIONS, main_menu, menu_items
from nagori.ui.left.chats import CharacterList, ChatList
from nagori.ui.left.choices import PersonaChoice, PresetChoice
from nagori.ui.left.switched import BookList, ScriptList
from nagori.ui.left.universe import UniverseChoice
from nagori.ui.navigator import Navigator
from nagori.ui.sections import section
from nagori.widgets.buttons import Button, IconButton, MenuItem, key_name, open_menu
from nagori.widgets.labels import ShortLabel, icon_label, label
from nagori.widgets.layouts import STRETCH, column, frame, row, scrolling


class LeftPanel(QWidget):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        self.characters, self.chats = CharacterList(navigator), ChatList(navigator)
        self.presets, self.personas = PresetChoice(navigator), PersonaChoice(navigator)
        self.books, self.scripts = BookList(navigator), ScriptList(navigator)
        add = self._menu_button("plus", _("Add a character"), lambda it: menu_items(it, "add"))
        browse = IconButton("grid", _(ACTIONS["characters"].title), self._starting("characters"))
        tools = frame(row(browse, add, gap=0))
        self.universes = UniverseChoice(navigator)
        chats = frame(column(self.universes, self.chats, gap=0))
        chats.setSizePolicy(self.chats.sizePolicy())
        sections = (
            section(navigator, "characters", _("Characters"), self.characters, tools),
            section(navigator, "chats", _("Chats"), chats, self._plus("new-chat")),
            section(navigator, "presets", _("Preset"), self.presets, self._plus("new-preset")),
            section(navigator, "books", _("World books"), self.books, self._plus("new-book")),
            section(
                navigator, "regex", _("Regex scripts"), self.scripts, self._plus("new-scripts")
            ),
            section(navigator, "personas", _("Persona"), self.personas, self._plus("new-persona")),
        )
        top = row(self._search_button(), self._menu_button("menu", _("Menu"), main_menu), 3, gap=4)
        body = scrolling(column(*sections, STRETCH, gap=10))
        self.setLayout(column(top, body, gap=12, margins=(12, 12, 4, 0)))

    def _starting(self, action_id: str) -> Callable[[], None]:
        return lambda: ACTIONS[action_id].start(self._navigator)

    def _plus(self, action_id: str) -> Button:
        return IconButton("plus", _(ACTIONS[action_id].title), self._starting(action_id))

    def _menu_button(
        self, icon_name: str, name: str, items: Callable[[Navigator], list[MenuItem | None]]
    ) -> Button:
        button: Button = IconButton(
            icon_name, name, lambda: open_menu(button, items(self._navigator))
        )
        return button

    def _search_button(self) -> Button:
        palette, button = ACTIONS["palette"], Button("", self._starting("palette"), "search")
        button.setAccessibleName(_(palette.title))
        words, keys = ShortLabel(_("Search"), "muted"), label(key_name(palette.shortcut), "caption")
        button.setLayout(row(icon_label("search"), words, keys, margins=(10, 0), grow=words))
        button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        return button
