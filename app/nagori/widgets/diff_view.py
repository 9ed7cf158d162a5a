"""Changes to a file, to read or to choose from."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextOption,
)
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QWidget

from nagori.domain.i18n import _
from nagori.domain.tools import Hunk
from nagori.widgets.buttons import Tick
from nagori.widgets.diff_lines import Line, changed_words, lines_for
from nagori.widgets.invisibles import SPELLED, made_visible
from nagori.widgets.theme import code_font, theme

__all__ = ["DiffView", "code_font", "made_visible"]

_TICK = 20
_changed_words = lru_cache(maxsize=512)(changed_words)


class DiffView(QPlainTextEdit):
    """It asks for the height of its content, up to `tallest`, and fills any more that it gets."""

    chosen_changed = Signal()

    def __init__(self, *, choosable: bool = False, tallest: int = 320) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self._choosable, self._tallest = choosable, tallest
        self._count = self._number_width = 0
        self._ticks: dict[int, Tick] = {}
        """By the index of their heading's line."""
        self._gutter = _Gutter(self)
        self.setAccessibleName(_("Changes"))
        self.setProperty("kind", "code")
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setTabChangesFocus(True)
        self.setFont(code_font(13))
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance(" "))
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.updateRequest.connect(self._follow)

    def show_hunks(self, hunks: Sequence[Hunk], name: str = "") -> None:
        """All of them start chosen."""
        self.show_lines(lines_for(hunks, name), len(hunks))

    def show_lines(self, lines: list[Line], hunks: int) -> None:
        for tick in self._ticks.values():
            tick.hide()
            tick.deleteLater()
        self.lines, self._count, self._ticks = lines, hunks, {}
        highest = max((max(line.old, line.new) for line in self.lines), default=0)
        self._number_width = self.fontMetrics().horizontalAdvance("0" * (len(str(highest)) + 1))
        self.setViewportMargins(max(_TICK + 4, 2 * self._number_width + 16), 0, 0, 0)
        self.setCurrentCharFormat(QTextCharFormat())
        self.setPlainText("\n".join(line.text for line in self.lines))
        self._mute_remarks()
        if self._choosable:
            headings = (at for at, line in enumerate(self.lines) if line.kind == "heading")
            self._ticks = {at: self._tick(self.lines[at]) for at in headings}
        self._follow()
        self.updateGeometry()

    def chosen(self) -> tuple[int, ...]:
        left_out = {self.lines[at].hunk for at, tick in self._ticks.items() if not tick.isChecked()}
        return tuple(index for index in range(self._count) if index not in left_out)

    def choose(self, chosen: Sequence[int]) -> None:
        for at, tick in self._ticks.items():
            tick.setChecked(self.lines[at].hunk in chosen)

    def _mute_remarks(self) -> None:
        look, cursor = QTextCharFormat(), QTextCursor(self.document())
        look.setForeground(QColor(theme().muted))
        look.setFontFamilies(QFont().families())
        cursor.beginEditBlock()
        for at, line in enumerate(self.lines):
            if line.kind in ("heading", "note"):
                cursor.setPosition(self.document().findBlockByNumber(at).position())
                cursor.movePosition(cursor.MoveOperation.EndOfBlock, cursor.MoveMode.KeepAnchor)
                cursor.setCharFormat(look)
        cursor.endEditBlock()

    def _tick(self, heading: Line) -> Tick:
        tick = Tick(_("Accept change {number}").format(number=heading.hunk + 1))
        tick.setParent(self._gutter)
        tick.setChecked(True)
        tick.move(2, -_TICK)
        tick.toggled.connect(self._ticked)
        tick.installEventFilter(self)
        tick.show()
        return tick

    def _ticked(self) -> None:
        self.viewport().update()
        self.chosen_changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn and isinstance(watched, Tick) and watched.y() < -9:
            at = next((at for at, tick in self._ticks.items() if tick is watched), 0)
            self.setTextCursor(QTextCursor(self.document().findBlockByNumber(at)))
            self.centerCursor()
        return super().eventFilter(watched, event)

    def _follow(self) -> None:
        view, left = self.viewport().geometry(), self.contentsRect().left()
        self._gutter.setGeometry(left, view.top(), view.left() - left, view.height())
        self._gutter.update()
        tops = {block.blockNumber(): place.top() for block, _line, place in self._in_sight()}
        for at, tick in self._ticks.items():
            # Out of sight rather than hidden, so that Tab still reaches it.
            tick.move(2, round(tops[at]) - 2 if at in tops else -_TICK)

    def _in_sight(self) -> Iterator[tuple[QTextBlock, Line, QRectF]]:
        block = self.firstVisibleBlock()
        top = self.blockBoundingGeometry(block).translated(self.contentOffset()).top()
        while 0 <= block.blockNumber() < len(self.lines) and top < self.viewport().height():
            self.blockBoundingRect(block)  # Lays it out.
            layout = block.layout()
            last = layout.lineAt(layout.lineCount() - 1)
            height = last.y() + last.height()
            yield block, self.lines[block.blockNumber()], QRectF(0, top, self.width(), height)
            block, top = block.next(), top + self.blockBoundingRect(block).height()

    def _wash(self, line: Line, left_out: set[int], strength: float = 0.16) -> QColor:
        tokens = theme()
        if line.kind not in ("added", "removed"):
            return QColor(tokens.selected if line.kind == "heading" else "transparent")
        # The theme's own green would wash out to grey.
        hue = QColor(tokens.good if line.kind == "added" else tokens.danger).hslHueF()
        if line.hunk in left_out:
            return QColor.fromHslF(hue, 0, 0.5, strength / 2)
        return QColor.fromHslF(hue, 0.65, 0.5, strength)

    def _left_out(self) -> set[int]:
        return set(range(self._count)).difference(self.chosen())

    def paintEvent(self, event: QPaintEvent) -> None:
        left_out = self._left_out()
        with QPainter(self.viewport()) as painter:
            for block, line, place in self._in_sight():
                painter.fillRect(place, self._wash(line, left_out))
                corner = QPointF(self.contentOffset().x(), place.top())
                if line.counterpart is not None:
                    for span in _changed_words(line.text, line.counterpart):
                        _mark(painter, block, corner, span, self._wash(line, left_out, 0.26))
                for found in SPELLED.finditer(line.text):
                    _mark(painter, block, corner, found.span(), QColor(theme().accent_wash))
        super().paintEvent(event)

    def paint_gutter(self, painter: QPainter) -> None:
        left_out, width = self._left_out(), self._number_width
        painter.setFont(self.font())
        for _block, line, place in self._in_sight():
            painter.fillRect(place, self._wash(line, left_out))
            painter.setPen(QColor(theme().muted))
            for left, number in ((0, line.old), (width, line.new)):
                cell = QRectF(left, place.top(), width, place.height())
                painter.drawText(cell, Qt.AlignmentFlag.AlignRight, str(number or ""))
            if line.kind in ("added", "removed"):
                painter.setPen(QColor(theme().good if line.kind == "added" else theme().danger))
                cell = QRectF(2 * width, place.top(), 16, place.height())
                sign = "+" if line.kind == "added" else "−"
                painter.drawText(cell, Qt.AlignmentFlag.AlignRight, sign)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._follow()
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()

    def sizeHint(self) -> QSize:
        block = self.document().firstBlock()
        height = 2 * self.frameWidth() + self.document().documentMargin() + 2
        while block.isValid() and height < self._tallest:
            block, height = block.next(), height + self.blockBoundingRect(block).height()
        return QSize(360, min(self._tallest, math.ceil(height)))

    def minimumSizeHint(self) -> QSize:
        return QSize(160, min(96, self.sizeHint().height()))


class _Gutter(QWidget):
    def paintEvent(self, event: QPaintEvent) -> None:
        view = self.parent()
        assert isinstance(view, DiffView)
        with QPainter(self) as painter:
            view.paint_gutter(painter)


def _mark(
    painter: QPainter, block: QTextBlock, corner: QPointF, span: tuple[int, int], colour: QColor
) -> None:
    # Qt counts in UTF-16.
    start, stop = (len(block.text()[:edge].encode("utf-16-le")) // 2 for edge in span)
    layout = block.layout()
    for row in map(layout.lineAt, range(layout.lineCount())):
        first, last = max(start, row.textStart()), min(stop, row.textStart() + row.textLength())
        if first < last:
            left, right = (row.cursorToX(edge)[0] for edge in (first, last))  # type: ignore[index]
            place = QRectF(left, row.y(), right - left, row.height())
            painter.fillRect(place.translated(corner), colour)
