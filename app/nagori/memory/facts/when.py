"""Turning "yesterday" and "next week" into dates, in English, Chinese and Japanese."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import Literal, NamedTuple

from dateutil.relativedelta import relativedelta

from nagori.memory.facts.terms import script_of, term_of

Unit = Literal["day", "weekend", "week", "month", "year"]


class Period(NamedTuple):
    first: date
    unit: Unit = "day"

    @property
    def last(self) -> date:
        return self.first + _LENGTHS[self.unit] - timedelta(1)


class Named(NamedTuple):
    start: int
    end: int
    period: Period


_LENGTHS = {
    "day": relativedelta(days=1),
    "weekend": relativedelta(days=2),
    "week": relativedelta(days=7),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
_SPELLINGS = {
    "day": ("on {0}", "{0.year}年{0.month}月{0.day}日", "{0.year}年{0.month}月{0.day}日"),
    "weekend": ("on the weekend of {0}", "{1}那个周末", "{1}の週末"),
    "week": ("in the week of {0}", "{1}那周", "{1}の週"),
    "month": ("in {0:%Y-%m}", "{0.year}年{0.month}月", "{0.year}年{0.month}月"),
    "year": ("in {0.year}", "{0.year}年", "{0.year}年"),
}
_DAYS = {
    -3: "大前天",
    -2: "the day before yesterday|前天|一昨日|おととい",
    -1: "yesterday(?: morning| afternoon| evening)?|last night|昨天|昨晚|昨日|昨夜|きのう",
    0: "today|tonight|this (?:morning|afternoon|evening)|今天|今晚|今早|今日|今夜|今朝|今晩",
    1: "tomorrow(?: morning| afternoon| evening| night)?|明天|明晚|明早|明日|あした",
    2: "the day after tomorrow|[后後]天|明後日|あさって",
    3: "大[后後]天",
}
_STEPS = {"last": -1, "this": 0, "next": 1, "上上": -2, "下下": 2, "先々": -2, "再来": 2}
_STEPS |= dict.fromkeys("上先去昨", -1) | dict.fromkeys("这這本今", 0) | dict.fromkeys("下来明", 1)
_UNITS: dict[str, Unit] = {"day": "day", "week": "week", "month": "month", "year": "year"}
_UNITS |= {"weekend": "weekend", "天": "day", "日": "day", "月": "month", "年": "year"}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAY = f"(?P<weekday>{'|'.join(_WEEKDAYS)})"
_WEEK = "(?:[周週]|星期|礼拜|禮拜)"
_COUNT = r"(?P<count>\d{1,3}|an?|one|two|three|four|five|six|seven|eight|nine|ten)"
_SPAN = "(?P<unit>day|week|month|year)s?"
_PREPOSITION = re.compile(r"\b(?:since|until|till|by|for|from|before|after|of|to|on|in) $", re.I)

Reader = Callable[[re.Match[str], date, bool], Period]


def _period(day: date, unit: Unit, steps: int) -> Period:
    if unit in ("week", "weekend"):
        monday = day + timedelta(7 * steps - day.weekday())
        return Period(monday + timedelta(5 if unit == "weekend" else 0), unit)
    first = {"month": day.replace(day=1), "year": day.replace(month=1, day=1)}.get(unit, day)
    return Period(first + _LENGTHS[unit] * steps, unit)


def _unit(written: str) -> Unit:
    return "weekend" if written.endswith("末") else _UNITS.get(written.lower(), "week")


def _weekday(found: re.Match[str], day: date, is_past: bool) -> Period:
    parts, name = found.groupdict(), found["weekday"].lower()
    lists = (_WEEKDAYS, "一二三四五六天", "月火水木金土日")
    weekday = next(names.index(name) for names in lists if name in names)
    if week := parts.get("week"):
        return Period(_period(day, "week", _STEPS[week.lower()]).first + timedelta(weekday))
    step, ahead = (parts.get("step") or "").lower(), (weekday - day.weekday()) % 7
    if step == "last":
        return Period(day + timedelta(ahead - 7))
    if step == "next":
        return Period(day + timedelta(ahead or 7))
    return Period(day + timedelta(ahead - 7 if is_past and ahead else ahead))


def _stepped(found: re.Match[str], day: date, is_past: bool) -> Period:
    unit, steps = _unit(found["unit"]), _STEPS[found["step"].lower()]
    is_behind = unit == "weekend" and not steps and is_past and day.weekday() < 5
    return _period(day, unit, -1 if is_behind else steps)


def _counted(found: re.Match[str], day: date, is_past: bool) -> Period:
    count = int(term_of(found["count"].lower()) or 1)
    is_ago = found[0].lower().endswith(("ago", "前"))
    return _period(day, _unit(found["unit"]), -count if is_ago else count)


def _day_off(days: int) -> Reader:
    return lambda found, day, is_past: Period(day + timedelta(days))


# The fullest forms come first, since a later one cannot take what an earlier one has.
_WRITTEN: list[tuple[str, Reader]] = [
    (rf"\b(?:on )?{_WEEKDAY} (?:of )?(?P<week>last|this|next) week\b", _weekday),
    (rf"\b(?:on )?(?P<step>last|this|next) {_WEEKDAY}\b", _weekday),
    (rf"\bon {_WEEKDAY}\b", _weekday),
    (rf"(?P<week>上上|下下|[上下这這本])[个個]?{_WEEK}(?P<weekday>[一二三四五六日天])", _weekday),
    (
        r"(?<![每一两兩几幾])(?<!每[个個])"
        rf"{_WEEK}(?P<weekday>[一二三四五六日天])(?![次回曜都])",
        _weekday,
    ),
    (r"(?P<week>先々|再来|[先今来])週の?(?P<weekday>[月火水木金土日])曜日?", _weekday),
    (r"(?<!毎週)(?<!毎週の)(?P<weekday>[月火水木金土日])曜日?(?=に)", _weekday),
    (r"(?<!the )\b(?P<step>last|this|next) (?P<unit>weekend|week|month|year)\b", _stepped),
    (rf"(?P<step>上上|下下|先々|再来|[上下这這本先今来])[个個]?(?P<unit>{_WEEK}末?|月)", _stepped),
    (r"(?P<step>再来|[去昨明来])(?P<unit>年)", _stepped),
    (rf"\b{_COUNT} {_SPAN} ago\b", _counted),
    (rf"\bin {_COUNT} {_SPAN}\b", _counted),
    (
        rf"(?<![\d十几幾月])(?P<count>\d{{1,3}}|十?[一二两兩三四五六七八九]|十)[个個ヶか]?"
        rf"(?P<unit>[天日月年]|{_WEEK})間?[以之]?[前后後]",
        _counted,
    ),
    *(
        (rf"(?!(?<=[a-z])[a-z])(?:{words})(?!(?<=[a-z])[a-z]|香)", _day_off(days))
        for days, words in sorted(_DAYS.items(), key=lambda each: -abs(each[0]))
    ),
]
_FORMS = [(re.compile(form, re.IGNORECASE), reader) for form, reader in _WRITTEN]
# "I built it in two days" names no day, and nor does "I always swim on Friday".
_TOOK = re.compile(r"\b(?:\w{3,}ed|read|wrote|built|ran|did|made|not|first)\b|n't", re.IGNORECASE)
_HABIT = re.compile(r"\b(?:every|each|usually|always)\b|[每毎]|通常|いつも", re.IGNORECASE)


def periods_in(text: str, day: date, *, is_past: bool = False) -> list[Named]:
    """What a text said on `day` names. `is_past` settles which Friday "on Friday" is."""
    named: list[Named] = []
    for found, reader in _matches(text):
        if not any(it.start < found.end() and found.start() < it.end for it in named):
            named.append(Named(*found.span(), reader(found, day, is_past)))
    return sorted(named)


def _matches(text: str) -> Iterator[tuple[re.Match[str], Reader]]:
    for form, reader in _FORMS:
        is_open = reader is _weekday and not {"week", "step"} & form.groupindex.keys()
        for found in () if is_open and _HABIT.search(text) else form.finditer(text):
            is_title = found.start() and found[0].istitle() and text[found.start() - 2].isalpha()
            if not (is_title or (found[0][:3].lower() == "in " and _TOOK.search(text))):
                yield found, reader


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
