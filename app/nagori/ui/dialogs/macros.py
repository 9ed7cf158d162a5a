"""The user's own macros."""

from functools import partial

from PySide6.QtWidgets import QLineEdit

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.ui.dialogs.editor import Editor, focus_on, page
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button, IconButton
from nagori.widgets.dialogs import answer_of
from nagori.widgets.forms import Form
from nagori.widgets.labels import empty_state, label
from nagori.widgets.layouts import STRETCH, Item, Slot, column, row


class MacrosEditor(Editor):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator, _("Your macros"))
        self._macros = [
            {"name": name, "text": text} for name, text in self.companion.macros.all.items()
        ]
        self._page = Slot()
        self.lay_out_editor(self._page, (640, 520), Button(_("Add a macro"), self._add))
        self._redraw()

    def _redraw(self) -> None:
        about = _("Write a macro's name in double braces in any card, preset, book or message.")
        if lines := list(map(self._line, range(len(self._macros)))):
            self._page.hold(page(label(about, "muted", wrap=True), *lines))
        else:
            self._page.hold(empty_state("edit", _("No macros yet"), about))

    def _line(self, at: int) -> Item:
        form = Form(self._macros[at], self.changed)
        name, text = form.line("name", _("Name")), form.text("text", _("Text"), lines=(1, 6))
        name.addStretch()
        remove = IconButton("trash", _("Delete"), partial(self._remove, at))
        line = row(name, text, column(24, remove, STRETCH, gap=0), gap=12, grow=name)
        line.setStretchFactor(text, 3)
        return line

    def _add(self) -> None:
        self._macros.append({"name": "", "text": ""})
        self._redraw()
        focus_on(self._page, QLineEdit, -1)

    def _remove(self, at: int) -> None:
        del self._macros[at]
        self.changed()
        self._redraw()

    async def save(self) -> None:
        filled = [each for each in self._macros if any(each.values())]
        macros = {each["name"].strip("{} "): each["text"] for each in filled}
        if len({name.lower() for name in macros}) < len(filled) or "" in macros:
            raise NagoriError(_("Give each macro a name of its own."))
        await self.companion.macros.save(macros)


async def edit_macros(navigator: Navigator) -> None:
    await answer_of(MacrosEditor(navigator))
