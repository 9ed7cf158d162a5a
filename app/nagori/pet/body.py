"""The window that holds the figure, and what the pointer can do to it."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QSize, Qt, Signal
from PySide6.QtGui import (
    QBitmap,
    QContextMenuEvent,
    QCursor,
    QImage,
    QMouseEvent,
    QRegion,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication

from nagori.pet.figure import Figure, FigureView
from nagori.pet.floating import float_over_all
from nagori.widgets.curtain import mark_harmless

FAINTEST = 8
"""Pixels with less alpha than this count as transparent."""
MOST_OUTLINES = 200
_NOTCH = 120


class Body(FigureView):
    dragged = Signal(QPoint)
    """To where its feet should be."""
    dropped = Signal()
    zoomed = Signal(float)
    """By this many notches of the wheel."""
    menu_wanted = Signal(QPoint)

    def __init__(self) -> None:
        super().__init__()
        float_over_all(self, "Nagori pet")
        mark_harmless(self)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        # Windows and macOS pass clicks on transparent pixels through by themselves.
        self._needs_outline = QApplication.platformName() not in ("windows", "cocoa")
        self._outlines: dict[Hashable, QRegion] = {}
        self._grip: QPoint | None = None
        self._is_dragging = False

    @property
    def feet(self) -> QPoint:
        return self.pos() + QPoint(self.width() // 2, self.height())

    def hold(self, figure: Figure | None) -> None:
        self._outlines.clear()
        super().hold(figure)

    def _show_frame(self) -> None:
        super()._show_frame()
        if figure := self.figure:
            figure.gaze = self._share_of(QCursor.pos() - self.pos())
            if self._needs_outline and (outline := self._outline(figure)) != self.mask():
                self.setMask(outline)

    def _outline(self, figure: Figure) -> QRegion:
        key = (figure.outline, self.width(), self.height())
        if figure.outline is None or key not in self._outlines:
            if len(self._outlines) > MOST_OUTLINES:
                self._outlines.clear()
            self._outlines[key] = outline_of(figure.frame, self.size())
        return self._outlines[key]

    def _share_of(self, point: QPoint) -> QPointF:
        return QPointF(point.x() / self.width(), point.y() / self.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grip, self._is_dragging = event.globalPosition().toPoint() - self.feet, False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            return
        feet = event.globalPosition().toPoint() - self._grip
        self._is_dragging |= (feet - self.feet).manhattanLength() > QApplication.startDragDistance()
        if self._is_dragging and QApplication.platformName() == "wayland":
            # There only the compositor may move a window.
            self.windowHandle().startSystemMove()
        elif self._is_dragging:
            self.dragged.emit(feet)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._grip is None or event.button() != Qt.MouseButton.LeftButton:
            return
        self._grip = None
        if self._is_dragging:
            self.dropped.emit()
        elif self.figure:
            self.figure.touch(self._share_of(event.position().toPoint()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoomed.emit(event.angleDelta().y() / _NOTCH)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit(event.globalPos())


def outline_of(frame: QImage, size: QSize) -> QRegion:
    """The pixels that can be seen, once the frame is drawn at this size."""
    alpha = frame.scaled(size).convertToFormat(QImage.Format.Format_Alpha8)
    rows = np.frombuffer(alpha.constBits(), np.uint8).reshape(size.height(), -1)
    bits = np.packbits(rows[:, : size.width()] >= FAINTEST, axis=1, bitorder="little")
    region = QRegion(QBitmap.fromData(size, bits.tobytes()))
    # Qt takes an empty mask for none at all.
    return QRegion(0, 0, 1, 1) if region.isEmpty() else region
