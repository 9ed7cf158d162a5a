"""The frontmatter of a brain's files: the subset of YAML that Mem-Forever's own tool reads.

A YAML library will not do. It would accept what that tool refuses, write what it cannot read, and
turn `no`, `007` and dates into something other than text.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from nagori.domain.i18n import _
from nagori.formats.faults import FileFault

Value: TypeAlias = "str | list[Value] | dict[str, Value]"
Writable: TypeAlias = "str | Sequence[str] | Mapping[str, Writable]"

MAX_DEPTH = 20

_FENCE = "---"
_PAIR = re.compile(r"""([^\s:#"'\[-][^:]*?|"[^"]*"):(?:\s+(.*))?""")
_DOUBLE = r'"(?:[^"\\]|\\.)*"'
_SINGLE = r"'(?:[^']|'')*'"
_QUOTED = re.compile(rf"({_DOUBLE}|{_SINGLE})\s*(?:#.*)?")
_ELEMENT = re.compile(rf"\s*({_DOUBLE}|{_SINGLE}|[^,]+)")
_BLOCK_SCALAR = re.compile(r"[|>][+\-\d]{0,2}")
_PLAIN = re.compile(r"[^\W\d_][\w ./+-]*(?<! )|\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?")
_KEYWORDS = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})


class Page(NamedTuple):
    fields: dict[str, Value]
    body: str

    def text(self, *keys: str) -> str:
        """The text under these nested keys, or nothing."""
        value: Value = self.fields
        for key in keys:
            value = value.get(key, "") if isinstance(value, dict) else ""
        return value if isinstance(value, str) else ""

    def texts(self, key: str) -> list[str]:
        value = self.fields.get(key, [])
        listed = value if isinstance(value, list) else [value]
        return [it for it in listed if it and isinstance(it, str)]


class _Line(NamedTuple):
    number: int
    indent: int
    text: str


def split(text: str) -> tuple[list[str] | None, str]:
    """The frontmatter's lines, if there are any, and the body, with plain line ends."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    lines = text.split("\n")
    if lines[0].rstrip() == _FENCE:
        for at, line in enumerate(lines[1:], 1):
            if line.rstrip() == _FENCE:
                return lines[1:at], "\n".join(lines[at + 1 :])
    return None, text


def read(text: str) -> Page:
    """Raises `FileFault`, naming the line, where there is no frontmatter of the subset."""
    head, body = split(text)
    if head is None:
        raise FileFault(_("It does not start with frontmatter between two lines of ---."))
    lines = list(_lines(head))[::-1]
    return Page(_map(lines, 0, 0), body)


def _lines(head: list[str]) -> Iterator[_Line]:
    for number, raw in enumerate(head, 2):
        if (text := raw.strip()) and not text.startswith("#"):
            line = _Line(number, len(raw) - len(raw.lstrip()), text)
            if "\t" in raw[: line.indent]:
                raise _fault(line)
            yield line


def _fault(line: _Line) -> FileFault:
    message = _("Line {line} is not a one-line “key: value”, nor an item indented with spaces.")
    return FileFault(message.format(line=line.number))


def _map(waiting: list[_Line], indent: int, depth: int) -> dict[str, Value]:
    fields: dict[str, Value] = {}
    while waiting and waiting[-1].indent >= indent:
        line = waiting.pop()
        pair = _PAIR.fullmatch(line.text)
        if line.indent > indent or not pair or depth > MAX_DEPTH:
            raise _fault(line)
        key = pair[1].strip('" ')
        if pair[2]:
            fields[key] = _inline(pair[2], line)
        elif waiting and waiting[-1].indent > indent:
            nested = _list if waiting[-1].text.startswith("- ") else _map
            fields[key] = nested(waiting, waiting[-1].indent, depth + 1)
        else:
            fields[key] = ""
    return fields


def _list(waiting: list[_Line], indent: int, depth: int) -> list[Value]:
    items: list[Value] = []
    while waiting and waiting[-1].indent >= indent:
        line = waiting.pop()
        if line.indent > indent or not line.text.startswith("- "):
            raise _fault(line)
        rest = line.text[2:].lstrip()
        if _PAIR.fullmatch(rest):
            inner = indent + len(line.text) - len(rest)
            waiting.append(_Line(line.number, inner, rest))
            items.append(_map(waiting, inner, depth + 1))
        else:
            items.append(_inline(rest, line))
    return items


def _inline(text: str, line: _Line) -> Value:
    if _BLOCK_SCALAR.fullmatch(text) or (text[0] in "\"'" and text[0] not in text[1:]):
        raise _fault(line)
    if text.startswith("[") and text.endswith("]"):
        return [_scalar(it.strip()) for it in _ELEMENT.findall(text[1:-1]) if it.strip()]
    return _scalar(text)


def _scalar(text: str) -> str:
    if not (quoted := _QUOTED.fullmatch(text)):
        return text
    inner = quoted[1][1:-1]
    return re.sub(r'\\(["\\])', r"\1", inner) if text[0] == '"' else inner.replace("''", "'")


def write(fields: Mapping[str, Writable], body: str) -> str:
    """A whole file. The subset has no way to write a line break, so each becomes a space."""
    return "\n".join([_FENCE, *_written(fields, ""), _FENCE, body])


def _written(fields: Mapping[str, Writable], indent: str) -> Iterator[str]:
    for key, value in fields.items():
        if isinstance(value, str):
            yield f"{indent}{key}: {_quoted(value)}"
        elif isinstance(value, Mapping):
            yield f"{indent}{key}:"
            yield from _written(value, indent + "  ")
        else:
            yield f"{indent}{key}: [{', '.join(map(_quoted, value))}]"


def _quoted(text: str) -> str:
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff]+", " ", text)
    if _PLAIN.fullmatch(text) and text.lower() not in _KEYWORDS:
        return text
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
