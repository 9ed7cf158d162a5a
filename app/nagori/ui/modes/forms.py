"""The fields of one sub-mode, and of one flow."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QBoxLayout, QGridLayout, QWidget

from nagori.companion.companion import Companion
from nagori.companion.modes.catalogue import MOST_STEPS
from nagori.domain.i18n import _
from nagori.domain.modes import KITS, PROOFS
from nagori.domain.settings import Setting
from nagori.features.modes import CAPS
from nagori.widgets.buttons import IconButton, tool_button
from nagori.widgets.forms import Form, evenly
from nagori.widgets.inputs import NumberSlider
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, Slot, column, frame, row


def sub_mode_fields(companion: Companion, form: Form) -> QBoxLayout:
    def choice(key: str, title: str, choices: dict[str, str]) -> QBoxLayout:
        # One that is gone stays in sight, since it is still what is stored.
        held = {form.values[key]: form.values[key]}
        return form.choice(key, title, {"": ""} | held | {"": _("The one in use")} | choices, "")

    presets = {it.id: it.name for it in companion.presets.all}
    sources = {it.name: it.name for it in companion.sources.all}
    kits = QGridLayout()
    kits.setHorizontalSpacing(24)
    for at, (kit, title) in enumerate(KITS.items()):
        kits.addLayout(form.member("kits", kit, _(title)), at // 2, at % 2)
        kits.setColumnStretch(at % 2, 1)
    offered = (("code", _("Code mode")), ("work", _("Work mode")))
    return column(
        form.line("name", _("Name")),
        form.line("description", _("What it is for")),
        form.text("instructions", _("Instructions"), lines=(3, 10)),
        evenly(
            choice("preset", _("Preset"), presets),
            choice("source", _("Source"), sources),
            form.line("model", _("Another model")),
        ),
        label(_("Tools"), "heading"),
        label(_("A tool that you have switched off elsewhere stays off."), "caption", wrap=True),
        kits,
        label(_("Offered in"), "heading"),
        evenly(*(form.member("modes", mode, title) for mode, title in offered)),
    )


def cap_fields(form: Form) -> QBoxLayout:
    def slider(cap: Setting[int]) -> QBoxLayout:
        assert cap.bounds
        made = NumberSlider(_(cap.title), cap.bounds, cap.step)
        made.number.setValue(form.values[cap.key])
        made.number.valueChanged.connect(lambda value: form.store(cap.key, int(value)))
        return column(made, label(_(cap.help), "caption", wrap=True), gap=2)

    about = _("They hold for flows and for continuing until done, and include delegates.")
    return column(label(about, "muted", wrap=True), *map(slider, CAPS), gap=16)


def flow_fields(names: dict[str, str], form: Form, changed: Callable[[], object]) -> QBoxLayout:
    return column(
        form.line("name", _("Name")),
        form.switch("goes_on", _("Start each step by itself")),
        Steps(names, form.values["steps"], changed),
    )


class Steps(Slot):
    """Changes the list that it is given."""

    def __init__(
        self, names: dict[str, str], steps: list[dict[str, Any]], changed: Callable[[], object]
    ) -> None:
        super().__init__()
        self._names, self._steps, self._changed = names, steps, changed
        self._fill()

    def _fill(self) -> None:
        add = tool_button("plus", _("Add a step"), self._add)
        add.setEnabled(len(self._steps) < MOST_STEPS and bool(self._names))
        self.hold(frame(column(*map(self._card, range(len(self._steps))), row(add, STRETCH))))

    def _card(self, at: int) -> QWidget:
        form, proofs = Form(self._steps[at], self._changed), {k: _(v) for k, v in PROOFS.items()}
        held = form.values["sub_mode"]
        names = self._names if held in self._names else {held: _("Deleted")} | self._names
        fields = evenly(
            form.choice("sub_mode", _("Step {number}").format(number=at + 1), names, held),
            form.choice("proof", _("Evidence"), proofs, "stated"),
        )
        up = IconButton("up", _("Move up"), partial(self._move, at, at - 1))
        up.setEnabled(at > 0)
        remove = IconButton("trash", _("Remove the step"), partial(self._move, at, None))
        approval = form.switch("needs_approval", _("Waits for your approval"))
        last_line = row(approval, 16, up, remove, grow=approval)
        return frame(column(fields, last_line, gap=4, margins=(12, 8)), "card")

    def _add(self) -> None:
        self._steps.append({"sub_mode": next(iter(self._names))})
        self._changed()
        self._fill()

    def _move(self, at: int, to: int | None) -> None:
        step = self._steps.pop(at)
        if to is not None:
            self._steps.insert(to, step)
        self._changed()
        self._fill()
