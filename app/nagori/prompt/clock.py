"""Times as they are spelled for a model, whatever the process's locale is."""

import re
from datetime import datetime, timedelta

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAY = 86_400
# Each unit serves until its count, rounded, reaches the limit.
_UNITS = (
    ("a minute", "minutes", 60, 45),
    ("an hour", "hours", 3600, 22),
    ("a day", "days", _DAY, 26),
    ("a month", "months", 30.44 * _DAY, 11),
)
_TOKEN = re.compile(
    r"\[[^\[\]]*\]|LTS?|L{1,4}|YYYY|YY|M{1,4}|Do|DD?|d{1,4}|HH?|hh?|mm?|ss?|SSS|ZZ?|[AaQXx]"
)
_ENGLISH = {"LT": "h:mm A", "LTS": "h:mm:ss A", "L": "MM/DD/YYYY", "LL": "MMMM D, YYYY"}
_EASTERN = {"LT": "HH:mm", "LTS": "HH:mm:ss", "L": "YYYY/MM/DD", "LL": "YYYY年M月D日"}
_EASTERN_WEEKDAYS = {
    "zh": tuple(f"星期{day}" for day in "一二三四五六日"),
    "ja": tuple(f"{day}曜日" for day in "月火水木金土日"),
}


def spell_moment(moment: datetime, pattern: str, language: str = "en") -> str:
    """Fill a pattern of Moment.js, such as `YYYY-MM-DD [at] LT`."""
    weekdays = _EASTERN_WEEKDAYS.get(language[:2])
    shorthands = (_EASTERN if weekdays else _ENGLISH) | {"LLL": "LL LT", "LLLL": "dddd, LL LT"}
    values = _token_values(moment) | ({"dddd": weekdays[moment.weekday()]} if weekdays else {})

    def fill(token: re.Match[str]) -> str:
        if token[0] in shorthands:
            return _TOKEN.sub(fill, shorthands[token[0]])
        return values.get(token[0], token[0][1:-1])

    return _TOKEN.sub(fill, pattern)


def _token_values(moment: datetime) -> dict[str, str]:
    month, weekday, zone = _MONTHS[moment.month - 1], spell_weekday(moment), f"{moment:%z}"
    half = "AM" if moment.hour < 12 else "PM"
    suffix = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
    numbers = {"M": moment.month, "D": moment.day, "H": moment.hour, "h": moment.hour % 12 or 12}
    numbers |= {"m": moment.minute, "s": moment.second}
    return {
        **{token: str(number) for token, number in numbers.items()},
        **{token * 2: f"{number:02}" for token, number in numbers.items()},
        "YYYY": str(moment.year),
        "YY": f"{moment:%y}",
        "Q": str((moment.month + 2) // 3),
        "MMMM": month,
        "MMM": month[:3],
        "Do": f"{moment.day}{suffix.get(moment.day, 'th')}",
        "dddd": weekday,
        "ddd": weekday[:3],
        "dd": weekday[:2],
        "d": f"{moment:%w}",
        "SSS": f"{moment.microsecond // 1000:03}",
        "A": half,
        "a": half.lower(),
        "ZZ": zone,
        "Z": f"{zone[:3]}:{zone[3:]}",
        "X": str(int(moment.timestamp())),
        "x": str(int(moment.timestamp() * 1000)),
    }


def read_moment(text: str, now: datetime) -> datetime | None:
    """A date or a time as people write them. What it leaves out is today's, and here."""
    from dateutil.parser import parse

    try:
        moment = parse(text[:100], default=now.replace(hour=0, minute=0, second=0, microsecond=0))
        # An offset of a day or more is parsed, and refused only when it is used.
        moment.utcoffset()
    except (ValueError, ArithmeticError):
        return None
    return moment


def spell_date(moment: datetime) -> str:
    return f"{_MONTHS[moment.month - 1]} {moment.day}, {moment.year}"


def spell_weekday(moment: datetime) -> str:
    return _WEEKDAYS[moment.weekday()]


def spell_duration(span: timedelta | None) -> str:
    """A rough length of time, such as `3 hours`."""
    if span is None:
        return "just now"
    seconds = span.total_seconds()
    if seconds < 45:
        return "a few seconds"
    for one, many, size, limit in _UNITS:
        if (count := round(seconds / size)) < limit:
            return one if count <= 1 else f"{count} {many}"
    years = round(seconds / (365.25 * _DAY))
    return "a year" if years <= 1 else f"{years} years"


def spell_offset(span: timedelta) -> str:
    """A rough time from now, such as `in 3 hours` or `3 hours ago`."""
    words = spell_duration(abs(span))
    return f"in {words}" if span > timedelta(0) else f"{words} ago"
