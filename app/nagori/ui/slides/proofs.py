"""A deck's pages as pictures, drawn from the same shapes as its file. Run these in a thread."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPen, QPolygonF

from nagori.domain.decks import Deck
from nagori.domain.errors import NagoriError
from nagori.slides.languages import language_of
from nagori.slides.shapes import Box, Grid, Ornament, Page, Photo, Plot, Shape, Style, Words
from nagori.slides.studio import Studio
from nagori.slides.tables import PADDING
from nagori.slides.writing import HEADER_RULE, ROW_RULE
from nagori.ui.slides.ink import Align, Ink
from nagori.ui.slides.plotting import draw_plot

_POLYGONS = {
    "rtTriangle": ((0, 0), (1, 1), (0, 1)),
    "triangle": ((0.5, 0), (1, 1), (0, 1)),
    "line": ((0, 0), (1, 1)),
    "straightConnector1": ((0, 0), (1, 1)),
}


@dataclass(frozen=True)
class Proofs:
    studio: Studio
    deck: Deck

    def image(self, page: Page, width: int) -> QImage:
        whole = page.layout.art[0].box
        scale = width / whole.width
        image = QImage(width, round(whole.height * scale), QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            hints = QPainter.RenderHint
            painter.setRenderHints(hints.Antialiasing | hints.SmoothPixmapTransform)
            painter.scale(scale, scale)
            ink = Ink(painter, page.layout, language_of(self.deck))
            for ornament in page.layout.art:
                _ornament(ink, ornament)
            for shape in (*(it for it in page.layout.captions if not it.slot.kind), *page.shapes):
                self._draw(ink, shape)
            _notice(ink, page.fault, whole.inset(80, 0, 80, 0))
        return image

    def _draw(self, ink: Ink, shape: Shape) -> None:
        match shape:
            case Words(slot, paragraphs):
                ink.write(paragraphs, slot.inner, slot.anchor)
            case Grid():
                _grid(ink, shape)
            case Plot():
                draw_plot(ink, shape)
            case Photo(slot, picture):
                _picture(ink, lambda: self.studio.picture(picture), slot.box)


def _notice(ink: Ink, text: str, box: Box) -> None:
    ink.label(text, Style(22), QRectF(*box), Align.AlignCenter)


def _picture(ink: Ink, read: Callable[[], bytes], box: Box) -> None:
    try:
        image = QImage.fromData(read())
    except NagoriError as error:
        _notice(ink, str(error), box)
        return
    place = QRectF(*box)
    if not image.isNull():
        # The painter's own scaling is coarse at a thumbnail's size.
        size = ink.painter.transform().mapRect(place).size().toSize()
        smooth = Qt.TransformationMode.SmoothTransformation
        ink.painter.drawImage(place, image.scaled(size, mode=smooth))


def _ornament(ink: Ink, art: Ornament) -> None:
    painter, (width, height) = ink.painter, art.box[2:]
    box, path = Box(-width / 2, -height / 2, width, height), QPainterPath()
    if art.form == "ellipse":
        path.addEllipse(QRectF(*box))
    elif art.form in _POLYGONS or art.polygons:
        for corners in art.polygons or (_POLYGONS[art.form],):
            points = [QPointF(box.x + x * width, box.y + y * height) for x, y in corners]
            path.addPolygon(QPolygonF(points))
    else:
        path.addRect(QRectF(*box))
    painter.save()
    painter.translate(QRectF(*art.box).center())
    painter.rotate(art.turn)
    painter.scale(-1 if art.flips[0] else 1, -1 if art.flips[1] else 1)
    painter.fillPath(path, ink.colour(art.fill))
    painter.strokePath(path, QPen(ink.colour(art.outline), art.weight))
    if art.image:
        _picture(ink, lambda: art.image, box)
    painter.restore()


def _grid(ink: Ink, grid: Grid) -> None:
    box, top = grid.slot.box, grid.slot.box.y
    ink.painter.fillRect(QRectF(box.x, top, box.width, grid.heights[0]), ink.colour("bg2"))
    for at, (cells, height) in enumerate(zip(grid.cells, grid.heights, strict=True)):
        lefts = accumulate(grid.widths, initial=box.x)
        for cell, left, width in zip(cells, lefts, grid.widths, strict=False):
            ink.write((cell,), Box(left, top, width, height).inset(*PADDING, *PADDING), "ctr")
        top += height
        ink.rule(QLineF(box.x, top, box.right, top), *(ROW_RULE if at else HEADER_RULE))
