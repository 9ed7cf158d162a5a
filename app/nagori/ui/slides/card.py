"""Under a reply: the deck as that reply left it."""

import asyncio

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from nagori.domain.decks import Deck
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _, ngettext
from nagori.store.chat import Chat
from nagori.ui.navigator import Navigator
from nagori.ui.slides.intents import open_deck, proofs_of, save_deck
from nagori.widgets.buttons import Button
from nagori.widgets.dialogs import answer_of
from nagori.widgets.invisibles import made_visible
from nagori.widgets.labels import ShortLabel
from nagori.widgets.layouts import STRETCH, column, row
from nagori.widgets.theme import px, theme

COVER = (144, 81)


class PageView(QWidget):
    """A page's picture, as large as there is room for."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()

    def show_image(self, image: QImage, name: str) -> None:
        self.image = image
        self.setAccessibleName(name)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        room = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        size = QSizeF(self.image.size()).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        (place := QRectF(room.topLeft(), size)).moveCenter(room.center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(place, self.image)
            painter.setPen(QColor(theme().line))
            painter.drawRect(place)


class DeckCard(QFrame):
    def __init__(self, navigator: Navigator, chat: Chat, reply: str, deck: Deck) -> None:
        super().__init__()
        self._navigator, self._chat, self._reply, self.deck = navigator, chat, reply, deck
        self.setProperty("kind", "card")
        self.cover, self._about = PageView(), ShortLabel("", "caption")
        self.cover.setFixedSize(*map(px, COVER))
        buttons = (
            Button(_("Preview"), lambda: navigator.run(self._preview()), "link"),
            Button(_("Open"), lambda: navigator.run(open_deck(navigator, chat, deck)), "link"),
            Button(_("Save as…"), lambda: navigator.run(save_deck(navigator, chat, deck)), "link"),
        )
        title = ShortLabel(made_visible(deck.title), "strong")
        words = column(STRETCH, title, self._about, row(*buttons, STRETCH), STRETCH, gap=4)
        self.setLayout(row(self.cover, words, gap=14, margins=10, grow=words))
        navigator.run(self._draw(), self)

    async def _draw(self) -> None:
        deck, proofs = self.deck, await proofs_of(self._navigator, self._chat, self.deck)
        try:
            pages = await asyncio.to_thread(proofs.studio.pages, deck)
        except NagoriError as error:
            self._about.setText(str(error))
            return
        about = ngettext("{count} slide", "{count} slides", len(pages)).format(count=len(pages))
        if missing := len(deck.slides) - len(deck.written):
            about += " · " + _("Not written yet: {count}").format(count=missing)
        self._about.setText(about)
        for page in pages[:1]:
            width = round(2 * self.cover.width() * self.devicePixelRatioF())
            self.cover.show_image(await asyncio.to_thread(proofs.image, page, width), page.title)

    async def _preview(self) -> None:
        from nagori.ui.slides.dialog import DeckDialog

        proofs = await proofs_of(self._navigator, self._chat, self.deck)
        await answer_of(DeckDialog(self._navigator, self._chat, self._reply, proofs))
