"""How much room text takes. The widths ship with the app, so every machine agrees."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from nagori.slides.shapes import Box, Paragraph, Style
from nagori.store.files import read_json
from nagori.store.shipped import shipped

SLACK = 1.06
"""For a font that another machine puts in place of the one named."""
WIDEST = "DejaVu Sans"
"""It stands for every font whose widths are not known. Few are wider."""

_EAST = "\u1100-\u11ff\u2e80-\ua4cf\uac00-\ud7ff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
EAST_ASIAN = re.compile(f"[{_EAST}]")
_OPENS = "（「『【《〈〔［“‘(\\["
_CLOSES = (
    "、。，．：；！？）」』】》〉〕］”’…ー々・ぁぃぅぇぉっゃゅょァィゥェォッャュョ％%),.:;!?\\]"
)
_HANGUL = "\uac00-\ud7ff"
_WORD = re.compile(
    f"[{_OPENS}]*(?:[{_HANGUL}]+|[{_EAST}]|[^ {_EAST}]+)[{_CLOSES}]* *| +",
)
_MEETING = re.compile(f"(?<=[{_EAST}])(?=[!-~])|(?<=[!-~])(?=[{_EAST}])")
_SCRIPT_GAP = 0.25


@cache
def _fonts() -> dict[str, dict[str, str]]:
    """By font, the characters of each width in hundredths of the size."""
    return read_json(shipped("resources", "slides", "widths.json"), dict[str, dict[str, str]])


@lru_cache(maxsize=32)
def _widths(font: str, bold: bool) -> dict[str, float]:
    groups = _fonts()[(font if font in _fonts() else WIDEST) + " Bold" * bold]
    return {letter: int(width) / 100 for width, letters in groups.items() for letter in letters}


def _advance(letter: str, known: dict[str, float], is_eastern: bool) -> float:
    if letter.isascii():
        return known.get(letter, 1)
    # Quotation marks and dashes take a whole square among Chinese or Japanese.
    if EAST_ASIAN.match(letter) or (is_eastern and unicodedata.east_asian_width(letter) == "A"):
        return 1
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return 0
    return known.get(letter, 0.9 if letter.isalpha() else 1.4)


def width_of(text: str, style: Style, *, is_eastern: bool = False) -> float:
    text = text.upper() if style.capitals else text
    known, is_eastern = _widths(style.font, style.bold), is_eastern or bool(EAST_ASIAN.search(text))
    ems = sum(_advance(it, known, is_eastern) for it in text)
    ems += _SCRIPT_GAP * len(_MEETING.findall(text)) if is_eastern else 0
    return (ems * style.size + max(0, style.tracking) * len(text)) * SLACK


def widest_word(text: str, style: Style) -> float:
    return max((width_of(it.rstrip(), style) for it in _WORD.findall(text)), default=0)


def line_count(text: str, style: Style, width: float) -> int:
    is_eastern, lines, used, last = bool(EAST_ASIAN.search(text)), 1, 0.0, ""

    def measure(words: str) -> float:
        return width_of(words, style, is_eastern=is_eastern)

    for word in _WORD.findall(text):
        gap = _SCRIPT_GAP * style.size if is_eastern and _MEETING.search(last + word[0]) else 0
        if used and used + gap + measure(word.rstrip()) > width:
            lines, used, gap = lines + 1, 0, 0
        # A word that is longer than a line is broken wherever the line ends.
        for part in word if measure(word.rstrip()) > width else [word]:
            if used and used + measure(part.rstrip()) > width:
                lines, used = lines + 1, 0
            used += measure(part)
        used, last = used + gap, word[-1]
    return lines


def height_of(paragraphs: Iterable[Paragraph], width: float) -> float:
    return sum(
        line_count(text, style, width - style.margin) * style.leading
        + style.before * bool(at)
        + style.after
        for at, (text, style, _level) in enumerate(paragraphs)
    )


def fits(paragraphs: Sequence[Paragraph], box: Box) -> bool:
    is_wide_enough = all(box.width - it.style.margin >= 2 * it.style.size for it in paragraphs)
    return is_wide_enough and height_of(paragraphs, box.width) <= box.height


def keeps_words(paragraphs: Iterable[Paragraph], width: float) -> bool:
    return all(widest_word(it.text, it.style) <= width - it.style.margin for it in paragraphs)


def scaled(paragraphs: Iterable[Paragraph], share: float) -> tuple[Paragraph, ...]:
    def smaller(style: Style) -> Style:
        size = style.size if share == 1 else round(style.size * share)
        # Space gives way faster than type does.
        return replace(style, size=size, before=style.before * share**2)

    return tuple(it._replace(style=smaller(it.style)) for it in paragraphs)


def shares(size: float, least: float) -> Iterator[float]:
    """Of `size`, for each step down to `least`."""
    yield 1
    for smaller in range(int(size - 1) // 2 * 2, int(least) - 1, -2):
        yield smaller / size
