"""What a world entry's title and `@@` lines mean to templates."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal

from nagori.domain.lore import Book, Entry
from nagori.scripting.mvu import starting_values
from nagori.scripting.paths import merged

Role = Literal["lore", "before", "after", "initial", "render", "inject"]
"""
- `lore`: an ordinary entry.
- `before`, `after`: goes at the very start or end of the prompt, not at its position.
- `initial`: holds starting variables, and is never sent.
- `render`: decorates messages on screen, and is never sent. Not run.
- `inject`: asks for a place among the messages by a rule of its own. Not run.
"""

_TITLES: tuple[tuple[re.Pattern[str], Role], ...] = (
    (re.compile(r"\[GENERATE:BEFORE\]", re.I), "before"),
    (re.compile(r"\[GENERATE:AFTER\]", re.I), "after"),
    (re.compile(r"\[InitialVariables\]", re.I), "initial"),
    (re.compile(r"\[RENDER:", re.I), "render"),
    (re.compile(r"\[GENERATE:|^\s*@INJECT\b", re.I), "inject"),
)
_DECORATORS: dict[str, Role] = {
    "generate_before": "before",
    "generate_after": "after",
    "initial_variables": "initial",
    "render_before": "render",
    "render_after": "render",
}
_DECORATOR = re.compile(r"@@@?(\w+)[ \t]*([^\r\n]*)(?:\r?\n|\Z)")


def entry_role(entry: Entry) -> Role:
    return role_of(entry.comment, entry.content)


def role_of(title: str, content: str) -> Role:
    for name, _argument in _split(content)[0]:
        if name in _DECORATORS:
            return _DECORATORS[name]
    if "[" not in title and "@" not in title:
        return "lore"
    return next((role for mark, role in _TITLES if mark.search(title)), "lore")


def entry_condition(entry: Entry) -> str:
    """The JavaScript of its `@@if` lines, for `Templates.holds`; empty if it has none."""
    lines = _split(entry.content)[0]
    return " && ".join(f"({argument}\n)" for name, argument in lines if name == "if" and argument)


def entry_body(entry: Entry) -> str:
    """Its content without the `@@` lines."""
    return _split(entry.content)[1]


def initial_variables(books: Sequence[Book], on_fault: Callable[[str], None]) -> dict[str, Any]:
    """What the `initial` entries hold. They count even when disabled, as they usually are."""
    values: dict[str, Any] = {}
    for book in books:
        for entry in book.entries:
            if entry_role(entry) == "initial":
                values = merged(values, starting_values(entry_body(entry), entry.comment, on_fault))
    return values


def _split(content: str) -> tuple[list[tuple[str, str]], str]:
    lines = []
    at = 0
    while line := _DECORATOR.match(content, at):
        lines.append((line[1], line[2].strip()))
        at = line.end()
    return lines, content[at:]
