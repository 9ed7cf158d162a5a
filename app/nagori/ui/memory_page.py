"""The Memory tab: how long you have talked, and what a question brings to mind."""

import asyncio
from datetime import date
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from nagori.companion.events import ChatChanged
from nagori.domain.chat import Scope, now
from nagori.domain.i18n import _, ngettext
from nagori.memory.excerpt import excerpt
from nagori.store.shelf import ChatSummary
from nagori.ui.dates import long_day
from nagori.ui.navigator import Navigator
from nagori.ui.quotes import quotes_card
from nagori.widgets.buttons import Button
from nagori.widgets.charts import Calendar
from nagori.widgets.inputs import line_edit
from nagori.widgets.labels import ShortLabel, empty_state, label
from nagori.widgets.layouts import STRETCH, Slot, centred, column, frame, row, ruled, scrolling

MOST_RESULTS = 20
EXCERPT_CHARACTERS = 300
PAUSE_SECONDS = 0.15


def _messages(count: int) -> str:
    return ngettext("{count} message", "{count} messages", count).format(count=f"{count:,}")


def _describe(day: date, count: int) -> str:
    return f"{long_day(day)} · {_messages(count)}"


class MemoryPage(QWidget):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        self._looking: asyncio.Task[Any] | None = None
        self.box = line_edit(_("Search memory"), icon_name="search")
        self.box.textChanged.connect(self._redraw)
        self.together, self.total = label(kind="title"), label(kind="caption")
        self._calendar = Calendar(_("Messages by day"), _describe)
        self.results = Slot()
        heading = row(self.together, STRETCH, self.total)
        page = frame(column(self.box, 8, heading, self._calendar, 8, self.results, STRETCH))
        self.setLayout(column(scrolling(centred(page, margins=(24, 16)))))
        self.setFocusProxy(self.box)
        navigator.opened.connect(self.box.clear)
        navigator.memory_wanted.connect(self.box.setText)
        navigator.redraw_on(self, self._redraw, ChatChanged)

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw()

    def _redraw(self) -> None:
        if self._looking:
            self._looking.cancel()
        character, chat = self._navigator.character, self._navigator.chat
        if self.isVisible() and character and chat is not None:
            self.box.setPlaceholderText(_("Ask what {name} remembers").format(name=character.name))
            self._looking = self._navigator.run(self._look(chat.info.scope, character.name), self)

    async def _look(self, scope: Scope, name: str) -> None:
        question = self.box.text().strip()
        await asyncio.sleep(PAUSE_SECONDS * bool(question))
        archive = await self._navigator.companion.library.archive(scope.character)
        self._show_days(await archive.days(scope))
        if not question:
            self.results.hold(self._at_rest(name))
            return
        found = await self._navigator.companion.memories.search(
            [question], scope, now(), limit=MOST_RESULTS
        )
        lines = [
            replace(it.line, text=excerpt(it.line.text, it.line.matched, EXCERPT_CHARACTERS))
            for it in found
            # A neighbour helps the model, but here the link to the chat shows it better.
            if it.line.matched or "date" in it.line.cues
        ]
        nothing = (_("Nothing comes to mind"), _("Try the words that were used at the time."))
        card = quotes_card(self._navigator, scope.character, lines) if lines else None
        self.results.hold(card or empty_state("search", *nothing))

    def _show_days(self, days: dict[date, int]) -> None:
        count = max(1, (now().date() - min(days, default=now().date())).days + 1)
        together = ngettext("{count} day together", "{count} days together", count)
        self.together.setText(together.format(count=count))
        self.total.setText(_messages(sum(days.values())))
        self._calendar.show_counts(days)

    def _at_rest(self, name: str) -> QWidget:
        sentence = _("{name} searches all of it before each reply. Ask above to see what comes up.")
        parts = [empty_state("spark", _("Every word is kept"), sentence.format(name=name))]
        shelf = self._navigator.shelf
        if deleted := [it for it in (shelf.summaries.values() if shelf else ()) if it.archived]:
            parts += [label(_("Deleted chats that are still remembered"), "caption")]
            parts += [ruled(map(self._deleted_row, deleted))]
        return frame(column(*parts))

    def _deleted_row(self, summary: ChatSummary) -> QWidget:
        opening = partial(self._navigator.open_chat, summary.scope.character, summary.id)
        title = ShortLabel(summary.title or _("New chat"))
        link = Button(_("Open"), lambda: self._navigator.run(opening()), "link")
        return frame(row(title, link, margins=(12, 10), grow=title))
