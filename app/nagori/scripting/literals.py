"""JavaScript literals and arithmetic, parsed and never run. JSON and JSON5 are among them."""

import math
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from nagori.scripting.js_regex import characters

MAX_NESTING = 40
STRING = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
NUMBER = r"(?:0[xX][0-9a-fA-F]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"

_TOKEN = re.compile(
    rf"(?:\s|//[^\n]*|/\*.*?(?:\*/|\Z))*+({STRING}|{NUMBER}(?![\w$])|[\w$.]+|\*\*|.|\Z)", re.S
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|u\{([0-9a-fA-F]{1,5})\}|(.))", re.S)
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "\n": ""}
_WORDS = {"true": True, "false": False, "null": None, "undefined": None}
_CONSTANTS = {"PI": math.pi, "E": math.e}
_OPERATORS: dict[str, tuple[int, Callable[[float, float], float]]] = {
    "+": (1, operator.add),
    "-": (1, operator.sub),
    "*": (2, operator.mul),
    "/": (2, operator.truediv),
    "%": (2, math.fmod),
    "**": (3, math.pow),
    "^": (3, math.pow),
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "abs": abs,
    "ceil": math.ceil,
    "floor": math.floor,
    "max": lambda *numbers: max(numbers),
    "min": lambda *numbers: min(numbers),
    "pow": math.pow,
    "round": lambda number: math.floor(number + 0.5),
    "sqrt": math.sqrt,
    "trunc": math.trunc,
}


def parse_value(text: str) -> Any:
    """Raises `ValueError` unless all of `text` is one value."""
    parser = _Parser(text)
    try:
        value = parser.expression(0)
    except (ArithmeticError, TypeError) as error:
        raise ValueError(text) from error
    parser.expect("")
    return value


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def tidy(number: float) -> float:
    """As JavaScript would print it: a whole number has no fraction."""
    if not math.isfinite(number):
        raise ValueError(number)
    return int(number) if number == int(number) and abs(number) <= 2**53 else float(number)


def rounded(number: float) -> float:
    """Without the noise of binary arithmetic, so that 0.1 + 0.2 is 0.3."""
    return tidy(number if abs(number) >= 1e11 else float(f"{number:.12g}"))


def to_number(text: str) -> float | None:
    if re.fullmatch(rf"[+-]?{NUMBER}", text):
        with suppress(ValueError, OverflowError):
            return tidy(int(text, 16) if "x" in text.lower() else float(text))
    return None


def _unescaped(found: re.Match[str]) -> str:
    code = found[1] or found[2] or found[3]
    return chr(int(code, 16)) if code else _CONTROLS.get(found[4], found[4])


def _is_string(token: str) -> bool:
    return len(token) > 1 and token[0] in "\"'`"


def _text(token: str) -> str:
    return characters(_ESCAPE.sub(_unescaped, token[1:-1])) if _is_string(token) else token


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = (found[1] for found in _TOKEN.finditer(text))
        self.next = next(self.tokens)

    def take(self) -> str:
        token, self.next = self.next, next(self.tokens, "")
        return token

    def expect(self, token: str) -> None:
        if self.take() != token:
            raise ValueError(token)

    def expression(self, depth: int, tightness: int = 1) -> Any:
        value = self.operand(depth + 1)
        while self.next in _OPERATORS and _OPERATORS[self.next][0] >= tightness:
            sign = self.take()
            level, operation = _OPERATORS[sign]
            other = self.expression(depth + 1, min(level + 1, 3))
            if is_number(value) and is_number(other):
                value = rounded(operation(value, other))
            elif sign == "+" and isinstance(value, str) and isinstance(other, str):
                value += other
            else:
                raise ValueError(sign)
        return value

    def operand(self, depth: int) -> Any:
        token = self.take()
        if depth > MAX_NESTING:
            raise ValueError(token)
        if token == "{":
            return dict(self.listed("}", lambda: self.member(depth)))
        if token == "[":
            return self.listed("]", lambda: self.expression(depth))
        if token == "(":
            value = self.expression(depth)
            self.expect(")")
            return value
        if token in ("+", "-"):
            return tidy(self.expression(depth, 3) * (-1.0 if token == "-" else 1.0))
        return _text(token) if _is_string(token) else self.word(token, depth)

    def word(self, token: str, depth: int) -> Any:
        name = token.removeprefix("Math.").removeprefix("math.")
        if token in _WORDS:
            return _WORDS[token]
        if name != token and name in _CONSTANTS:
            return _CONSTANTS[name]
        if name in _FUNCTIONS:
            self.expect("(")
            return tidy(_FUNCTIONS[name](*self.listed(")", lambda: self.expression(depth))))
        if (number := to_number(token)) is None:
            raise ValueError(token)
        return number

    def member(self, depth: int) -> tuple[str, Any]:
        key = _text(self.take())
        self.expect(":")
        return key, self.expression(depth)

    def listed(self, closer: str, item: Callable[[], Any]) -> list[Any]:
        items = []
        while self.next != closer:
            items.append(item())
            # Models leave out the comma between one line's object and the next.
            if self.next not in (closer, "{"):
                self.expect(",")
        self.take()
        return items
