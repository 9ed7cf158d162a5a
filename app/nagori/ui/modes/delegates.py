"""A reply's delegated tasks: a line each while they run, and their transcripts."""

from collections.abc import Sequence

from PySide6.QtGui import QTextDocument, QTextDocumentFragment
from PySide6.QtWidgets import QFrame, QWidget

from nagori.domain.i18n import N_, _
from nagori.domain.tools import ToolUse
from nagori.ui.chat.tool_work import use_line
from nagori.widgets.buttons import Button
from nagori.widgets.dialogs import Dialog
from nagori.widgets.invisibles import made_visible
from nagori.widgets.labels import ShortLabel, icon_label, label
from nagori.widgets.layouts import STRETCH, Slot, column, row, scrolling
from nagori.widgets.message_text import Markdown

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


def _without_markup(text: str) -> str:
    plain = QTextDocument.MarkdownFeature.MarkdownNoHTML
    return QTextDocumentFragment.fromMarkdown(text, plain).toPlainText()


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
        words = (_report(use) or str(use.arguments.get("task", "")))[:300]
        words = _without_markup(words) if use.verdict else words
        self._progress.setText(made_visible(" ".join(words.split())))
        if self._transcript:
            self._transcript.show_uses(uses)

    def _open(self) -> None:
        if self._transcript:
            self._transcript.raise_()
            self._transcript.activateWindow()
            return
        self._transcript = dialog = Transcript(self, self._at)
        dialog.show_uses(self._uses)
        dialog.finished.connect(dialog.deleteLater)
        dialog.finished.connect(self._closed)
        # Not modal, since the delegate may need an answer in the chat meanwhile.
        dialog.show()

    def _closed(self) -> None:
        self._transcript = None


class Transcript(Dialog):
    """It grows with the work, and what is unfolded or opened in it stays so."""

    def __init__(self, parent: QWidget, at: int) -> None:
        super().__init__(parent, _("Delegated task"), 520)
        self._at, self._brief, self._outcome = at, Passage(), Passage()
        self._lines: dict[int, tuple[object, Slot]] = {}
        self._work = column()
        page = column(self._brief, self._work, self._outcome, STRETCH, margins=(0, 0, 8, 0))
        self.lay_out(scrolling(page), STRETCH, self.close_button())
        self.fit(680, 560)

    def show_uses(self, uses: Sequence[ToolUse]) -> None:
        sent = uses[self._at]
        self._brief.show_text(sent.delegate, str(sent.arguments.get("task", "")))
        own = [at for at, use in enumerate(uses) if use.under == self._at]
        for at in own:
            self._show_use(uses, at)
        is_told = bool(own) and sent.result == uses[own[-1]].title
        self._outcome.show_text(_state(sent), "" if is_told else _report(sent))

    def _show_use(self, uses: Sequence[ToolUse], at: int) -> None:
        use = uses[at]
        if at not in self._lines:
            if use.said:
                self._work.addWidget(said := Markdown())
                said.show_text(use.said)
            self._lines[at] = None, Slot()
            self._work.addWidget(self._lines[at][1])
        shown, slot = self._lines[at]
        if (state := use.delegate or (use.title, use.outcome)) != shown:
            self._lines[at] = state, slot
            slot.hold(DelegateCard(at) if use.delegate else use_line(use))
        if isinstance(slot.content, DelegateCard):
            slot.content.show_uses(uses)


class Passage(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self._title, self._words = label(kind="caption", wrap=True), Markdown()
        self.setProperty("kind", "card")
        self.setLayout(column(self._title, self._words, gap=4, margins=12))

    def show_text(self, title: str, text: str) -> None:
        self._title.setText(title)
        self._words.show_text(text)
        self._words.setVisible(bool(text))
