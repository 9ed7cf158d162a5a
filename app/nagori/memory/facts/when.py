"""Writing dates in place of "yesterday" and "next week", so that a fact stays true."""

import re
from datetime import date

from nagori.memory.facts.terms import script_of
from nagori.recall.periods import Period, periods_in

_SPELLINGS = {
    "day": ("on {0}", "{0.year}年{0.month}月{0.day}日", "{0.year}年{0.month}月{0.day}日"),
    "weekend": ("on the weekend of {0}", "{1}那个周末", "{1}の週末"),
    "week": ("in the week of {0}", "{1}那周", "{1}の週"),
    "month": ("in {0:%Y-%m}", "{0.year}年{0.month}月", "{0.year}年{0.month}月"),
    "year": ("in {0.year}", "{0.year}年", "{0.year}年"),
}
_PREPOSITION = re.compile(r"\b(?:since|until|till|by|for|from|before|after|of|to|on|in) $", re.I)


def spelled(period: Period, script: str) -> str:
    forms = _SPELLINGS[period.unit]
    day = _SPELLINGS["day"][1].format(period.first)
    return forms[("", "zh", "ja").index(script)].format(period.first, day)


def with_dates(text: str, day: date, *, is_past: bool = False) -> str:
    """The text with a date in place of each word that only made sense on `day`."""
    script = script_of(text)
    for start, end, period in reversed(periods_in(text, day, is_past=is_past)):
        written = spelled(period, "" if text[start:end].isascii() else script or "zh")
        is_noun = text[end:].startswith(("'s", "’s", " is ", " was "))
        if is_noun or _PREPOSITION.search(text[:start]):
            written = written.removeprefix("on ").removeprefix("in ")
        text = text[:start] + (written if start else written[0].upper() + written[1:]) + text[end:]
    return text
