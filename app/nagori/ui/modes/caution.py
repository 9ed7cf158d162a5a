"""Above the composer in code and work mode: a word of caution while a small model answers."""

from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QWidget

from nagori.companion.events import ChatChanged, ReplyChanged, SettingChanged, SourcesChanged
from nagori.companion.modes.standing import mode_of
from nagori.companion.presets import is_small
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.chat import Chat
from nagori.ui.actions import ACTIONS
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button, MenuItem, open_menu
from nagori.widgets.labels import icon_label, label
from nagori.widgets.layouts import row


class SmallModelCaution(QWidget):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator, self._companion = navigator, navigator.companion
        self._words = label(kind="caption", wrap=True)
        change: Button = Button(_("Change…"), lambda: open_menu(change, self._others()), "link")
        parts = (icon_label("alert"), self._words, change)
        self.setLayout(row(*parts, margins=(8, 0), grow=self._words))
        self.hide()
        navigator.run(self._follow(), self)

    def _others(self) -> list[MenuItem | None]:
        sources = self._companion.sources
        larger = (it for it in sources.all if not is_small(it))
        items = [MenuItem(it.name, partial(sources.choose, it)) for it in larger]
        return [*items, ACTIONS["sources"].item(self._navigator)]

    async def _follow(self) -> None:
        await self._companion.modes.load()
        events = (ChatChanged, ReplyChanged, SettingChanged, SourcesChanged)
        self._navigator.redraw_on(self, self._redraw, *events)

    def _redraw(self) -> None:
        chat = self._navigator.chat
        is_due = chat is not None and mode_of(chat) != "chat" and self._is_small_in(chat)
        self.setVisible(is_due)
        if chat is None or not is_due:
            return
        if self._only_talked(chat):
            words = _(
                "That reply used no tools, so nothing was changed or run. The model is small."
            )
        else:
            words = _("A small model often fails at tools, and may claim work it never did.")
        self._words.setText(words)

    def _is_small_in(self, chat: Chat) -> bool:
        modes, sources = self._companion.modes, self._companion.sources
        # A sub-mode whose source is gone says so itself, when it is asked.
        with suppress(NagoriError):
            source = modes.source_for(modes.duty(chat).sub_mode, sources.for_replies)
            return is_small(sources.suited(source, {chat.character}))
        return False

    def _only_talked(self, chat: Chat) -> bool:
        if len(chat) < 2 or chat.id in self._companion.replies.live:
            return False
        last = chat.find(chat.tip or "") if chat.exists else None
        return last is not None and last.role == "assistant" and not last.tool_uses
