"""The cleanup dialog: the context by kind, over its three levels."""

from PySide6.QtWidgets import QStackedWidget

from nagori.companion.cleanup import Inventory
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.chat import Chat
from nagori.ui.context.at_once import AtOnce
from nagori.ui.context.by_item import ByItem
from nagori.ui.context.by_type import ByType
from nagori.ui.context.gauge import Gauge
from nagori.ui.context.watch import ContextWatch
from nagori.ui.context.words import brief
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button
from nagori.widgets.dialogs import Dialog, answer_of
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, column
from nagori.widgets.pills import Pills


class CleanupDialog(Dialog):
    def __init__(self, navigator: Navigator, chat: Chat) -> None:
        super().__init__(navigator.window, _("Clean up the context"), 640)
        self._navigator, self._chat = navigator, chat
        self.gauge = Gauge(navigator, 6)
        self._room = label(kind="caption", wrap=True)
        self.at_once = AtOnce(navigator, chat, self.show_fault)
        self.by_type, self.by_item = ByType(navigator, chat), ByItem(navigator, chat)
        self._pages = {"all": self.at_once, "type": self.by_type, "item": self.by_item}
        self._levels, self._stack = Pills(), QStackedWidget()
        for page in self._pages.values():
            self._stack.addWidget(page)
        self._levels.chosen.connect(self._show_level)
        self._show_level("all")
        self._restore = Button(_("Restore everything"), lambda: navigator.run(self._restore_all()))
        body = column(self.gauge, self._room, self._levels, self._stack, gap=12, grow=self._stack)
        self.lay_out(body, self._restore, STRETCH, self.close_button())
        self.fit(680, min(660, navigator.window.height()))
        self._was_refused = False
        self._watch = ContextWatch(navigator, self, self._show)

    def _show_level(self, level: str) -> None:
        titles = {"all": _("Everything at once"), "type": _("By type"), "item": _("Item by item")}
        self._levels.offer(titles, level)
        self._stack.setCurrentWidget(self._pages[level])

    def _show(self, inventory: Inventory | NagoriError) -> None:
        self.gauge.show_inventory(inventory)
        upkeep = self._chat.upkeep
        self._restore.setEnabled(bool(upkeep.cleanings or upkeep.summaries))
        if isinstance(inventory, NagoriError):
            self.show_fault(str(inventory))
            return
        room = _(
            "{percent}% full, since {reply} tokens are kept for the reply and {notes} for recall."
        )
        reply, notes = brief(inventory.plan.reply_tokens), brief(inventory.plan.note_tokens)
        self._room.setText(room.format(percent=inventory.percent, reply=reply, notes=notes))
        for page in (self.at_once, self.by_type, self.by_item):
            page.show_inventory(inventory)

    async def _restore_all(self) -> None:
        undo = await self._navigator.companion.cleanup.restore_all(self._chat)
        self._navigator.offer_undo(_("The context was restored."), undo)

    def reject(self) -> None:
        """Closing saves an edited summary. If that fails, it takes a second try to leave."""
        if self.at_once.is_edited and not self._was_refused:
            self._navigator.run(self._save_and_close(), self)
        else:
            super().reject()

    async def _save_and_close(self) -> None:
        self._was_refused = not await self.at_once.save()
        if not self._was_refused:
            self.accept()


async def clean_up(navigator: Navigator, chat: Chat) -> None:
    await answer_of(CleanupDialog(navigator, chat))
