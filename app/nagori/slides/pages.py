"""From slides to pages, on which everything has its place and its size."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from nagori.domain.decks import Bullet, Column, Deck, Picture, Point, Slide
from nagori.domain.errors import NagoriError
from nagori.domain.shortening import clipped
from nagori.slides.design import FIGURE_LAYOUT, Design, Frame, moved
from nagori.slides.fitting import (
    LEAST_TEXT,
    LEAST_TITLE,
    Text,
    common_share,
    fitted,
    flowed,
    too_long,
)
from nagori.slides.languages import cited, language_of
from nagori.slides.markup import unbulleted
from nagori.slides.measuring import fits, height_of, scaled, shares, width_of
from nagori.slides.plots import plot_of
from nagori.slides.reading import MOST_SLIDES, as_written, slide_from
from nagori.slides.shapes import Box, Page, Paragraph, Photo, Shape, Slot, Words
from nagori.slides.tables import grids

LEAST_FIGURE = 40
LEAST_SOURCE = 10

Content = list[list[Shape]]
"""What goes on each page."""


def pages_of(deck: Deck, design: Design) -> list[Page]:
    """A slide that cannot be fitted gives one blank page, with the reason."""
    pages, language = [], language_of(deck)
    for number, slide in deck.written[:MOST_SLIDES]:
        try:
            pages += slide_pages(number, slide, design, language)
        except NagoriError as error:
            blank = design.frames["bullets"].layout
            pages.append(Page(number, slide.title, blank, (), fault=str(error)))
    return [_numbered(page, number) for number, page in enumerate(pages, 1)]


def slide_pages(number: int, slide: Slide, design: Design, language: str) -> list[Page]:
    # An imported chat can hold anything.
    slide = slide_from(as_written(slide), Point("–"), slide.picture)
    has_aside = slide.layout in ("chart", "image") and bool(slide.bullets)
    frame = design.frames[slide.layout + " and text" * has_aside]
    source = cited(slide.source, language, slide.title) if slide.source else ""
    foot: list[Shape] = []
    if source and slide.layout not in ("title", "section"):
        frame = frame.with_source()
        foot += _source(source, frame.source) if frame.source else ()
    content = _content(slide, frame)
    notes = "\n".join(filter(None, (slide.notes, source)))
    pages = []
    for at, shapes in enumerate(content, 1):
        title = slide.title + f" ({at}/{len(content)})" * (len(content) > 1)
        heading = _plain(title, frame.title, LEAST_TITLE, "Title")
        pages.append(Page(number, title, frame.layout, (heading, *shapes, *foot), notes))
    return pages


def _numbered(page: Page, number: int) -> Page:
    slots = [] if page.layout.type == "title" else page.layout.of_kind("sldNum")
    marks = (Words(it, (Paragraph(str(number), it.levels[0]),), "Slide number") for it in slots)
    footers = (replace(it, name="Footer") for it in page.layout.captions if it.slot.kind)
    return replace(page, shapes=(*page.shapes, *footers, *marks))


def _plain(text: str, slot: Slot, least: float, name: str) -> Words:
    style = unbulleted(slot.levels[0]) if slot.levels[0].bullet else slot.levels[0]
    return Words(slot, fitted(Paragraph(text, style), slot.inner, least), name)


def _source(text: str, slot: Slot) -> list[Words]:
    """It may be cut short, since the notes have it whole."""
    text = re.sub(r"\bhttps?://(www\.)?", "", text)
    for length in range(len(text), 0, -4):
        line = (Paragraph(clipped(text, length), slot.levels[0]),)
        if share := common_share([(line, slot.inner)], LEAST_SOURCE):
            return [Words(slot, scaled(line, share), "Source")]
    return []


def _content(slide: Slide, frame: Frame) -> Content:
    font, bodies = frame.layout.font, frame.bodies
    if slide.layout in ("title", "section"):
        return [_subtitle(slide.text, frame)]
    if slide.figure:
        return [[_figure(slide, frame)]]
    if slide.rows:
        return [[it] for it in grids(slide.rows, bodies[0], font)]
    exhibit: list[Shape] = []
    if slide.chart:
        exhibit = [plot_of(slide.chart, bodies[0], font)]
    elif slide.picture:
        exhibit = [_photo(slide.picture, slide.text, bodies[0])]
    columns = slide.columns or (Column("", slide.bullets),) * bool(slide.bullets)
    pages = _columns(columns, bodies[len(exhibit) :]) if columns else [[]]
    return [[*exhibit, *it] for it in pages]


def _subtitle(text: str, frame: Frame) -> list[Shape]:
    if not text:
        return []
    slots = frame.layout.of_kind("subTitle") or frame.layout.of_kind("body", "obj")
    title, page = frame.title, frame.layout.art[0].box
    room = min(80, page.bottom - title.box.bottom - 8)
    style = replace(title.levels[0], size=20, bold=False, font=frame.layout.font)
    below = Slot(
        Box(title.inner.x, title.box.bottom + 8, title.inner.width, room), levels=(style, style)
    )
    return [_plain(text, slots[0] if slots else below, LEAST_TEXT - 2, "Subtitle")]


def _photo(picture: Picture, alt: str, slot: Slot) -> Photo:
    """Whole and in its own proportions."""
    box = slot.inner
    scale = min(box.width / picture.width, box.height / picture.height)
    across, down = (
        (box.width - picture.width * scale) / 2,
        (box.height - picture.height * scale) / 2,
    )
    return Photo(moved(slot, box.inset(across, down, across, down)), picture, alt)


def _figure(slide: Slide, frame: Frame) -> Words:
    slot = frame.bodies[0]
    large, small = slot.levels
    if frame.layout.name != FIGURE_LAYOUT:
        slot = replace(slot, anchor="ctr", is_moved=True)
        large = replace(unbulleted(large), size=96, bold=True, colour="accent1", align="ctr")
        small = replace(unbulleted(small), size=24, align="ctr")
    box = slot.inner
    sizes = (
        scaled([Paragraph(slide.figure, large)], it) for it in shares(large.size, LEAST_FIGURE)
    )
    on_one_line = (it for it in sizes if width_of(*it[0][:2]) <= box.width)
    if not (number := next((it for it in on_one_line if it[0].style.leading < box.height / 2), ())):
        least = replace(large, size=LEAST_FIGURE)
        raise too_long(slide.figure, lambda text: width_of(text, least) <= box.width)
    left = box.inset(0, height_of(number, box.width) + small.before, 0, 0)
    caption = fitted(Paragraph(slide.text, small, 1), left, LEAST_TEXT) if slide.text else ()
    return Words(slot, (*number, *caption), "Figure")


def _paragraphs(bullets: Sequence[Bullet], slot: Slot) -> Iterator[Paragraph]:
    for bullet in bullets:
        style = slot.levels[bullet.is_sub]
        is_lone = len(bullets) == 1
        yield Paragraph(bullet.text, unbulleted(style) if is_lone else style, int(bullet.is_sub))


def _heading(text: str, slot: Slot) -> Text:
    style = unbulleted(slot.levels[0])
    style = replace(style, size=style.size + 2, bold=True, colour="accent1")
    return (Paragraph(text, style),) * bool(text)


def _columns(columns: Sequence[Column], slots: Sequence[Slot]) -> Content:
    sides = [
        (_heading(column.heading, slot), tuple(_paragraphs(column.bullets, slot)), slot)
        for column, slot in zip(columns, slots, strict=False)
    ]
    # The bullets come first here, since theirs is the size that must stay readable.
    share = common_share([((*rest, *head), slot.inner) for head, rest, slot in sides], LEAST_TEXT)
    whole = [Words(slot, scaled((*head, *rest), share or 1)) for head, rest, slot in sides]
    if share and all(fits(it.paragraphs, it.slot.inner) for it in whole):
        return [list(whole)]
    flows = [
        [Words(slot, it) for it in flowed(head, rest, slot.inner)] for head, rest, slot in sides
    ]
    return [[it for it in page if it] for page in zip_longest(*flows)]
