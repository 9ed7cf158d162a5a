"""Dates and times as the user's language writes them, in the user's time zone."""

from datetime import date, datetime

from PySide6.QtCore import QDate, QLocale

from nagori.domain.chat import now
from nagori.domain.i18n import _


def _local(moment: datetime) -> datetime:
    try:
        return moment.astimezone()
    except (OSError, OverflowError, ValueError):
        # Windows knows no local time before 1970, which a story's dates may be.
        return moment


def _written(day: date, pattern: str) -> str:
    return QLocale().toString(QDate(day.year, day.month, day.day), pattern)


def long_day(day: date) -> str:
    # Translators: these are Qt date patterns.
    return _written(day, _("d MMMM") if day.year == now().year else _("d MMMM yyyy"))


def day_of(moment: datetime) -> str:
    day = _local(moment).date()
    return {0: _("today"), 1: _("yesterday")}.get((now().date() - day).days) or long_day(day)


def time_of(moment: datetime) -> str:
    local = _local(moment)
    clock = f"{local:%H:%M}"
    return clock if local.date() == now().date() else f"{long_day(local.date())} {clock}"


def brief(moment: datetime) -> str:
    """As few letters as tell when, for the end of a row."""
    local, today = _local(moment), now().date()
    days = (today - local.date()).days
    if days == 0:
        return f"{local:%H:%M}"
    if 0 < days < 7:
        return _written(local, "ddd")
    # Translators: these are Qt date patterns.
    return _written(local, _("d MMM") if local.year == today.year else _("MMM yyyy"))
