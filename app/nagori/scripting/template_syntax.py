"""EJS tags, translated into the body of a JavaScript function that calls `__write`."""

import json
import re
from collections.abc import Iterator

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _

_TAG = re.compile(r"<%%|%%>|<%([_=#-]?)(.*?)(?:([_-]?)(%>)|\Z)", re.S)
_AFTER = {"_": re.compile(r"[ \t]*(?:\r\n|\r|\n)?"), "-": re.compile(r"(?:\r\n|\r|\n)?")}
_CONTINUES = re.compile(r"\s*(?:else|catch|finally|case|default)\b")


def has_template(text: str) -> bool:
    start = text.find("<%")
    return start >= 0 and text.find("%>", start + 2) >= 0


def code_in(text: str) -> Iterator[str]:
    return (tag[2] for tag in _TAG.finditer(text) if tag[4] and tag[1] != "#")


def translated(text: str) -> str:
    lines = []
    at = 0
    for tag in _TAG.finditer(text):
        kind, code, trim, closer = tag.groups()
        plain = text[at : tag.start()]
        if code is None:
            plain += tag[0].replace("%%", "%")
        elif not closer:
            line = text.count("\n", 0, tag.start()) + 1
            raise NagoriError(_("The tag on line {line} is never closed.").format(line=line))
        lines += _written(plain.rstrip(" \t") if kind == "_" else plain)
        if kind in ("=", "-"):
            # Neither escapes HTML, since a prompt is not a page.
            lines.append(f";__write({code.rstrip().removesuffix(';')}\n);")
        elif kind in ("", "_"):
            lines.append(code if _CONTINUES.match(code) else f";{code}")
        after = _AFTER[trim].match(text, tag.end()) if trim else None
        at = (after or tag).end()
    return "\n".join([*lines, *_written(text[at:])])


def _written(plain: str) -> list[str]:
    return [f";__write({json.dumps(plain)});"] if plain else []
