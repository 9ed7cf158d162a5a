"""The preset and the persona in use. Each is one row, whose menu offers the others."""

from functools import partial

from PySide6.QtCore import QPoint

from nagori.companion.events import (
    CharactersChanged,
    ChatChanged,
    DocumentsChanged,
    PersonasChanged,
    SettingChanged,
    SourcesChanged,
)
from nagori.domain.i18n import _
from nagori.store.documents import Document
from nagori.ui import personas, transfer
from nagori.ui.dialogs.persona import edit_persona
from nagori.ui.dialogs.preset import edit_preset
from nagori.ui.dialogs.scripts import edit_preset_scripts
from nagori.ui.library_intents import delete_document
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import MenuItem, open_menu
from nagori.widgets.row_list import Row, RowList


class Choice(RowList):
    def __init__(self, navigator: Navigator, name: str, *changes: type) -> None:
        super().__init__(name)
        self.navigator, self.companion = navigator, navigator.companion
        self.picked.connect(lambda _id: open_menu(self, self.items()))
        self.menu_wanted.connect(self._menu)
        navigator.redraw_on(self, lambda: self.show_rows([self.row()], "-"), *changes)

    def _menu(self, row_id: str, at: QPoint) -> None:
        open_menu(self, self.items(), at)

    def row(self) -> Row:
        raise NotImplementedError

    def items(self) -> list[MenuItem | None]:
        raise NotImplementedError


class PresetChoice(Choice):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator, _("Preset"), SettingChanged, SourcesChanged, DocumentsChanged)

    def _used(self) -> Document:
        return self.companion.presets.used(self.companion.sources.for_replies)

    def row(self) -> Row:
        used, suited = (
            self._used(),
            self.companion.presets.suited(self.companion.sources.for_replies),
        )
        return Row(used.id, used.name, _("auto") * (used.id == suited), "sliders")

    def items(self) -> list[MenuItem | None]:
        navigator, presets, used = self.navigator, self.companion.presets, self._used()
        run, source = navigator.run, self.companion.sources.for_replies
        choices = [
            MenuItem(it.name, partial(presets.choose, it.id, source), "check" * (it.id == used.id))
            for it in presets.all
        ]
        return [
            MenuItem(_("Edit preset"), lambda: run(edit_preset(navigator)), "edit"),
            MenuItem(_("Regex scripts"), lambda: run(edit_preset_scripts(navigator)), "regex"),
            MenuItem(
                _("Export…"),
                lambda: run(transfer.export_document(navigator, "presets", used)),
                "export",
            ),
            MenuItem(
                _("Undo all edits") if presets.is_shipped(used.id) else _("Delete"),
                lambda: run(delete_document(navigator, presets.stored, used)),
                "trash",
                enabled=presets.stored.get(used.id) is not None,
            ),
            None,
            *choices,
        ]


class PersonaChoice(Choice):
    def __init__(self, navigator: Navigator) -> None:
        changes = (PersonasChanged, SettingChanged, CharactersChanged, ChatChanged)
        super().__init__(navigator, _("Persona"), *changes)

    def row(self) -> Row:
        used, kept = personas.in_use(self.navigator), ""
        if personas.is_kept_for_chat(self.navigator):
            kept = _("this chat")
        elif personas.is_kept_for_character(self.navigator):
            kept = _("this character")
        return Row(used.id, used.name, kept, "person")

    def items(self) -> list[MenuItem | None]:
        navigator, used = self.navigator, personas.in_use(self.navigator)
        run = navigator.run

        def choose(persona_id: str) -> None:
            run(personas.choose(navigator, persona_id))

        return [
            MenuItem(_("Edit"), lambda: run(edit_persona(navigator, used.id)), "edit"),
            MenuItem(
                _("Export…"),
                lambda: run(transfer.export_personas(navigator)),
                "export",
                enabled=bool(used.id),
            ),
            None,
            MenuItem(
                _("Keep for this chat"),
                lambda: run(personas.toggle_for_chat(navigator)),
                "check" * personas.is_kept_for_chat(navigator),
                enabled=bool(used.id),
            ),
            MenuItem(
                _("Keep for this character"),
                lambda: run(personas.toggle_for_character(navigator)),
                "check" * personas.is_kept_for_character(navigator),
                enabled=bool(used.id),
            ),
            None,
            *(
                MenuItem(it.name, partial(choose, it.id), "check" * (it.id == used.id))
                for it in self.companion.personas.all
            ),
        ]
