"""Cleaning everything at once, and the summary that takes the old turns' place."""

import asyncio
from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from nagori.companion.cleanup import Inventory
from nagori.domain.cleaning import Summary
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _, ngettext
from nagori.memory.options import MEMORY
from nagori.store.chat import Chat
from nagori.store.cleaned import span_of
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button
from nagori.widgets.inputs import TextBox
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, column, frame, row


class AtOnce(QWidget):
    def __init__(self, navigator: Navigator, chat: Chat, show_fault: Callable[[str], None]) -> None:
        super().__init__()
        self._navigator, self._chat, self._show_fault = navigator, chat, show_fault
        self._cleanup = navigator.companion.cleanup
        self._summary: Summary | None = None
        self._is_withheld = False
        self._lengthened: Summary | None = None
        self._lengthen = Button(_("Add the withheld summary of earlier turns"), self._show_longer)
        self._cleaning: asyncio.Task[Any] | None = None
        self._clean = Button(_("Summarise and clean"), self._start, "primary")
        self._stop = Button(_("Stop"), lambda: self._cleaning and self._cleaning.cancel())
        self._state = label(kind="caption", wrap=True)
        self.box = TextBox(_("Summary"), lines=(6, 9))
        self.box.textChanged.connect(self._offer_saving)
        self._save = Button(_("Save the summary"), lambda: navigator.run(self.save()))
        self._about = label(kind="caption", wrap=True)
        buttons = row(self._lengthen, STRETCH, self._save)
        parts = (label(_("Summary"), "strong"), self._about, self.box, buttons)
        self._editor = frame(column(*parts, gap=6))
        what = _(
            "A summary takes the place of all but the last exchange, and the files and process "
            "content that remain are hidden. It costs one request. Every message stays in the "
            "chat and can still be recalled."
        )
        start = row(self._clean, self._stop, self._state, grow=self._state)
        self.setLayout(column(label(what, "muted", wrap=True), start, 8, self._editor, STRETCH))
        self._editor.hide()
        self._stop.hide()

    @property
    def is_edited(self) -> bool:
        return self._summary is not None and self.box.text.strip() != self._summary.text.strip()

    def show_inventory(self, inventory: Inventory) -> None:
        summaries = self._navigator.companion.summaries
        is_writing = self._chat.id in summaries.writing
        self._clean.setEnabled(not is_writing)
        self._stop.setVisible(is_writing and self._cleaning is not None)
        failed = _("The last summary failed, so old turns left without one. {cause}")
        fault = summaries.faults.get(self._chat.id)
        idle = failed.format(cause=fault) if fault else ""
        if not self._navigator.companion.preferences.get(MEMORY):
            idle = _("What is said while Memory is off is not summarised.")
        self._state.setText(_("Summarising old turns") + "…" if is_writing else idle)
        summary, self._lengthened = inventory.summary or inventory.withheld, inventory.lengthened
        if self._summary and self._summary == self._lengthened:
            return
        if not self.is_edited or (summary and summary.text == self.box.text.strip()):
            self._show_summary(summary, is_withheld=inventory.summary is None)

    def _show_longer(self) -> None:
        """It may tell what was since forgotten, so the user reads it before it is saved."""
        self._show_summary(self._lengthened, is_withheld=True)

    def _show_summary(self, summary: Summary | None, *, is_withheld: bool) -> None:
        self._summary, self._is_withheld = summary, is_withheld
        self._editor.setVisible(summary is not None)
        self._lengthen.setVisible(self._lengthened not in (None, summary))
        if summary is None:
            return
        if summary.text != self.box.text:
            self.box.setPlainText(summary.text)
        count = len(span_of(self._chat, summary))
        sent = ngettext(
            "The model reads this in place of {count} message.",
            "The model reads this in place of {count} messages.",
            count,
        )
        withheld = _(
            "Withheld from the model, since its messages were edited, deleted, hidden or "
            "forgotten. Correct it and save it to have it sent again."
        )
        self._about.setText(withheld if is_withheld else sent.format(count=f"{count:,}"))
        self._offer_saving()

    def _offer_saving(self) -> None:
        self._save.setEnabled(self.is_edited or self._is_withheld)

    async def save(self) -> bool:
        assert self._summary
        try:
            await self._cleanup.rewrite_summary(self._chat, self._summary, self.box.text)
        except NagoriError as error:
            self._show_fault(str(error))
            return False
        self._summary = None
        self._show_fault("")
        return True

    def _start(self) -> None:
        self._show_fault("")
        self._cleaning = self._navigator.run(self._clean_all(), self)

    async def _clean_all(self) -> None:
        try:
            undo = await self._cleanup.clean_all(self._chat)
        except NagoriError as error:
            self._show_fault(str(error))
        else:
            self._navigator.offer_undo(_("The context was cleaned."), undo)
        finally:
            self._cleaning = None
