"""A reply's delegated tasks: a line each while they run, and their transcripts."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QWidget

from nagori.domain.i18n import N_, _
from nagori.domain.tools import ToolUse
from nagori.ui.chat.tool_work import use_line
from nagori.widgets.buttons import Button
from nagori.widgets.dialogs import Dialog
from nagori.widgets.invisibles import made_visible
from nagori.widgets.labels import ShortLabel, icon_label, label
from nagori.widgets.layouts import STRETCH, Slot, column, frame, row, scrolling

_STATES = {
    "running": N_("Working…"),
    "completed": N_("Completed"),
    "blocked": N_("Blocked"),
    "stopped": N_("Stopped"),
}


def _state(use: ToolUse) -> str:
    return _(_STATES.get(use.verdict or use.outcome, _STATES["stopped"]))


def _report(use: ToolUse) -> str:
    """Its first line only repeats the verdict, for the model."""
    return use.result.partition("\n")[2] if use.verdict and use.outcome == "done" else use.result


class DelegateCard(QFrame):
    def __init__(self, at: int) -> None:
        super().__init__()
        self._at = at
        self._uses: Sequence[ToolUse] = ()
        self._name, self._state = ShortLabel(kind="strong"), label(kind="caption")
        self._progress = ShortLabel(kind="muted")
        self._transcript: Transcript | None = None
        link = Button(_("Transcript"), self._open, "link")
        head = row(icon_label("branch"), self._name, self._state, STRETCH, link)
        self.setProperty("kind", "card")
        self.setLayout(column(head, self._progress, gap=2, margins=(10, 6, 10, 8)))

    def show_uses(self, uses: Sequence[ToolUse]) -> None:
        self._uses, use = uses, uses[self._at]
        self._name.setText(use.delegate)
        self._state.setText(_state(use))
        words = _report(use) or str(use.arguments.get("task", ""))
        self._progress.setText(made_visible(" ".join(words[:300].split())))
        if self._transcript:
            self._transcript.show_uses(uses)

    def _open(self) -> None:
        self._transcript = dialog = Transcript(self, self._at)
        dialog.show_uses(self._uses)
        dialog.finished.connect(dialog.deleteLater)
        dialog.finished.connect(self._closed)
        dialog.open()

    def _closed(self) -> None:
        self._transcript = None


class Transcript(Dialog):
    def __init__(self, parent: QWidget, at: int) -> None:
        super().__init__(parent, _("Delegated task"), 520)
        self._at, self._body = at, Slot()
        self._shown: object = None
        page = scrolling(column(self._body, STRETCH, margins=(0, 0, 8, 0)))
        self.lay_out(page, STRETCH, Button(_("Close"), self.accept, "primary"))
        self.fit(680, 560)

    def show_uses(self, uses: Sequence[ToolUse]) -> None:
        sent = uses[self._at]
        own = [(at, use) for at, use in enumerate(uses) if use.under == self._at]
        if (state := (sent.outcome, [(it.title, it.outcome) for _at, it in own])) == self._shown:
            return
        self._shown = state
        parts = [_passage(sent.delegate, str(sent.arguments.get("task", "")))]
        for at, use in own:
            parts += [label(use.said, wrap=True)] * bool(use.said)
            if use.delegate:
                parts.append(card := DelegateCard(at))
                card.show_uses(uses)
            else:
                parts.append(use_line(use))
        parts.append(_passage(_state(sent), _report(sent) if sent.verdict else ""))
        self._body.hold(frame(column(*parts)))


def _passage(title: str, text: str) -> QWidget:
    words = [label(text, wrap=True)] if text else []
    return frame(column(label(title, "caption", wrap=True), *words, gap=4, margins=12), "card")
