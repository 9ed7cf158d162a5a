"""Reading the calls inside a memory tag, as loosely as models write them."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from nagori.domain.i18n import N_

MOST_CALLS = 200
LONGEST_BODY = 100_000
MOST_NESTING = 20

UNKNOWN = N_("There is no such call.")
UNREADABLE = N_("It is cut off, or a quote or a bracket is not closed.")
TOO_MANY = N_("Only 200 calls are taken at once.")

_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "「": "」"}
_REMARK = r"(?://[^\n]*+|/\*.{0,500}?\*/)"
_GAP = rf"(?:\s|{_REMARK})*+"
_KEY = r"""(?:["'`“][^"'`”\n]{1,60}["'`”]|[\w$-]{1,60})\s*[:：]"""
_NEXT_PAIR = rf"{_GAP}(?:[,，]{_GAP}(?:{_KEY}|\}})|\}}{_GAP}(?:[,，)）\]}};]|$))"
_NEXT_VALUE = rf"{_GAP}[,，)）\]]"
_SKIP = re.compile(_GAP, re.S)
_ENDS = {
    "key": re.compile(r"\s*[:：]"),
    "pair": re.compile(_NEXT_PAIR, re.S),
    "value": re.compile(_NEXT_VALUE, re.S),
}
_BARE_ENDS = {
    "key": re.compile("[:：]"),
    "pair": re.compile(rf"[,，]\s*(?:{_KEY}|\}})|\}}"),
    "value": re.compile(r"[,，)）\]]"),
}
_DOUBLED = re.compile(r"""\{\{\s*(?:"[^"\n]{1,60}"|'[^'\n]{1,60}'|\s\w{1,60})\s*:""")
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\([\\\"'`/ntr])")
_OPENING = re.compile(r"(?:^|\s)(?://|#)[^\n]*|(?<![\w.])([A-Za-z_]{1,40})\s*[(（]")


class Bare(str):
    """A value that was written without quotes, so perhaps a number."""


class Call(msgspec.Struct, frozen=True):
    name: str
    """As the caller spells it; empty if there is a `fault`."""
    arguments: tuple[Any, ...]
    text: str
    fault: str = ""


def plain(value: Any) -> Any:
    """An argument as JSON: bare numbers, truths and nulls become what they spell."""
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(plain, value))
    if isinstance(value, Bare):
        with suppress(ValueError):
            return msgspec.json.decode(str(value))
    return str(value)


def read_calls(body: str, names: Collection[str]) -> list[Call]:
    """The calls in a tag's body. One that cannot be read costs no other."""
    known = {_folded(name): name for name in names}
    calls: list[Call] = []
    for stretch in _stretches(body[:LONGEST_BODY], known):
        for call in _calls_in(stretch, known):
            if len(calls) == MOST_CALLS:
                return [*calls, Call("", (), call.text, TOO_MANY)]
            calls.append(call)
    return calls


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


def _stretches(body: str, known: Collection[str]) -> list[str]:
    """Cut before each line that opens a call, so that an open quote cannot swallow the next."""
    lines = re.finditer(r"^[ \t*>-]*(\w+)[ \t]*[(（]", body, re.M)
    cuts = [0, *(line.start() for line in lines if _folded(line[1]) in known)]
    return [body[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


def _calls_in(stretch: str, known: dict[str, str]) -> Iterator[Call]:
    at = 0
    while opening := _OPENING.search(stretch, at):
        at, written = opening.end(), opening[1] or ""
        name, reader = known.get(_folded(written)), _Reader(stretch, opening.end())
        # A word before a bracket is prose, unless it is spelled like a call.
        if not name and not re.fullmatch(r"[a-z]+(?:[A-Z_][A-Za-z]+)+", written):
            continue
        try:
            arguments = tuple(reader.values(")）", 0))
        except ValueError:
            line = stretch[opening.start() :].partition("\n")[0]
            yield Call("", (), line.strip(), UNREADABLE if name else UNKNOWN)
        else:
            at = reader.at
            yield Call(
                name or "", arguments, stretch[opening.start() : at], "" if name else UNKNOWN
            )


class _Reader:
    """Raises `ValueError` where the text makes no sense."""

    def __init__(self, text: str, at: int) -> None:
        self._text, self.at = text, at

    def _next(self) -> str:
        skipped = _SKIP.match(self._text, self.at)
        assert skipped
        self.at = skipped.end()
        if self.at == len(self._text):
            raise ValueError
        return self._text[self.at]

    def _takes(self, characters: str) -> bool:
        found = self._next() in characters
        self.at += found
        return found

    def values(self, closing: str, depth: int) -> list[Any]:
        values = []
        while not self._takes(closing):
            values.append(self._value("value", depth))
            self._takes(",，")
        return values

    def _pairs(self, depth: int) -> dict[str, Any]:
        pairs = {}
        while not self._takes("}"):
            key = self._words("key")
            self._takes(":：")
            pairs[key] = self._value("pair", depth)
            self._takes(",，")
        return pairs

    def _value(self, role: str, depth: int) -> Any:
        if depth > MOST_NESTING:
            raise ValueError
        # Some prompts show their JSON in doubled braces, and models copy that.
        if self._next() == "{" and _DOUBLED.match(self._text, self.at):
            self.at += 2
            pairs = self._pairs(depth + 1)
            self._takes("}")
            return pairs
        # Otherwise two braces open a macro without quotes.
        if self._next() == "{" and not self._text.startswith("{{", self.at):
            self.at += 1
            return self._pairs(depth + 1)
        return self.values("]", depth + 1) if self._takes("[") else self._words(role)

    def _words(self, role: str) -> str:
        if closing := _QUOTES.get(self._next()):
            return self._quoted(closing, _ENDS[role])
        macros = re.compile(r"(?:[^{}]{0,200}?\{\{\w+\}\})?").match(self._text, self.at)
        is_macro = role == "pair" and macros and not re.search(r"[,，]\s*\S+[:：]", macros[0])
        end = _BARE_ENDS[role].search(self._text, macros.end() if macros and is_macro else self.at)
        if not end or (end.start() == self.at and role != "pair"):
            raise ValueError
        words, self.at = self._text[self.at : end.start()], end.start()
        return Bare(words.strip())

    def _quoted(self, closing: str, end: re.Pattern[str]) -> str:
        """Models leave quotes inside unescaped, so one closes only where the value can end."""
        start = self.at + 1
        for found in re.compile(rf"\\.|{closing}", re.S).finditer(self._text, start):
            if found[0] == closing and end.match(self._text, found.end()):
                self.at = found.end()
                return _ESCAPE.sub(_unescaped, self._text[start : found.start()])
        raise ValueError


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1]:
        return {"n": "\n", "t": "\t", "r": "\r"}.get(escape[1], escape[1])
    return bytes.fromhex(escape[0].replace("\\u", "")).decode("utf-16-be", "replace")
