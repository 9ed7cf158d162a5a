"""The dialog in which a table is named, and given its columns and rules."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit, QWidget

from nagori.domain.i18n import _
from nagori.domain.memory import Rules, Table
from nagori.memory.table_design import new_key, with_table
from nagori.ui.dialogs.editor import Editor, page
from nagori.ui.memory.browser import Browser
from nagori.widgets.buttons import IconButton, tool_button
from nagori.widgets.dialogs import field
from nagori.widgets.forms import switch_row
from nagori.widgets.inputs import TextBox, line_edit
from nagori.widgets.layouts import STRETCH, column, discard, frame, row

LONGEST_NAME = 200


class TableEditor(Editor):
    def __init__(self, browser: Browser, table: Table) -> None:
        is_new = browser.memory.table(table.key) is None
        super().__init__(browser.navigator, _("New table") if is_new else _("Customise the table"))
        self._browser, self._table = browser, table
        self._name = self._name_box(_("Name"), table.name)
        self._columns: dict[QWidget, tuple[str, QLineEdit]] = {}
        self._lines = column(gap=4)
        for key, name in table.columns.items():
            self._add_column(key, name)
        add = tool_button("plus", _("Add a column"), lambda: self._add_column(new_key(), "", True))
        titles = (_("When to add a row"), _("When to change a row"), _("When to delete a row"))
        rules = (table.rules.insert, table.rules.update, table.rules.delete)
        self._rules = [TextBox(*each, (2, 6)) for each in zip(titles, rules, strict=True)]
        for box in self._rules:
            box.textChanged.connect(self.changed)
        macros = _("{{char}} and {{user}} stand for the two names.")
        shape = page(
            field(_("Name"), self._name, macros),
            field(_("Columns"), column(self._lines, row(add, STRETCH), gap=4)),
        )
        hint = _("While it is off, the model neither sees nor keeps this table.")
        behaviour = page(
            *map(field, titles, self._rules),
            switch_row(_("In use"), table.enabled, self._switch, hint),
        )
        self.lay_out_editor(row(shape, behaviour, gap=20), (760, 560))
        self._name.setFocus()

    def _name_box(self, title: str, text: str) -> QLineEdit:
        box = line_edit(title, text)
        box.setMaxLength(max(LONGEST_NAME, len(text)))
        box.textChanged.connect(self.changed)
        return box

    def _switch(self, enabled: bool) -> None:
        self._table = replace(self._table, enabled=enabled)
        self.changed()

    def _add_column(self, key: str, name: str, is_new: bool = False) -> None:
        box, parts = self._name_box(_("Column name"), name), row(gap=2)
        line = frame(parts)
        parts.addWidget(box, 1)
        parts.addWidget(IconButton("up", _("Move up"), partial(self._move, line, -1)))
        parts.addWidget(IconButton("down", _("Move down"), partial(self._move, line, 1)))
        parts.addWidget(IconButton("close", _("Remove the column"), partial(self._remove, line)))
        self._columns[line] = (key, box)
        self._lines.addWidget(line)
        if is_new:
            box.setFocus()

    def _move(self, line: QWidget, step: int) -> None:
        at = min(max(0, self._lines.indexOf(line) + step), len(self._columns) - 1)
        self._lines.removeWidget(line)
        self._lines.insertWidget(at, line)
        self.changed()

    def _remove(self, line: QWidget) -> None:
        del self._columns[line]
        self._lines.removeWidget(line)
        discard(line)
        self.changed()

    async def save(self) -> None:
        ordered = map(self._columns.__getitem__, sorted(self._columns, key=self._lines.indexOf))
        table = replace(
            self._table,
            name=self._name.text().strip(),
            columns={key: box.text().strip() for key, box in ordered},
            rules=Rules(*(box.text.strip() for box in self._rules)),
        )
        steps = with_table(await self._browser.latest(), table)
        told = _("The removed columns' text is gone from the rows.") * (len(steps) > 1)
        await self._browser.change(*steps, told=told)
