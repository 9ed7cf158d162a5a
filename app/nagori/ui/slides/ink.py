"""Colours, type and rules for the preview, in the page's points."""

from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QTextLayout, QTextOption

from nagori.slides.languages import FONTS
from nagori.slides.shapes import Box, Layout, Paragraph, Style

Align = Qt.AlignmentFlag

_ALIGNS = {"ctr": Align.AlignHCenter, "r": Align.AlignRight}
_ANCHORS = {"ctr": 0.5, "b": 1.0}
_BASELINE = 0.79
"""Down a line, in its heights."""


@dataclass
class Ink:
    painter: QPainter
    layout: Layout
    language: str

    def colour(self, name: str, strength: float = 1) -> QColor:
        colour = QColor(self.layout.rgb(name) or "transparent")
        colour.setAlphaF(colour.alphaF() * strength)
        return colour

    def font(self, style: Style) -> QFont:
        font = QFont([style.font, *FONTS.get(self.language, ())[1:]])
        font.setPixelSize(max(1, round(style.size)))
        font.setBold(style.bold)
        font.setItalic(style.italic)
        # Hinted glyphs would be wider or narrower at each size of the preview.
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
        return font

    def rule(self, line: QLineF, colour: str, strength: float = 1, weight: float = 0.75) -> None:
        self.painter.setPen(QPen(self.colour(colour, strength), weight))
        self.painter.drawLine(line)

    def label(self, text: str, style: Style, box: QRectF, align: Align) -> None:
        self.painter.setFont(self.font(style))
        self.painter.setPen(self.colour(style.colour))
        flags = Qt.TextFlag.TextDontClip | Qt.TextFlag.TextWordWrap
        self.painter.drawText(box, align | flags, text)

    def write(self, paragraphs: tuple[Paragraph, ...], box: Box, anchor: str) -> None:
        placed, height = [], 0.0
        for at, paragraph in enumerate(paragraphs):
            style, lines = paragraph.style, self._lines(paragraph, box.width)
            height += style.before * bool(at)
            placed.append((style, lines, height))
            height += lines.lineCount() * style.leading + style.after
        top = box.y + (box.height - height) * _ANCHORS.get(anchor, 0)
        for style, lines, down in placed:
            self.painter.setPen(self.colour(style.colour))
            lines.draw(self.painter, corner := QPointF(box.x + style.margin, top + down))
            if style.bullet:
                self.painter.setFont(self.font(style))
                self.painter.setPen(self.colour(style.bullet_colour or style.colour))
                # A template's own bullet may be a letter of a font of symbols.
                mark = style.bullet if style.bullet in "•–-" else "•"
                self.painter.drawText(
                    corner + QPointF(-style.hang, style.leading * _BASELINE), mark
                )

    def _lines(self, paragraph: Paragraph, width: float) -> QTextLayout:
        text, style, _level = paragraph
        lines = QTextLayout(text.upper() if style.capitals else text, self.font(style))
        option = QTextOption(_ALIGNS.get(style.align, Align.AlignLeft))
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setUseDesignMetrics(True)
        lines.setTextOption(option)
        lines.beginLayout()
        while (line := lines.createLine()).isValid():
            line.setLineWidth(width - style.margin)
            baseline = (line.lineNumber() + _BASELINE) * style.leading
            line.setPosition(QPointF(0, baseline - line.ascent()))
        lines.endLayout()
        return lines
