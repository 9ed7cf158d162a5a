"""Times as macros spell them for a model: in English, whatever the process's locale is."""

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


def spell_time(moment: datetime) -> str:
    return f"{moment.hour % 12 or 12}:{moment.minute:02} {'AM' if moment.hour < 12 else 'PM'}"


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
