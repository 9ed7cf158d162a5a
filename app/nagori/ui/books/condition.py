"""The builder of a dynamic entry's condition."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from nagori.domain.i18n import N_, _
from nagori.ui.books.draft import Fields
from nagori.widgets.buttons import Button, IconButton
from nagori.widgets.inputs import Combo, line_edit
from nagori.widgets.layouts import STRETCH, Item, Slot, column, frame, row

BLANK_TEST = {"variable": "", "operator": "=", "value": ""}

_OPERATORS = {
    "=": N_("is"),
    "!=": N_("is not"),
    ">": N_("is above"),
    ">=": N_("is at least"),
    "<": N_("is below"),
    "<=": N_("is at most"),
    "contains": N_("contains"),
    "lacks": N_("does not contain"),
    "set": N_("is set"),
    "unset": N_("is not set"),
}
_WITHOUT_VALUE = ("set", "unset")


class ConditionBuilder(Slot):
    def __init__(
        self, condition: Fields, store: Callable[[Fields], object], rebuilt: Callable[[], object]
    ) -> None:
        super().__init__()
        self._condition, self._store, self._rebuilt = condition, store, rebuilt
        self._build()

    @property
    def _tests(self) -> list[Fields]:
        return [BLANK_TEST | test for test in self._condition["tests"]]

    def _build(self) -> None:
        mode = Combo(_("How the tests combine"))
        ways = {"all": _("While all of these hold"), "any": _("While any of these holds")}
        mode.offer(ways, self._condition.get("mode", "all"))
        mode.chosen.connect(lambda chosen: self._set(mode=chosen))
        add = Button(_("Add a test"), lambda: self._relist([*self._tests, BLANK_TEST]), "link")
        self._variables: list[QLineEdit] = []
        rows = [self._row(at, test) for at, test in enumerate(self._tests)]
        self.hold(frame(column(mode, *rows, row(add, STRETCH), margins=12), "card"))

    def _row(self, at: int, test: Fields) -> Item:
        def named(title: str) -> str:
            return title.format(number=at + 1)

        variable = line_edit(named(_("Variable {number}")), test["variable"], _("Variable or path"))
        value = line_edit(named(_("Value {number}")), test["value"], _("Value"))
        operator = Combo(named(_("Comparison {number}")))
        operator.offer({sign: _(name) for sign, name in _OPERATORS.items()}, test["operator"])
        operator.setFixedWidth(140)
        value.setFixedWidth(96)
        if test["operator"] in _WITHOUT_VALUE:
            value.hide()
        variable.textChanged.connect(partial(self._edit, at, "variable"))
        value.textChanged.connect(partial(self._edit, at, "value"))
        operator.chosen.connect(partial(self._edit, at, "operator"))
        operator.chosen.connect(lambda sign: value.setHidden(sign in _WITHOUT_VALUE))
        self._variables.append(variable)
        return row(variable, operator, value, *self._remover(at), gap=4, grow=variable)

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
