"""The grammar of `{{macros}}`. Any text parses; what is malformed is plain text."""

import re

from msgspec import Struct

MAX_NESTING = 16
SEPARATOR = "::"

# Of three opening braces the last two count, so `{{{user}}}` is a name in braces.
_MARK = re.compile(r"\\[{}]|\{\{(?!\{)|\}\}|<(?:user|bot|char)>", re.IGNORECASE | re.ASCII)


class Macro(Struct, frozen=True):
    body: "tuple[str | Macro, ...]"
    """What stands between the braces."""
    position: int
    """Where it ends in the text."""


Node = str | Macro


class _Opening(Struct):
    index: int
    height: int = 1


def parse(text: str) -> list[Node]:
    """Split `text` into plain runs and macros, in time linear in its length."""
    nodes: list[Node] = []
    unclosed: list[_Opening] = []
    done = 0
    for found in _MARK.finditer(text):
        mark = found[0]
        nodes.append(text[done : found.start()])
        done = found.end()
        if mark == "{{":
            unclosed.append(_Opening(len(nodes)))
            nodes.append(mark)
        elif mark == "}}":
            _close(nodes, unclosed, done)
        elif mark[0] == "<":
            nodes.append(Macro(("user" if mark.lower() == "<user>" else "char",), done))
        else:
            nodes.append(mark[1])
    nodes.append(text[done:])
    return nodes


def _close(nodes: list[Node], unclosed: list[_Opening], position: int) -> None:
    opening = unclosed.pop() if unclosed else None
    if opening and unclosed:
        unclosed[-1].height = max(unclosed[-1].height, opening.height + 1)
    if opening and opening.height <= MAX_NESTING:
        nodes[opening.index :] = [Macro(tuple(nodes[opening.index + 1 :]), position)]
    else:
        nodes.append("}}")
