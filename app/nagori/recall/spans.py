"""The phrases that name some days by themselves: dates, seasons, holidays and loose counts."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache, partial
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from nagori.recall.periods import (
    COUNT,
    LENGTHS,
    NUMBER,
    OWN_WORD,
    STEPS,
    WEEK,
    WEEKDAYS,
    number_of,
    period_at,
    periods_in,
    unit_of,
)

DAY = timedelta(1)


class Span(NamedTuple):
    first: date
    last: date


Parts = dict[str, str]
Reader = Callable[[Parts, date], Span | None]


class Phrase(NamedTuple):
    start: int
    end: int
    span: Span
    seen_from: Callable[[date], Span | None] | None = None
    """For one that leaves its year or week open: what it names when said on another day."""
    is_topic: bool = False
    """Its words are worth searching for, as "Christmas" is."""


MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
SEASONS |= {"春": 3, "夏": 6, "秋": 9, "冬": 12}
HOLIDAYS = {
    "new year's eve|跨年夜?|大晦日": (12, 31, 1),
    "new year's(?: day)?|元旦|元日": (1, 1, 1),
    "お正月": (1, 1, 3),
    "valentine's(?: day)?|情人[节節]|バレンタイン(?:デー)?": (2, 14, 1),
    "ホワイトデー": (3, 14, 1),
    "ゴールデンウィーク": (4, 29, 7),
    "五一(?:假期|期[间間])|[劳勞][动動][节節]": (5, 1, 5),
    "国庆(?:节|假期)?": (10, 1, 7),
    "お盆": (8, 13, 4),
    "halloween|[万萬][圣聖][节節]|ハロウィー?ン": (10, 31, 1),
    "christmas eve|平安夜|クリスマスイブ": (12, 24, 1),
    "christmas(?: day)?|xmas|[圣聖耶][诞誕][节節]?|クリスマス": (12, 25, 1),
}
"""The month, the day and the number of days."""

_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|sept|{'|'.join(name[:3] for name in MONTHS)})\b"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_UNTIL = r"(?: ?(?:[-–~]|to|and|until|through) ?(?:the )?(?P<until>\d\d?)(?:st|nd|rd|th)?\b)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_OF_YEAR = rf"\.?,? ?(?:of |in )?(?:{_YEAR}|(?P<years>last|this|next) year)\b"
_STEP = r"(?<!the )\b(?P<step>last|this past|this|next) "
_SEASON = r"(?P<season>spring|summer|autumn|fall|winter)\b"
_HOLIDAY = f"(?P<holiday>{'|'.join(HOLIDAYS)})"
_UNIT = r"(?P<unit>day|weekend|week|month|year)s?\b"
_LED = "(?:{})".format(
    "|".join(
        f"(?<=\\b{word}[ -])"
        for word in [
            "in",
            "during",
            "since",
            "of",
            "early",
            "late",
            "mid",
            "from",
            "between",
            "before",
            "after",
            "until",
        ]
    )
)
_IN_YEAR = rf"(?:(?:{_YEAR} ?|{OWN_WORD}(?P<years>一昨|大前|[前去昨今明来]))年[ 的の]?)"
_HAN_UNIT = rf"[个個ヶかカヵケ]?(?P<unit>[天日月年]|{WEEK})間?"
_LED_BY_PREPOSITION = re.compile(r"\b(?:on|of|from|between|since|before|after|until|by) (?:the )?$")


def _month(written: str) -> int:
    if written.isascii() and written.isalpha():
        return [name[:3] for name in MONTHS].index(written[:3]) + 1
    return number_of(written)


def _in_year(parts: Parts, year: int) -> Span:
    if holiday := parts.get("holiday"):
        month, day, days = next(it for form, it in HOLIDAYS.items() if re.fullmatch(form, holiday))
        return Span(date(year, month, day), date(year, month, day) + DAY * (days - 1))
    if "day" in parts:
        first = date(year, _month(parts["month"]), number_of(parts["day"]))
        return Span(first, max(first, first.replace(day=number_of(parts.get("until", "1")))))
    if "season" in parts:
        month, months = SEASONS[parts["season"]], 3
    else:
        month, months = (_month(parts["month"]), 1) if "month" in parts else (1, 12)
    first = date(year, month, 1)
    return Span(first, first + relativedelta(months=months) - DAY)


def _yearly(parts: Parts, today: date) -> Span | None:
    """Without a year it is the latest that has begun, for 29 February up to 8 years ago."""
    year = today.year + STEPS[parts["years"]] if "years" in parts else int(parts.get("year", 0))
    step = parts.get("step")
    if step == "next":
        year = today.year + 1
    for candidate in [year] if year else range(today.year, today.year - 9, -1):
        with suppress(ValueError):
            span = _in_year(parts, candidate)
            if step == "this" and span.first > today and today.month > 2:
                return span
            if year or (span.last < today if step == "last" else span.first <= today):
                return span
    return None


def _few_ago(parts: Parts, today: date) -> Span:
    unit = unit_of(parts.get("unit", "day"))
    nearest, furthest = (1, 3) if "couple" in parts else (1, 7) if unit == "day" else (2, 5)
    return Span(period_at(today, unit, -furthest).first, period_at(today, unit, -nearest).last)


def _anniversary(parts: Parts, today: date) -> Span:
    day = today - relativedelta(years=number_of(parts.get("count", "1")))
    return Span(day, day)


def _half_year_ago(parts: Parts, today: date) -> Span:
    return Span(period_at(today, "month", -7).first, period_at(today, "month", -5).last)


def _up_to_now(parts: Parts, today: date) -> Span:
    count = 4 if "few" in parts else number_of(parts.get("count", "1"))
    return Span(today - LENGTHS[unit_of(parts["unit"])] * count, today)


def _stepped(steps: int, parts: Parts, today: date) -> Span:
    period = period_at(today, unit_of(parts["unit"]), steps)
    return Span(period.first, period.last)


def _latest_weekend(parts: Parts, today: date) -> Span:
    return _stepped(-1 if today.weekday() < 5 else 0, {"unit": "weekend"}, today)


def _latest_weekday(parts: Parts, today: date) -> Span:
    name = parts["weekday"]
    weekday = WEEKDAYS.index(name) if name.isascii() else "月火水木金土日".index(name)
    day = today - DAY * ((today.weekday() - weekday) % 7)
    return Span(day, day)


# The fullest forms come first, since a later one cannot take what an earlier one has.
_CALENDAR = (
    rf"\b{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)\b",
    rf"\b(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.]{_YEAR}\b",
    rf"\b(?P<month>\d\d?)[-/.](?P<day>\d\d?)[-/.]{_YEAR}\b",
    rf"(?<![\d每毎])(?<![每毎]年){_IN_YEAR}?(?P<month>{NUMBER}) ?月份?"
    rf"(?: ?(?P<day>{NUMBER}) ?(?:[日号號]?(?:[到至~〜-]|から)(?P<until>{NUMBER}))?[日号號])?",
    rf"\b{_DAY}{_UNTIL} (?:of )?{_MONTH}(?:{_OF_YEAR})?",
    rf"\b{_MONTH}\.? (?:the )?{_DAY}{_UNTIL}(?:{_OF_YEAR})?",
    rf"\b{_MONTH}{_OF_YEAR}",
    # Alone, May, June and August may be a verb or a person.
    rf"(?:{_STEP}|{_LED}){_MONTH}(?!'| (?:be|have|not|take|seem|sound|help)\b)",
    r"(?<!\d )\b(?P<month>january|february|july|september|october|november|december)\b",
    rf"\b(?:{_STEP})?{_SEASON}{_OF_YEAR}",
    rf"{_IN_YEAR}(?P<season>[春夏秋冬])(?:天|季|休み|(?![节節]))",
    rf"(?:{_IN_YEAR}{_HOLIDAY})",
    rf"\b{_HOLIDAY}{_OF_YEAR}",
    rf"{_LED}{_YEAR}\b(?! (?:words|steps|dollars|met|miles|pieces))",
    rf"(?<!\d){_YEAR} ?年",
)
_OTHERS: tuple[tuple[str, Reader], ...] = (
    (rf"\b{COUNT} years? ago (?:today|tonight|on this day)\b", _anniversary),
    (rf"\b(?:today|this day),? (?:last year|{COUNT} years? ago)\b", _anniversary),
    (rf"(?:[去昨]年|(?P<count>{NUMBER})年前)[的の]?今[天日]", _anniversary),
    (rf"(?:{_STEP}|\b(?:in|over|during) the |(?<=of )the |{_LED}){_SEASON}", _yearly),
    (r"(?:(?P<step>上)[个個]|[这這][个個]|この|今)(?P<season>[春夏秋冬])[天季]?", _yearly),
    (r"(?P<season>[春夏秋冬])(?:[天季]的[时時]候|休みに)", _yearly),
    (rf"(?:{_STEP}|\b(?:on|at|for|over|around) |{_LED}){_HOLIDAY}\b", _yearly),
    (rf"{_HOLIDAY}(?=那|当天|當天|的[时時]候|期[间間]|[我你]|に|の[日時夜])", _yearly),
    (rf"\b(?:(?:a )?(?P<couple>couple)(?: of)?|a few|several|some) {_UNIT} (?:ago|back)", _few_ago),
    (rf"(?:[几幾数]|(?P<couple>[两兩]三|一[两兩])){_HAN_UNIT}[以之]?前", _few_ago),
    (rf"前(?:[几幾些]|(?P<couple>[两兩])){_HAN_UNIT}", _few_ago),
    (r"\bthe other (?:day|night)\b|先日", _few_ago),
    (r"\bhalf a year ago|半年[以之]?前", _half_year_ago),
    (rf"\bthe {_UNIT} before last\b", partial(_stepped, -2)),
    (
        r"\b(?:(?:over|at|on|during) the|this past) weekend\b(?! (?:of|before|after))",
        _latest_weekend,
    ),
    (
        rf"\b(?:the|these|this) (?:last|past) (?:(?:{COUNT}|(?P<few>few|couple of)) )?{_UNIT}"
        r"(?! (?:of|in|before))",
        _up_to_now,
    ),
    (
        rf"(?:最近|[过過]去的?|[这這]|ここ)(?:(?P<count>{NUMBER})|(?P<few>[几幾数])){_HAN_UNIT}",
        _up_to_now,
    ),
    (r"今(?P<unit>年)", partial(_stepped, 0)),
)
_WEEKDAYS = (
    rf"(?:{_LED}|(?<=this past ))(?P<weekday>{'|'.join(WEEKDAYS)})\b",
    r"(?<![毎週の])(?P<weekday>[月火水木金土日])曜日?",
)


@cache
def _compiled(form: str) -> re.Pattern[str]:
    return re.compile(form, re.ASCII)


def _phrases(folded: str, today: date, form: str, reader: Reader) -> Iterator[Phrase]:
    for found in _compiled(form).finditer(folded):
        parts = {name: part for name, part in found.groupdict().items() if part}
        if parts.get("step") in ("this past", "上"):
            parts["step"] = "last"
        if not _is_verb(found) and (span := reader(parts, today)):
            is_open = reader in (_yearly, _latest_weekday) and not parts.keys() & _FIXING
            seen_from = partial(reader, parts) if is_open else None
            yield Phrase(*found.span(), span, seen_from, "holiday" in parts)


_FIXING = {"year", "years", "step"}


def _is_verb(found: re.Match[str]) -> bool:
    """As in "these 2 may work"."""
    return bool(
        re.fullmatch(r"\d+ (?:may|march)", found[0])
        and re.match(r" (?!to |and |until )[a-z]", found.string[found.end() :])
        and not _LED_BY_PREPOSITION.search(found.string[: found.start()])
    )


def _apart(phrases: Iterator[Phrase]) -> list[Phrase]:
    kept: list[Phrase] = []
    for phrase in phrases:
        if not any(it.start < phrase.end and phrase.start < it.end for it in kept):
            kept.append(phrase)
    return sorted(kept, key=lambda phrase: phrase.start)


def _on_the_calendar(folded: str, today: date) -> Iterator[Phrase]:
    for form in _CALENDAR:
        yield from _phrases(folded, today, form, _yearly)


def _all(folded: str, today: date) -> Iterator[Phrase]:
    yield from _on_the_calendar(folded, today)
    for form, reader in _OTHERS:
        yield from _phrases(folded, today, form, reader)
    for start, end, period in periods_in(folded, today, is_past=True):
        span = Span(period.first, period.last)
        is_open = _BARE_WEEKDAY.fullmatch(folded, start, end)
        parts = {"weekday": WEEKDAYS[span.first.weekday()]}
        yield Phrase(start, end, span, partial(_latest_weekday, parts) if is_open else None)
    for form in _WEEKDAYS:
        yield from _phrases(folded, today, form, _latest_weekday)


_BARE_WEEKDAY = re.compile(rf"(?:on|this) \w+day|{WEEK}.|.曜日?")


def calendar_dates(folded: str, today: date) -> list[Span]:
    """The dates, months and years that are written out. One with no year is the latest."""
    return [phrase.span for phrase in _apart(_on_the_calendar(folded, today))]


def phrases_in(folded: str, today: date) -> list[Phrase]:
    """In the order of the text."""
    return _apart(_all(folded, today))
