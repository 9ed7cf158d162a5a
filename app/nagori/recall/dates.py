"""The days that a query names, in English, Chinese or Japanese."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta

MOST_DATES = 4

Days = tuple[int, int]
"""The first and the last day, as ordinals."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_NUMERALS = "一二三四五六七八九"
_NUMBER = rf"(?:\d\d?|[二三]?十[{_NUMERALS}]?|[{_NUMERALS}])"
_DAYS_AGO = {"day before yesterday": 2, "前天": 2, "一昨日": 2, "おととい": 2}
_DAYS_AGO |= dict.fromkeys(("yesterday", "last night", "昨天", "昨晚", "昨日", "昨夜"), 1)

# The fullest forms come first, since each match is cut out of the text.
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"\b{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)\b",
        rf"\b(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.]{_YEAR}\b",
        rf"\b(?P<month>\d\d?)[-/.](?P<day>\d\d?)[-/.]{_YEAR}\b",
        rf"(?:{_YEAR} ?年 ?)?(?P<month>{_NUMBER}) ?月份?(?: ?(?P<day>{_NUMBER}) ?[日号號])?",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:\.?,? ?{_YEAR}\b)?",
        rf"\b{_MONTH}\.? (?:the )?{_DAY}(?:,? ?{_YEAR}\b)?",
        rf"\b{_MONTH}\.?,? (?:of )?{_YEAR}\b",
        # Alone, May, June and August may be a verb or a person.
        rf"\b(?:in|during|since|last|early|late|mid|(?:end|start|beginning) of)[ -]{_MONTH}(?!')",
        rf"\b(?:in|during|since|of|spring|summer|autumn|fall|winter) {_YEAR}\b",
        rf"{_YEAR} ?年",
        f"(?P<ago>{'|'.join(_DAYS_AGO)})",
    )
]


def _number(written: str) -> int:
    if written.isdigit():
        return int(written)
    if written.isascii():
        return _MONTHS.index(written[:3]) + 1
    tens, ten, units = written.rpartition("十")
    total = 10 * (_NUMERALS.index(tens) + 1) if ten else 0
    return total + (_NUMERALS.index(units) + 1 if units else 0)


def _days_in(year: int, month: int | None, day: int | None) -> Days:
    if month is None:
        return date(year, 1, 1).toordinal(), date(year, 12, 31).toordinal()
    first, last = (1, monthrange(year, month)[1]) if day is None else (day, day)
    return date(year, month, first).toordinal(), date(year, month, last).toordinal()


def _days_of(parts: dict[str, str], today: date) -> Days | None:
    if ago := parts.get("ago"):
        ordinal = (today - timedelta(_DAYS_AGO[ago])).toordinal()
        return ordinal, ordinal
    year, month, day = (
        _number(parts[name]) if parts.get(name) else None for name in ("year", "month", "day")
    )
    # Without a year it is the latest that has begun, which for 29 February is up to 8 years ago.
    for candidate in [year] if year else range(today.year, today.year - 9, -1):
        with suppress(ValueError):
            days = _days_in(candidate, month, day)
            if year or days[0] <= today.toordinal():
                return days
    return None


def find_dates(folded: str, today: date) -> tuple[list[Days], str]:
    """The spans of days that a folded text names, and the text without them."""
    spans: list[Days] = []

    def take(found: re.Match[str]) -> str:
        days = _days_of(found.groupdict(), today)
        if days is None or len(spans) == MOST_DATES:
            return found[0]
        spans.append(days)
        return " "

    for form in _FORMS:
        folded = form.sub(take, folded)
    return spans, folded
