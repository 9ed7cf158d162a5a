"""All of a character's pictures. Only the thumbnails in view are read."""

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
)
from PySide6.QtGui import QColor, QKeySequence, QLinearGradient, QPainter, QResizeEvent, QShortcut
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from nagori.companion.pictures.pictures import PicturesChanged
from nagori.domain.i18n import _, ngettext
from nagori.domain.pictures import Picture
from nagori.store.pictures import Album
from nagori.ui.dates import brief
from nagori.ui.navigator import Navigator
from nagori.ui.pictures.framing import RADIUS, lazily, paint_picture, paint_ring
from nagori.ui.pictures.intents import Handling, UndoButton
from nagori.ui.pictures.viewer import Viewer
from nagori.widgets.buttons import ENTER_KEYS, open_menu
from nagori.widgets.dialogs import Dialog, answer_of
from nagori.widgets.inputs import Combo, SearchBox
from nagori.widgets.labels import empty_state, label
from nagori.widgets.layouts import STRETCH, Slot, column, keep_bar_room, row

TILE = 160
"""The least. Tiles grow to fill the width."""
THUMBNAIL = 300
GAP = 8
CAPTION = 44


class _Tiles(QStyledItemDelegate):
    def __init__(self, grid: "Grid") -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return self._grid.gridSize()

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        grid = self._grid
        picture, place = grid.pictures[index.row()], QRectF(option.rect).adjusted(0, 0, -GAP, -GAP)
        painter.save()
        paint_picture(painter, place, lazily(grid.album.small(picture), THUMBNAIL, grid.viewport()))
        is_current = bool(option.state & QStyle.StateFlag.State_Selected) and grid.hasFocus()
        if is_current or option.state & QStyle.StateFlag.State_MouseOver:
            _paint_caption(painter, place, f"{brief(picture.at)} · {picture.order.scene[:80]}")
        if is_current:
            paint_ring(painter, place)
        painter.restore()


def _paint_caption(painter: QPainter, place: QRectF, text: str) -> None:
    """White on a shade in every theme, since it lies on the picture."""
    shade = QLinearGradient(0, place.bottom() - CAPTION, 0, place.bottom())
    shade.setColorAt(0, QColor(0, 0, 0, 0))
    shade.setColorAt(0.6, QColor(0, 0, 0, 170))
    painter.setBrush(shade)
    painter.drawRoundedRect(place, RADIUS, RADIUS)
    line, words = place.adjusted(10, 0, -10, -6), " ".join(text.split()).rstrip(" ·")
    words = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, int(line.width()))
    painter.setPen(QColor("white"))
    painter.drawText(line, Qt.AlignmentFlag.AlignBottom, words)


class Grid(QListView):
    def __init__(self, album: Album) -> None:
        super().__init__()
        self.album = album
        self.pictures: list[Picture] = []
        self._prompts = QStringListModel(self)
        self.setModel(self._prompts)
        self.setAccessibleName(_("Pictures"))
        self.setItemDelegate(_Tiles(self))
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # Or its coming would change the columns, and with them the need for it.
        keep_bar_room(self)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def current(self) -> Picture | None:
        return self.pictures[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def show_pictures(self, pictures: list[Picture]) -> None:
        at, scrolled = max(0, self.currentIndex().row()), self.verticalScrollBar().value()
        self.pictures = pictures
        # The text is for screen readers.
        self._prompts.setStringList([it.prompt[:200] for it in pictures])
        self.setCurrentIndex(self._prompts.index(min(at, len(pictures) - 1)))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def resizeEvent(self, event: QResizeEvent) -> None:
        width = self.viewport().width() - 1
        side = width // max(1, width // (TILE + GAP))
        self.setGridSize(QSize(side, side))
        super().resizeEvent(event)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setSingleStep(TILE // 4)


class Gallery(Dialog):
    def __init__(self, navigator: Navigator, album: Album) -> None:
        name = navigator.companion.characters[album.character].name
        super().__init__(navigator.window, _("{name}'s gallery").format(name=name[:60]), 520)
        self._navigator, self._album = navigator, album
        self.grid, self._empty, self._count = Grid(album), Slot(), label(kind="caption")
        self._search, self._kind = SearchBox(_("Search the prompts")), Combo(_("Kind"))
        kinds = {"": _("All"), "selfie": _("Selfies"), "picture": _("Other pictures")}
        self._kind.offer(kinds, "")
        body = column(row(self._search, self._kind, grow=self._search), gap=12)
        for part in (self.grid, self._empty):
            body.addWidget(part, 1)
        self._undo = UndoButton(navigator)
        self.lay_out(body, self._count, STRETCH, self._undo, self.close_button())
        self._wire()
        self.fit(960, 720)
        self.grid.setFocus()

    def _wire(self) -> None:
        self._search.textChanged.connect(self._show)
        self._kind.chosen.connect(self._show)
        self._navigator.redraw_on(self, self._show, PicturesChanged)
        self.grid.clicked.connect(self._enlarge)
        self.grid.customContextMenuRequested.connect(self._offer)
        keys = dict.fromkeys(ENTER_KEYS, self._enlarge) | {Qt.Key.Key_Delete: self._delete}
        for key, run in keys.items():
            QShortcut(QKeySequence(key), self.grid, run, Qt.ShortcutContext.WidgetShortcut)

    def _show(self) -> None:
        words, kind = self._search.text().casefold().split(), self._kind.currentData()
        whole = self._album.pictures
        found = [
            it
            for it in whole
            if kind in ("", it.order.kind) and all(word in it.prompt.casefold() for word in words)
        ]
        self.grid.show_pictures(found)
        self.grid.setVisible(bool(found))
        count = ngettext("{count} picture", "{count} pictures", len(found))
        self._count.setText(count.format(count=f"{len(found):,}"))
        hint = _("Ask for a selfie or a picture with the button under the message box.")
        told = (_("No picture matches"), "") if whole else (_("No pictures yet"), hint)
        self._empty.hold(None if found else empty_state("picture", *told))

    def _enlarge(self) -> None:
        if picture := self.grid.current:
            viewer = Viewer(self._navigator, self, self._album, self.grid.pictures, picture)
            viewer.on_deleted = self._undo.offer
            self._navigator.run(answer_of(viewer), self)

    def _handling(self) -> Handling | None:
        if (picture := self.grid.current) is None:
            return None
        return Handling(self._navigator, self, self._album, picture, self._undo.offer)

    def _offer(self, at: QPoint) -> None:
        if handling := self._handling():
            open_menu(self, handling.items(), self.grid.viewport().mapToGlobal(at))

    def _delete(self) -> None:
        if handling := self._handling():
            handling.run(handling.delete)
