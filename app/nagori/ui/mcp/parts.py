"""What the pages of the MCP dialog share."""

from collections.abc import Coroutine, Mapping
from typing import Any, Protocol

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QTextOption

from nagori.companion.mcp_server import Status
from nagori.companion.mcp_servers import McpServers
from nagori.domain.i18n import _
from nagori.widgets.inputs import TextBox
from nagori.widgets.row_list import RowList
from nagori.widgets.theme import MONOSPACE, px, theme

WHOLE = (1, 100_000)
"""The lines of a box that never scrolls, so that nothing in it can be overlooked."""


class Host(Protocol):
    servers: McpServers

    def attempt(self, work: Coroutine[Any, Any, object]) -> None: ...
    def show_server(self, name: str) -> None: ...


def status_name(status: Status) -> str:
    return {
        "off": _("Off"),
        "blocked": _("To review"),
        "stopped": _("Not started"),
        "starting": _("Starting…"),
        "running": _("Running"),
        "failed": _("Failed"),
    }[status]


def code_box(name: str, text: str, lines: tuple[int, int], *, editable: bool = False) -> TextBox:
    box = TextBox(name, text, lines)
    box.setReadOnly(not editable)
    box.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    box.setStyleSheet(f"QTextEdit {{ font-family: {MONOSPACE}; font-size: {px(12)}px; }}")
    return box


class ServerList(RowList):
    """A row whose icon is `dot` gets the colour of its status."""

    statuses: Mapping[str, Status] = {}

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        tokens = theme()
        colours = {"running": tokens.good, "failed": tokens.danger}
        colours |= dict.fromkeys(("blocked", "starting"), tokens.accent)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for at, row in enumerate(self.rows):
                if colour := colours.get(self.statuses.get(row.id, "")):
                    place = QRectF(self.visualRect(self.model().index(at, 0)))
                    painter.setBrush(QColor(colour))
                    painter.drawEllipse(QRectF(place.left() + 11, place.center().y() - 5, 10, 10))
