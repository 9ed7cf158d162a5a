"""The left panel: characters, their chats, presets and personas."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QSizePolicy, QWidget

from nagori.companion.events import (
    CharactersChanged,
    ChatChanged,
    PersonasChanged,
    ReplyChanged,
    SettingChanged,
    SourcesChanged,
)
from nagori.companion.options import AUTOMATIC, PERSONA, PRESET
from nagori.companion.presets import preset_for, presets
from nagori.domain.chat import now
from nagori.domain.i18n import _, ngettext
from nagori.store.chat import Chat
from nagori.store.shelf import ChatSummary
from nagori.ui import library_intents as intents
from nagori.ui.actions import ACTIONS, menu_items
from nagori.ui.dates import brief
from nagori.ui.dialogs.character import edit_character
from nagori.ui.dialogs.persona import edit_persona
from nagori.ui.navigator import Navigator
from nagori.ui.sections import section
from nagori.widgets.avatar import Face
from nagori.widgets.buttons import Button, IconButton, MenuItem, key_name, open_menu
from nagori.widgets.labels import ShortLabel, icon_label, label
from nagori.widgets.layouts import STRETCH, column, row
from nagori.widgets.row_list import Row, RowList

ChatIntent = Callable[[Navigator, Chat], Awaitable[None]]


class LeftPanel(QWidget):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self.characters, self.chats = CharacterList(navigator), ChatList(navigator)
        self.presets, self.personas = PresetList(navigator), PersonaList(navigator)
        add: IconButton = IconButton(
            "plus", _("Add a character"), lambda: open_menu(add, menu_items(navigator, "add"))
        )
        new_chat = IconButton("plus", _("New chat"), lambda: navigator.run(navigator.new_chat()))
        new_persona = IconButton(
            "plus", _("New persona"), lambda: navigator.run(edit_persona(navigator))
        )
        sections = (
            section(navigator, "characters", _("Characters"), self.characters, add),
            section(navigator, "chats", _("Chats"), self.chats, new_chat),
            section(navigator, "presets", _("Preset"), self.presets),
            section(navigator, "personas", _("Persona"), self.personas, new_persona),
        )
        # When room is short it is the chats that give way, and scroll.
        for fixed in (self.presets, self.personas, self.characters):
            fixed.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        top = row(_search_button(navigator), _menu_button(navigator), 3, gap=4)
        self.setLayout(column(top, *sections, STRETCH, gap=12, margins=(12, 12, 4, 0)))


def _search_button(navigator: Navigator) -> Button:
    palette = ACTIONS["palette"]
    button = Button("", lambda: palette.start(navigator), "search")
    button.setAccessibleName(_(palette.title))
    words, keys = ShortLabel(_("Search"), "muted"), label(key_name(palette.shortcut), "caption")
    button.setLayout(row(icon_label("search"), words, keys, margins=(10, 0), grow=words))
    button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return button


def _menu_button(navigator: Navigator) -> Button:
    button: Button = IconButton(
        "menu", _("Menu"), lambda: open_menu(button, menu_items(navigator, "add", "app"))
    )
    return button


class CharacterList(RowList):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(_("Characters"), most_rows=5)
        self._navigator = navigator
        self.picked.connect(lambda id: navigator.run(navigator.open_character(id)))
        self.rename_wanted.connect(self._edit)
        self.doubleClicked.connect(lambda index: self._edit(self.rows[index.row()].id))
        self.delete_wanted.connect(self._delete)
        self.menu_wanted.connect(self._menu)
        navigator.redraw_on(self, self._redraw, CharactersChanged, ChatChanged)

    def _redraw(self) -> None:
        current = self._navigator.character.id if self._navigator.character else ""
        rows = [
            Row(it.id, it.name, self._days() * (it.id == current), face=Face(it.name, it.portrait))
            for it in self._navigator.companion.characters.all
        ]
        self.show_rows(rows, current)

    def _days(self) -> str:
        shelf = self._navigator.shelf
        first = shelf and shelf.first_heard()
        days = max(1, (now().date() - first.date()).days + 1) if first else 0
        return ngettext("{count} day", "{count} days", days).format(count=days) if days else ""

    def _edit(self, character_id: str) -> None:
        self._navigator.run(edit_character(self._navigator, character_id))

    def _delete(self, character_id: str) -> None:
        self._navigator.run(intents.delete_character(self._navigator, character_id))

    def _menu(self, character_id: str, at: QPoint) -> None:
        edit = MenuItem(_("Edit"), partial(self._edit, character_id), "edit", "F2")
        delete = MenuItem(_("Delete"), partial(self._delete, character_id), "trash", "Del")
        open_menu(self, [edit, delete], at)


class ChatList(RowList):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(_("Chats"))
        self._navigator, self._replies = navigator, navigator.companion.replies
        self._drawn: dict[tuple[ChatSummary, str], Row] = {}
        self._live: set[str] = set()
        self.picked.connect(partial(self._do, _open))
        self.rename_wanted.connect(partial(self._do, intents.rename_chat))
        self.delete_wanted.connect(partial(self._do, intents.delete_chat))
        self.menu_wanted.connect(self._menu)
        navigator.redraw_on(self, self._redraw, ChatChanged)
        navigator.listen(self, ReplyChanged, self._reply_changed)

    def _reply_changed(self, event: ReplyChanged) -> None:
        if self._live != self._replies.live.keys():
            self._redraw()

    def _redraw(self) -> None:
        shelf, chat = self._navigator.shelf, self._navigator.chat
        self._live = set(self._replies.live)
        keys = [(summary, self._state(summary.id)) for summary in (shelf.listed() if shelf else ())]
        self._drawn = {key: self._drawn.get(key) or _chat_row(*key) for key in keys}
        self.show_rows(list(self._drawn.values()), "" if chat is None else chat.id)

    def _state(self, chat_id: str) -> str:
        if chat_id in self._live:
            return _("replying…")
        return _("failed") if chat_id in self._replies.failed else ""

    def _do(self, intent: ChatIntent, chat_id: str) -> None:
        async def run() -> None:
            if shelf := self._navigator.shelf:
                await intent(self._navigator, await shelf.open(chat_id))

        self._navigator.run(run())

    def _menu(self, chat_id: str, at: QPoint) -> None:
        items = [
            MenuItem(
                _("Rename chat"), partial(self._do, intents.rename_chat, chat_id), "edit", "F2"
            ),
            MenuItem(_("Export chat"), partial(self._do, intents.export_chat, chat_id), "export"),
            MenuItem(
                _("Delete chat"), partial(self._do, intents.delete_chat, chat_id), "trash", "Del"
            ),
        ]
        open_menu(self, items, at)


async def _open(navigator: Navigator, chat: Chat) -> None:
    await navigator.open_chat(chat.character, chat.id)


def _chat_row(summary: ChatSummary, state: str) -> Row:
    title = summary.title or _("New chat")
    return Row(summary.id, title, state or brief(summary.last_at), lit=bool(state))


class PresetList(RowList):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(_("Preset"), most_rows=4)
        self._companion = navigator.companion
        self.picked.connect(self._pick)
        navigator.redraw_on(self, self._redraw, SettingChanged, SourcesChanged)

    def _pick(self, preset_id: str) -> None:
        """Picking the one that suits the model goes back to following the model."""
        is_suited = preset_id == self._suited()
        self._companion.preferences.set(PRESET, AUTOMATIC if is_suited else preset_id)

    def _suited(self) -> str:
        return preset_for(AUTOMATIC, self._companion.sources.for_replies).id

    def _redraw(self) -> None:
        choice = self._companion.preferences.get(PRESET)
        used = preset_for(choice, self._companion.sources.for_replies).id
        rows = [
            Row(id, _(preset.name), _("auto") * (id == self._suited()), "sliders")
            for id, preset in presets().items()
        ]
        self.show_rows(rows, used)


class PersonaList(RowList):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(_("Persona"), most_rows=3)
        self._navigator, self._personas = navigator, navigator.companion.personas
        self.picked.connect(self._pick)
        self.rename_wanted.connect(self._edit)
        self.menu_wanted.connect(self._menu)
        navigator.redraw_on(self, self._redraw, PersonasChanged, SettingChanged)

    def _redraw(self) -> None:
        rows = [Row(persona.id, persona.name, icon="person") for persona in self._personas.all]
        self.show_rows(rows, self._personas.current.id)

    def _pick(self, persona_id: str) -> None:
        if persona_id == self._personas.current.id:
            self._edit(persona_id)
        else:
            self._navigator.companion.preferences.set(PERSONA, persona_id)

    def _edit(self, persona_id: str) -> None:
        self._navigator.run(edit_persona(self._navigator, persona_id))

    def _menu(self, persona_id: str, at: QPoint) -> None:
        open_menu(self, [MenuItem(_("Edit"), partial(self._edit, persona_id), "edit", "F2")], at)
