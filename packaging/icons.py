"""The app's icon in each system's format."""

from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

SIDE = 1024
WINDOWS_SIDES = (16, 20, 24, 32, 40, 48, 64, 256)
MAC_MARGIN = 100
"""Icons in the Dock leave this much of each edge free."""


def write_icons(svg: Path, folder: Path) -> None:
    picture = _drawn(svg)
    picture.resize((256, 256)).save(folder / "nagori.png")
    picture.save(folder / "nagori.ico", sizes=[(side, side) for side in WINDOWS_SIDES])
    inset = Image.new("RGBA", picture.size)
    inset.paste(picture.resize((SIDE - 2 * MAC_MARGIN,) * 2), (MAC_MARGIN, MAC_MARGIN))
    inset.save(folder / "nagori.icns")


def _drawn(svg: Path) -> Image.Image:
    image = QImage(SIDE, SIDE, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(svg)).render(painter)
    return Image.frombytes("RGBA", (SIDE, SIDE), bytes(image.constBits()))
