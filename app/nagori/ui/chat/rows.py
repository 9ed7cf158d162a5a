"""The rows of the open chat: its kept messages, the reply under way, and the last failure."""

from collections.abc import Callable, Hashable

from PySide6.QtWidgets import QWidget

from nagori.companion.reply import Reply
from nagori.domain.i18n import _
from nagori.store.chat import Chat
from nagori.ui.chat import intents
from nagori.ui.chat.message_body import INDENT, Shown
from nagori.ui.chat.message_row import MessageRow
from nagori.ui.dialogs.sources import edit_sources
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button, IconButton
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, column, frame, row
from nagori.widgets.prose import Prose, plain_html


class ChatRows:
    def __init__(self, navigator: Navigator, chat: Chat, adopt: Callable[[MessageRow], None]):
        self.chat = chat
        self._navigator = navigator
        self._replies = navigator.companion.replies
        self._adopt = adopt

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
        if live := self._live_at(index):
            text = self._replies.shown(live.message, streaming=True)
            return Shown(live.message, text, (), True, True, self._status(live))
        message, alternatives = self.chat[index], tuple(self.chat.alternatives(index))
        is_last = not self.live and index == len(self.chat) - 1
        return Shown(message, self._replies.shown(message), alternatives, is_last)

    def _status(self, live: Reply) -> str:
        for job in self._navigator.companion.jobs.running:
            if job.task is live.task:
                return job.progress.spelled()
        return live.status or ("" if live.grown else _("Waiting for the model…"))

    def make(self, index: int) -> QWidget:
        if failed := self._failure_at(index):
            return self._failure_card(failed)
        made = MessageRow(self._navigator, self.chat, self.shown(index))
        self._adopt(made)
        return made

    def is_busy(self, row: QWidget) -> bool:
        return isinstance(row, MessageRow) and row.is_editing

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
