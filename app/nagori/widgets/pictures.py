"""Pictures: read at the size that is needed, off the window's thread."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QImageWriter

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import Image

LONGEST_SIDE = 1568
"""Services shrink anything larger, and charge or refuse for the excess."""

_THUMBNAILS_KEPT = 400
_MOST_READERS = 2
"""The other threads stay free for opening a chat, however many portraits are waiting."""

_thumbnails: dict[tuple[Path, int], QImage] = {}
_wanted: dict[tuple[Path, int], None] = {}
_told: dict[tuple[Path, int], list[Callable[[], None]]] = {}
_readers: list["asyncio.Task[None]"] = []


def _reader(path: Path) -> QImageReader:
    reader = QImageReader(str(path))
    reader.setDecideFormatFromContent(True)
    reader.setAutoTransform(True)
    return reader


def is_picture(path: Path) -> bool:
    # Qt also draws SVG and some C source as pictures; to a model those are text.
    return _reader(path).format().data() in (b"png", b"jpeg", b"gif", b"webp", b"bmp", b"tiff")


def _shrunk(picture: QImage, side: int) -> QImage:
    if max(picture.width(), picture.height()) <= side:
        return picture
    smooth = Qt.TransformationMode.SmoothTransformation
    return picture.scaled(QSize(side, side), Qt.AspectRatioMode.KeepAspectRatio, smooth)


def read_picture(path: Path) -> QImage:
    reader = _reader(path)
    picture = reader.read()
    if picture.isNull():
        message = _("Could not read the picture {file}: {cause}")
        raise NagoriError(message.format(file=path.name, cause=reader.errorString()))
    return picture


def encoded(picture: QImage, kind: str = "") -> Image:
    """Encode afresh, which also leaves a photograph's location and other metadata behind."""
    kind = kind or ("png" if picture.hasAlphaChannel() else "jpeg")
    buffer = QBuffer()
    writer = QImageWriter(buffer, kind.encode())
    writer.setQuality(90 if kind == "jpeg" else -1)
    small = _shrunk(picture, LONGEST_SIDE)
    bare = QImage(small.bits(), small.width(), small.height(), small.bytesPerLine(), small.format())
    bare.setColorTable(small.colorTable())
    writer.write(bare)
    return Image(f"image/{kind}", bytes(buffer.data().data()))


def thumbnail(path: Path, side: int, on_ready: Callable[[], None]) -> QImage | None:
    """The picture if it is at hand; otherwise it is read and `on_ready` is called."""
    key = (path, side)
    if key in _thumbnails:
        return None if _thumbnails[key].isNull() else _thumbnails[key]
    _wanted[key] = _wanted.pop(key, None)
    _told.setdefault(key, []).append(on_ready)
    loop = asyncio.get_event_loop()
    _readers[:] = [it for it in _readers if not it.done() and it.get_loop() is loop]
    if len(_readers) < _MOST_READERS:
        _readers.append(loop.create_task(_read_wanted()))
    return None


async def _read_wanted() -> None:
    """The latest wish first: after a long scroll, that is what is in sight."""
    while _wanted:
        key, _nothing = _wanted.popitem()
        if key not in _thumbnails:
            picture = await asyncio.to_thread(_read_small, *key)
            if len(_thumbnails) >= _THUMBNAILS_KEPT:
                del _thumbnails[next(iter(_thumbnails))]
            _thumbnails[key] = picture
        for on_ready in _told.pop(key, ()):
            on_ready()


def _read_small(path: Path, side: int) -> QImage:
    return _shrunk(_reader(path).read(), side)


def forget_thumbnails() -> None:
    _thumbnails.clear()
