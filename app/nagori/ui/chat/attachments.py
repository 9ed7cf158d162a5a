"""Taking files and pictures in as attachments, and showing them."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtWidgets import QGridLayout, QWidget

from nagori.companion.companion import Companion
from nagori.domain.chat import Attachment, is_fleeting
from nagori.domain.i18n import _
from nagori.memory.excerpt import excerpt
from nagori.store.chat import Chat
from nagori.ui.api.in_chat import PageTile
from nagori.ui.screen.in_chat import CaptureTile
from nagori.widgets.avatar import Preview
from nagori.widgets.buttons import Button
from nagori.widgets.icons import icon
from nagori.widgets.labels import tip
from nagori.widgets.layouts import frame
from nagori.widgets.pictures import encoded, is_picture, read_picture

MOST_ATTACHMENTS = 12
ACROSS = 3
NAME_CHARACTERS = 20

_PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".webp"}
_SAFE_TO_OPEN = {".png", ".jpeg", ".txt"}


async def attach(companion: Companion, chat: Chat, given: Path | QImage) -> Attachment:
    attachments = companion.attachments
    if isinstance(given, QImage):
        name, picture = _("Pasted picture"), given
    elif given.suffix.lower() in _PICTURES or await asyncio.to_thread(is_picture, given):
        name, picture = given.name, await asyncio.to_thread(read_picture, given)
    elif chat.is_fleeting:
        return await attachments.hold_text(chat.id, given)
    else:
        return await attachments.add_text(chat.character, given)
    image = await asyncio.to_thread(encoded, picture)
    if chat.is_fleeting:
        return attachments.hold(chat.id, name, image.media_type, image.data)
    return await attachments.add_image(chat.character, name, image)


def _chip(attachment: Attachment, icon_name: str, run: Callable[[], object]) -> Button:
    chip = Button(excerpt(attachment.name, (), NAME_CHARACTERS), run, "chip")
    chip.setIcon(icon(icon_name))
    chip.setToolTip(tip(attachment.name))
    return chip


def _grid(tiles: Sequence[QWidget], *, from_right: bool) -> QWidget:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    for at, tile in enumerate(tiles):
        grid.addWidget(tile, at // ACROSS, at % ACROSS + 1)
    grid.setColumnStretch(0 if from_right else ACROSS + 1, 1)
    return frame(grid)


def removable(attachments: Sequence[Attachment], remove: Callable[[Attachment], None]) -> QWidget:
    chips = [_chip(each, "close", partial(remove, each)) for each in attachments]
    for chip, attachment in zip(chips, attachments, strict=True):
        chip.setAccessibleName(_("Remove {name}").format(name=attachment.name))
    return _grid(chips, from_right=False)


def gallery(companion: Companion, character: str, attachments: Sequence[Attachment]) -> QWidget:
    def tile(attachment: Attachment) -> QWidget:
        if is_fleeting(attachment.file):
            return _held_tile(attachment, companion.attachments.held.get(attachment.file, b""))
        path = companion.attachments.path(character, attachment)
        if attachment.is_screen:
            return CaptureTile(companion, path)
        if attachment.is_page:
            return PageTile(companion, attachment)
        if attachment.is_image:
            return Preview(path, attachment.name)
        return _chip(attachment, "file", partial(_open, path))

    return _grid(list(map(tile, attachments)), from_right=True)


def _held_tile(attachment: Attachment, data: bytes) -> QWidget:
    if attachment.is_image:
        return Preview(QImage.fromData(data), attachment.name)
    # Another program could only open a file.
    chip = _chip(attachment, "file", lambda: None)
    chip.setEnabled(False)
    return chip


def _open(path: Path) -> None:
    if path.suffix in _SAFE_TO_OPEN:
        QDesktopServices.openUrl(QUrl.fromLocalFile(path))
