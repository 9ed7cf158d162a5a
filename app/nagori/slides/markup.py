"""Pieces of PresentationML."""

from dataclasses import replace
from xml.sax.saxutils import escape, quoteattr

from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from nagori.slides.colours import Element
from nagori.slides.measuring import EAST_ASIAN
from nagori.slides.shapes import EMU, Box, Paragraph, Slot, Style

NAMESPACES = nsdecls("a", "p", "r", "c")


def elements(markup: str) -> list[Element]:
    return list(parse_xml(f"<p:any {NAMESPACES}>{markup}</p:any>"))


def emu(points: float) -> int:
    return round(points * EMU)


def colour(name: str, changes: str = "") -> str:
    """By the theme's name for it, so that another theme repaints it."""
    return f'<a:schemeClr val="{name}">{changes}</a:schemeClr>'


def fill(name: str, strength: float = 1) -> str:
    alpha = f'<a:alpha val="{round(strength * 100_000)}"/>' * (strength < 1)
    return f"<a:solidFill>{colour(name, alpha)}</a:solidFill>"


def outline(box: Box, form: str = "rect") -> str:
    x, y, width, height = map(emu, box)
    frame = f'<a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'
    return f'{frame}<a:prstGeom prst="{form}"><a:avLst/></a:prstGeom>'


def placeholder(slot: Slot) -> str:
    kind, index = f' type="{slot.kind}"' * (slot.kind != "obj"), f' idx="{slot.index}"'
    return f"<p:ph{kind}{index * bool(slot.index)}/>" if slot.kind else ""


def _changed(style: Style, base: Style | None) -> set[str]:
    return {name for name, it in vars(style).items() if not base or it != getattr(base, name)}


def paragraph_style(
    tag: str, style: Style, base: Style | None, more: str = "", last: str = ""
) -> str:
    """Only what differs from `base` is stated, so that the rest follows the layout."""
    attributes = {
        "margin": f' marL="{emu(style.margin)}"',
        "hang": f' indent="{emu(-style.hang)}"',
        "align": f' algn="{style.align}"',
    }
    ink = style.bullet_colour
    mark = f'<a:buFont typeface="Arial"/><a:buChar char={quoteattr(style.bullet)}/>'
    children = {
        "spacing": f'<a:lnSpc><a:spcPct val="{round(style.spacing * 100_000)}"/></a:lnSpc>',
        "before": f'<a:spcBef><a:spcPts val="{round(style.before * 100)}"/></a:spcBef>',
        "bullet_colour": f"<a:buClr>{colour(ink)}</a:buClr>" if ink else "",
        "bullet": mark if style.bullet else "<a:buNone/>",
    }
    changed = _changed(style, base)
    head, body = (
        "".join(it[name] for name in it if name in changed) for it in (attributes, children)
    )
    return f"<a:{tag}{head}{more}>{body}{last}</a:{tag}>"


def run_style(tag: str, style: Style, base: Style | None, more: str = "", last: str = "") -> str:
    changed = _changed(style, base)
    size = f' sz="{round(style.size * 100)}"' * ("size" in changed)
    bold = f' b="{style.bold:d}"' * ("bold" in changed)
    ink = fill(style.colour) * ("colour" in changed)
    return f"<a:{tag}{more}{size}{bold}>{ink}{last}</a:{tag}>"


def paragraph(
    given: Paragraph, base: Style | None, language: str, *, is_field: bool = False
) -> str:
    text, style, level = given
    # Most templates let a Chinese comma or full stop hang outside the box.
    inside = ' hangingPunct="0"' * bool(EAST_ASIAN.search(text))
    head = paragraph_style("pPr", style, base, f' lvl="{level}"' * bool(level) + inside)
    said = f' lang="{language}"'
    run = f"{run_style('rPr', style, base, said)}<a:t>{escape(text)}</a:t>"
    field = f'<a:fld id="{{7A1C5E52-3B0D-4F6A-9C21-5D8E4B7F0A13}}" type="slidenum">{run}</a:fld>'
    end = run_style("endParaRPr", style, base, said)
    return f"<a:p>{head}{field if is_field else f'<a:r>{run}</a:r>' * bool(text)}{end}</a:p>"


def text_shape(number: int, name: str, slot: Slot, body: str, levels: str = "") -> str:
    """A placeholder that is not moved takes its place and its margins from its layout."""
    is_own = slot.is_moved or not slot.kind
    sides = zip(("lIns", "tIns", "rIns", "bIns"), slot.insets, strict=True)
    insets = "".join(f' {side}="{emu(it)}"' for side, it in sides)
    own = f'<a:bodyPr wrap="square"{insets} anchor="{slot.anchor}"><a:normAutofit/></a:bodyPr>'
    locks = '><a:spLocks noGrp="1"/></p:cNvSpPr>' if slot.kind else ' txBox="1"/>'
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="{number}" name={quoteattr(name)}/><p:cNvSpPr{locks}'
        f"<p:nvPr>{placeholder(slot)}</p:nvPr></p:nvSpPr>"
        f"<p:spPr>{outline(slot.box) * is_own}</p:spPr>"
        f"<p:txBody>{own if is_own else '<a:bodyPr/>'}<a:lstStyle>{levels}</a:lstStyle>{body}"
        "</p:txBody></p:sp>"
    )


def unbulleted(style: Style) -> Style:
    return replace(style, bullet="", margin=0, hang=0)
