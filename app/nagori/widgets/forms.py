"""Controls over the fields of a JSON object. Only what the user changes is written to it."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtWidgets import QBoxLayout, QLayout

from nagori.widgets.buttons import Switch
from nagori.widgets.dialogs import field
from nagori.widgets.inputs import Combo, NumberBox, TextBox, line_edit
from nagori.widgets.labels import label
from nagori.widgets.layouts import column, row


def evenly(*fields: QLayout) -> QBoxLayout:
    line = row(gap=12)
    for each in fields:
        line.addLayout(each, 1)
    return line


def switch_row(title: str, on: bool, store: Callable[[bool], object], hint: str = "") -> QBoxLayout:
    switch = Switch(title)
    switch.setChecked(on)
    switch.toggled.connect(store)
    below = [label(hint, "caption", wrap=True)] if hint else []
    words = column(label(title, wrap=True), *below, gap=2)
    return row(words, switch, gap=12, grow=words)


class Form:
    def __init__(self, values: dict[str, Any], changed: Callable[[], object] = lambda: None):
        self.values = values
        self._changed = changed

    def store(self, key: str, value: object) -> None:
        self.values[key] = value
        self._changed()

    def _text_of(self, key: str) -> str:
        return str(self.values.get(key) or "")

    def line(self, key: str, title: str, hint: str = "") -> QBoxLayout:
        box = line_edit(title, self._text_of(key))
        box.setCursorPosition(0)
        box.textChanged.connect(lambda text: self.store(key, text))
        return field(title, box, hint)

    def text(
        self, key: str, title: str, hint: str = "", lines: tuple[int, int] = (2, 14)
    ) -> QBoxLayout:
        box = TextBox(title, self._text_of(key), lines)
        box.textChanged.connect(lambda: self.store(key, box.text))
        return field(title, box, hint)

    def switch(self, key: str, title: str, hint: str = "") -> QBoxLayout:
        return switch_row(title, bool(self.values.get(key)), lambda on: self.store(key, on), hint)

    def choice(self, key: str, title: str, choices: Mapping[Any, str], usual: object) -> QBoxLayout:
        values = {str(value): value for value in choices}
        combo, held = Combo(title), str(self.values.get(key))
        combo.offer({str(value): name for value, name in choices.items()}, str(usual))
        if held in values:
            combo.pick(held)
        combo.chosen.connect(lambda chosen: self.store(key, values[chosen]))
        return field(title, combo)

    def number(
        self, key: str, title: str, usual: int, least: int = 0, unset: str = ""
    ) -> QBoxLayout:
        """With `unset`, the step below `least` is shown as that word and stored as null."""
        box, held = NumberBox(title, (least - bool(unset), 99_999)), self.values.get(key)
        box.setSpecialValueText(unset)
        box.setValue(held if isinstance(held, int | float) else usual)
        box.valueChanged.connect(lambda n: self.store(key, int(n) if n >= least else None))
        return field(title, box)

    def member(self, key: str, member: object, title: str) -> QBoxLayout:
        """A switch for whether the list under `key` holds `member`."""

        def store(on: bool) -> None:
            others = [each for each in self.values.get(key) or () if each != member]
            self.store(key, [*others, member] if on else others)

        return switch_row(title, member in (self.values.get(key) or ()), store)
