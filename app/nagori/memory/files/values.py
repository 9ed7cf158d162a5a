"""Values as people, models and other apps write them."""

import json
import math
import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache
from hashlib import blake2b
from typing import Any, TypeGuard

import msgspec

Json = dict[str, Any]

_DAY = re.compile(r"([1-8]\d{3}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d)")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


class Misshapen(Exception):
    """JSON that is not what its file should hold. The argument is the cause, in English."""


def text_of(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list):
        return ", ".join(map(text_of, value))
    return json.dumps(value, ensure_ascii=False)


def flag_of(value: Any) -> bool:
    return text_of(value).strip().lower() in ("true", "yes", "1")


def number_of(value: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(number := float(value)) and abs(number) < 1e9:
            return number
    return None


def date_of(value: Any) -> date | None:
    """The local day of a date or a time; `None` if it has no year or could be read two ways."""
    if isinstance(value, int) and 10**9 < value < 4 * 10**12:
        # JavaScript counts milliseconds, and most others seconds.
        return date.fromtimestamp(value / 1000 if value > 10**10 else value)
    return _date_in(value.strip()[:40]) if isinstance(value, str) else None


@lru_cache(maxsize=1024)
def _date_in(text: str) -> date | None:
    with suppress(ValueError, OverflowError, OSError):
        if "T" in text and _DAY.match(text):
            return datetime.fromisoformat(text).astimezone().date()
    with suppress(ValueError):
        if found := _DAY.match(text):
            return date(*map(int, found.groups()))
    return _either_way(text) if _YEAR.search(text) else None


def _either_way(text: str) -> date | None:
    from dateutil import parser

    with suppress(ValueError, ArithmeticError):
        # With two defaults, a part that the text lacks makes the readings differ as well.
        one, other = (
            parser.parse(text, default=datetime(n, n, n), dayfirst=n == 1, ignoretz=True)
            for n in (1, 3)
        )
        return one.date() if one.date() == other.date() else None
    return None


def digest_of(value: Any, size: int = 8) -> str:
    """Alike however the JSON is laid out. At its usual size it serves as an item's id."""
    return blake2b(msgspec.json.encode(value, order="sorted"), digest_size=size).hexdigest()


def brief(number: float) -> float:
    """A whole number without its fraction, as JavaScript would save it again."""
    return int(number) if number == int(number) else number


def is_id(value: Any) -> TypeGuard[str]:
    return isinstance(value, str) and bool(re.fullmatch(r"[\w.-]{1,64}", value, re.ASCII))
