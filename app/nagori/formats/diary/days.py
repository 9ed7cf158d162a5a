"""Finding the day in a note's name, heading or properties, as people spell it."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import Literal, NamedTuple

Order = Literal["", "day first", "month first"]

FIRST_YEAR, LAST_YEAR = 1900, 2100
LONGEST = 300

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = (
    r"(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_YEAR = r"(?<!\d)(?P<y>\d{4})(?!\d)"
_DAY = r"(?<!\d)(?P<d>\d\d?)(?:st|nd|rd|th)?(?![\d:])"
_MONTH = r"(?<!\d)(?P<m>\d\d?)(?!\d)"
_GAP = r"[\s,./_-]{0,3}"
_DATES = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}\s?年?{_GAP}{_MONTH}\s?月?{_GAP}{_DAY}(?:\s?[日号號])?",
        r"(?<![\da-z])(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)(?:t?\d{4}|t?\d{6})?(?![\da-z])",
        rf"{_DAY}(?: of)?{_GAP}(?P<m>{_NAME}){_GAP}{_YEAR}",
        rf"(?P<m>{_NAME}){_GAP}{_DAY}{_GAP}{_YEAR}",
        rf"{_YEAR}{_GAP}(?:\d\d?{_GAP})?(?P<m>{_NAME}){_GAP}{_DAY}",
    )
)
_YEAR_LAST = re.compile(rf"(?<!\d)(\d\d?)[./_ -](\d\d?)[./_ -]{_YEAR}")
_NUMERAL = re.compile(r"[〇○零一二三四五六七八九十廿卅]+(?=[年月日号號])|元(?=年)")
_DIGITS = str.maketrans("〇○零一二三四五六七八九元", "0001234567891")
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
_ERA = re.compile(rf"({'|'.join(_ERAS)})\s?(\d{{1,3}})(?=\s?年)")
_BESIDE = re.compile(
    r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b"
    r"|(?:星期|礼拜|禮拜|周|週)[一二三四五六日天]|[月火水木金土日]曜日?|\([月火水木金土日]\)"
    r"|(?:\bat |t)?\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?",
    re.IGNORECASE,
)


class Dated(NamedTuple):
    day: date
    rest: str
    """The other words, without a weekday or a time."""


def find_day(text: str, order: Order = "") -> Dated | None:
    """A date such as 01/02/2024 counts only if `order` says how to read it."""
    text = _in_digits(text)
    for pattern in _DATES:
        for found in pattern.finditer(text):
            if day := _day(found["y"], found["m"], found["d"]):
                return Dated(day, _rest(text, found))
    if last := _YEAR_LAST.search(text):
        readings = _readings(last)
        if len(set(readings.values())) == 1:
            return Dated(next(iter(readings.values())), _rest(text, last))
        if order in readings:
            return Dated(readings[order], _rest(text, last))
    return None


def is_ambiguous(text: str) -> bool:
    return not find_day(text) and bool(find_day(text, "day first"))


def order_among(texts: Iterable[str]) -> Order:
    """One 25-03-2024 among the names settles how to read 01-02-2024."""
    found = filter(None, (_YEAR_LAST.search(_in_digits(text)) for text in texts))
    proven = {order for it in map(_readings, found) if len(it) == 1 for order in it}
    return proven.pop() if len(proven) == 1 else ""


def _readings(found: re.Match[str]) -> dict[Order, date]:
    both: dict[Order, date | None] = {
        "day first": _day(found["y"], found[2], found[1]),
        "month first": _day(found["y"], found[1], found[2]),
    }
    return {order: day for order, day in both.items() if day}


def _day(year: str, month: str, day: str) -> date | None:
    with suppress(ValueError):
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
        if FIRST_YEAR <= int(year) <= LAST_YEAR:
            return date(int(year), number, int(day))
    return None


def _rest(text: str, found: re.Match[str]) -> str:
    rest = _BESIDE.sub(" ", f"{text[: found.start()]} {text[found.end() :]}")
    return " ".join(re.sub(r"\(\s*\)|\[\s*\]|【\s*】", "", rest).split()).strip(" ,.:·|_–—-、。*")


def _in_digits(text: str) -> str:
    text = _NUMERAL.sub(_number, unicodedata.normalize("NFKC", text[:LONGEST]))
    return _ERA.sub(lambda it: str(_ERAS[it[1]] + int(it[2])), text)


def _number(found: re.Match[str]) -> str:
    written = found[0].replace("廿", "二十").replace("卅", "三十").translate(_DIGITS)
    tens, ten, ones = written.partition("十")
    return f"{tens or 1}{ones or 0}" if ten else written
