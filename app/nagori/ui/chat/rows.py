"""The rows of the open chat: its kept messages, the reply under way, and the last failure."""

from collections.abc import Callable, Hashable

from PySide6.QtWidgets import QWidget

from nagori.companion.reply import Reply
from nagori.domain.chat import Message, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.chat import Chat
from nagori.ui.chat import intents
from nagori.ui.chat.message_body import INDENT, Shown
from nagori.ui.chat.message_row import MessageRow
from nagori.ui.chat.remembering import MemoryWatch
from nagori.ui.context.marks import Mark, marks_of
from nagori.ui.dialogs.sources import edit_sources
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button, IconButton
from nagori.widgets.html_panel import split_html
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, column, frame, row
from nagori.widgets.message_text import Panels
from nagori.widgets.prose import Prose, plain_html


class ChatRows:
    def __init__(
        self,
        navigator: Navigator,
        chat: Chat,
        watch: MemoryWatch,
        adopt: Callable[[MessageRow], None],
    ) -> None:
        self.chat = chat
        self._navigator = navigator
        self._replies = navigator.companion.replies
        self._watch, self._adopt = watch, adopt

    @property
    def live(self) -> Reply | None:
        return self._replies.live.get(self.chat.id)

    def _failure_at(self, index: int) -> Reply | None:
        return self._replies.failed.get(self.chat.id) if index == len(self.chat) else None

    def _live_at(self, index: int) -> Reply | None:
        return self.live if self.live and index == self.count() - 1 else None

    def count(self) -> int:
        if self.live:
            return min(self.live.position, len(self.chat)) + 1
        return len(self.chat) + (self.chat.id in self._replies.failed)

    def key(self, index: int) -> Hashable:
        if live := self._live_at(index):
            return live.message.id
        return self._failure_at(index) or self.chat.id_at(index)

    def shown(self, index: int) -> Shown:
        try:
            return self._read(index)
        except NagoriError:
            if self.chat.exists:
                raise
        # A thread moves a deleted chat's log at any moment, and its rows are about to go.
        blank = Message(id=str(self.key(index)), role="system", speaker="", at=now(), text="…")
        return Shown(blank, blank.text, (blank.id,), False)

    def _read(self, index: int) -> Shown:
        live = self._live_at(index)
        message = live.message if live else self.chat[index]
        text = self._navigator.display.text_of(message, index, is_live=bool(live))
        panels = self._panels(message, text, index)
        if live:
            return Shown(message, text, (), True, True, self._status(live), panels)
        is_last = not self.live and index == len(self.chat) - 1
        is_forgotten = self._watch.has_forgotten(message)
        return Shown(
            message,
            text,
            tuple(self.chat.alternatives(index)),
            is_last,
            panels=panels,
            learned=None if is_forgotten else self._watch.of(message.actor).learned(message),
            is_forgotten=is_forgotten,
            marks=(
                *marks_of(self.chat, message, self._watch.forgotten),
                *self._unheard(message, index),
            ),
        )

    def _unheard(self, message: Message, index: int) -> list[Mark]:
        """Who missed it. A reply says so only if that changed since the message before."""
        characters = self._navigator.companion.characters
        members = characters.each(characters.cast_of(self.chat.character).current)
        names = ", ".join(it.name for it in members if it.id not in message.witnesses)
        if not names or (not message.witnesses and message.role != "user"):
            return []
        is_told = index and self.chat[index - 1].witnesses == message.witnesses
        if is_told and message.role != "user":
            return []
        return [Mark(_("Not heard by {names}").format(names=names), ())]

    def _panels(self, message: Message, text: str, index: int) -> Panels | None:
        is_as_typed = message.role == "user" and text == message.text
        if is_as_typed or not any(is_html for is_html, _part in split_html(text)):
            return None
        if self._live_at(index):
            return Panels(is_unfinished=True)
        character = self._navigator.companion.characters.get(message.actor or self.chat.character)
        is_freed = character and character.links.freed
        return Panels(self._navigator.display.bridge(message, index) if is_freed else None)

    def _status(self, live: Reply) -> str:
        for job in self._navigator.companion.jobs.running:
            if job.task is live.task:
                return job.progress.spelled()
        return live.status or ("" if live.grown else _("Waiting for the model…"))

    def make(self, index: int) -> QWidget:
        if failed := self._failure_at(index):
            return self._failure_card(failed)
        shown = self.shown(index)
        made = MessageRow(self._navigator, self.chat, shown, self._watch.of(shown.message.actor))
        self._adopt(made)
        return made

    def _failure_card(self, failed: Reply) -> QWidget:
        navigator = self._navigator
        again = Button(_("Try again"), lambda: navigator.run(intents.retry(navigator, self.chat)))
        sources = Button(_("Sources…"), lambda: navigator.run(edit_sources(navigator)))
        close = IconButton("close", _("Close"), lambda: self._replies.dismiss_failure(self.chat.id))
        head = row(label(_("The reply failed"), "fault"), STRETCH, close)
        cause = Prose(plain_html(str(failed.error)))
        card = frame(column(head, cause, row(again, sources, STRETCH), margins=12), "alert")
        holder = frame(column(card, margins=(INDENT + 8, 4, 8, 8)))
        holder.setAccessibleName(str(failed.error))
        return holder
