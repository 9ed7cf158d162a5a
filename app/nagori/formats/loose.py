"""JSON as other apps and people write it."""

import json
import math
import re
from hashlib import sha256
from typing import Any

from nagori.domain.i18n import _
from nagori.formats.faults import MEGABYTE, FileFault

MAX_DOCUMENT_BYTES = 64 * MEGABYTE
MAX_NESTING = 100

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(
    r"\\\\|\\ud[89ab]..\\ud[c-f]..|(?P<lone>\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE
)
# Not strict: people who edit by hand leave real line breaks and tabs inside strings.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda constant: None)


def parse_json(text: str, first_line: int = 1) -> Any:
    """The value in `text`, fit to be stored. `first_line` is where it stands in its file."""
    if _SURROGATE.search(text):
        # JavaScript cuts emoji in half when it shortens a string, and UTF-8 cannot hold a half.
        text = _ESCAPE.sub(lambda escape: "\\ufffd" if escape["lone"] else escape[0], text)
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        message = _("Line {line} is damaged or cut short: its JSON breaks at column {column}.")
        line = first_line + error.lineno - 1
        raise FileFault(message.format(line=line, column=error.colno)) from error
    except ValueError as error:
        message = _("The JSON from line {line} holds a number that is too long.")
        raise FileFault(message.format(line=first_line)) from error
    except RecursionError as error:
        raise _too_deep(first_line) from error
    if text.count("{") + text.count("[") > MAX_NESTING and _nests_too_deep(value):
        raise _too_deep(first_line)
    return value


def parse_bytes(content: bytes) -> Any:
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeError as error:
        raise FileFault(_("The card or other data inside it is not UTF-8 text.")) from error
    return parse_json(text)


def fingerprint(value: Any) -> str:
    """An id for JSON that stays the same however a program orders its keys or spells 1.0."""
    plain = json.loads(json.dumps(value), parse_float=as_number)
    return sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:16]


def _too_deep(line: int) -> FileFault:
    message = _("The JSON from line {line} is nested more than {limit} levels deep.")
    return FileFault(message.format(line=line, limit=MAX_NESTING))


def _nests_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _depth in range(MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    return bool(level)


def as_text(value: Any) -> str:
    """Any value as text, with nothing dropped."""
    if isinstance(value, str):
        return value
    if value is None or value == {}:
        return ""
    if isinstance(value, list):
        return "\n".join(map(as_text, value))
    return json.dumps(value, ensure_ascii=False)


def as_name(value: Any) -> str:
    """Any value as one line of text."""
    return " ".join(as_text(value).strip().splitlines())


def as_label(value: Any) -> str:
    """A word that names a kind, as it compares."""
    return as_text(value).strip().lower()


def as_flag(value: Any) -> bool:
    return value.strip().lower() in ("true", "yes", "1") if isinstance(value, str) else bool(value)


def as_number(value: Any) -> int | float | None:
    """A number, even if it is written as text; `None` for anything else."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() else number


def as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    """The items of a list, or of an object keyed by number, or one lone value."""
    if isinstance(value, list):
        return value
    if isinstance(value, dict):
        return list(value.values())
    return [] if value in (None, "") else [value]
