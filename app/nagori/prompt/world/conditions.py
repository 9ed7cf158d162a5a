"""The comparisons of dynamic entries."""

import json
import math
import operator
import re
from collections.abc import Callable, Mapping
from itertools import islice

from nagori.domain.lore import Condition, Test
from nagori.prompt.world.cells import cells_for, leading_number
from nagori.prompt.world.scene import WorldScene

_ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_RANGE = re.compile(r"(-?\d+(?:\.\d+)?)\s*(?:\.\.|[-–~～,，]|and|to)\s*(-?\d+(?:\.\d+)?)")


def decide(condition: Condition, scene: WorldScene) -> tuple[bool, Test]:
    """Whether a condition with at least one test holds, and the test that settled it."""
    decisive = condition.mode == "any"
    for test in condition.tests:
        if _holds(test, scene) == decisive:
            return decisive, test
    return not decisive, condition.tests[0]


def _holds(test: Test, scene: WorldScene) -> bool:
    comparison, wanted = test.operator, _expanded(test.value, scene)
    if test.column is None:
        return _passes(scene.lookup(_expanded(test.variable, scene)), comparison, wanted)
    cells = map(str.strip, cells_for(test, scene))
    if comparison in _ORDERINGS or comparison == "between":
        cells = map(leading_number, cells)
    # "The inventory lacks a sword" speaks of every cell, and "has one" of any.
    holds_for = all if comparison in ("!=", "lacks", "unset") else any
    return holds_for(_passes(cell, comparison, wanted) for cell in cells)


def current_value(test: Test, scene: WorldScene) -> str | None:
    if test.column is not None:
        return ", ".join(islice(filter(None, cells_for(test, scene)), 10)) or None
    value = _unwrapped(scene.lookup(_expanded(test.variable, scene)))
    return None if value is None else _text(value)


def _expanded(text: str, scene: WorldScene) -> str:
    return (scene.expand(text) if "{{" in text else text).strip()


def _passes(stored: object, comparison: str, wanted: str) -> bool:
    value = _unwrapped(stored)
    if comparison in ("set", "unset"):
        return (value is not None and value != "") == (comparison == "set")
    if comparison in ("=", "!="):
        return _equal(value, wanted) == (comparison == "=")
    if comparison in ("contains", "lacks"):
        # A list of two texts looks just like a value with its description.
        listed = isinstance(stored, list) and any(_equal(item, wanted) for item in stored)
        return (listed or _contains(value, wanted)) == (comparison == "contains")
    if comparison == "between":
        ends = _RANGE.fullmatch(wanted)
        return bool(ends and _passes(value, ">=", ends[1]) and _passes(value, "<=", ends[2]))
    left, right = _number(value), _number(wanted)
    return left is not None and right is not None and _ORDERINGS[comparison](left, right)


def _unwrapped(value: object) -> object:
    """MVU keeps a variable as `[value, "description"]`."""
    match value:
        case [inner, str()]:
            return inner
    return value


def _equal(value: object, wanted: str) -> bool:
    if (number := _number(value)) is not None:
        return number == _number(wanted)
    return value is not None and _text(value) == wanted


def _contains(value: object, wanted: str) -> bool:
    if isinstance(value, list | tuple | Mapping):
        return any(_equal(item, wanted) for item in value)
    return value is not None and wanted.casefold() in _text(value).casefold()


def _number(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    return json.dumps(value, ensure_ascii=False, default=str)
