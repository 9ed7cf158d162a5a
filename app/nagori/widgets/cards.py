"""One entry of a list: its words, a caption with links, and a menu."""

from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from nagori.domain.i18n import _
from nagori.widgets.buttons import Button, MenuItem, menu_button, open_menu
from nagori.widgets.charts import Meter
from nagori.widgets.labels import ShortLabel, icon_label, label, tip
from nagori.widgets.layouts import STRETCH, Item, column, row
from nagori.widgets.prose import Prose, plain_html
from nagori.widgets.theme import theme


@dataclass(frozen=True)
class Card:
    """Everything that decides how an entry looks. Equal cards can share a widget."""

    text: str
    caption: str = ""
    links: tuple[MenuItem, ...] = ()
    menu: tuple[MenuItem | None, ...] = ()
    """A double click runs the first; if that is a separator, the first link."""
    title: str = ""
    look: Literal["", "muted", "struck", "heading"] = ""
    marked: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    tag: str = ""
    warning: str = ""
    is_pinned: bool = False
    strength: float | None = None

    @property
    def actions(self) -> list[MenuItem | None]:
        return [*self.links, *([None] if self.links and self.menu else []), *self.menu]


class CardView(QWidget):
    def __init__(self, card: Card, lead: QWidget | None = None) -> None:
        super().__init__()
        self.card = card
        self.setAccessibleName(card.title or card.text)
        body = column(*self._words(), *self._caption(), gap=3)
        margins = (12, 14, 8, 6) if card.look == "heading" else (12, 9, 8, 8)
        parts = (*filter(None, [lead]), body, *self._trail())
        self.setLayout(row(*parts, margins=margins, grow=body))

    def _words(self) -> list[Item]:
        card = self.card
        parts: list[Item] = [ShortLabel(card.title, "strong")] if card.title else []
        if card.marked and not card.look:
            parts.append(Prose(plain_html(card.text, card.marked)))
        elif card.text:
            parts.append(_unselectable(card.text, card.look))
        if card.details:
            parts.append(_unselectable("\n".join(card.details), "caption"))
        return parts

    def _caption(self) -> list[QBoxLayout]:
        card = self.card
        caption = ShortLabel(card.caption, "caption")
        caption.setToolTip(tip(card.caption))
        caption.setMinimumHeight(20)
        links = [Button(link.title, link.run, "link") for link in card.links]
        for link in links:
            link.setAccessibleDescription(card.text)
        parts = [caption, *links] if card.caption else links
        return [row(*parts, STRETCH, gap=6)] if parts else []

    def _trail(self) -> list[Item]:
        card = self.card
        parts: list[Item] = []
        if card.is_pinned:
            parts.append(icon_label("pin", theme().accent))
        if card.warning:
            parts.append(label(card.warning, "warning"))
        if card.tag:
            parts.append(label(card.tag, "tag"))
        if card.strength is not None:
            parts.append(_strength(card.strength))
        if card.menu:
            parts.append(menu_button(_("Actions"), lambda: card.menu))
        return parts

    def open_menu(self, at: QPoint | None = None) -> None:
        if self.card.actions:
            open_menu(self, self.card.actions, at)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.open_menu(event.globalPos())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if first := next(filter(None, (*self.card.menu[:1], *self.card.links)), None):
            first.run()


def _unselectable(text: str, kind: str) -> QWidget:
    """So that clicks reach the card."""
    words = label(text, kind, wrap=True)
    words.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
    return words


def _strength(share: float) -> QWidget:
    meter = Meter(_("Strength {share}").format(share=f"{share:.0%}"))
    meter.setToolTip(tip(meter.accessibleName()))
    meter.setFixedSize(44, 5)
    meter.show_shares([(theme().accent, share)])
    return meter
