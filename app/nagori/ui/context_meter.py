"""How full the model's context is, and with what. A click opens the cleanup."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent

from nagori.domain.i18n import _
from nagori.ui.context.actions import CLEAN_UP
from nagori.ui.context.gauge import Gauge
from nagori.ui.context.watch import ContextWatch
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import IconButton

PAUSE_SECONDS = 0.2


class ContextMeter(Gauge):
    def __init__(self, navigator: Navigator) -> None:
        button = IconButton(CLEAN_UP.icon, _(CLEAN_UP.title), lambda: CLEAN_UP.start(navigator))
        super().__init__(navigator, 2, button)
        self._button = button
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._watch = ContextWatch(navigator, self, self.show_inventory, PAUSE_SECONDS)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._button.click()
