"""Reads a presentation's layouts, with all that each placeholder inherits from its master."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml

from nagori.slides.art import background, box_of, ornaments
from nagori.slides.colours import Element, colour_in, fill_of, find, name_of, palette
from nagori.slides.shapes import EMU, LINE, Box, Layout, Paragraph, Slot, Style, Words

TITLES = ("title", "ctrTitle")
FOOTERS = ("dt", "ftr", "sldNum")

_INSETS = {"lIns": 91_440, "tIns": 45_720, "rIns": 91_440, "bIns": 45_720}


def layouts_of(presentation: Any) -> Iterator[Layout]:
    page = Box(0, 0, presentation.slide_width / EMU, presentation.slide_height / EMU)
    for first, master in enumerate(presentation.slide_masters):
        theme = parse_xml(master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob)
        for second, layout in enumerate(master.slide_layouts):
            own = find(layout.element, "clrMapOvr/overrideClrMapping")
            colours = palette(theme, find(master.element, "clrMap") if own is None else own)
            reader = _Reader(master.element, find(theme, "themeElements/fontScheme"), colours)
            owners = [layout] if layout.element.get("showMasterSp") == "0" else [master, layout]
            trees = [(find(it.element, "cSld/spTree"), it.part) for it in owners]
            art = (it for tree, part in trees for it in ornaments(tree, part, colours))
            slots = map(reader.slot, filter(kind_of, trees[-1][0]))
            captions = (
                reader.caption(it, tree is trees[-1][0]) for tree, _ in trees for it in tree
            )
            yield Layout(
                place=(first, second),
                name=layout.name,
                type=layout.element.get("type", ""),
                slots=tuple(filter(None, slots)),
                art=(background([layout, master], page, colours), *art),
                colours=colours,
                font=reader.font("+mn-lt"),
                captions=tuple(filter(None, captions)),
            )


def kind_of(shape: Element) -> str:
    mark = find(shape, "*/nvPr/ph")
    return "" if mark is None else str(mark.get("type", "obj"))


def _family(kind: str) -> str:
    return "title" if kind in TITLES else kind if kind in FOOTERS or not kind else "body"


def _first(elements: list[Element], path: str) -> Element:
    return next((found for it in elements if (found := find(it, path)) is not None), None)


def _attribute(elements: list[Element], name: str, default: object) -> str:
    found = (it.get(name) for it in elements if it is not None and it.get(name) is not None)
    return str(next(found, default))


def _space(holder: Element, size: float) -> float:
    if (points := find(holder, "spcPts")) is not None:
        return int(points.get("val")) / 100
    share = find(holder, "spcPct")
    return 0 if share is None else int(share.get("val")) / 100_000 * size * LINE


def _bullet(mark: Element) -> str:
    """A symbol font's letter would be another sign, or none, in any other font."""
    if mark is None or name_of(mark) == "buNone":
        return ""
    font = _attribute([find(mark.getparent(), "buFont")], "typeface", "")
    return "•" if "dings" in font or "Symbol" in font else str(mark.get("char", "•"))


@dataclass
class _Reader:
    master: Element
    fonts: Element
    colours: dict[str, str]

    def font(self, name: str) -> str:
        path = "majorFont/latin" if name.startswith("+mj") else "minorFont/latin"
        return str(find(self.fonts, path).get("typeface")) if name.startswith("+") else name

    def slot(self, shape: Element) -> Slot | None:
        family = _family(kind := kind_of(shape))
        parents = [it for it in find(self.master, "cSld/spTree") if _family(kind_of(it)) == family]
        line = [shape, *(parents[:1] if kind else ())]
        bodies = [find(it, "txBody/bodyPr") for it in line]
        box = box_of(_first(line, "spPr/xfrm"))
        if not box or _attribute(bodies, "vert", "horz") != "horz":
            return None
        general = f"txStyles/{family if family in ('title', 'body') else 'other'}Style"
        lists = [*(find(it, "txBody/lstStyle") for it in line), find(self.master, general)]
        first, second = (self._style([find(it, f"lvl{n}pPr") for it in lists]) for n in (1, 2))
        left, top, right, bottom = (int(_attribute(bodies, *it)) / EMU for it in _INSETS.items())
        index = int(_attribute([find(shape, "*/nvPr/ph")], "idx", 0))
        anchor = _attribute(bodies, "anchor", "t")
        return Slot(box, kind, index, (first, second), (left, top, right, bottom), anchor)

    def caption(self, shape: Element, is_the_layouts: bool) -> Words | None:
        is_shown = kind_of(shape) in ("", "ftr" * is_the_layouts) and name_of(shape) == "sp"
        text = "".join(it.text or "" for it in shape.iterfind(".//{*}r/{*}t")) if is_shown else ""
        if not text.strip() or not (slot := self.slot(shape)):
            return None
        own = [find(shape, "txBody/p/pPr")], [find(shape, "txBody/p/r/rPr")]
        return Words(slot, (Paragraph(text, slot.levels[0] if slot.kind else self._style(*own)),))

    def _style(self, levels: list[Element], runs: list[Element] | None = None) -> Style:
        runs = runs or [find(it, "defRPr") for it in levels]
        size = int(_attribute(runs, "sz", 1800)) / 100
        marks = (it for level in levels if level is not None for it in level)
        mark = next((it for it in marks if name_of(it) in ("buNone", "buChar", "buAutoNum")), None)
        return Style(
            size=size,
            font=self.font(_attribute([_first(runs, "latin")], "typeface", "+mn-lt")),
            colour=next(filter(None, (fill_of(it, self.colours) for it in runs)), "tx1"),
            bold=_attribute(runs, "b", 0) in ("1", "true"),
            italic=_attribute(runs, "i", 0) in ("1", "true"),
            capitals=_attribute(runs, "cap", "none") != "none",
            tracking=int(_attribute(runs, "spc", 0)) / 100,
            align=_attribute(levels, "algn", "l"),
            bullet=_bullet(mark),
            bullet_colour=colour_in(_first(levels, "buClr"), self.colours),
            margin=int(_attribute(levels, "marL", 0)) / EMU,
            hang=-int(_attribute(levels, "indent", 0)) / EMU,
            before=_space(_first(levels, "spcBef"), size),
            after=_space(_first(levels, "spcAft"), size),
            spacing=_space(_first(levels, "lnSpc"), size) / (size * LINE) or 1,
        )
