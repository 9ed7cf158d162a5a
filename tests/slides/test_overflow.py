import random
import re

import pytest

from nagori.domain.decks import Point
from nagori.domain.errors import NagoriError
from nagori.slides.measuring import height_of, line_count
from nagori.slides.pages import slide_pages
from nagori.slides.reading import slide_from
from nagori.slides.shapes import Grid, Style, Words
from nagori.slides.studio import Studio
from nagori.store.home import Home
from tests.support.decks import deck_of

WORDS = [
    "tea",
    "a",
    "WWWWWW",
    "Donaudampfschifffahrt",
    "绿茶",
    "水温越高，苦味越重。",
    "おちゃ",
    "70%",
]


def words(chance, most):
    return " ".join(chance.choices(WORDS, k=chance.randint(1, most)))


def any_slide(chance):
    """With all that it must show."""
    texts = [words(chance, chance.choice((3, 8, 25))) for _ in range(2 * chance.randint(2, 7))]
    sides = [{"heading": "Side", "bullets": texts[at::2]} for at in (0, 1)]
    given, shown = chance.choice(
        (
            ({"layout": "title", "text": texts[0]}, texts[:1]),
            ({"figure": "1,234.5%", "text": texts[0]}, texts[:1]),
            ({"bullets": texts}, texts),
            ({"columns": sides}, texts),
            ({"rows": [["A", "B"], *zip(texts[::2], texts[1::2], strict=True)]}, texts),
            ({"chart": {"categories": ["a", "b"], "values": [1, 2]}, "bullets": texts}, texts),
        )
    )
    return given | {"title": words(chance, 9)}, shown


def texts_within_bounds(shape):
    if isinstance(shape, Words):
        assert height_of(shape.paragraphs, shape.slot.inner.width) <= shape.slot.inner.height
        assert all(it.style.size >= 14 for it in shape.paragraphs if shape.name != "Slide number")
        return [it.text for it in shape.paragraphs]
    if isinstance(shape, Grid):
        assert shape.slot.box.y + sum(shape.heights) <= 480.01
        for row, height in zip(shape.cells, shape.heights, strict=True):
            cells = zip(row, shape.widths, strict=True)
            assert all(height_of([cell], width) <= height for cell, width in cells)
        return [it.text for row in shape.cells for it in row]
    return []


@pytest.fixture
def design(tmp_path):
    return Studio(Home(tmp_path), "hotaru").design(deck_of([{"title": "Tea"}]))


def pages_for(given, design):
    return slide_pages(1, slide_from(given, Point("Tea")), design, "en-US")


def test_any_slide_fits_with_nothing_lost_or_is_refused(design):
    chance, counts = random.Random(11), []
    for given, wanted in (any_slide(chance) for _ in range(50)):
        try:
            pages = pages_for(given, design)
        except NagoriError as error:
            assert re.search("does not fit|no room", str(error))
            continue
        shown = [text for page in pages for it in page.shapes for text in texts_within_bounds(it)]
        assert all(shown.count(it) >= wanted.count(it) for it in wanted)
        counts.append(len(pages))
    assert len(counts) > 35 and min(counts) == 1 < max(counts)


def test_a_refusal_names_a_length_that_fits(design):
    title = "Tea is good for the afternoon " * 12
    with pytest.raises(NagoriError, match="Shorten it") as refusal:
        pages_for({"title": title, "bullets": ["Yes"]}, design)
    length = int(re.search(r"about (\d+)", str(refusal.value))[1])
    assert (
        length > 100 and len(pages_for({"title": title[:length], "bullets": ["Yes"]}, design)) == 1
    )


@pytest.mark.parametrize(
    ("text", "lines"), [("茶" * 9, 1), ("茶" * 10, 2), ("茶" * 18 + "。", 3), ("W" * 21, 3)]
)
def test_lines_are_counted_with_room_to_spare(text, lines):
    assert line_count(text, Style(10), 100) == lines
