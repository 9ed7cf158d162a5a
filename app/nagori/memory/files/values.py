"""Values as people, models and other apps write them."""

import json
import math
import re
from contextlib import suppress
from datetime import date, datetime
from hashlib import blake2b
from typing import Any, TypeGuard

import msgspec

Json = dict[str, Any]

_DAY = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d)")


class Misshapen(Exception):
    """JSON that is not what its file should hold. The argument is the cause, in English."""


def text_of(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(text_of, value))
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def flag_of(value: Any) -> bool:
    return text_of(value).strip().lower() in ("true", "yes", "1")


def number_of(value: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(number := float(value)) and abs(number) < 1e9:
            return number
    return None


def date_of(value: Any) -> date | None:
    """The local day of a date or a time that starts with its year."""
    text = text_of(value).strip()
    with suppress(ValueError, OverflowError, OSError):
        if "T" in text:
            return datetime.fromisoformat(text).astimezone().date()
    with suppress(ValueError):
        if found := _DAY.match(text):
            return date(*map(int, found.groups()))
    return None


def digest_of(value: Any, size: int = 8) -> str:
    """Alike however the JSON is laid out. At its usual size it serves as an item's id."""
    return blake2b(msgspec.json.encode(value, order="sorted"), digest_size=size).hexdigest()


def brief(number: float) -> float:
    """A whole number without its fraction, as JavaScript would save it again."""
    return int(number) if number == int(number) else number


def is_id(value: Any) -> TypeGuard[str]:
    return isinstance(value, str) and bool(re.fullmatch(r"[\w.-]{1,64}", value, re.ASCII))
