"""How full the model's context is, and with what."""

import asyncio
from collections import Counter
from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from nagori.companion.events import (
    CharactersChanged,
    ChatChanged,
    DocumentsChanged,
    PersonasChanged,
    SettingChanged,
    SourcesChanged,
)
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import N_, _
from nagori.prompt.tokens import estimate_tokens
from nagori.store.chat import Chat
from nagori.ui.navigator import Navigator
from nagori.widgets.charts import Meter
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, column, row
from nagori.widgets.theme import theme

PAUSE_SECONDS = 0.2

_KINDS = {
    "preset": (N_("Preset"), "second"),
    "world": (N_("Lore"), "good"),
    "recall": (N_("Memory"), "accent"),
    "chat": (N_("Chat"), "muted"),
}


def _thousands(tokens: int) -> str:
    return str(tokens) if tokens < 1000 else f"{round(tokens / 1000, 1):g}k"


def _dot(colour: str) -> QLabel:
    dot = QLabel()
    dot.setFixedSize(8, 8)
    dot.setStyleSheet(f"background: {colour}; border-radius: 4px")
    return dot


class ContextMeter(QWidget):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        self._measuring: asyncio.Task[Any] | None = None
        self.total = label(kind="caption")
        self._meter = Meter(_("Context"))
        legend = QGridLayout()
        legend.setSpacing(4)
        for at, (title, token) in enumerate(_KINDS.values()):
            entry = row(_dot(getattr(theme(), token)), label(_(title), "caption"), STRETCH, gap=4)
            legend.addLayout(entry, at // 2, at % 2)
        self.setLayout(column(row(label(_("Context")), STRETCH, self.total), self._meter, legend))
        changes = (
            ChatChanged,
            DocumentsChanged,
            SettingChanged,
            SourcesChanged,
            CharactersChanged,
            PersonasChanged,
        )
        navigator.redraw_on(self, self._redraw, *changes)

    def _redraw(self) -> None:
        if self._measuring:
            self._measuring.cancel()
        if (chat := self._navigator.chat) is not None:
            self._measuring = self._navigator.run(self._measure(chat), self)

    async def _measure(self, chat: Chat) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        companion = self._navigator.companion
        if chat is not self._navigator.chat or not companion.characters.get(chat.character):
            return
        source = companion.sources.for_replies
        try:
            parts = (await companion.prompter.preview(chat, source)).parts
            last = chat[len(chat) - 1].recollection if len(chat) else None
        except NagoriError:
            self.total.setText(_("Does not fit"))
            return
        tokens = Counter(recall=sum(estimate_tokens(it.text) for it in last.lines) if last else 0)
        for part in parts:
            kind = "recall" if part.origin == "memory" else part.origin
            tokens[kind if kind in _KINDS else "preset"] += part.tokens
        self._show(tokens, source.context)

    def _show(self, tokens: Mapping[str, int], context: int) -> None:
        used = _thousands(sum(tokens.values()))
        self.total.setText(_("{used} of {size}").format(used=used, size=_thousands(context)))
        self._meter.setAccessibleDescription(self.total.text())
        self._meter.show_shares(
            [(getattr(theme(), kind[1]), tokens[id] / context) for id, kind in _KINDS.items()]
        )
