"""Variables as macros treat them: text that counts as a number wherever JavaScript's would."""

import json
import math
import re
from collections.abc import Callable
from contextlib import suppress
from operator import ge, gt, le, lt
from typing import Any

import msgspec

MAX_VALUE = 1_000_000
"""Characters. A variable that is added to on every turn stops growing here."""

Variables = dict[str, Any]

_DECIMAL = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_COMPARISONS = {">": gt, ">=": ge, "<": lt, "<=": le}


def is_true(text: str) -> bool:
    return text.strip().lower() not in ("", "false", "off", "0")


def spell(value: object) -> str:
    """A JSON value as JavaScript prints it, with nothing for null."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e21:
        return str(int(value))
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _number(text: str) -> float | None:
    digits = text.strip() or "0"
    number = float(digits) if _DECIMAL.fullmatch(digits) else math.nan
    return number if math.isfinite(number) else None


def read(variables: Variables, name: str) -> str:
    text = spell(variables.get(name))
    number = _number(text) if text.strip() else None
    return text if number is None else spell(number)


def write(variables: Variables, name: str, value: str) -> str:
    if name:
        variables[name] = value[:MAX_VALUE]
    return ""


def add(variables: Variables, name: str, value: str) -> str:
    """Sum numbers, extend a JSON list, or else append; and return the new value."""
    held = read(variables, name)
    old, more = _number(held), _number(value)
    if old is not None and more is not None and math.isfinite(total := old + more):
        variables[name] = int(total) if total.is_integer() and abs(total) < 2**53 else total
    else:
        write(variables, name, _appended("" if held == "0" else held, value))
    return read(variables, name)


def _appended(held: str, value: str) -> str:
    with suppress(ValueError, RecursionError):
        if held.lstrip().startswith("["):
            return spell([*msgspec.json.decode(held), value])
    return held + value


def operate(variables: Variables, name: str, operator: str, value: Callable[[], str]) -> str:
    """The shorthand `{{.name operator value}}`. A fallback is worked out only if it is needed."""
    held = read(variables, name)
    match operator:
        case "=":
            return write(variables, name, value())
        case "++" | "--":
            return add(variables, name, operator[0] + "1")
        case "+=":
            add(variables, name, value())
            return ""
        case "-=":
            if (amount := _number(value())) is not None:
                add(variables, name, spell(-amount))
            return ""
        case "||" | "||=" | "??" | "??=":
            if is_true(held) if operator[0] == "|" else name in variables:
                return held
            fallback = value()
            if operator.endswith("="):
                write(variables, name, fallback)
            return fallback
    return spell(_holds(held, operator, value())) if operator else held


def _holds(held: str, operator: str, value: str) -> bool:
    if operator in ("==", "!="):
        return (held == value) == (operator == "==")
    left, right = _number(held), _number(value)
    return left is not None and right is not None and bool(_COMPARISONS[operator](left, right))
