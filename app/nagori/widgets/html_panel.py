"""A card's HTML panel in a message, as tall as its content."""

import html as markup
import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nagori.domain.i18n import _
from nagori.widgets.html_parts import split_html
from nagori.widgets.labels import label

if TYPE_CHECKING:
    from nagori.widgets.html_view import ConfinedView

__all__ = ["HtmlPanel", "split_html"]

FIRST_HEIGHT = 48
MAX_HEIGHT = 12_000
SETTLE_MILLISECONDS = 80
"""A panel that is scrolled past, or rewritten, sooner than this is never loaded."""
REMEMBERED = 2000

_TITLE = re.compile(r"<(?:title|summary|h[1-6])\b[^<>]*>([^<]{1,60})", re.I)

# A list makes a row anew whenever it comes back into sight.
_heights: dict[int, int] = {}
_runaways: set[tuple[int, bool]] = set()


class HtmlPanel(QWidget):
    stopped = Signal(str)
    """The sentence that stands in the panel's place."""

    def __init__(self) -> None:
        super().__init__()
        self.view: ConfinedView | None = None
        self.notice = label(kind="caption", wrap=True)
        self.notice.setParent(self)
        self.notice.hide()
        self._html = ""
        self._bridge: str | None = None
        self._height = 0
        self._is_due = False
        self._settling = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._settling.timeout.connect(self._load)
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_html(self, html: str, *, scripts: bool, bridge: Mapping[str, Any]) -> None:
        """The page's own scripts run, and can read `bridge`, only if `scripts` is true."""
        told = json.dumps(dict(bridge)) if scripts else None
        if (html, told) == (self._html, self._bridge):
            return
        self._html, self._bridge, self._is_due = html, told, True
        self._drop_view()
        self.notice.hide()
        self._height = _heights.get(hash(html), self._height or FIRST_HEIGHT)
        self.updateGeometry()
        self._settling.start()

    def _load(self) -> None:
        if not (self._is_due and self.isVisible()):
            return
        self._is_due = False
        if self._key() in _runaways:
            self._hung()
            return
        try:
            from nagori.widgets.html_view import ConfinedView
        except ImportError as error:
            message = _("This panel needs Qt WebEngine, which could not be loaded: {reason}")
            self._give_up(message.format(reason=error))
            return
        view = self.view = ConfinedView(self)
        view.measured.connect(self._measured)
        view.hung.connect(self._hung)
        view.resize(self.size())
        view.show()
        if not view.show_page(self._html, self._bridge):
            message = _("The panel “{name}” is too large to show.")
            self._give_up(message.format(name=self._name()))

    def _key(self) -> tuple[int, bool]:
        return hash(self._html), self._bridge is not None

    def _name(self) -> str:
        title = _TITLE.search(self._html)
        return (markup.unescape(title[1]).strip() if title else "") or _("Untitled")

    def _measured(self, height: int) -> None:
        if len(_heights) >= REMEMBERED:
            _heights.clear()
        self._height = _heights[hash(self._html)] = min(height, MAX_HEIGHT)
        self.updateGeometry()

    def _hung(self) -> None:
        _runaways.add(self._key())
        message = _("The panel “{name}” took too long or used too much memory, and was stopped.")
        self._give_up(message.format(name=self._name()))

    def _give_up(self, sentence: str) -> None:
        self._drop_view()
        self.notice.setText(sentence)
        self.notice.show()
        self.updateGeometry()
        self.stopped.emit(sentence)

    def _drop_view(self) -> None:
        if self.view:
            self.view.measured.disconnect()
            self.view.hung.disconnect()
            self.view.hide()
            self.view.deleteLater()
            self.view = None

    def heightForWidth(self, width: int) -> int:
        return self._height if self.notice.isHidden() else self.notice.heightForWidth(width)

    def sizeHint(self) -> QSize:
        return QSize(320, self.heightForWidth(self.width()))

    def showEvent(self, event: QShowEvent) -> None:
        self._settling.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.notice.resize(self.size())
        if self.view:
            # A view with no area is not laid out, and could never report that it has grown.
            self.view.resize(self.width(), max(self.height(), 1))
