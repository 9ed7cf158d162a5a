"""A brain's blocks, such as `::FACT{key:a|value:b|conf:confirmed}`.

The notation has no escaping. Whatever would end a value or a line is swapped for a look-alike when
it is written, so that no text can lose its block or forge another.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

NONE = "none"

_NOTHING = ("", NONE, "无")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_BLOCK = re.compile(r"::([A-Z][A-Z0-9_]*)\{([^{}]*)\}(?:\{(.*)\})?")
_FIELD = re.compile(r"\s*([A-Za-z_][A-Za-z0-9_]*)\s*:(.*)")
_STATE_COMMA = re.compile(r",(?=\s*[A-Za-z_][A-Za-z0-9_]*\s*:)")
_FENCES = ("```", "~~~")
_TRAITS = ("T:", "A:")
_LOOK_ALIKES = str.maketrans("|{}", "¦()")
_NAMED_BY = {"FACT": "key", "LESSON": "id", "BOUNDARY": "never", "DECIDE": "what"}


@dataclass(frozen=True)
class Block:
    name: str
    head: str
    extra: str
    start: int
    """The index of its line in `lines_of` the text."""
    lines: tuple[str, ...]
    """Its own and its body's, as written but for their ends."""

    @property
    def line(self) -> str:
        return self.lines[0].strip()

    @property
    def body(self) -> tuple[str, ...]:
        """A LESSON's prose, or a GENE's `T:` and `A:` lines."""
        return tuple(line.strip() for line in self.lines[1:])

    @cached_property
    def _parts(self) -> list[str]:
        if self.name == "STATE":
            return [part for it in (self.head, self.extra) for part in _STATE_COMMA.split(it)]
        return f"{self.head}|{self.extra}".split("|")

    @cached_property
    def fields(self) -> dict[str, str]:
        pairs = filter(None, map(_FIELD.fullmatch, self._parts))
        return {pair[1]: pair[2].strip() for pair in pairs}

    @property
    def subject(self) -> str:
        """What stands first with no key: an `@ENTITY`, or a GENE's name."""
        return "" if _FIELD.fullmatch(self._parts[0]) else self._parts[0].strip()

    def value(self, key: str) -> str:
        """Empty for a field that is missing or says `none`."""
        text = self.fields.get(key, "")
        return "" if text.lower() in _NOTHING else text

    def items(self, key: str) -> list[str]:
        """One of a PROGRESS block's lists."""
        parts = map(str.strip, re.split("[;；]", self.fields.get(key, "")))
        return list(dict.fromkeys(it for it in parts if it.lower() not in _NOTHING))

    @property
    def title(self) -> str:
        """What tells it from others of its kind."""
        if self.name in _NAMED_BY:
            named = " ".join(self.fields.get(_NAMED_BY[self.name], "").split())
            return f"{self.subject} {named}".strip() if self.name == "DECIDE" else named
        if self.name in ("STATE", "GENE"):
            return self.subject
        return "" if self.name == "PROGRESS" else self.line

    @property
    def identity(self) -> tuple[str, str]:
        return self.name, self.title


def lines_of(text: str) -> list[str]:
    """With their ends. `str.splitlines` would also break a value at a form feed or U+2028."""
    return _LINE.findall(text)


def is_block(line: str) -> bool:
    return bool(_BLOCK.fullmatch(line.strip()))


def parse(text: str) -> list[Block]:
    """Every block, in order. The rest is prose."""
    lines = [line.rstrip("\r\n") for line in lines_of(text.removeprefix("\ufeff"))]
    return [
        Block(found[1], found[2], found[3] or "", at, (line, *_body(found[1], lines, at + 1)))
        for at, line in enumerate(lines)
        if (found := _BLOCK.fullmatch(line.strip()))
    ]


def _body(name: str, lines: Sequence[str], start: int) -> Sequence[str]:
    stop = start
    if name == "GENE":
        while stop < len(lines) and lines[stop].lstrip().startswith(_TRAITS):
            stop += 1
    elif name == "LESSON" and start < len(lines):
        stop += _is_prose(lines[start].strip())
    return lines[start:stop]


def _is_prose(line: str) -> bool:
    return bool(line) and not is_block(line) and not line.startswith((*_FENCES, "## "))


def by_identity(blocks: Iterable[Block]) -> dict[tuple[str, str], Block]:
    """Where an identity repeats, the first block stands for it."""
    first: dict[tuple[str, str], Block] = {}
    for block in blocks:
        first.setdefault(block.identity, block)
    return first


def safe(text: str) -> str:
    """As it will read in a field."""
    return " ".join(text.translate(_LOOK_ALIKES).split())


def safe_item(text: str) -> str:
    """As it will read in a PROGRESS list."""
    item = safe(text).replace(";", ",").replace("；", "，")
    return f"“{item}”" if item and item.lower() in _NOTHING else item


def listed(items: Iterable[str]) -> str:
    return "; ".join(filter(None, map(safe_item, items)))


def prose(text: str) -> str:
    """Text of any length that holds no block, to stand beside blocks."""
    return "".join(f"> {line}" if is_block(line) else line for line in lines_of(text))


def write(name: str, fields: Mapping[str, str], subject: str = "", body: Sequence[str] = ()) -> str:
    """One block, with no final line end. An empty value is written as `none`.

    `subject` is the `@ENTITY` of a STATE or DECIDE, or a GENE's name. `body` is a LESSON's prose,
    or a GENE's lines, each starting with `T:` or `A:`.
    """
    parts = [f"{key}:{safe(value) or NONE}" for key, value in fields.items()]
    lead = [safe(subject).replace(":", "꞉")] if subject.strip() else []
    if name == "STATE":
        inner = ", ".join(_STATE_COMMA.sub(";", part) for part in (*lead, *parts))
    elif name == "DECIDE":
        inner = "".join(lead) + "}{" + "|".join(parts)
    else:
        inner = "|".join((*lead, *parts))
    return "\n".join([f"::{name}{{{inner}}}", *_written_body(name, body)])


def _written_body(name: str, body: Sequence[str]) -> list[str]:
    lines = [" ".join(line.split()) for line in body if line.strip()]
    if name == "GENE":
        return [f"  {line}" if line.startswith(_TRAITS) else f"  T:{line}" for line in lines]
    text = " ".join(lines)
    return [text if _is_prose(text) else f"> {text}"] if text else []
