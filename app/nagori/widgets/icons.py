"""Line icons, drawn from the paths in `resources/icons.json` in a colour of the theme."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from nagori.store.files import read_json
from nagori.store.shipped import shipped
from nagori.widgets.theme import theme

ICON = 16

_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20"><path d="{path}" fill="none" '
    'stroke="{colour}" stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round"/></svg>'
)


@cache
def _paths() -> dict[str, str]:
    return read_json(shipped("resources", "icons.json"), dict[str, str])


def icon(name: str, colour: str = "", size: int = ICON) -> QIcon:
    return _drawn(_SVG.format(path=_paths()[name], colour=colour or theme().muted), size)


def app_icon() -> QIcon:
    return _drawn(shipped("resources", "nagori.svg").read_text(encoding="utf-8"), 64)


@cache
def _drawn(svg: str, size: int) -> QIcon:
    renderer, drawn = QSvgRenderer(svg.encode()), QIcon()
    for scale in (1, 1.25, 1.5, 2, 3):
        pixmap = QPixmap(round(size * scale), round(size * scale))
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter)
        drawn.addPixmap(pixmap)
    return drawn
