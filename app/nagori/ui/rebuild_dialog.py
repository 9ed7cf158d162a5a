"""What Rebuild would do and cost. Nothing is asked of a model until the user agrees."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from nagori.companion.rebuilding import Task, cost_of
from nagori.domain.i18n import _
from nagori.widgets.buttons import Button, Tick
from nagori.widgets.dialogs import Dialog, answer_of
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, column, row, ruled


async def agreed_among(parent: QWidget, tasks: Sequence[Task]) -> list[Task]:
    dialog, total = Dialog(parent, _("Rebuild"), 480), label(wrap=True)
    go, ticks = Button(_("Rebuild"), dialog.accept, "primary"), [Tick(it.title) for it in tasks]

    def ticked() -> list[Task]:
        return [task for task, tick in zip(tasks, ticks, strict=True) if tick.isChecked()]

    def add_up() -> None:
        total.setText(cost_of(ticked()))
        go.setEnabled(bool(ticked()))

    lines = []
    for task, tick in zip(tasks, ticks, strict=True):
        tick.setChecked(True)
        tick.toggled.connect(add_up)
        text = column(label(task.title), label(cost_of([task]), "caption"), gap=0)
        lines.append(row(tick, text, gap=12, margins=(14, 8), grow=text))
    add_up()
    about = label(_("You can cancel at any time, and go on later."), "caption", wrap=True)
    body = column(ruled(lines), column(total, about, gap=2), gap=12)
    dialog.lay_out(body, STRETCH, dialog.cancel_button(), go)
    return ticked() if await answer_of(dialog) else []
