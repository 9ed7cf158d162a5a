"""Which layout serves which kind of slide, told by the types and places of its placeholders."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from io import BytesIO
from itertools import combinations

from pptx import Presentation

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.slides.layouts import FOOTERS, TITLES, layouts_of
from nagori.slides.shapes import Box, Layout, Slot

SOURCE_INDEX = 90
"""That of the built-in layouts' placeholder for sources."""
FIGURE_LAYOUT = "Big number"
SOURCE_HEIGHT = 30
GUTTER = 24

_TEXT = ("obj", "body")


@dataclass(frozen=True)
class Frame:
    """A layout, and the part that each of its placeholders plays."""

    layout: Layout
    title: Slot
    bodies: tuple[Slot, ...]
    source: Slot | None = None

    def with_source(self) -> "Frame":
        """A layout with no place for one gives up the foot of its content."""
        if self.source:
            return self
        boxes = [it.inner for it in self.bodies]
        left, top = min(it.x for it in boxes), max(it.bottom for it in boxes) - SOURCE_HEIGHT
        box = Box(left, top, max(it.right for it in boxes) - left, SOURCE_HEIGHT)
        style = replace(Slot(box).levels[0], size=11, font=self.layout.font)
        cut = (moved(it, it.box.inset(0, 0, 0, max(0, it.box.bottom - top))) for it in self.bodies)
        return replace(self, bodies=tuple(cut), source=Slot(box, levels=(style, style), anchor="b"))


@dataclass(frozen=True, eq=False)
class Design:
    data: bytes = field(repr=False)
    """A presentation without slides."""
    page: Box
    frames: dict[str, Frame]


def moved(slot: Slot, box: Box) -> Slot:
    return replace(slot, box=box, is_moved=True)


def design_of(data: bytes) -> Design:
    layouts = list(layouts_of(Presentation(BytesIO(data))))
    frames = [_frame(it) for it in layouts if it.of_kind(*TITLES)]
    page = layouts[0].art[0].box if layouts else Box(0, 0, 0, 0)
    plain = [it for it in frames if not _is_cover(it) and it.layout.type != "secHead"]

    def holding(*kinds: tuple[str, ...]) -> Frame | None:
        """The first whose content is of just these kinds, each large enough to be content."""
        return _first(plain, lambda it: _holds(it, kinds, page))

    if not (bullets := holding(("obj",)) or holding(_TEXT)):
        raise NagoriError(_("The template has no layout with a title and one area for text."))
    columns = holding(_TEXT, _TEXT) or _halved(bullets)
    cover = _first(frames, _is_cover) or _first(frames, lambda it: it.layout.type == "secHead")
    matched = {
        "title": cover or bullets,
        "section": _first(frames, lambda it: it.layout.type == "secHead") or cover or bullets,
        "bullets": bullets,
        "columns": columns,
        "figure": _first(frames, lambda it: it.layout.name == FIGURE_LAYOUT) or bullets,
        "table": holding(("tbl",)) or bullets,
        "chart": holding(("chart",)) or bullets,
        "image": holding(("pic",)) or bullets,
        "chart and text": holding(("chart",), _TEXT) or columns,
        "image and text": holding(("pic",), _TEXT) or columns,
    }
    return Design(data, page, matched)


def _first(frames: list[Frame], suits: Callable[[Frame], bool]) -> Frame | None:
    return next(filter(suits, frames), None)


def _is_cover(frame: Frame) -> bool:
    return frame.layout.type == "title" or bool(frame.layout.of_kind("ctrTitle", "subTitle"))


def _frame(layout: Layout) -> Frame:
    content = [it for it in layout.slots if it.kind not in (*TITLES, *FOOTERS)]
    source = next((it for it in content if it.index == SOURCE_INDEX), None)
    bodies = (it for it in content if it is not source)
    in_order = sorted(bodies, key=lambda it: (it.kind in (*_TEXT, "subTitle"), it.box.x, it.box.y))
    return Frame(layout, layout.of_kind(*TITLES)[0], tuple(in_order), source)


def _holds(frame: Frame, kinds: tuple[tuple[str, ...], ...], page: Box) -> bool:
    boxes = [it.box for it in frame.bodies]
    return (
        len(kinds) == len(boxes)
        and all(slot.kind in kind for slot, kind in zip(frame.bodies, kinds, strict=True))
        and all(it.height > page.height / 3 and it.width > page.width / 5 for it in boxes)
        and all(a.right <= b.x + 1 or b.right <= a.x + 1 for a, b in combinations(boxes, 2))
        and frame.title.box.width > page.width / 2
    )


def _halved(frame: Frame) -> Frame:
    """The right half is a text box, since a placeholder stands on a slide only once."""
    [body] = frame.bodies
    other = (body.box.width + GUTTER) / 2
    right = replace(moved(body, body.box.inset(other, 0, 0, 0)), kind="")
    return replace(frame, bodies=(moved(body, body.box.inset(0, 0, other, 0)), right))
