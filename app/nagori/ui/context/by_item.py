"""Cleaning item by item: a switch for each thing in the context."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from nagori.companion.cleanup import Inventory
from nagori.domain.cleaning import USER
from nagori.domain.i18n import N_, _
from nagori.prompt.contents import Item
from nagori.store.chat import Chat
from nagori.ui.context.words import KINDS, brief, cost, title_of
from nagori.ui.navigator import Navigator
from nagori.widgets.inputs import Combo
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, column
from nagori.widgets.row_list import Row, RowList

_HINTS = {
    "messages": N_("A hidden message stays in the chat, and recall can still find it."),
    "files": N_("Attachments, and the files read by a reply that is still at work."),
    "injections": N_("The card, the preset and your boundaries cannot be hidden."),
    "process": N_(
        "Thoughts and tag blocks in old replies, and the tools of a reply that is still at work. "
        "A finished reply's tool work and reasoning are never sent again."
    ),
}


class ByItem(QWidget):
    def __init__(self, navigator: Navigator, chat: Chat) -> None:
        super().__init__()
        self._navigator, self._chat = navigator, chat
        self._items: Sequence[Item] = ()
        self._kind = "messages"
        self.kinds, self.list = Combo(_("Kind")), RowList(_("In the context"))
        self._hint = label(kind="caption", wrap=True)
        self._none = label(_("The context holds nothing of this kind."), "muted")
        self.kinds.chosen.connect(self._choose)
        self.list.picked.connect(self._flip)
        self.list.switched.connect(self._flip)
        layout = column(self.kinds, self._hint, self._none, self.list, STRETCH)
        layout.setStretch(3, 1000)
        self.setLayout(layout)

    def show_inventory(self, inventory: Inventory) -> None:
        self._items = inventory.items
        self._choose(self._kind)

    def _choose(self, kind: str) -> None:
        def counted(of: str) -> str:
            return brief(sum(it.tokens for it in self._items if it.kind == of and it.hider is None))

        self._kind = kind
        self.kinds.offer({of: f"{_(title)} · {counted(of)}" for of, title in KINDS.items()}, kind)
        self._hint.setText(_(_HINTS[kind]))
        rows = [self._row(item) for item in self._items if item.kind == kind]
        self.list.show_rows(rows, "")
        self.list.setVisible(bool(rows))
        self._none.setVisible(not rows)

    def _row(self, item: Item) -> Row:
        facts = [cost(item.tokens)] if item.tokens else []
        is_models = item.hider not in (None, USER)
        trailing = " · ".join([_("Hidden by the model")] * is_models + facts)
        title = title_of(item, self._navigator.companion.features)
        return Row(item.key, title, trailing, lit=is_models, on=item.hider is None)

    def _flip(self, key: str) -> None:
        cleanup = self._navigator.companion.cleanup
        is_shown = any(it.key == key and it.hider is None for it in self._items)
        self._navigator.run((cleanup.hide if is_shown else cleanup.restore)(self._chat, [key]))
