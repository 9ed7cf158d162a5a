"""Translation of a JavaScript pattern into one that means the same to the `regex` package."""

import re
from typing import NamedTuple

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _

MAX_NESTING = 50
MAX_SIZE = 100_000
"""Counted with `{n}` written out, as the engine does."""

_LINE_ENDS = r"\n\r\u2028\u2029"
_SETS = {
    "d": "0-9",
    "w": "0-9A-Z_a-z",
    "s": r"\t-\r\x20\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff",
}
_CONTROLS = {"t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r"}
_ANY = "(?s:.)"
_NAME = r"((?:[^\W\d]|\$)[\w$]*)"
_OPENER = re.compile(rf"\((?!\?)|\(\?(?:(<?[=!])|<{_NAME}>|([ims]*)(?:-([ims]+))?:)")
_CAPTURES = re.compile(rf"\\.|\[(?:\\.|[^\]\\])*\]?|(\((?!\?)|\(\?<{_NAME}>)", re.S)
_REPEAT = re.compile(r"(?:([*+?])|\{([0-9]{1,10})(?:(,)([0-9]{0,10}))?\})(\??)")
_REFERENCE = re.compile(rf"\\(?:([1-9][0-9]{{0,8}})|k<{_NAME}>)")
_PROPERTY = re.compile(r"\\[pP]\{\w+(?:=\w+)?\}", re.A)
_CODE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4}))")
_WIDE_CODE = re.compile(r"\\u\{0*((?:10|[0-9a-fA-F])?[0-9a-fA-F]{1,4})\}")
_PAIR = re.compile(r"\\u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})")
_OCTAL = re.compile(r"\\([0-3][0-7]{0,2}|[4-7][0-7]?)")
_LETTER = re.compile(r"\\c([A-Za-z])")
_CLASS_LETTER = re.compile(r"\\c(\w)", re.A)
_NUL = re.compile(r"\\0(?![0-9])")


class PatternError(NagoriError):
    """Why a pattern is not valid JavaScript."""


class Translation(NamedTuple):
    pattern: str
    """Group number n is named `gn` in it."""
    groups: int
    names: dict[str, list[int]]


class _Part(NamedTuple):
    text: str
    size: int = 1
    can_be_empty: bool = False
    repeatable: bool = True


def translate(source: str, flags: str) -> Translation:
    """Unless the flags ask for Unicode, `source` and the texts searched are UTF-16 units."""
    return _Translator(source, flags).whole()


def _literal(character: str) -> str:
    return character if character.isalnum() else f"\\U{ord(character):08x}"


def _joined(parts: list[_Part], separator: str, can_be_empty: bool) -> _Part:
    size = sum(part.size for part in parts)
    return _bounded(_Part(separator.join(part.text for part in parts), size + 1, can_be_empty))


def _bounded(part: _Part) -> _Part:
    if part.size > MAX_SIZE:
        raise PatternError(_("The pattern is too large."))
    return part


class _Translator:
    def __init__(self, source: str, flags: str) -> None:
        self.source = source
        self.flags = set(flags)
        self.strict = bool(self.flags & {"u", "v"})
        self.at = 0
        self.depth = 0
        self.backwards = False
        self.opened = 0
        self.open: list[int] = []
        self.loops = 0
        self.referred: set[int] = set()
        captures = [found[2] for found in _CAPTURES.finditer(source) if found[1]]
        self.groups = len(captures)
        self.names: dict[str, list[int]] = {}
        for number, name in enumerate(captures, 1):
            if name:
                self.names.setdefault(name, []).append(number)

    def whole(self) -> Translation:
        body = self.choice()
        if self.at < len(self.source):
            raise PatternError(_("A closing bracket has no opening one."))
        # In JavaScript, a reference to a group that took no part matches nothing, and succeeds.
        start = "".join(f"(?P<g{number}>)" for number in sorted(self.referred))
        mode = "(?V1)(?i-f)" if "i" in self.flags else "(?V1)"
        return Translation(f"{mode}{start}(?:{body.text})", self.groups, self.names)

    def take(self, expected: re.Pattern[str]) -> re.Match[str] | None:
        if found := expected.match(self.source, self.at):
            self.at = found.end()
        return found

    def skip(self, text: str) -> bool:
        if is_next := self.source.startswith(text, self.at):
            self.at += len(text)
        return is_next

    def peek(self, ahead: int = 0) -> str:
        return self.source[self.at + ahead : self.at + ahead + 1]

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise PatternError(_("The pattern is nested too deeply."))

    def choice(self) -> _Part:
        options = [self.sequence()]
        while self.skip("|"):
            options.append(self.sequence())
        return _joined(options, "|", any(option.can_be_empty for option in options))

    def sequence(self) -> _Part:
        parts = []
        while self.peek() not in ("", "|", ")"):
            first_group = self.opened + 1
            part = self.atom()
            if repeat := self.take(_REPEAT):
                part = self.repeated(part, repeat, range(first_group, self.opened + 1))
            parts.append(part)
        return _joined(parts, "", all(part.can_be_empty for part in parts))

    def in_order(self, *texts: str) -> str:
        """A lookbehind runs from right to left."""
        return "".join(reversed(texts) if self.backwards else texts)

    def repeated(self, part: _Part, repeat: re.Match[str], groups: range) -> _Part:
        sign, low, comma, high, lazy = repeat.groups()
        least = int(low or sign == "+")
        most = int(high) if high else None if comma or sign in ("*", "+") else int(low or 1)
        if not part.repeatable:
            raise PatternError(_("There is nothing to repeat."))
        if most is not None and most < least:
            raise PatternError(_("A range is out of order."))
        body = part.text
        if groups and most != 1:
            # Each round forgets what the last one captured.
            body = f"(?:{self.in_order(*(f'(?P<g{number}>)' for number in groups), body)})"
        size = _bounded(_Part("", (part.size + len(groups)) * (least + 1))).size
        if most is not None and most > 2**31:
            most = None
        if not part.can_be_empty or most == least:
            text = f"{body}{{{least},{'' if most is None else most}}}{lazy}"
            return _Part(text, size, part.can_be_empty or not least)
        # A round beyond the least fails if it consumes nothing, that is, leaves the same rest.
        self.loops += 1
        rest = f"rest{self.loops}"
        moving = self.in_order(f"(?=(?P<{rest}>{_ANY}*+))", body, rf"(?!(?P={rest})\Z)")
        further = f"(?:{moving}){{0,{'' if most is None else most - least}}}{lazy}"
        return _Part(self.in_order(f"{body}{{{least}}}" if least else "", further), size, True)

    def atom(self) -> _Part:
        character = self.peek()
        if character == "(":
            return self.group()
        if character == "\\":
            return self.escape()
        if self.take(_REPEAT) or (self.strict and character in "{}]"):
            raise PatternError(_("There is nothing to repeat."))
        self.at += 1
        if character == "[":
            return _Part(self.brackets())
        if character == ".":
            return _Part(_ANY if "s" in self.flags else f"[^{_LINE_ENDS}]")
        if character in "^$":
            lines = f"(?<![^{_LINE_ENDS}])" if character == "^" else f"(?![^{_LINE_ENDS}])"
            edge = r"\A" if character == "^" else r"\Z"
            return _Part(lines if "m" in self.flags else edge, 1, True, False)
        return _Part(_literal(character))

    def group(self) -> _Part:
        opener = self.take(_OPENER)
        if not opener:
            raise PatternError(_("A group is of an unknown kind."))
        look, on, off = opener[1], opener[3], opener[4] or ""
        outer = self.flags, self.backwards, self.open
        if look:
            start = opener[0]
            self.backwards = look.startswith("<")
        elif on is None:
            self.opened += 1
            self.open = [*self.open, self.opened]
            start = f"(?P<g{self.opened}>"
        else:
            self.flags = (self.flags | set(on)) - set(off)
            start = "(?-i:" if "i" in off else "(?i-f:" if "i" in on else "(?:"
        self.descend()
        body = self.choice()
        self.depth -= 1
        self.flags, self.backwards, self.open = outer
        if not self.skip(")"):
            raise PatternError(_("A bracket is never closed."))
        repeatable = not look or (look in "=!" and not self.strict)
        return _Part(f"{start}{body.text})", body.size, body.can_be_empty or bool(look), repeatable)

    def escape(self) -> _Part:
        letter = self.peek(1)
        if letter in ("b", "B"):
            self.at += 2
            return _Part(f"(?a:\\{letter})", 1, True, False)
        if numbers := self.reference():
            # A group that is still open has captured nothing yet.
            closed = [number for number in numbers if number not in self.open]
            self.referred.update(closed)
            return _Part(f"(?:{''.join(f'(?P=g{number})' for number in closed)})", 1, True)
        if members := self.named_set():
            return _Part(f"(?-i:{members})" if letter in "wW" else members)
        return _Part(_literal(self.escaped(in_brackets=False)))

    def reference(self) -> list[int]:
        found = _REFERENCE.match(self.source, self.at)
        if found and found[1]:
            numbers = [int(found[1])] if int(found[1]) <= self.groups else []
        else:
            numbers = self.names.get(found[2], []) if found else []
        if found and numbers:
            self.at = found.end()
        return numbers

    def named_set(self) -> str:
        letter = self.peek(1)
        if self.peek() == "\\" and letter.lower() in _SETS:
            self.at += 2
            return f"[{'^' * letter.isupper()}{_SETS[letter.lower()]}]"
        found = self.take(_PROPERTY) if self.strict else None
        return found[0] if found else ""

    def coded(self, in_brackets: bool) -> str:
        """The character of an escape that gives its number, or nothing."""
        if self.strict and (found := self.take(_PAIR)):
            return bytes.fromhex(found[1] + found[2]).decode("utf-16-be")
        if found := self.take(_CODE) or (self.take(_WIDE_CODE) if self.strict else None):
            return chr(int(found[1] or found[2], 16))
        if found := self.take(_CLASS_LETTER if in_brackets and not self.strict else _LETTER):
            return chr(ord(found[1]) % 32)
        if found := self.take(_NUL if self.strict else _OCTAL):
            return chr(int(found[0][1:], 8))
        return ""

    def escaped(self, in_brackets: bool) -> str:
        if character := self.coded(in_brackets):
            return character
        letter = self.peek(1)
        self.at += 2
        if letter in _CONTROLS or letter == "b":
            return _CONTROLS.get(letter, "\b")
        allowed = "^$\\.*+?()[]{}|/"
        if in_brackets:
            allowed += "-&!#%,:;<=>@`~" if "v" in self.flags else "-"
        if not letter or (self.strict and letter not in allowed) or (letter == "k" and self.names):
            raise PatternError(_("The escape {escape} is not valid.").format(escape=f"\\{letter}"))
        if letter == "c":
            self.at -= 1
            return "\\"
        return letter

    def brackets(self) -> str:
        self.descend()
        negated = self.skip("^")
        members = []
        while not self.skip("]"):
            operator = self.peek() + self.peek(1)
            if "v" in self.flags and operator in ("--", "&&"):
                self.at += 2
                members.append(operator)
            else:
                members.append(self.span())
        self.depth -= 1
        if not members:
            return _ANY if negated else "(?:(?!))"
        if any(f"[{it}]" in members and f"[^{it}]" in members for it in _SETS.values()):
            # `[\s\S]`, which the engine runs many times faster in this spelling.
            return "(?:(?!))" if negated else _ANY
        return f"[{'^' * negated}{''.join(members)}]"

    def span(self) -> str:
        first = self.member()
        is_operator = "v" in self.flags and self.peek(1) == "-"
        if self.peek() != "-" or self.peek(1) == "]" or is_operator:
            return _literal(first) if len(first) == 1 else first
        self.at += 1
        ends = first, self.member()
        written = [_literal(end) if len(end) == 1 else end for end in ends]
        if len(ends[0]) == len(ends[1]) == 1 and ends[0] <= ends[1]:
            return "-".join(written)
        if len(ends[0]) == len(ends[1]) == 1 or self.strict:
            raise PatternError(_("A range is out of order."))
        return r"\-".join(written)

    def member(self) -> str:
        """One character as it stands, or a set as it is written."""
        character = self.peek()
        if not character:
            raise PatternError(_("A bracket is never closed."))
        if character == "\\":
            return self.named_set() or self.escaped(in_brackets=True)
        self.at += 1
        return self.brackets() if character == "[" and "v" in self.flags else character
