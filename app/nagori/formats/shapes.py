"""Bringing loosely typed fields to the types of a record, without dropping any."""

from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Any

import msgspec

from nagori.formats.loose import as_flag, as_number, as_text

Fields = dict[str, Any]
Coercion = Callable[[Any], Any]
"""Gives a field its type, or `None` if it cannot have it."""

_LARGEST = 2**53


def conform(fields: Fields, coercions: Mapping[str, Coercion], defaults: Fields) -> Fields:
    """A copy of `fields` in which the known ones have their types and the missing their defaults.

    A value that makes no sense is set aside under `unread_` and its name.
    """
    conformed = dict(fields)
    for name, coerce in coercions.items():
        stated = fields.get(name)
        value = None if stated is None or stated == "" else coerce(stated)
        if value is None and stated:
            conformed[f"unread_{name}"] = stated
        if value is None and name not in defaults:
            conformed.pop(name, None)
        else:
            conformed[name] = defaults[name] if value is None else value
    return conformed


def defaults_of(record: msgspec.Struct) -> Fields:
    """A record's fields as a file holds them."""
    fields: Fields = msgspec.json.decode(msgspec.json.encode(record))
    return fields


def whole(value: Any) -> int | None:
    number = as_number(value)
    return None if number is None or abs(number) > _LARGEST else int(number)


def amount(value: Any) -> int | float | None:
    number = as_number(value)
    return None if number is None or abs(number) > _LARGEST else number


def one_of(choices: type[IntEnum] | range, names: Mapping[str, int] | None = None) -> Coercion:
    """A number among `choices`, which may also be given by one of its `names`."""
    allowed = frozenset(map(int, choices))

    def coerce(value: Any) -> int | None:
        number = (names or {}).get(as_text(value).strip().lower(), whole(value))
        return number if number in allowed else None

    return coerce


def shaped(shape: type[msgspec.Struct]) -> Coercion:
    """The value as it stands, if it converts to `shape`."""

    def coerce(value: Any) -> Any:
        try:
            msgspec.convert(value, shape)
        except msgspec.ValidationError:
            return None
        return value

    return coerce


def by_default(defaults: Fields) -> dict[str, Coercion]:
    """A coercion for each field whose default tells its type."""
    kinds: dict[type, Coercion] = {bool: as_flag, int: whole, str: as_text}
    return {name: kinds[type(value)] for name, value in defaults.items() if type(value) in kinds}


def rename(fields: Fields, names: Mapping[str, str]) -> None:
    """Move fields from their old names to their new ones, unless those are taken."""
    for old, new in names.items():
        if old in fields and fields.get(new) in (None, fields[old]):
            fields[new] = fields.pop(old)
