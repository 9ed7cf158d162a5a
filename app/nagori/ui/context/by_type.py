"""Cleaning by type: each line hides or restores all of one sort."""

from collections.abc import Iterator, Sequence

from PySide6.QtWidgets import QBoxLayout, QWidget

from nagori.companion.cleanup import Inventory
from nagori.domain.i18n import _
from nagori.prompt.contents import Item, Kind
from nagori.store.chat import Chat
from nagori.ui.context.words import KINDS, cost, title_of
from nagori.ui.navigator import Navigator
from nagori.widgets import dialogs
from nagori.widgets.buttons import Button
from nagori.widgets.labels import ShortLabel, label
from nagori.widgets.layouts import STRETCH, Slot, column, frame, row, ruled, scrolling

Group = tuple[str, list[Item]]


class ByType(QWidget):
    def __init__(self, navigator: Navigator, chat: Chat) -> None:
        super().__init__()
        self._navigator, self._chat, self._lines = navigator, chat, Slot()
        self._items: Sequence[Item] | None = None
        hint = _("The newest two messages, and the newest two of each sort of process, stay.")
        area = scrolling(column(self._lines, STRETCH, margins=(0, 0, 8, 0)))
        self.setLayout(column(label(hint, "caption", wrap=True), area, grow=area))

    def show_inventory(self, inventory: Inventory) -> None:
        if inventory.items == self._items:
            return
        self._items, parts = inventory.items, list[QWidget]()
        for kind, title in KINDS.items():
            items = [it for it in inventory.items if it.kind == kind]
            if lines := [self._line(*group) for group in self._groups(kind, items) if group[1]]:
                parts.append(frame(dialogs.group(_(title), ruled(lines, "surface"))))
        self._lines.hold(frame(column(*parts, gap=20)))

    def _groups(self, kind: Kind, items: list[Item]) -> Iterator[Group]:
        match kind:
            case "messages":
                yield _("Old messages"), items
                yield _("Only the character's"), [it for it in items if it.about == "assistant"]
            case "files":
                yield _("Attachments"), [it for it in items if it.sort == "file"]
                yield _("Files read in this reply"), [it for it in items if it.sort == "result"]
            case "injections":
                features = self._navigator.companion.features
                yield from ((title_of(it, features), [it]) for it in items)
            case "process":
                yield _("Thinking"), [it for it in items if it.sort == "thinking"]
                yield _("Tool calls"), [it for it in items if it.sort in ("tags", "call")]
                yield _("Tool results"), [it for it in items if it.sort == "result"]

    def _line(self, title: str, items: Sequence[Item]) -> QBoxLayout:
        run, cleanup, chat = self._navigator.run, self._navigator.companion.cleanup, self._chat
        shown = [it for it in items if it.hider is None and not it.is_recent]
        keys, hidden = [it.key for it in shown], [it.key for it in items if it.hider is not None]
        hide = Button(_("Hide"), lambda: run(cleanup.hide(chat, keys)), "link")
        restore = Button(_("Restore"), lambda: run(cleanup.restore(chat, hidden)), "link")
        buttons = [button for button, targets in ((restore, hidden), (hide, keys)) if targets]
        for button in buttons:
            button.setAccessibleName(f"{button.text()}: {title}")
        facts = [
            cost(tokens) if (tokens := sum(it.tokens for it in shown)) else _("Varies")
        ] * bool(shown)
        facts += [_("{count} hidden").format(count=len(hidden))] if hidden else []
        sizes = label(" · ".join(facts) or _("Only the newest, which stay"), "caption")
        return row(ShortLabel(title), STRETCH, sizes, *buttons, gap=12, margins=(12, 8))
