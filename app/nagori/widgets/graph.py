"""A picture of labelled nodes and the links between them."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFont,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPolygonF,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from nagori.widgets.labels import tip
from nagori.widgets.theme import CAPTION, sized, theme

Shape = Literal["round", "diamond", "square"]

_WIDEST_LABEL = 150
_MARK, _PADDING = 4.0, 10
_LEGEND = 26
_WAYS = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}


class Spot(NamedTuple):
    key: str
    label: str
    shape: Shape
    size: float
    """From zero to one."""
    description: str


def _colour(shape: Shape, alpha: float = 1) -> QColor:
    colour = QColor(
        {"round": theme().accent, "diamond": theme().good, "square": theme().second}[shape]
    )
    colour.setAlphaF(alpha)
    return colour


def _paint_mark(painter: QPainter, shape: Shape, at: QPointF) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_colour(shape))
    if shape == "diamond":
        corners = (
            _WAYS[key]
            for key in (Qt.Key.Key_Left, Qt.Key.Key_Up, Qt.Key.Key_Right, Qt.Key.Key_Down)
        )
        painter.drawPolygon(QPolygonF([at + way * (_MARK + 1) for way in corners]))
    else:
        half, radius = (_MARK, _MARK) if shape == "round" else (_MARK - 0.5, 1.5)
        painter.drawRoundedRect(
            QRectF(at.x() - half, at.y() - half, 2 * half, 2 * half), radius, radius
        )


class GraphPicture(QWidget):
    """It leaves out the last spots if they do not fit."""

    picked = Signal(str)

    def __init__(self, name: str, legend: Mapping[Shape, str]) -> None:
        super().__init__()
        self.spots: Sequence[Spot] = ()
        self.boxes: list[QRectF] = []
        self._links: Mapping[tuple[int, int], float] = {}
        self._legend, self._is_centred = legend, False
        self._current = 0
        self._pointed: int | None = None
        self._shows_focus = False
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setMinimumHeight(140)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_graph(
        self, spots: Sequence[Spot], links: Mapping[tuple[int, int], float], *, is_centred: bool
    ) -> None:
        """If it `is_centred`, that is on the first spot."""
        if (spots, links, is_centred) != (self.spots, self._links, self._is_centred):
            self.spots, self._links, self._is_centred = spots, links, is_centred
            self._current, self._pointed = 0, None
            self._arrange()

    def _font(self, spot: Spot) -> QFont:
        return sized(self.font(), CAPTION + round(4 * spot.size), strong=spot.size > 0.6)

    def _label(self, spot: Spot) -> str:
        metrics = QFontMetricsF(self._font(spot))
        return metrics.elidedText(spot.label, Qt.TextElideMode.ElideRight, _WIDEST_LABEL)

    def _size(self, spot: Spot) -> tuple[float, float]:
        width = QFontMetricsF(font := self._font(spot)).horizontalAdvance(self._label(spot))
        return round(width + 2 * _PADDING + 3 * _MARK + 2), 2 * font.pixelSize()

    def _arrange(self) -> None:
        from nagori.widgets.graph_layout import arrange

        sizes, room = (
            list(map(self._size, self.spots)),
            (self.width() - 16, self.height() - _LEGEND - 8),
        )
        middles = arrange(sizes, self._links, room, is_centred=self._is_centred)
        self.boxes = [
            QRectF(
                QPointF(round(x - width / 2) + 8.5, round(y - height / 2) + 8.5),
                QSizeF(width, height),
            )
            for (x, y), (width, height) in zip(middles, sizes, strict=False)
        ]
        self._current, self._pointed = min(self._current, max(len(self.boxes) - 1, 0)), None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        ringed = self._current if self._shows_focus and self.hasFocus() else None
        lit = ringed if self._pointed is None else self._pointed
        links = {it: self._links[it] for it in self._links if max(it) < len(self.boxes)}
        near = {end for link in links if lit in link for end in link} | {lit}
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme().line))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 10, 10)
            strongest = max(links.values(), default=1)
            for link, strength in links.items():
                self._paint_link(painter, link, (strength / strongest) ** 0.5, lit)
            for at in range(len(self.boxes)):
                self._paint_spot(painter, at, is_faint=lit is not None and at not in near)
            if ringed is not None and self.boxes:
                ring = self.boxes[ringed].adjusted(-2, -2, 2, 2)
                painter.setPen(QPen(QColor(theme().accent), 1.5))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(ring, ring.height() / 2, ring.height() / 2)
            self._paint_legend(painter)

    def _paint_link(
        self, painter: QPainter, link: tuple[int, int], share: float, lit: int | None
    ) -> None:
        is_lit = lit in link or (lit is None and self._is_centred and 0 in link)
        colour = QColor(theme().accent if is_lit else theme().muted)
        colour.setAlphaF(
            0.3 + 0.4 * share if is_lit else 0.2 + 0.3 * share if lit is None else 0.12
        )
        start, end = (self.boxes[at].center() for at in link)
        bend = QPointF(end.y() - start.y(), start.x() - end.x()) * 0.08
        path = QPainterPath(start)
        path.quadTo((start + end) / 2 + bend, end)
        painter.strokePath(path, QPen(colour, 0.8 + 1.4 * share))

    def _paint_spot(self, painter: QPainter, at: int, *, is_faint: bool) -> None:
        spot, box = self.spots[at], self.boxes[at]
        is_centre, radius = self._is_centred and not at, box.height() / 2
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme().surface))
        painter.drawRoundedRect(box, radius, radius)
        painter.setOpacity(0.45 if is_faint else 1)
        painter.setPen(QPen(_colour(spot.shape, 1 if is_centre else 0.3), 1.5 if is_centre else 1))
        painter.setBrush(_colour(spot.shape, 0.24 if is_centre or at == self._pointed else 0.1))
        painter.drawRoundedRect(box, radius, radius)
        _paint_mark(painter, spot.shape, QPointF(box.left() + _PADDING + _MARK, box.center().y()))
        painter.setFont(self._font(spot))
        painter.setPen(QColor(theme().text))
        words = box.adjusted(_PADDING + 3 * _MARK + 1, 0, 0, 0)
        painter.drawText(
            words, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, self._label(spot)
        )
        painter.setOpacity(1)

    def _paint_legend(self, painter: QPainter) -> None:
        painter.setFont(sized(self.font(), CAPTION))
        x, y = 18.0, self.height() - _LEGEND / 2 - 2
        for shape, title in self._legend.items():
            _paint_mark(painter, shape, QPointF(x, y))
            painter.setPen(QColor(theme().muted))
            painter.drawText(
                QRectF(x + 9, y - 10, self.width(), 20), Qt.AlignmentFlag.AlignVCenter, title
            )
            x += painter.fontMetrics().horizontalAdvance(title) + 28

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _spot_at(self, point: QPointF) -> int | None:
        return next((at for at, box in enumerate(self.boxes) if box.contains(point)), None)

    def _point_at(self, at: int | None) -> None:
        self._pointed = at
        self.setToolTip("" if at is None else tip(self.spots[at].description))
        self.setCursor(
            Qt.CursorShape.ArrowCursor if at is None else Qt.CursorShape.PointingHandCursor
        )
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (at := self._spot_at(event.position())) != self._pointed:
            self._point_at(at)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, self._shows_focus = self._spot_at(event.position()), False
        if event.button() == Qt.MouseButton.LeftButton and at is not None:
            self.picked.emit(self.spots[at].key)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._shows_focus = event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        )
        self.update()

    def _step(self, way: QPointF) -> None:
        """Go to the nearest spot that way, preferring one straight ahead."""
        costs = {}
        for at, box in enumerate(self.boxes):
            off = box.center() - self.boxes[self._current].center()
            if (ahead := QPointF.dotProduct(off, way)) > 0:
                costs[at] = ahead + 2 * (off.manhattanLength() - ahead)
        self._current = min(costs, key=costs.__getitem__, default=self._current)
        self._shows_focus = True
        self.setAccessibleDescription(self.spots[self._current].description)
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if self.boxes and key in _WAYS:
            self._step(_WAYS[key])
        elif self.boxes and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.picked.emit(self.spots[self._current].key)
        else:
            event.ignore()
