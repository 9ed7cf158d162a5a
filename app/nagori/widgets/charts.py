"""A thin bar that shows the shares of a whole."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from nagori.widgets.theme import theme


class Meter(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._shares: Sequence[tuple[str, float]] = ()
        self.setAccessibleName(name)
        self.setFixedHeight(6)

    def show_shares(self, shares: Sequence[tuple[str, float]]) -> None:
        """Each is a colour and its part of the whole."""
        self._shares = shares
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        x, bars = 0.0, [(theme().track, float(self.width()))]
        for colour, share in self._shares:
            x = min(self.width(), x + max(share * self.width(), 3 * bool(share)))
            bars.insert(1, (colour, x))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, end in bars:
                bar = QPainterPath()
                bar.addRoundedRect(QRectF(0, 0, end, self.height()), 3, 3)
                painter.fillPath(bar, QColor(colour))
