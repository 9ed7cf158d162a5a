"""A sync's conflicts, each with both sides and the choice between them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from nagori.companion.brain.brains import told_conflicts
from nagori.companion.brain.conflicts import Choice, Conflict
from nagori.domain.i18n import _
from nagori.domain.shortening import clipped
from nagori.widgets.buttons import Button
from nagori.widgets.forms import evenly
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, column, frame, row, ruled

MOST_SHOWN = 20
LONGEST_SIDE = 600

Settle = Callable[[Conflict, Choice], object]


def conflict_list(conflicts: Sequence[Conflict], settle: Settle) -> QWidget:
    title = label(told_conflicts(len(conflicts)), "strong")
    cards = ruled(_card(it, settle) for it in conflicts[:MOST_SHOWN])
    return frame(column(title, cards))


def _card(conflict: Conflict, settle: Settle) -> QWidget:
    def button(text: str, choice: Choice) -> Button:
        return Button(text, partial(settle, conflict, choice))

    current = conflict.current or _("Deleted, or taken back")
    sides = (
        column(
            label(title, "caption"),
            label(clipped(text, LONGEST_SIDE), kind, wrap=True),
            STRETCH,
            gap=2,
        )
        for title, text, kind in (
            (_("Counts now"), current, "" if conflict.current else "muted"),
            (_("The version set aside"), conflict.other, ""),
        )
    )
    buttons = [button(_("Leave as it is"), "current"), button(_("Use the one set aside"), "other")]
    if conflict.current and not conflict.about:
        buttons.append(button(_("Keep both"), "both"))
    about = [label(conflict.about, "strong", wrap=True)] if conflict.about else []
    return frame(column(*about, evenly(*sides), row(*buttons, STRETCH), margins=14, gap=10))
