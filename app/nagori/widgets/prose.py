"""Selectable rich text that is as tall as its content, and Markdown made of it."""

import math
import re
from collections.abc import Sequence
from html import escape
from urllib.parse import unquote

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QDesktopServices,
    QGuiApplication,
    QTextCursor,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextBrowser, QTextEdit, QWidget

from nagori.domain.i18n import _
from nagori.widgets.buttons import IconButton
from nagori.widgets.labels import ShortLabel, tip
from nagori.widgets.layouts import column, discard, row
from nagori.widgets.markdown import COPY_SCHEME, Block, blocks_of, prose_style
from nagori.widgets.theme import BODY, sized, theme

MOST_MARKS = 200


class Prose(QTextBrowser):
    def __init__(self, html: str = "", size: int = BODY) -> None:
        super().__init__()
        self._html = ""
        self._heights: dict[int, int] = {}
        self._size = size
        self.setProperty("kind", "bare")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setOpenLinks(False)
        self.anchorClicked.connect(_follow)
        self.highlighted.connect(self._show_address)
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setFont(sized(self.font(), size))
        self.document().setDocumentMargin(0)
        self.document().setIndentWidth(24)
        self.document().setDefaultStyleSheet(prose_style(theme(), size))
        self.show_html(html)

    def show_html(self, html: str) -> None:
        if html != self._html:
            self._html = html
            self.setHtml(html)
            self._heights.clear()
            self.updateGeometry()

    def mark(self, wanted: str) -> None:
        """Highlight wherever `wanted` stands."""
        marks: list[QTextEdit.ExtraSelection] = []
        found = self.document().find(wanted) if wanted else QTextCursor()
        while not found.isNull() and len(marks) < MOST_MARKS:
            mark = QTextEdit.ExtraSelection()
            mark.cursor = found
            mark.format.setBackground(QColor(theme().accent))
            mark.format.setForeground(QColor(theme().on_accent))
            marks.append(mark)
            found = self.document().find(wanted, found)
        self.setExtraSelections(marks)

    def _measure(self, width: float) -> tuple[float, float]:
        document, before = self.document(), self.document().textWidth()
        if width != before:
            document.setTextWidth(width)
        size = document.idealWidth(), document.size().height()
        if width != before and self.isVisible():
            document.setTextWidth(before)
        return size

    def natural_width(self, most: int) -> int:
        return math.ceil(self._measure(most)[0]) + 1

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self._heights[width] = math.ceil(self._measure(width)[1])
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return QSize(40, self._size)

    def minimumSizeHint(self) -> QSize:
        return QSize(1, 1)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._heights.clear()
        super().changeEvent(event)

    def loadResource(self, kind: int, name: QUrl | str) -> None:
        """Refuse everything: Qt would read any local file that the text names."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.textCursor().hasSelection():
            menu = self.createStandardContextMenu(event.pos())
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(event.globalPos())
        else:
            event.ignore()

    def _show_address(self, address: QUrl) -> None:
        self.setToolTip("" if address.scheme() == COPY_SCHEME else tip(address.toString()))


def _follow(address: QUrl) -> None:
    if address.scheme() == COPY_SCHEME:
        QGuiApplication.clipboard().setText(
            unquote(address.toEncoded().toStdString().partition(":")[2])
        )
    elif address.scheme() in ("http", "https", "mailto"):
        QDesktopServices.openUrl(address)


def plain_html(text: str, marked: Sequence[str] = (), css_class: str = "") -> str:
    """Text exactly as written, with the `marked` words highlighted."""
    words = "|".join(map(_whole_word, sorted(filter(None, marked), key=len, reverse=True)))
    pieces = re.split(f"({words})", text) if words else [text]
    inner = "".join(
        f'<span class="match">{escape(piece)}</span>' if at % 2 else escape(piece)
        for at, piece in enumerate(pieces)
    )
    lines = inner.replace("\n", "<br>")
    return f'<p class="{css_class}" style="white-space: pre-wrap">{lines}</p>'


def _whole_word(word: str) -> str:
    return rf"(?<![A-Za-z]){re.escape(word)}(?![A-Za-z])" if word.isascii() else re.escape(word)


class CopyButton(IconButton):
    def __init__(self, name: str) -> None:
        super().__init__("copy", name, self._copy)
        self.content = ""

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.content)
        self.become("check", self.accessibleName())
        QTimer.singleShot(1200, self, lambda: self.become("copy", self.accessibleName()))


class CodeCard(QFrame):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.setProperty("kind", "code")
        self.prose = Prose(size=size)
        self._language = ShortLabel(kind="caption")
        self._copy = CopyButton(_("Copy code"))
        head = row(self._language, self._copy, grow=self._language)
        self.setLayout(column(head, self.prose, gap=0, margins=(12, 4, 4, 12)))

    def show_block(self, block: Block) -> None:
        self._language.setText(block.language)
        self._copy.content = block.code or ""
        self.prose.show_html(block.html)


class Markdown(QWidget):
    """As text streams in, only the blocks that changed are drawn again."""

    def __init__(self, size: int = BODY) -> None:
        super().__init__()
        self._size = size
        self._text = ""
        self._parts: list[Prose | CodeCard] = []
        self._layout = column()
        self.setLayout(self._layout)

    def show_text(self, text: str) -> None:
        if text == self._text:
            return
        self._text, blocks = text, blocks_of(text)
        for at, block in enumerate(blocks):
            part = self._part(at, is_code=block.code is not None)
            if isinstance(part, CodeCard):
                part.show_block(block)
            else:
                part.show_html(block.html)
        self._cut(len(blocks))

    def _part(self, at: int, *, is_code: bool) -> Prose | CodeCard:
        if at < len(self._parts) and isinstance(self._parts[at], CodeCard) != is_code:
            self._cut(at)
        if at == len(self._parts):
            self._parts.append(CodeCard(self._size) if is_code else Prose(size=self._size))
            self._layout.addWidget(self._parts[at])
            self._parts[at].show()
        return self._parts[at]

    def _cut(self, count: int) -> None:
        while len(self._parts) > count:
            self._layout.removeWidget(self._parts[-1])
            discard(self._parts.pop())

    def natural_width(self, most: int) -> int:
        widths = (p.natural_width(most) if isinstance(p, Prose) else most for p in self._parts)
        return max(widths, default=0)

    def mark(self, wanted: str) -> None:
        for part in self._parts:
            (part.prose if isinstance(part, CodeCard) else part).mark(wanted)
