"""The built-in themes, which are data."""

from functools import cache

from msgspec import Struct

from nagori.store.files import read_json
from nagori.store.shipped import shipped


class Art(Struct, frozen=True):
    form: str
    box: tuple[float, float, float, float]
    colour: str
    strength: float = 1
    weight: float = 0
    """With any, it is drawn as an outline."""


class Backdrop(Struct, frozen=True):
    """Colours are the theme's, by the names that slides use: `bg1`, `tx2`, `accent1`."""

    ground: str = "bg1"
    ink: str = "tx1"
    soft: str = "tx2"
    art: tuple[Art, ...] = ()


class Theme(Struct, frozen=True):
    name: str
    dark: bool
    headings: str
    bold_headings: bool
    text: str
    colours: dict[str, str]
    cover: Backdrop
    section: Backdrop
    page: Backdrop


@cache
def themes() -> dict[str, Theme]:
    return read_json(shipped("resources", "slides", "themes.json"), dict[str, Theme])
