"""The periods that "yesterday" and "next week" name, in English, Chinese and Japanese."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import Literal, NamedTuple

from dateutil.relativedelta import relativedelta

Unit = Literal["day", "weekend", "week", "month", "year"]


class Period(NamedTuple):
    first: date
    unit: Unit = "day"

    @property
    def last(self) -> date:
        return self.first + LENGTHS[self.unit] - timedelta(1)


class Named(NamedTuple):
    start: int
    end: int
    period: Period


LENGTHS = {
    "day": relativedelta(days=1),
    "weekend": relativedelta(days=2),
    "week": relativedelta(days=7),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
_DAYS = {
    -3: "大前天",
    -2: "(?:the )?day before yesterday|the night before last"
    "|(?<![以目之提眼从從面当當])前[天晚]|一昨日|おととい",
    -1: "yesterday(?: morning| afternoon| evening)?|last night"
    "|昨天|昨晚|昨日|昨夜|昨晩|きのう|ゆうべ",
    0: "today|tonight|this (?:morning|afternoon|evening)|今天|今晚|今早|今日|今夜|今朝|今晩",
    1: "tomorrow(?: morning| afternoon| evening| night)?|明天|明晚|明早|明日|あした",
    2: "the day after tomorrow|[后後]天|明後日|あさって",
    3: "大[后後]天",
}
STEPS = {"last": -1, "this": 0, "next": 1, "上上": -2, "下下": 2, "先々": -2, "再来": 2}
STEPS |= dict.fromkeys("上先去昨", -1) | dict.fromkeys("这這本今", 0) | dict.fromkeys("下来明", 1)
STEPS |= {"前": -2, "一昨": -2, "大前": -3}
OWN_WORD = "(?<![晚早马馬路网網加过過失以目之提])"
"""Keeps 晚上月亮 from being last month, and 过去年轻 last year."""
_UNITS: dict[str, Unit] = {"day": "day", "week": "week", "month": "month", "year": "year"}
_UNITS |= {"weekend": "weekend", "天": "day", "日": "day", "月": "month", "年": "year"}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAY = f"(?P<weekday>{'|'.join(WEEKDAYS)})"
WEEK = "(?:[周週]|星期|礼拜|禮拜)"
_NUMBERS = [
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
_NUMERALS = "一二三四五六七八九"
COUNT = rf"(?P<count>\d{{1,3}}|an?|{'|'.join(_NUMBERS)})"
NUMBER = rf"(?:\d{{1,3}}|[{_NUMERALS[1:]}]?十[{_NUMERALS}]?|[{_NUMERALS}两兩])"
_SPAN = "(?P<unit>day|week|month|year)s?"

Reader = Callable[[re.Match[str], date, bool], Period]


def number_of(written: str) -> int:
    """The value of a `COUNT` or a `NUMBER`."""
    if written.isdigit():
        return int(written)
    if written.isascii():
        return _NUMBERS.index(written) + 1 if written in _NUMBERS else 1
    tens, ten, units = re.sub("[两兩]", "二", written).rpartition("十")
    total = 10 * (_NUMERALS.index(tens) + 1) if ten else 0
    return total + (_NUMERALS.index(units) + 1 if units else 0)


def period_at(day: date, unit: Unit, steps: int) -> Period:
    if unit in ("week", "weekend"):
        monday = day + timedelta(7 * steps - day.weekday())
        return Period(monday + timedelta(5 if unit == "weekend" else 0), unit)
    first = {"month": day.replace(day=1), "year": day.replace(month=1, day=1)}.get(unit, day)
    return Period(first + LENGTHS[unit] * steps, unit)


def unit_of(written: str) -> Unit:
    return "weekend" if written.endswith("末") else _UNITS.get(written.lower(), "week")


def _weekday(found: re.Match[str], day: date, is_past: bool) -> Period:
    parts, name = found.groupdict(), found["weekday"].lower()
    lists = (WEEKDAYS, "一二三四五六天", "月火水木金土日")
    weekday = next(names.index(name) for names in lists if name in names)
    if week := parts.get("week"):
        return Period(period_at(day, "week", STEPS[week.lower()]).first + timedelta(weekday))
    step, ahead = (parts.get("step") or "").lower(), (weekday - day.weekday()) % 7
    if step == "last":
        return Period(day + timedelta(ahead - 7))
    if step == "next":
        return Period(day + timedelta(ahead or 7))
    return Period(day + timedelta(ahead - 7 if is_past and ahead else ahead))


def _stepped(found: re.Match[str], day: date, is_past: bool) -> Period:
    unit, steps = unit_of(found["unit"]), STEPS[found["step"].lower()]
    is_behind = unit == "weekend" and not steps and is_past and day.weekday() < 5
    return period_at(day, unit, -1 if is_behind else steps)


def _counted(found: re.Match[str], day: date, is_past: bool) -> Period:
    count = number_of(found["count"].lower())
    is_ago = found[0].lower().endswith(("ago", "前"))
    return period_at(day, unit_of(found["unit"]), -count if is_ago else count)


def _day_off(days: int) -> Reader:
    return lambda found, day, is_past: Period(day + timedelta(days))


# The fullest forms come first, since a later one cannot take what an earlier one has.
_WRITTEN: list[tuple[str, Reader]] = [
    (rf"\b(?:on )?{_WEEKDAY} (?:of )?(?P<week>last|this|next) week\b", _weekday),
    (rf"\b(?:on )?(?P<step>last|this|next) {_WEEKDAY}\b", _weekday),
    (rf"\bon {_WEEKDAY}\b", _weekday),
    (
        rf"{OWN_WORD}(?P<week>上上|下下|[上下这這本])[个個]?{WEEK}(?P<weekday>[一二三四五六日天])",
        _weekday,
    ),
    (
        r"(?<![每一两兩几幾])(?<!每[个個])"
        rf"{WEEK}(?P<weekday>[一二三四五六日天])(?![次回曜都])",
        _weekday,
    ),
    (r"(?P<week>先々|再来|[先今来])週の?(?P<weekday>[月火水木金土日])曜日?", _weekday),
    (r"(?<!毎週)(?<!毎週の)(?P<weekday>[月火水木金土日])曜日?(?=に)", _weekday),
    (r"(?<!the )\b(?P<step>last|this|next) (?P<unit>weekend|week|month|year)\b", _stepped),
    (
        rf"{OWN_WORD}(?P<step>上上|下下|先々|再来|[上下这這本先今来])[个個]?(?P<unit>{WEEK}末?|月)",
        _stepped,
    ),
    (rf"{OWN_WORD}(?P<step>再来|一昨|大前|[前去昨明来])(?P<unit>年)", _stepped),
    (rf"\b{COUNT} {_SPAN} ago\b", _counted),
    (rf"\bin {COUNT} {_SPAN}\b", _counted),
    (
        rf"(?<![\d十百几幾月第])(?P<count>{NUMBER})(?:[个個ヶかカヵケ]|(?!月))"
        rf"(?P<unit>[天日月年]|{WEEK})間?[以之]?[前后後]",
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
_AS_ASCII = str.maketrans("İıſ", "Iis")
"""`re.IGNORECASE` takes these for ASCII letters, but `str.lower` does not."""


def periods_in(text: str, day: date, *, is_past: bool = False) -> list[Named]:
    """What a text said on `day` names. `is_past` settles which Friday "on Friday" is."""
    named: list[Named] = []
    for found, reader in _matches(text.translate(_AS_ASCII)):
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
