"""The view of one page of the manual, or of a search's results."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QUrl
from PySide6.QtGui import QColor, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QTextBrowser, QTextEdit

from nagori.domain.i18n import _
from nagori.ui.help.search import Hit
from nagori.widgets.markdown import prose_style
from nagori.widgets.prose import MOST_MARKS, plain_html
from nagori.widgets.theme import BODY, px, theme

WIDEST = 760
HIT_SCHEME = "hit"


def _style() -> str:
    tokens = theme()
    # Qt sizes headings by these keywords alone.
    return f"""{prose_style(tokens, px(BODY))}
        h1 {{ font-size: x-large; margin: 0 0 12px 0; }}
        h2 {{ font-size: large; margin: 24px 0 8px 0; }}
        h3 {{ font-size: medium; margin: 16px 0 4px 0; }}
        p {{ margin-bottom: 10px; }}
        li {{ margin-bottom: 4px; }}
        th {{ background-color: {tokens.raised}; }}
        table {{ margin-top: 4px; margin-bottom: 14px; }}
        td.code {{ background-color: {tokens.raised}; padding: 10px; }}
        a {{ text-decoration: underline; }}
        h1 a, h2 a, h3 a {{ color: {tokens.text}; text-decoration: none; }}
        p.hit {{ margin: 10px 0 0 0; font-weight: 600; }}
    """


def hits_html(hits: Sequence[Hit]) -> str:
    def entry(at: int, hit: Hit) -> str:
        place = " › ".join(dict.fromkeys((hit.page.title, hit.section.heading)))
        link = f'<a href="{HIT_SCHEME}:{at}" style="text-decoration: none">{escape(place)}</a>'
        return f'<p class="hit">{link}</p>{plain_html(hit.excerpt, hit.words)}'

    nothing = plain_html(_("Nothing in the help has those words."), css_class="muted")
    return "".join(entry(at, hit) for at, hit in enumerate(hits)) or nothing


class Reader(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "bare")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setOpenLinks(False)
        self.document().setIndentWidth(px(24))

    def show_html(self, html: str, marked: Sequence[str] = ()) -> None:
        self.document().setDefaultStyleSheet(_style())
        self.setHtml(html)
        self.setExtraSelections([mark for word in marked for mark in self._marks(word)])
        # Asking for the size lays the page out now, so that it can be scrolled to any place.
        self.document().size()

    def _marks(self, word: str) -> list[QTextEdit.ExtraSelection]:
        marks: list[QTextEdit.ExtraSelection] = []
        found = QTextCursor(self.document())
        while len(marks) < MOST_MARKS and not (found := self.document().find(word, found)).isNull():
            mark = QTextEdit.ExtraSelection()
            mark.cursor = found
            mark.format.setBackground(QColor(theme().accent_wash))
            marks.append(mark)
        return marks

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = max(20, (self.width() - px(WIDEST)) // 2)
        if side != self.viewportMargins().left():
            self.setViewportMargins(side, 16, side, 8)
        super().resizeEvent(event)

    def loadResource(self, kind: int, name: QUrl | str) -> None:
        """The pages need no other file."""
