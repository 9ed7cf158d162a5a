"""A built-in theme as a real template: a theme part, one master and its layouts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from io import BytesIO
from string import Template
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.parts.slide import SlideLayoutPart

from nagori.slides import markup
from nagori.slides.colours import find
from nagori.slides.design import FIGURE_LAYOUT, SOURCE_INDEX
from nagori.slides.languages import FONTS
from nagori.slides.shapes import Box, Paragraph, Slot, Style
from nagori.slides.templates import strip
from nagori.slides.themes import Art, Backdrop, Theme
from nagori.store.shipped import shipped

PAGE = Box(0, 0, 960, 540)
CONTENT = Box(64, 140, 832, 340)
FIRST_LAYOUT_ID = 2**31 + 1

_POINT = Style(26, bullet="•", bullet_colour="accent1", margin=26, hang=26, before=34)
_DETAIL = Style(22, colour="tx2", bullet="–", bullet_colour="tx2", margin=52, hang=26, before=9)
_NARROW = (
    replace(_POINT, size=20, margin=20, hang=20, before=14),
    replace(_DETAIL, size=17, margin=40, hang=20, before=5),
)
_HALF = (
    replace(_POINT, size=22, margin=22, hang=22, before=24),
    replace(_DETAIL, size=18, margin=44, hang=22, before=6),
)
_SMALL = Style(11, colour="tx2")
_PROMPTS = {"pic": "Picture", "tbl": "Table", "chart": "Chart", "subTitle": "Subtitle"}


class _Plan(NamedTuple):
    name: str
    type: str
    slots: Sequence[Slot]
    art: Sequence[Art] = ()
    backdrop: Backdrop | None = None
    """In place of the master's."""


def _slot(kind: str, index: int, box: Box, *styles: Style, anchor: str = "t") -> Slot:
    levels = (styles[0], styles[-1]) if styles else (_POINT, _DETAIL)
    return Slot(box, kind, index, levels, anchor=anchor, is_moved=True)


def _master_slots(theme: Theme) -> list[Slot]:
    title = Style(32, bold=theme.bold_headings, spacing=0.95)
    right = replace(_SMALL, align="r")
    return [
        _slot("title", 0, Box(64, 44, 832, 76), title, anchor="ctr"),
        _slot("body", 1, CONTENT),
        _slot("dt", 10, Box(760, 494, 84, 28), right, anchor="ctr"),
        _slot("ftr", 11, Box(624, 494, 128, 28), right, anchor="ctr"),
        _slot("sldNum", 12, Box(852, 494, 44, 28), right, anchor="ctr"),
    ]


def _plans(theme: Theme) -> Iterator[_Plan]:
    title, body, *footers = (replace(it, is_moved=False) for it in _master_slots(theme))
    source = _slot("body", SOURCE_INDEX, Box(64, 494, 552, 28), _SMALL, anchor="ctr")

    def page(name: str, kind: str, *slots: Slot, panels: Sequence[Box] = ()) -> _Plan:
        art = [Art("rect", it, "bg2") for it in panels]
        return _Plan(name, kind, (title, *slots, source, *footers), art)

    def opening(backdrop: Backdrop, kinds: tuple[str, str], size: int) -> list[Slot]:
        large = replace(title.levels[0], size=size, colour=backdrop.ink)
        return [
            _slot(kinds[0], 0, Box(64, 110, 560, 200), large, anchor="b"),
            _slot(kinds[1], 1, Box(64, 354, 560, 110), Style(20, colour=backdrop.soft)),
        ]

    cover = opening(theme.cover, ("ctrTitle", "subTitle"), 48)
    yield _Plan("Title", "title", cover, backdrop=theme.cover)
    yield page("Title and content", "obj", replace(body, kind="obj"))
    section = opening(theme.section, ("title", "body"), 40)
    yield _Plan("Section", "secHead", section, backdrop=theme.section)
    halves = (CONTENT.inset(0, 0, 428, 0), CONTENT.inset(428, 0, 0, 0))
    sides = (_slot("obj", n, it.inset(28, 30, 24, 16), *_HALF) for n, it in enumerate(halves, 1))
    yield page("Two columns", "twoObj", *sides, panels=halves)
    number = Style(120, colour="accent1", bold=True, align="ctr", spacing=0.9)
    caption = Style(24, align="ctr", before=8)
    figure = _slot("body", 1, CONTENT.inset(72, 16, 72, 16), number, caption, anchor="ctr")
    yield page(FIGURE_LAYOUT, "", figure, panels=[CONTENT])
    yield page("Table", "tbl", _slot("tbl", 1, CONTENT))
    main, aside = CONTENT.inset(0, 0, 292, 0), CONTENT.inset(564, 0, 0, 0)
    remarks = _slot("body", 2, aside.inset(22, 16, 18, 16), *_NARROW, anchor="ctr")
    for name, kind in (("Chart", "chart"), ("Picture", "pic")):
        yield page(name, kind * (kind == "chart"), _slot(kind, 1, CONTENT))
        yield page(f"{name} and text", "", _slot(kind, 1, main), remarks, panels=[aside])
    yield _Plan("Title only", "titleOnly", (title, *footers))


def _levels(styles: Sequence[Style], font: str = "") -> str:
    scripts = (("latin", "lt"), ("ea", "ea"), ("cs", "cs"))
    faces = "".join(f'<a:{tag} typeface="+{font}-{it}"/>' for tag, it in scripts) * bool(font)
    breaking = ' eaLnBrk="1" latinLnBrk="0" hangingPunct="0"'
    return "".join(
        markup.paragraph_style(
            f"lvl{n}pPr", it, None, breaking, markup.run_style("defRPr", it, None, last=faces)
        )
        for n, it in enumerate(styles, 1)
    )


def _placeholder(number: int, slot: Slot, *, is_masters: bool) -> str:
    is_footer, is_number = slot.kind in ("dt", "ftr"), slot.kind == "sldNum"
    name = "Source" if slot.index == SOURCE_INDEX else _PROMPTS.get(slot.kind, "Text")
    name = "Footer" if is_footer or is_number else name if slot.index else "Title"
    prompt = Paragraph("‹#›" if is_number else "" if is_footer else name, slot.levels[0])
    body = markup.paragraph(prompt, prompt.style, "en-US", is_field=is_number)
    # Titles and text follow the master's text styles, so that one change there reaches them all.
    is_styled = slot.is_moved and slot.levels != (_POINT, _DETAIL)
    is_styled &= not (is_masters and slot.kind == "title")
    levels = _levels(list(dict.fromkeys(slot.levels))) * is_styled
    return markup.text_shape(number, name, slot, body, levels)


def _ornament(number: int, art: Art) -> str:
    paint = markup.fill(art.colour, art.strength)
    drawn = f'<a:noFill/><a:ln w="{markup.emu(art.weight)}">{paint}</a:ln>'
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="{number}" name="Ornament"/><p:cNvSpPr/>'
        f'<p:nvPr userDrawn="1"/></p:nvSpPr><p:spPr>{markup.outline(Box(*art.box), art.form)}'
        f"{drawn if art.weight else f'{paint}<a:ln><a:noFill/></a:ln>'}</p:spPr></p:sp>"
    )


def _canvas(plan: _Plan) -> str:
    art = [*(plan.backdrop.art if plan.backdrop else ()), *plan.art]
    shapes = [_ornament(number, it) for number, it in enumerate(art, 100)]
    shapes += (_placeholder(n, it, is_masters=not plan.name) for n, it in enumerate(plan.slots, 2))
    paint = markup.fill(plan.backdrop.ground) if plan.backdrop else ""
    ground = f"<p:bg><p:bgPr>{paint}<a:effectLst/></p:bgPr></p:bg>" * bool(paint)
    return (
        f'<p:cSld name="{plan.name}">{ground}<p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/>'
        f"<p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>{''.join(shapes)}</p:spTree></p:cSld>"
    )


def _add_layout(master: Any, number: int, plan: _Plan) -> str:
    """Returns the master's entry for it."""
    marks = f' type="{plan.type}"' if plan.type else ' userDrawn="1"'
    marks += ' showMasterSp="0"' * bool(plan.backdrop)
    element = parse_xml(
        f'<p:sldLayout {markup.NAMESPACES}{marks} preserve="1">{_canvas(plan)}'
        "<p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr></p:sldLayout>"
    )
    name = PackURI(f"/ppt/slideLayouts/slideLayout{number + 1}.xml")
    part = SlideLayoutPart(name, CONTENT_TYPE.PML_SLIDE_LAYOUT, master.part.package, element)
    part.relate_to(master.part, RELATIONSHIP_TYPE.SLIDE_MASTER)
    link = master.part.relate_to(part, RELATIONSHIP_TYPE.SLIDE_LAYOUT)
    return f'<p:sldLayoutId id="{FIRST_LAYOUT_ID + number}" r:id="{link}"/>'


def _theme_part(theme: Theme, language: str) -> bytes:
    colours = (
        f'<a:{name}><a:srgbClr val="{it}"/></a:{name}>' for name, it in theme.colours.items()
    )
    scripts = (f'<a:font script="{script}" typeface="{font}"/>' for script, font in FONTS.values())
    eastern = FONTS.get(language, ("", ""))[1]
    blank = Template(shipped("resources", "slides", "theme.xml").read_text(encoding="utf-8"))
    return blank.substitute(
        name=theme.name,
        colours="".join(colours),
        headings=theme.headings,
        text=theme.text,
        others=f'<a:ea typeface="{eastern}"/><a:cs typeface=""/>{"".join(scripts)}',
    ).encode()


def template_for(theme: Theme, language: str) -> bytes:
    presentation: Any = Presentation()
    presentation.slide_width, presentation.slide_height = map(markup.emu, PAGE[2:])
    find(presentation.element, "sldSz").attrib.pop("type", None)
    master = presentation.slide_master
    for layout in list(master.slide_layouts):
        master.slide_layouts.remove(layout)
    master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob = _theme_part(theme, language)
    entries = "".join(_add_layout(master, *it) for it in enumerate(_plans(theme)))
    ground, ink = ("dk", "lt") if theme.dark else ("lt", "dk")
    roles = {"bg1": f"{ground}1", "tx1": f"{ink}1", "bg2": f"{ground}2", "tx2": f"{ink}2"}
    roles |= {name: name for name in theme.colours if name[:2] not in (ground, ink)}
    mapping = "".join(f' {role}="{name}"' for role, name in roles.items())
    slots = _master_slots(theme)
    deeper = (replace(_DETAIL, size=18, margin=26 * depth) for depth in range(3, 10))
    master.element[:] = markup.elements(
        f"{_canvas(_Plan('', '', slots, backdrop=theme.page))}<p:clrMap{mapping}/>"
        f"<p:sldLayoutIdLst>{entries}</p:sldLayoutIdLst><p:txStyles>"
        f"<p:titleStyle>{_levels(slots[0].levels[:1], 'mj')}</p:titleStyle>"
        f"<p:bodyStyle>{_levels([_POINT, _DETAIL, *deeper], 'mn')}</p:bodyStyle>"
        f"<p:otherStyle>{_levels([Style()], 'mn')}</p:otherStyle></p:txStyles>"
    )
    strip(presentation)
    presentation.save(file := BytesIO())
    return file.getvalue()
