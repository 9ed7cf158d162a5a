"""What stands on a page, in points. The file and the preview both draw these."""

from dataclasses import dataclass, field
from typing import NamedTuple

from nagori.domain.decks import Chart, Picture

EMU = 12_700
"""The file's units in a point."""
LINE = 1.2
"""A single-spaced line, in sizes of its type."""


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def inset(self, left: float, top: float, right: float, bottom: float) -> "Box":
        size = (self.width - left - right, self.height - top - bottom)
        return Box(self.x + left, self.y + top, *size)


@dataclass(frozen=True)
class Style:
    size: float = 18
    font: str = "Arial"
    colour: str = "tx1"
    """The name of one of the theme's colours, or `#aarrggbb`."""
    bold: bool = False
    italic: bool = False
    capitals: bool = False
    tracking: float = 0
    align: str = "l"
    bullet: str = ""
    bullet_colour: str = ""
    margin: float = 0
    hang: float = 0
    """How far the bullet stands before the margin."""
    before: float = 0
    after: float = 0
    spacing: float = 1

    @property
    def leading(self) -> float:
        return self.size * LINE * self.spacing


class Paragraph(NamedTuple):
    text: str
    style: Style
    level: int = 0


@dataclass(frozen=True)
class Slot:
    """A layout's placeholder, or with no `kind` a place for a plain shape."""

    box: Box
    kind: str = ""
    index: int = 0
    levels: tuple[Style, Style] = (Style(), Style())
    insets: tuple[float, float, float, float] = (0, 0, 0, 0)
    anchor: str = "t"
    is_moved: bool = False
    """The box or the anchor is not the layout's."""

    @property
    def inner(self) -> Box:
        return self.box.inset(*self.insets)


@dataclass(frozen=True)
class Ornament:
    """A layout's own art. Only the preview needs it, as the file has the layout itself."""

    box: Box
    form: str = "rect"
    fill: str = ""
    outline: str = ""
    weight: float = 1
    turn: float = 0
    flips: tuple[bool, bool] = (False, False)
    image: bytes = field(default=b"", repr=False)
    polygons: tuple[tuple[tuple[float, float], ...], ...] = ()
    """In shares of the box."""


@dataclass(frozen=True)
class Words:
    slot: Slot
    paragraphs: tuple[Paragraph, ...]
    name: str = "Text"


@dataclass(frozen=True)
class Grid:
    slot: Slot
    widths: tuple[float, ...]
    heights: tuple[float, ...]
    cells: tuple[tuple[Paragraph, ...], ...]


@dataclass(frozen=True)
class Plot:
    slot: Slot
    chart: Chart
    style: Style
    area: Box
    """Inside the axes."""
    ticks: tuple[float, ...] = ()
    decimals: int = 0
    shows_values: bool = True
    """Otherwise it has an axis of values."""
    every: int = 1
    """One category in so many has a label."""
    legend: Box | None = None


@dataclass(frozen=True)
class Photo:
    slot: Slot
    picture: Picture
    alt: str


Shape = Words | Grid | Plot | Photo


@dataclass(frozen=True)
class Layout:
    place: tuple[int, int]
    """Which master, and which of its layouts."""
    name: str
    type: str
    slots: tuple[Slot, ...]
    art: tuple[Ornament, ...]
    colours: dict[str, str]
    font: str
    captions: tuple[Words, ...] = ()
    """Text that is part of the art, or of the footer."""

    def of_kind(self, *kinds: str) -> list[Slot]:
        return [it for it in self.slots if it.kind in kinds]

    def rgb(self, colour: str) -> str:
        return self.colours.get(colour, colour)


@dataclass(frozen=True)
class Page:
    slide: int
    """The number of the slide, which may run over several pages."""
    title: str
    layout: Layout
    shapes: tuple[Shape, ...]
    notes: str = ""
    fault: str = ""
    """Why it is blank."""
