"""Chats as lanes on one axis of time, with a line from each branch to the chat that it left."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen

from nagori.domain.chat import OWNER
from nagori.domain.i18n import _, ngettext
from nagori.store.shelf import ChatSummary
from nagori.widgets.row_list import Row, RowList
from nagori.widgets.theme import ROW, px, theme

TEXT_SHARE = 0.55
INDENT = 16
DEEPEST = 5
UNIVERSE = "universe:"
"""Begins the id of a universe's row."""


@dataclass(frozen=True)
class Lane:
    row: Row
    depth: int = 0
    chat: ChatSummary | None = None


def began(chat: ChatSummary) -> datetime:
    return chat.created if chat.branched_from else chat.first_at


def lanes_of(names: Mapping[str, str], chats: Sequence[ChatSummary]) -> list[Lane]:
    """Each universe, then its chats from the oldest, with every branch under its parent."""
    lanes = []
    for id, name in names.items():
        own = sorted((it for it in chats if it.scope.circle == (id, OWNER)), key=began)
        listed = [chat for chat in own if not chat.archived]
        count = ngettext("{count} chat", "{count} chats", len(listed)).format(count=len(listed))
        lanes.append(Lane(Row(UNIVERSE + id, name, count, "globe")))
        lanes += [*_families(listed), *(_lane(chat, 1) for chat in own if chat.archived)]
    return lanes


def _families(chats: Sequence[ChatSummary]) -> Iterator[Lane]:
    ids, children = {chat.id for chat in chats}, defaultdict(list)
    for chat in reversed(chats):
        children[chat.branched_from if chat.branched_from in ids else None].append(chat)
    waiting = [(chat, 1) for chat in children[None]]
    while waiting:
        chat, depth = waiting.pop()
        yield _lane(chat, depth)
        waiting += [(child, min(DEEPEST, depth + 1)) for child in children[chat.id]]


def _lane(chat: ChatSummary, depth: int) -> Lane:
    icon = "branch" if chat.branched_from else "folder" if chat.scope.project else "chat"
    trailing = f"{chat.length:,}"
    if chat.archived:
        icon, trailing = "archive", _("copied") if chat.copy_of else _("remembered")
    return Lane(Row(chat.id, chat.title or _("New chat"), trailing, icon), depth, chat)


class Lanes(RowList):
    def __init__(self) -> None:
        super().__init__(_("Timelines"))
        self._lanes: Sequence[Lane] = ()
        self._places: dict[str, int] = {}
        self.span: tuple[datetime, datetime] | None = None

    def show_lanes(self, lanes: Sequence[Lane], marked: str) -> None:
        chats = [lane.chat for lane in lanes if lane.chat]
        times = [time for chat in chats for time in (began(chat), chat.last_at)]
        self._lanes, self.span = lanes, (min(times), max(times)) if times else None
        self._places = {lane.row.id: at for at, lane in enumerate(lanes)}
        self.show_rows([lane.row for lane in lanes], marked)
        self.viewport().update()

    @property
    def unseen_heading(self) -> str:
        """The name of the universe whose chats are at the top, once its own row has scrolled by."""
        passed = self._lanes[: (self.verticalOffset() + px(ROW) // 2) // px(ROW) + 1]
        if not (passed and passed[-1].chat):
            return ""
        return next(lane.row.text for lane in reversed(passed) if not lane.chat)

    def place_of(self, at: int, whole: QRect) -> QRect:
        lanes = round(whole.width() * (1 - TEXT_SHARE))
        return whole.adjusted(8 + INDENT * self._lanes[at].depth, 0, -lanes - 8, 0)

    def _point(self, time: datetime, at: int) -> QPointF:
        assert self.span
        (first, last), width = self.span, self.viewport().width()
        share = (time - first) / (last - first) if last > first else 0.5
        left = width * TEXT_SHARE + 12
        down = (at + 0.5) * px(ROW) - self.verticalOffset()
        return QPointF(left + share * (width - left - 16), down)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        top = self.verticalOffset() // px(ROW)
        seen = range(top, top + self.viewport().height() // px(ROW) + 2)
        chats = [(at, lane.chat) for at, lane in enumerate(self._lanes) if lane.chat]
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for at, chat in chats:
                if (parent := self._places.get(chat.branched_from or "")) is not None:
                    self._paint_fork(painter, chat, at, parent)
            for at, chat in chats:
                if at in seen:
                    self._paint_life(painter, chat, at)

    def _paint_fork(self, painter: QPainter, chat: ChatSummary, at: int, parent_at: int) -> None:
        parent = self._lanes[parent_at].chat
        assert parent
        is_across = parent.scope.universe != chat.scope.universe
        style = Qt.PenStyle.DashLine if is_across else Qt.PenStyle.SolidLine
        painter.setPen(QPen(QColor(theme().muted), 1, style))
        start = self._point(min(parent.last_at, chat.created), parent_at)
        corner, end = self._point(chat.created, parent_at), self._point(chat.created, at)
        painter.drawPolyline([start, corner, end])

    def _paint_life(self, painter: QPainter, chat: ChatSummary, at: int) -> None:
        tokens = theme()
        colour = tokens.accent if chat.id == self.marked else tokens.second
        pen = QPen(QColor(tokens.track if chat.archived else colour), 8)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        painter.setPen(pen)
        # A line of no length would not be drawn.
        end = self._point(chat.last_at, at) + QPointF(0.1, 0)
        painter.drawLine(self._point(began(chat), at), end)
