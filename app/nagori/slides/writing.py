"""Pages as a .pptx."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE

from nagori.domain.decks import Deck, Picture
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.slides import markup
from nagori.slides.charts import add_chart
from nagori.slides.colours import find
from nagori.slides.design import Design
from nagori.slides.languages import language_of, tag_for
from nagori.slides.loose import line
from nagori.slides.shapes import Grid, Page, Paragraph, Photo, Plot, Shape, Style, Words
from nagori.slides.tables import PADDING

HEADER_RULE, ROW_RULE = ("accent1", 1.0, 2.0), ("tx2", 0.3, 0.75)
"""The colour, strength and weight of the line under a row."""

_NO_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_HOLDS = {Grid: ("tbl", "obj"), Plot: ("chart", "obj"), Photo: ("pic", "obj")}


def pptx_of(
    deck: Deck, design: Design, pages: Sequence[Page], read: Callable[[Picture], bytes]
) -> bytes:
    presentation: Any = Presentation(BytesIO(design.data))
    language = language_of(deck)
    for number, page in enumerate(pages, 1):
        if page.fault:
            raise NagoriError(_("Slide {number}: {cause}").format(number=number, cause=page.fault))
        master, layout = page.layout.place
        slide = presentation.slides.add_slide(
            presentation.slide_masters[master].slide_layouts[layout]
        )
        # Only the placeholders that get something are put back.
        for empty in list(slide.placeholders):
            empty.element.getparent().remove(empty.element)
        for shape in page.shapes:
            _add(slide.shapes, shape, language, read)
        if page.notes:
            _add_notes(slide.notes_slide.notes_text_frame, page.notes, language)
    _list_notes_master(presentation)
    about = presentation.core_properties
    about.title, about.language, about.last_modified_by = line(deck.title[:255]), language, ""
    about.created = about.modified = datetime.now(UTC)
    presentation.save(file := BytesIO())
    return file.getvalue()


def _add(shapes: Any, shape: Shape, language: str, read: Callable[[Picture], bytes]) -> None:
    match shape:
        case Words():
            _add_words(shapes, shape, language)
            return
        case Grid():
            made, about = _add_table(shapes, shape, language), [it.text for it in shape.cells[0]]
        case Plot(chart=chart):
            made = add_chart(shapes, shape, language)
            about = [chart.unit, *(it.name for it in chart.series), *chart.categories]
        case Photo():
            place = map(markup.emu, shape.slot.box)
            made, about = shapes.add_picture(BytesIO(read(shape.picture)), *place), [shape.alt]
    find(made.element, "*/cNvPr").set("descr", ", ".join(filter(None, about)))
    if shape.slot.kind in _HOLDS[type(shape)]:
        find(made.element, "*/nvPr").extend(markup.elements(markup.placeholder(shape.slot)))


def _add_words(shapes: Any, words: Words, language: str) -> None:
    slot = words.slot

    def written(given: Paragraph) -> str:
        base = slot.levels[given.level] if slot.kind else None
        given = given if slot.kind else given._replace(style=_in_theme_colours(given.style))
        tag = tag_for(given.text, language)
        return markup.paragraph(given, base, tag, is_field=slot.kind == "sldNum")

    body = "".join(map(written, words.paragraphs))
    shapes.element.extend(
        markup.elements(markup.text_shape(len(shapes) + 2, words.name, slot, body))
    )


def _in_theme_colours(style: Style) -> Style:
    """A text box inherits nothing, and a fixed colour would not follow the theme."""
    colour = "tx1" if style.colour.startswith("#") else style.colour
    return replace(style, colour=colour, bullet_colour="")


def _add_table(shapes: Any, grid: Grid, language: str) -> Any:
    frame = shapes.add_table(len(grid.cells), len(grid.widths), *map(markup.emu, grid.slot.box))
    table = frame.table
    table.horz_banding = False
    find(frame.element, "graphic/graphicData/tbl/tblPr/tableStyleId").text = _NO_TABLE_STYLE
    for column, width in zip(table.columns, grid.widths, strict=True):
        column.width = markup.emu(width)
    for row, height in zip(table.rows, grid.heights, strict=True):
        row.height = markup.emu(height)
    for at, row in enumerate(frame.element.iter("{*}tr")):
        cells = (_cell(it, language, at) for it in grid.cells[at])
        row[:] = markup.elements("".join(cells))
    return frame


def _cell(cell: Paragraph, language: str, row: int) -> str:
    def rule(side: str, under: int) -> str:
        colour, strength, weight = ROW_RULE if under else HEADER_RULE
        paint = markup.fill(colour, strength) if under >= 0 else "<a:noFill/>"
        return f'<a:ln{side} w="{markup.emu(weight)}">{paint}</a:ln{side}>'

    across, down = map(markup.emu, PADDING)
    text = markup.paragraph(cell, Style(0, colour=""), tag_for(cell.text, language))
    rules = rule("L", -1) + rule("R", -1) + rule("T", row - 1) + rule("B", row)
    return (
        f"<a:tc><a:txBody><a:bodyPr/><a:lstStyle/>{text}</a:txBody>"
        f'<a:tcPr marL="{across}" marR="{across}" marT="{down}" marB="{down}" anchor="ctr">'
        f"{rules}{'<a:noFill/>' if row else markup.fill('bg2')}</a:tcPr></a:tc>"
    )


def _add_notes(frame: Any, notes: str, language: str) -> None:
    if frame is None:
        raise NagoriError(_("The template's notes master has no place for notes."))
    frame.text = notes
    for run in (run for paragraph in frame.paragraphs for run in paragraph.runs):
        run.font._element.set("lang", tag_for(run.text, language))


def _list_notes_master(presentation: Any) -> None:
    """python-pptx leaves it out, and Keynote then refuses the file."""
    links = presentation.part.rels.values()
    link = next((it.rId for it in links if it.reltype == RELATIONSHIP_TYPE.NOTES_MASTER), None)
    if link and find(presentation.element, "notesMasterIdLst") is None:
        entry = f'<p:notesMasterIdLst><p:notesMasterId r:id="{link}"/></p:notesMasterIdLst>'
        find(presentation.element, "sldMasterIdLst").addnext(*markup.elements(entry))
