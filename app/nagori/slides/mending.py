"""A template that LibreOffice saved, given what PowerPoint's have.

Its masters have no text styles, only formatted sample text. Their layouts all have the places of
one master, whichever they belong to, and do not number their placeholders.
"""

from copy import deepcopy
from itertools import count
from typing import Any

from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.oxml import serialize_part_xml
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn

from nagori.slides import markup
from nagori.slides.colours import Element, find
from nagori.slides.layouts import FOOTERS, TITLES, kind_of

_PROMPTS = ("Footer", "<footer>")
_LIGHT, _PANEL = 3 * 200, "303030"


def mend(presentation: Any) -> None:
    masters = list(presentation.slide_masters)
    if any(find(it.element, "txStyles") is not None for it in masters):
        return
    # The first master is usually a cover, with little room for content.
    roomiest = max(reversed(masters), key=lambda it: sum(b.width * b.height for b in _bodies(it)))
    for master in masters:
        _add_styles(master)
        for layout in list(master.slide_layouts):
            if any(kind_of(it.element) == "subTitle" for it in layout.placeholders):
                layout.element.set("type", "title")
            elif master is not roomiest:
                master.slide_layouts.remove(layout)
                continue
            _number(layout)
            _align(layout, master)
            _drop_prompts(layout)
    _lighten(roomiest)


def _titles(owner: Any) -> list[Any]:
    return [it for it in owner.placeholders if kind_of(it.element) in TITLES]


def _bodies(owner: Any) -> list[Any]:
    content = (it for it in owner.placeholders if kind_of(it.element) not in (*TITLES, *FOOTERS))
    return [it for it in content if it.width and it.height]


def _add_styles(master: Any) -> None:
    [styles] = markup.elements("<p:txStyles><p:titleStyle/><p:bodyStyle/></p:txStyles>")
    for style, shapes in zip(styles, (_titles(master), _bodies(master)), strict=True):
        samples = [it for shape in shapes[:1] for it in shape.element.iter(qn("a:p"))]
        style.extend(_level(*it) for it in enumerate(samples[:9], 1))
    master.element.insert_element_before(styles, "p:extLst")


def _level(number: int, sample: Element) -> Element:
    [level] = markup.elements(f"<a:lvl{number}pPr/>")
    if (paragraph := find(sample, "pPr")) is not None:
        level.attrib.update({name: it for name, it in paragraph.attrib.items() if name != "lvl"})
        level.extend(map(deepcopy, paragraph))
    if (run := deepcopy(find(sample, "r/rPr"))) is not None:
        run.tag = qn("a:defRPr")
        level.append(run)
    return level


def _number(layout: Any) -> None:
    """A slide's placeholder finds its place by this number."""
    taken = {it.placeholder_format.idx for it in layout.placeholders}
    free = (it for it in count(1) if it not in taken)
    for body in _bodies(layout):
        if not body.placeholder_format.idx:
            body.element.ph.set("idx", str(next(free)))


def _align(layout: Any, master: Any) -> None:
    for shapes, areas in ((_titles(layout), _titles(master)), (_bodies(layout), _bodies(master))):
        if shapes and areas:
            _stretch(shapes, areas[0], "left", "width")
            _stretch(shapes, areas[0], "top", "height")


def _stretch(shapes: list[Any], area: Any, edge: str, size: str) -> None:
    spans = [(getattr(it, edge), getattr(it, size)) for it in shapes]
    first = min(start for start, _length in spans)
    scale = getattr(area, size) / (max(map(sum, spans)) - first)
    for shape, (start, length) in zip(shapes, spans, strict=True):
        setattr(shape, edge, getattr(area, edge) + round((start - first) * scale))
        setattr(shape, size, round(length * scale))


def _lighten(master: Any) -> None:
    """Charts and tables take the theme's colours, which are for white paper whatever the page."""
    ink = find(master.element, "txStyles/bodyStyle/lvl1pPr/defRPr/solidFill/srgbClr")
    if ink is None or sum(bytes.fromhex(light := ink.get("val"))) < _LIGHT:
        return
    part = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme = parse_xml(part.blob)
    for name, colour in {"dk1": light, "dk2": light, "accent1": light, "lt2": _PANEL}.items():
        role = find(theme, f"themeElements/clrScheme/{name}")
        role[:] = markup.elements(f'<a:srgbClr val="{colour}"/>')
    part.blob = serialize_part_xml(theme)


def _drop_prompts(layout: Any) -> None:
    for text in layout.element.iter(qn("a:t")):
        if text.text in _PROMPTS:
            text.text = ""
