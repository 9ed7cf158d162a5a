"""Under a reply: the pictures that it took of pages, and the sources that it cites."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from nagori.companion.companion import Companion
from nagori.domain.chat import Attachment
from nagori.domain.i18n import _
from nagori.domain.shortening import clipped
from nagori.domain.tools import WebSource
from nagori.widgets.avatar import Preview
from nagori.widgets.buttons import Button
from nagori.widgets.invisibles import made_visible
from nagori.widgets.labels import icon_label, label, tip
from nagori.widgets.layouts import STRETCH, Item, column, row

MOST_PICTURES = 3
PICTURE_SIZE = (176, 110)
"""In the proportions of the browser's page, so that none of it is cut off."""
TITLE_CHARACTERS = 60


class Findings(QWidget):
    def __init__(
        self,
        companion: Companion,
        character: str,
        pictures: Sequence[str],
        sources: Sequence[WebSource],
        are_cited: bool,
    ) -> None:
        super().__init__()
        self.held, parts = (pictures, sources, are_cited), list[Item]()
        if pictures:
            name = _("A picture of the page")
            files = (Attachment(name, "image/jpeg", Path(it).name) for it in pictures)
            paths = [companion.attachments.path(character, it) for it in files][-MOST_PICTURES:]
            parts.append(row(*(_picture(it, name) for it in paths), STRETCH, margins=(0, 0, 0, 6)))
        if sources:
            title = label(_("Sources cited") if are_cited else _("Pages read"), "caption")
            parts.append(row(icon_label("globe"), title, STRETCH, margins=(0, 0, 0, 2)))
        self.setLayout(column(*parts, *map(_line, sources), gap=0, margins=(0, 4, 0, 0)))


def _picture(path: Path, name: str) -> Item:
    preview = Preview(path, name)
    preview.setFixedSize(*PICTURE_SIZE)
    full = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))
    # An imported chat may name any file, and the system would run some.
    link = [row(Button(_("Show it larger"), full, "link"), STRETCH)] * (path.suffix == ".jpeg")
    return column(preview, *link, gap=2)


def _line(source: WebSource) -> Item:
    url = QUrl(source.url)
    host = url.host(QUrl.ComponentFormattingOption.EncodeUnicode).removeprefix("www.")
    title = source.title or url.fileName() or host
    title = clipped(title, TITLE_CHARACTERS)
    text = made_visible(f"[{source.number}] {title}")
    link = Button(text, partial(QDesktopServices.openUrl, url), "link")
    link.setMinimumWidth(1)
    link.setToolTip(tip(f"{source.title}\n{source.url}".strip()))
    note = label(host if source.is_read else f"{host} · {_('search result only')}", "caption")
    note.setMinimumWidth(1)
    return row(link, note, STRETCH, margins=(24, 0, 0, 0))
