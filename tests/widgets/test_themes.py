import json

import pytest
from PySide6.QtGui import QColor

from nagori.domain.errors import NagoriError
from nagori.widgets.own_themes import read_theme, theme_files, write_theme
from nagori.widgets.theme import themes


def luminance(colour):
    channels = QColor(colour).getRgbF()[:3]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def contrast(first, second):
    low, high = sorted((luminance(first), luminance(second)))
    return (high + 0.05) / (low + 0.05)


def tinted(ground, tint):
    *over, alpha = QColor(tint).getRgbF()
    under = QColor(ground).getRgbF()[:3]
    mixed = (alpha * a + (1 - alpha) * b for a, b in zip(over, under, strict=True))
    return QColor.fromRgbF(*mixed).name()


def pairs_in(tokens):
    """Each colour of text, by name, with each ground that the window puts it on."""
    for ground in (tokens.chrome, tokens.surface, tokens.raised, tokens.code):
        yield from (
            (ink, ground) for ink in ("text", "muted", "accent", "danger", "good", "second")
        )
        for tint in (tokens.hover, tokens.selected):
            yield from (
                (ink, tinted(ground, tint)) for ink in ("text", "muted", "accent", "danger")
            )
        yield from ((ink, tinted(ground, tokens.accent_wash)) for ink in ("text", "accent"))
    yield from (("text", tokens.track), ("accent_hover", tokens.surface))
    yield from (("on_accent", ground) for ground in (tokens.accent, tokens.accent_hover))
    yield from (("on_avatar", ground) for ground in tokens.avatars)


def test_the_measure_is_wcags():
    assert contrast("#000", "#fff") == pytest.approx(21)
    assert contrast("#767676", "#fff") == pytest.approx(4.54, abs=0.01)


@pytest.mark.parametrize("name", themes())
def test_text_meets_wcag_aa_and_in_high_contrast_aaa(name):
    tokens, least = themes()[name], 7 if name.startswith("contrast") else 4.5
    ratios = {(ink, on): contrast(getattr(tokens, ink), on) for ink, on in pairs_in(tokens)}
    assert not {pair: round(ratio, 2) for pair, ratio in ratios.items() if ratio < least}
    assert tokens.dark == (luminance(tokens.surface) < 0.2)


@pytest.mark.parametrize("name", ["contrast-dark", "contrast-light"])
def test_in_high_contrast_borders_and_knobs_stand_out(name):
    it = themes()[name]
    for pair in ((it.line, it.surface), (it.knob, it.track), (it.knob_on, it.accent)):
        assert contrast(*pair) >= 4.5


@pytest.mark.parametrize("name", themes())
def test_a_copy_of_a_theme_reads_back_and_replaces_no_other(name, tmp_path):
    first, second = (write_theme(tmp_path / "new", themes()[name], "Mine") for _each in range(2))
    assert theme_files(tmp_path / "new") == [first, second]
    copy = read_theme(second)
    assert copy.name == "Mine 2"
    assert all(
        getattr(copy, it) == getattr(themes()[name], it) for it in copy.__struct_fields__[1:]
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_theme_states_only_what_differs_from_its_base(encoding, tmp_path):
    path = tmp_path / "梅.JSON"
    path.write_text('{\r\n"base": "Paper", "accent": "#A0F"}', encoding=encoding)
    [found] = map(read_theme, theme_files(tmp_path))
    assert (found.name, found.accent, found.text) == ("梅", "#A0F", themes()["paper"].text)


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        ({"acent": "#fff"}, "no “acent”"),
        ({"accent": "#fff; image: url(a.png)"}, "“accent” must be a colour"),
        ({"accent": 3}, "“accent” must be a colour"),
        ({"accent": ["#fff"]}, "accent"),
        ({"avatars": []}, "“avatars” must be a colour"),
        ({"avatars": ["#fff", "pink"]}, "not pink"),
        ({"base": "neon"}, "one of these: contrast-dark"),
        ({"code_style": "neon"}, "monokai"),
        ({"dark": "yes"}, "dark"),
        ({"name": "x" * 70_000}, "larger than 64 kB"),
        ([], "object"),
    ],
)
def test_a_bad_theme_is_refused_with_its_file_and_its_fault(stated, cause, tmp_path):
    (path := tmp_path / "mine.json").write_text(json.dumps(stated))
    with pytest.raises(NagoriError, match=f"mine.json.*{cause}"):
        read_theme(path)


def test_the_accents_shades_follow_it_unless_they_are_given(tmp_path):
    (path := tmp_path / "a.json").write_text('{"base": "dark", "accent": "#00a"}')
    assert (read_theme(path).accent_wash, read_theme(path).accent_hover) == ("#2e0000aa", "#0000be")
    path.write_text('{"base": "dark", "accent": "#00a", "accent_wash": "#123"}')
    assert read_theme(path).accent_wash == "#123"
