"""The grammar of `{{macros}}`. Any text parses; what is malformed is plain text."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

MAX_NESTING = 16
SEPARATOR = "::"
COMMENT = "//"

_BLOCKS = dict.fromkeys((COMMENT, "comment", "trim", "reverse"), 0) | dict.fromkeys(
    ("if", "setvar", "addvar", "setglobalvar", "addglobalvar"), 1
)
"""The macros that open a block when they have this many arguments. The block is one more."""

# Of three opening braces the last two count, so `{{{user}}}` is a name in braces.
_MARK = re.compile(
    r"\\[{}]|\{\{(?!\{)|\}\}|<(?:user|bot|char|group|charifnotgroup)>", re.IGNORECASE | re.ASCII
)
# Older cards put a space or one colon before the first argument.
_HEAD = re.compile(
    r"\s*(?P<flags>(?:(?:[#!?~>]|/(?!/)|/(?=//\s*$))\s*){0,4})"
    r"(?:(?P<comment>//)|(?P<name>[^\W\d_][\w-]*)(?:\s*::?|\s|$))"
)
_SHORTHAND = re.compile(
    r"\s*(?P<name>[.$][A-Za-z](?:[\w-]*\w)?)\s*"
    r"(?:(?P<operator>\+\+|--|\|\|=?|\?\?=?|[-+=!<>]?=|[<>])|$)",
    re.ASCII,
)
_ZONED_TIME = re.compile(r"time_(UTC[+-]\d+)", re.IGNORECASE)

Nodes = tuple["str | Macro", ...]


class Macro(Struct, frozen=True):
    body: Nodes
    """What stands between the braces."""
    start: int
    end: int
    name: str = ""
    """In lower case, unless it is a variable's, as in `.mood`. Empty if it has none."""
    flags: str = ""
    """`/` closes a block, and `#` keeps a block's white space."""
    operator: str = ""
    arguments: tuple[Nodes, ...] = ()
    block: Nodes | None = None
    """What stands before its closing tag."""


class _Opening(Struct):
    index: int
    start: int
    height: int = 1


def may_hold_macros(text: str) -> bool:
    return _MARK.search(text) is not None


def parse(text: str) -> Nodes:
    """Split `text` into plain runs and macros, in time linear in its length."""
    nodes: list[str | Macro] = []
    unclosed: list[_Opening] = []
    done = 0
    for found in _MARK.finditer(text):
        mark = found[0]
        nodes.append(text[done : found.start()])
        done = found.end()
        if mark == "{{":
            unclosed.append(_Opening(len(nodes), found.start()))
            nodes.append(mark)
        elif mark == "}}":
            _close(nodes, unclosed, done)
        elif mark[0] == "<":
            name = "user" if mark.lower() == "<user>" else "char"
            nodes.append(Macro((name,), found.start(), done, name))
        else:
            nodes.append(mark[1])
    nodes.append(text[done:])
    return _with_blocks(nodes)


def _close(nodes: list[str | Macro], unclosed: list[_Opening], end: int) -> None:
    opening = unclosed.pop() if unclosed else None
    if opening and unclosed:
        unclosed[-1].height = max(unclosed[-1].height, opening.height + 1)
    if opening and opening.height <= MAX_NESTING:
        body = _with_blocks(nodes[opening.index + 1 :])
        nodes[opening.index :] = [_read(Macro(body, opening.start, end))]
    else:
        nodes.append("}}")


def _read(macro: Macro) -> Macro:
    first, *rest = macro.body
    assert isinstance(first, str)
    if not rest and (zoned := _ZONED_TIME.fullmatch(first)):
        return replace(macro, name="time", arguments=((zoned[1],),))
    if found := _SHORTHAND.match(first):
        value = _trimmed((first[found.end() :], *rest))
        operator = found["operator"] or ""
        if value and operator in ("", "++", "--"):
            return macro
        return replace(macro, name=found["name"], operator=operator, arguments=(value,))
    if not (found := _HEAD.match(first)):
        return macro
    after = (first[found.end() :], *rest)
    has_arguments = _trimmed(after) or found[0].endswith(SEPARATOR)
    return replace(
        macro,
        name=(found["comment"] or found["name"]).lower(),
        flags=found["flags"],
        arguments=tuple(map(_trimmed, _split(after))) if has_arguments else (),
    )


def _split(body: Iterable[str | Macro]) -> list[list[str | Macro]]:
    """Cut at the separators that the author wrote, never at one inside an inner macro's value."""
    groups: list[list[str | Macro]] = [[]]
    for node in body:
        first, *rest = node.split(SEPARATOR) if isinstance(node, str) else (node,)
        groups[-1].append(first)
        groups.extend([text] for text in rest)
    return groups


def _trimmed(nodes: Sequence[str | Macro]) -> Nodes:
    """Without the white space that the author wrote around it; `{{space}}` is not lost."""
    kept = list(nodes)
    if isinstance(kept[0], str):
        kept[0] = kept[0].lstrip()
    if isinstance(kept[-1], str):
        kept[-1] = kept[-1].rstrip()
    return tuple(node for node in kept if node != "")


def _with_blocks(nodes: Iterable[str | Macro]) -> Nodes:
    """Move what stands between each opening and closing tag into the opening one."""
    kept: list[str | Macro] = []
    waiting: dict[str, list[int]] = {}
    for node in nodes:
        if isinstance(node, Macro) and "/" in node.flags and waiting.get(node.name):
            at = waiting[node.name].pop()
            opener = kept[at]
            assert isinstance(opener, Macro)
            kept[at:] = [replace(opener, block=tuple(kept[at + 1 :]), end=node.end)]
            for places in waiting.values():
                while places and places[-1] > at:
                    places.pop()
            continue
        if isinstance(node, Macro) and _opens_block(node):
            waiting.setdefault(node.name, []).append(len(kept))
        kept.append(node)
    return tuple(kept)


def _opens_block(macro: Macro) -> bool:
    return "/" not in macro.flags and _BLOCKS.get(macro.name) == len(macro.arguments)
