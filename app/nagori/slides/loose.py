"""Values as models write them: near enough to JSON, under one of several names."""

import json
import math
import re
import unicodedata
from typing import Any

import json_repair

from nagori.domain.errors import NagoriError

MOST_CHARACTERS = 200_000
LONGEST_TEXT = 1000
LARGEST_NUMBER = 1e15

# XML cannot hold the first three ranges, and the last two would reorder what the owner reads.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]"
)
# Narrower than Markdown, which would also take `2*3*4`, `__init__` and `# of cups` for markup.
_MARKDOWN = (
    (re.compile(r"(?<![A-Za-z0-9*])(\*{2,3})(?=\S)([^*]+)\1"), r"\2"),
    (re.compile(r"(?<![A-Za-z0-9*])\*(?=\w)([^*\n]+)(?<=\S)\*(?![A-Za-z0-9*])"), r"\1"),
    (re.compile(r"`([^`\n]+)`"), r"\1"),
    (re.compile(r"\[([^\[\]\n]+)\]\((https?://\S+?)\)"), r"\1 (\2)"),
    (re.compile(r"^#{1,6} (?!of )", re.MULTILINE), ""),
)
_NUMBER = re.compile(r"[$€£¥]?\s*([-+]?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?(?:e[-+]?\d+)?)\s*%?")
_NO_NUMBER = ("", "-", "—", "n/a", "none", "null")


def parsed(value: Any) -> Any:
    """A list or an object that came as text, mended if need be. Anything else stays as it is."""
    if not isinstance(value, str):
        return value
    if len(value) > MOST_CHARACTERS:
        raise NagoriError(f"A call takes at most {MOST_CHARACTERS:,} characters.")
    text = value.strip().removeprefix("```json").strip("`").strip()
    if not re.match(r"""\{|\[\s*(["'{\[]|[-\d.,\s]*\]$)""", text):
        return value
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return _mended(text)


def _mended(text: str) -> Any:
    try:
        return json_repair.loads(text)
    except (ValueError, RecursionError):
        raise NagoriError("That is not JSON, or is nested too deeply.") from None


def fields(value: Any, lone: str = "") -> dict[str, Any]:
    """An object with its keys in lower case. Any other value is taken as the field `lone`."""
    if not isinstance(value, dict):
        return {lone: value}
    return {re.sub(r"[\s-]", "_", str(key).strip().lower()): it for key, it in value.items()}


def pick(given: dict[str, Any], names: str) -> Any:
    return next((given[it] for it in names.split() if given.get(it) not in (None, "", [])), None)


def listed(value: Any, most: int, what: str) -> list[Any]:
    value = parsed(value)
    if isinstance(value, str):
        value = [line for line in value.splitlines() if line.strip()]
    items = [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
    if len(items) > most:
        raise NagoriError(f"There are {len(items)} {what}, and the limit is {most}.")
    return items


def paragraphs(value: Any, most: int = LONGEST_TEXT) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    parts = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(it, list) for it in parts):
        raise NagoriError("A list of lists stands where text should.")
    texts = (" ".join(map(str, it.values())) if isinstance(it, dict) else it for it in parts)
    text = "\n".join(str(it) for it in texts if it is not None)
    if len(text) > most:
        raise NagoriError(f"The text that starts {text[:30]!r} is over {most:,} characters.")
    text = unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text))
    for markup, plain in _MARKDOWN:
        text = markup.sub(plain, text)
    return "\n".join(filter(None, (" ".join(it.split()) for it in text.splitlines())))


def line(value: Any, most: int = LONGEST_TEXT) -> str:
    return paragraphs(value, most).replace("\n", "; " if isinstance(value, list) else " ")


def number(value: Any) -> float | None:
    text = unicodedata.normalize("NFKC", line(value, 40)).lower().replace("−", "-")
    if text in _NO_NUMBER:
        return None
    match = _NUMBER.fullmatch(text)
    try:
        found = float(match[1].replace(",", "")) if match else math.nan
    except ValueError:
        found = math.nan
    if not abs(found) < LARGEST_NUMBER:
        raise NagoriError(f"{text!r} is not a plain number below 1e15. Put units in `unit`.")
    return found
