"""A slide deck as its chat stores it. The file and the preview are both made from this."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

LayoutName = Literal["title", "section", "bullets", "columns", "figure", "table", "chart", "image"]
ChartKind = Literal["column", "bar", "line", "pie"]
Pixels = Annotated[int, Meta(gt=0)]


class Point(Struct, frozen=True, omit_defaults=True):
    """One page of an outline."""

    claim: str
    evidence: str = ""
    source: str = ""


class Bullet(Struct, frozen=True, omit_defaults=True):
    text: str
    is_sub: bool = False


class Column(Struct, frozen=True):
    heading: str
    bullets: tuple[Bullet, ...]


class Series(Struct, frozen=True):
    name: str
    values: tuple[float | None, ...]


class Chart(Struct, frozen=True):
    kind: ChartKind
    categories: tuple[str, ...]
    series: tuple[Series, ...]
    unit: str = ""


class Picture(Struct, frozen=True):
    name: str
    file: str
    """In the character's `assets` folder."""
    width: Pixels
    height: Pixels


class Slide(Struct, frozen=True, kw_only=True, omit_defaults=True):
    layout: LayoutName
    title: str
    text: str = ""
    """A subtitle, a figure's caption, or a picture's alternative text."""
    bullets: tuple[Bullet, ...] = ()
    columns: tuple[Column, ...] = ()
    figure: str = ""
    rows: tuple[tuple[str, ...], ...] = ()
    """The first is the header."""
    chart: Chart | None = None
    picture: Picture | None = None
    notes: str = ""
    source: str = ""


class Deck(Struct, frozen=True, kw_only=True, omit_defaults=True):
    title: str
    outline: tuple[Point, ...]
    """As the owner approved it."""
    slides: tuple[Slide | None, ...]
    """One for each page of the outline, or `None` until it is written."""
    theme: str
    """The id of a built-in theme, or a template's file name."""
    language: str = ""

    @property
    def written(self) -> list[tuple[int, Slide]]:
        """With their numbers, which count from 1."""
        return [(number, slide) for number, slide in enumerate(self.slides, 1) if slide]
