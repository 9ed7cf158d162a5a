"""Under a message: its pictures, and those on the way."""

from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from nagori.companion.pictures.pictures import Easel, EaselMoved, PicturesChanged
from nagori.domain.chat import Message
from nagori.domain.i18n import _
from nagori.domain.pictures import Picture
from nagori.memory.excerpt import excerpt
from nagori.store.chat import Chat
from nagori.store.pictures import Album
from nagori.ui.navigator import Navigator
from nagori.ui.pictures.actions import ask_for
from nagori.ui.pictures.framing import lazily, paint_picture, paint_ring
from nagori.widgets.buttons import Button, IconButton, open_menu
from nagori.widgets.dialogs import answer_of
from nagori.widgets.labels import ShortLabel, icon_label, label, tip
from nagori.widgets.layouts import STRETCH, Item, Slot, column, frame, row
from nagori.widgets.theme import px

ALONE = QSize(340, 300)
AMONG_OTHERS = QSize(150, 150)
ACROSS = 3
CARD_WIDTH = 380


class MessagePictures(Slot):
    """It takes no room while the message has none."""

    def __init__(self, navigator: Navigator, chat: Chat, message: Message, indent: int) -> None:
        super().__init__()
        self._navigator, self._chat, self._message, self._indent = navigator, chat, message, indent
        self._pictures = navigator.companion.pictures
        self._held: object = ([], [])
        navigator.listen(self, PicturesChanged, lambda _event: self._show())
        if self._pictures.album_at_hand(chat.character):
            self._show()
        else:
            navigator.run(self._open(), self)

    async def _open(self) -> None:
        await self._pictures.album(self._chat.character)
        self._show()

    def _show(self) -> None:
        navigator, chat, id = self._navigator, self._chat, self._message.id
        made = self._pictures.under(chat, id)
        easels = [
            it for it in self._pictures.easels if (it.chat.id, it.message.id) == (chat.id, id)
        ]
        if (held := (made, [(it, it.error) for it in easels])) == self._held:
            return
        self._held, album = held, self._pictures.album_at_hand(chat.character)
        tiles = [Tile(navigator, album, it, made) for it in made] if album else []
        lines: list[list[Item]] = [
            [*tiles[at : at + ACROSS]] for at in range(0, len(tiles), ACROSS)
        ]
        lines += [
            [_failure(navigator, it) if it.error else Underway(navigator, it)] for it in easels
        ]
        stacked = column(*map(self._aligned, lines), gap=6, margins=(0, 4, 0, 0))
        self.hold(frame(stacked) if lines else None)

    def _aligned(self, parts: list[Item]) -> Item:
        if self._message.role == "user":
            return row(STRETCH, *parts, gap=6)
        return row(*parts, STRETCH, gap=6, margins=(self._indent, 0, 0, 0))


class Tile(Button):
    def __init__(
        self, navigator: Navigator, album: Album, picture: Picture, among: list[Picture]
    ) -> None:
        super().__init__("", lambda: navigator.run(self._enlarge(among)))
        self._navigator, self._album, self.picture = navigator, album, picture
        whole = QSize(max(1, picture.width), max(1, picture.height))
        fitted = whole.scaled(ALONE, Qt.AspectRatioMode.KeepAspectRatio)
        self._size = fitted.expandedTo(QSize(80, 80)) if len(among) == 1 else AMONG_OTHERS
        self.setStyleSheet(f"min-height: {self._size.height()}px; padding: 0; border: none")
        self.setMaximumSize(self._size)
        self.setAccessibleName(_("Picture: {prompt}").format(prompt=picture.prompt))
        self.setToolTip(tip(excerpt(picture.order.scene, (), 300)))

    def sizeHint(self) -> QSize:
        return self._size

    async def _enlarge(self, among: list[Picture]) -> None:
        from nagori.ui.pictures.viewer import Viewer

        await answer_of(Viewer(self._navigator, self, self._album, among, self.picture))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        from nagori.ui.pictures.intents import Handling

        handling = Handling(self._navigator, self.window(), self._album, self.picture)
        open_menu(self, handling.items(), event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        image = lazily(self._album.small(self.picture), ALONE.width(), self)
        with QPainter(self) as painter:
            paint_picture(painter, QRectF(self.rect()), image)
            if self.hasFocus():
                paint_ring(painter, QRectF(self.rect()))


class _Card(QWidget):
    def __init__(self, *parts: Item) -> None:
        super().__init__()
        self.setLayout(column(frame(column(*parts, gap=6, margins=(12, 8, 8, 12)), "card")))
        self.setMaximumWidth(px(CARD_WIDTH))

    def sizeHint(self) -> QSize:
        return QSize(px(CARD_WIDTH), super().sizeHint().height())


class Underway(_Card):
    def __init__(self, navigator: Navigator, easel: Easel) -> None:
        title, bar = ShortLabel(), QProgressBar()
        cancel = partial(navigator.companion.pictures.cancel, easel)
        stop = IconButton("close", _("Cancel the picture"), cancel)
        super().__init__(row(icon_label("picture"), title, stop, grow=title), _scene(easel), bar)
        self._easel, self._title, self._bar = easel, title, bar
        bar.setTextVisible(False)
        bar.setAccessibleName(_("Making a picture"))
        navigator.listen(self, EaselMoved, lambda _event: self._show())
        self._show()

    def _show(self) -> None:
        easel = self._easel
        doing = _("Taking a selfie…") if easel.order.kind == "selfie" else _("Making a picture…")
        told = _("Waiting for its turn…") if easel.is_waiting else doing
        self._title.setText(f"{told} {easel.done:.0%}" if easel.done else told)
        self._bar.setRange(0, 100 if easel.done or easel.is_waiting else 0)
        self._bar.setValue(int(easel.done * 100))


def _scene(easel: Easel) -> Item:
    scene = " ".join(easel.order.scene.split())
    return ShortLabel(scene[:200], "caption") if scene else 0


def _failure(navigator: Navigator, easel: Easel) -> QWidget:
    pictures, was_tried = navigator.companion.pictures, easel.task is not None

    async def again() -> None:
        pictures.try_again(easel)

    async def reword() -> None:
        if await ask_for(navigator, easel.chat, easel.message, easel.order):
            pictures.cancel(easel)

    title = (
        ShortLabel(_("The picture failed"), "fault") if was_tried else ShortLabel(_("A picture"))
    )
    close = IconButton("close", _("Close"), partial(pictures.cancel, easel))
    buttons = (
        Button(_("Try again") if was_tried else _("Draw it"), lambda: navigator.run(again())),
        Button(_("Edit the prompt…"), lambda: navigator.run(reword())),
    )
    head = row(icon_label("picture"), title, close, grow=title)
    cause = label(str(easel.error), "muted", wrap=True)
    return _Card(head, _scene(easel), cause, row(*buttons, STRETCH))
