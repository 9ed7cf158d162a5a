"""Markdown hinted at while it is typed. The signs stay, so the text is always what is stored."""

import re

from PySide6.QtGui import QColor, QFont, QSyntaxHighlighter, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from nagori.widgets.theme import theme

_STRONG = re.compile(r"^#{1,6} .*|\*\*[^*\n]+\*\*")
_SLANTED = re.compile(r"^> .*|(?<!\*)\*[^*\s][^*\n]*\*(?!\*)")
_SIGN = re.compile(r"^(?:#{1,6}|>|\s*[-*]|\s*\d+\.) |\*+")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Ink(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        # Qt counts an emoji as two characters.
        text = _ASTRAL.sub("__", text)
        strong, slanted, faint = (QTextCharFormat() for _look in range(3))
        strong.setFontWeight(QFont.Weight.Bold)
        slanted.setFontItalic(True)
        faint.setForeground(QColor(theme().muted))
        for pattern, look in ((_SLANTED, slanted), (_STRONG, strong), (_SIGN, faint)):
            for found in pattern.finditer(text):
                self.setFormat(found.start(), len(found[0]), look)


def wash(box: QTextEdit, start: int, end: int) -> None:
    """Tint some words without selecting them, which the next key would replace."""
    cursor, look = QTextCursor(box.document()), QTextCharFormat()
    cursor.setPosition(start)
    cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
    look.setBackground(QColor(theme().accent_wash))
    tinted = QTextEdit.ExtraSelection()
    tinted.cursor, tinted.format = cursor, look
    box.setExtraSelections([tinted])
