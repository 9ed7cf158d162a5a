"""The builder of a dynamic entry's condition."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from nagori.domain.i18n import N_, _
from nagori.domain.memory import Table
from nagori.ui.books.draft import Fields
from nagori.widgets.buttons import Button, IconButton
from nagori.widgets.forms import evenly
from nagori.widgets.inputs import Combo, line_edit
from nagori.widgets.layouts import STRETCH, Item, Slot, column, frame, row
from nagori.widgets.theme import px

BLANK_TEST = {"variable": "", "operator": "=", "value": ""}

_CELL_TEST = {"table": "", "row": "", "column": "", "operator": ">", "value": ""}

_OPERATORS = {
    "=": N_("is"),
    "!=": N_("is not"),
    ">": N_("is above"),
    ">=": N_("is at least"),
    "<": N_("is below"),
    "<=": N_("is at most"),
    "between": N_("is within"),
    "contains": N_("contains"),
    "lacks": N_("does not contain"),
    "set": N_("is set"),
    "unset": N_("is not set"),
}
_WITHOUT_VALUE = ("set", "unset")


class ConditionBuilder(Slot):
    def __init__(
        self,
        condition: Fields,
        store: Callable[[Fields], object],
        rebuilt: Callable[[], object],
        tables: Sequence[Table],
    ) -> None:
        """`tables` are offered to choose from. Any other name can be typed."""
        super().__init__()
        self._tables = tables
        self._condition, self._store, self._rebuilt = condition, store, rebuilt
        self._build()

    @property
    def _tests(self) -> list[Fields]:
        return [BLANK_TEST | test for test in self._condition["tests"]]

    @property
    def _written(self) -> list[Fields]:
        return [test for test in self._tests if test != BLANK_TEST]

    def _build(self) -> None:
        mode = Combo(_("How the tests combine"))
        ways = {"all": _("While all of these hold"), "any": _("While any of these holds")}
        mode.offer(ways, self._condition.get("mode", "all"))
        mode.chosen.connect(lambda chosen: self._set(mode=chosen))
        add = Button(_("Add a test"), lambda: self._relist([*self._tests, BLANK_TEST]), "link")
        cell = Button(
            _("Test a memory table"), lambda: self._relist([*self._written, _CELL_TEST]), "link"
        )
        self._variables: list[QWidget] = []
        rows = [self._row(at, test) for at, test in enumerate(self._tests)]
        self.hold(frame(column(mode, *rows, row(add, cell, STRETCH), margins=12), "card"))

    def _row(self, at: int, test: Fields) -> Item:
        def named(title: str) -> str:
            return title.format(number=at + 1)

        value = line_edit(named(_("Value {number}")), test["value"], _("Value"))
        operator = Combo(named(_("Comparison {number}")))
        operator.offer({sign: _(name) for sign, name in _OPERATORS.items()}, test["operator"])
        operator.setFixedWidth(px(140))
        value.setFixedWidth(px(96))
        if test["operator"] in _WITHOUT_VALUE:
            value.hide()
        value.textChanged.connect(partial(self._edit, at, "value"))
        operator.chosen.connect(partial(self._edit, at, "operator"))
        operator.chosen.connect(lambda sign: value.setHidden(sign in _WITHOUT_VALUE))
        operator.chosen.connect(lambda sign: value.setPlaceholderText(_example(sign)))
        value.setPlaceholderText(_example(test["operator"]))
        rest = (operator, value, *self._remover(at))
        if test.get("column") is not None:
            table, cell = self._cell(at, test)
            return column(table, row(cell, *rest, gap=4, grow=cell), gap=4)
        variable = line_edit(named(_("Variable {number}")), test["variable"], _("Variable or path"))
        variable.textChanged.connect(partial(self._edit, at, "variable"))
        self._variables.append(variable)
        return row(variable, *rest, gap=4, grow=variable)

    def _cell(self, at: int, test: Fields) -> tuple[Item, QWidget]:
        """The line of its table and row, and its column's box."""

        def box(part: str, title: str, placeholder: str) -> Combo:
            made = Combo(title.format(number=at + 1))
            made.setEditable(True)
            made.setInsertPolicy(Combo.InsertPolicy.NoInsert)
            if line := made.lineEdit():
                line.setPlaceholderText(placeholder)
            made.setEditText(test.get(part, ""))
            return made

        def offer(combo: Combo, names: Iterable[str]) -> None:
            with QSignalBlocker(combo):
                typed = combo.currentText()
                combo.offer({name: name for name in names}, typed)
                combo.setEditText(typed)

        def offer_columns(name: str) -> None:
            tables = [it for it in self._tables if name in ("", it.name, f"{it.number}")]
            offer(cell, (each for it in tables for each in it.columns.values()))

        table = box("table", _("Table {number}"), _("Any table"))
        cell = box("column", _("Column {number}"), _("Any column"))
        name = _("Row {number}").format(number=at + 1)
        line = line_edit(name, test.get("row", ""), _("Any row, or a name or number"))
        offer(table, (it.name for it in self._tables))
        offer_columns(table.currentText())
        table.currentTextChanged.connect(offer_columns)
        table.currentTextChanged.connect(partial(self._edit, at, "table"))
        cell.currentTextChanged.connect(partial(self._edit, at, "column"))
        line.textChanged.connect(partial(self._edit, at, "row"))
        self._variables.append(table)
        return evenly(row(table), row(line)), cell

    def _remover(self, at: int) -> list[QWidget]:
        def remove() -> None:
            self._relist([*self._tests[:at], *self._tests[at + 1 :]])

        name = _("Remove test {number}").format(number=at + 1)
        return [IconButton("close", name, remove)] if len(self._condition["tests"]) > 1 else []

    def _edit(self, at: int, part: str, text: str) -> None:
        tests = self._tests
        tests[at][part] = text
        self._set(tests=tests)

    def _relist(self, tests: list[Fields]) -> None:
        self._set(tests=tests)
        self._build()
        self._rebuilt()
        self._variables[-1].setFocus()

    def _set(self, **changes: object) -> None:
        self._condition = self._condition | changes
        self._store(self._condition)


def _example(operator: str) -> str:
    return "40..80" if operator == "between" else _("Value")
