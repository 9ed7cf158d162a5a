from io import BytesIO
from zipfile import ZipFile

import pytest
from pptx import Presentation

from nagori.domain.errors import NagoriError
from nagori.slides.studio import Studio
from nagori.store.home import Home
from tests.support.decks import CHINESE, ENGLISH, deck_of, hills, opened


@pytest.fixture
def studio(tmp_path):
    return Studio(Home(tmp_path / "home"), "hotaru")


@pytest.fixture
def picture(studio, tmp_path):
    return studio.add_picture(hills(tmp_path / "hills.png"), "hills.png")


def part(data, name):
    return ZipFile(BytesIO(data)).read(name).decode()


def test_everything_stands_in_a_placeholder_of_its_layout(studio, picture):
    slides = opened(studio.pptx(deck_of(ENGLISH, "harbour", picture)))
    assert len({it.slide_layout.name for it in slides}) == 9
    for slide, given in zip(slides, ENGLISH, strict=True):
        offered = {it.placeholder_format.idx for it in slide.slide_layout.placeholders}
        assert {it.placeholder_format.idx for it in slide.shapes} <= offered
        assert all(it.text_frame.text for it in slide.shapes if it.has_text_frame)
        assert slide.shapes.title.text == given["title"]
        assert slide.notes_slide.notes_text_frame.text.startswith(f"{given['title']} …")
    table, chart, photo = (slides[at].placeholders[1] for at in (5, 6, 8))
    assert [[it.text for it in row.cells] for row in table.table.rows] == ENGLISH[5]["rows"]
    assert chart.chart.plots[0].series[1].values == (30, 42, 58, 80)
    assert photo.width / photo.height == pytest.approx(1080 / 680)


def test_chinese_names_its_language_and_its_font(studio):
    data = studio.pptx(deck_of(CHINESE[:2]))
    assert '<a:ea typeface="Microsoft YaHei"/>' in part(data, "ppt/theme/theme1.xml")
    assert 'lang="zh-CN"' in (slide := part(data, "ppt/slides/slide2.xml"))
    assert "来源：《煎茶的泡法》" in slide and 'hangingPunct="0"' in slide


def test_markup_and_formulas_stay_text(studio):
    chart = {"categories": ["=1+1", "https://example.com"], "values": [1, 2]}
    data = studio.pptx(deck_of([{"title": "</a:t> & <b>\x00", "chart": chart}]))
    [slide] = opened(data)
    assert slide.shapes.title.text == "</a:t> & <b>"
    book = slide.placeholders[1].chart.part.chart_workbook.xlsx_part.blob
    sheet = part(book, "xl/worksheets/sheet1.xml")
    assert "<f>" not in sheet and "hyperlink" not in sheet


def test_a_template_gives_its_layouts_and_none_of_its_slides(studio, picture, tmp_path):
    own = Presentation()
    own.slides.add_slide(own.slide_layouts[0]).shapes.title.text = "Last year's secret"
    own.save(path := tmp_path / "Firm.pptx")
    assert [studio.add_template(path) for _ in "12"] == ["Firm.pptx", "Firm 2.pptx"]
    assert not opened(studio.templates()["Firm.pptx"].read_bytes())
    deck = deck_of(ENGLISH, "Firm.pptx", picture)
    names = [it.slide_layout.name for it in opened(studio.pptx(deck))]
    assert {"Title Slide", "Two Content", "Section Header"} < set(names)
    studio.templates()["Firm.pptx"].unlink()
    assert studio.theme_of(deck) == "paper"


def test_what_is_no_picture_is_refused_by_name(studio, tmp_path):
    (path := tmp_path / "a.png").write_text("Words")
    with pytest.raises(NagoriError, match=r"a\.png is not a picture"):
        studio.add_picture(path, "a.png")
