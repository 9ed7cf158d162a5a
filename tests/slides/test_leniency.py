"""What models write, and what other programs than PowerPoint save."""

import pytest
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.util import Pt

from nagori.domain.decks import Point
from nagori.slides import markup
from nagori.slides.colours import find
from nagori.slides.reading import as_written, slide_from
from nagori.slides.studio import Studio
from nagori.store.home import Home
from tests.support.decks import ENGLISH, deck_of, opened

PLAIN = ["2*3*4 and 2 * 3 * 4", "__init__", "# of cups", "*.py and *.md", "- 5 °C", "C# [1]"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (["## Heat", "***Very*** *hot* `tea`\x00 🍵"], ["Heat", "Very hot tea 🍵"]),
        (["[Tea](https://example.com/a)"], ["Tea (https://example.com/a)"]),
        ("- 70% drink it\n- It is cheap", ["70% drink it", "It is cheap"]),
        (PLAIN, PLAIN),
    ],
)
def test_markdown_is_dropped_and_what_only_looks_like_it_stays(written, shown):
    slide = slide_from({"bullets": written}, Point("Tea"))
    assert [it.text for it in slide.bullets] == shown
    assert slide_from(as_written(slide), Point("Tea")) == slide


@pytest.mark.parametrize(("values", "unit"), [(["1,200%", "１２％"], "%"), (["1,200", 12], "")])
def test_a_chart_of_percentages_says_so(values, unit):
    chart = slide_from({"chart": {"labels": ["a", "b"], "values": values}}, Point("Tea")).chart
    assert (chart.series[0].values, chart.unit) == ((1200, 12), unit)


def test_a_template_as_libreoffice_saves_it_keeps_its_type_and_its_columns_apart(tmp_path):
    template = Presentation()
    master = template.slide_master
    master.element.remove(find(master.element, "txStyles"))
    master.placeholders[0].text_frame.paragraphs[0].runs[0].font.size = Pt(30)
    sample = master.placeholders[1].text_frame.paragraphs[0]._p.get_or_add_pPr()
    sample.extend(markup.elements('<a:buFont typeface="Wingdings"/><a:buChar char="l"/>'))
    master.placeholders[1].text_frame.paragraphs[0].runs[0].font.color.rgb = RGBColor(255, 255, 255)
    for layout in template.slide_layouts:
        for it in layout.placeholders:
            it.left, it.top, it.width, it.height = it.left, it.top, it.width, it.height
            if it.placeholder_format.idx < 10:
                it.element.ph.attrib.pop("idx", None)
    template.save(path := tmp_path / "Impress.pptx")
    studio = Studio(Home(tmp_path / "home"), "mira")
    deck = deck_of([ENGLISH[3]], studio.add_template(path))
    title, left, *_others = studio.pages(deck)[0].shapes
    assert (title.slot.levels[0].size, left.slot.levels[0].bullet) == (30, "•")
    assert studio.pages(deck)[0].layout.colours["tx1"] == "#ffffffff"
    _title, left, right, *_others = opened(studio.pptx(deck))[0].shapes
    assert left.top == right.top and left.left + left.width <= right.left
