"""Tool calls that a model writes into its text, for want of native ones."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from xml.sax.saxutils import unescape

from nagori.domain.tags import THOUGHT_TAGS

TAGS = ("ideToolCall", "file_op", "tool_call", "question")

_BARE_NAMES = frozenset(
    {
        *("subModeSwitch", "completionVerify", "stopContinue"),
        *("delegate", "report", "progress", "needHelp"),
    }
)
"""always-accompany's, which are tags only while a tool answers to them."""
_RESULT = "tool_result"
# Models escape a quote with a backslash, but a Windows path can also end in one.
_QUOTED = r'"((?:[^"\\]|\\"(?!\s*/?>|\Z|\s+[\w-]+=)|\\)*+)"'
_ATTRIBUTE = rf"""([\w-]+)\s*=\s*(?:{_QUOTED}|'([^']*)'|“([^”]*)”|((?:[^\s"'>/]|/(?!>))+))"""
_FENCE_OPENED = re.compile(r"```[\w-]*\s*")
_FENCE_CLOSED = re.compile(r"\s*(?:```|\Z)")
_CHILD = re.compile(r"\s*<([\w-]+)\s*(?:/>|>(<!\[CDATA\[.*?\]\]>|.*?)</\1>)", re.DOTALL)
_CDATA = re.compile(r"\s*<!\[CDATA\[(.*)\]\]>\s*", re.DOTALL)

_FILE_OPS = {"exec": "run_command", "list": "list_files", "search": "search_files"}


class Written(NamedTuple):
    name: str
    attributes: dict[str, Any]
    body: str | None
    """`None` for a tag that closes itself."""
    fault: str = ""
    """Why it cannot be carried out, for the model."""


class Grammar:
    def __init__(self, tools: Iterable[str] = ("ask_user",)) -> None:
        """Models also use a tool's own name as a tag. One without `_` might be HTML's."""
        own = [name for name in tools if "_" in name or name in _BARE_NAMES]
        tags = [*(it for it in TAGS if it != "question" or "ask_user" in own), *own, _RESULT]
        names = "|".join(map(re.escape, tags))
        self._starts = {f"<{tag}".lower()[:end] for tag in tags for end in range(1, len(tag) + 2)}
        self._opening = re.compile(rf"<({names})((?:\s*+{_ATTRIBUTE})*+)\s*(?P<alone>/)?>", re.I)
        self._landmark = re.compile(
            rf"^[ \t]*(?P<fence>```|~~~)|<(?P<thought>{'|'.join(THOUGHT_TAGS)})>"
            rf"|<(?P<tag>{names})(?=[\s/>])",
            re.I | re.MULTILINE,
        )
        self._doubt = re.compile(
            rf"(?:```[\w-]*\s*)?(?:<(?:{names})[\s/>]|(?P<begun><[\w-]*\Z))|```[\w-]*\s*\Z|``?\Z",
            re.I,
        )

    def certain_length(self, text: str, start: int) -> int:
        """How much of a text that is still arriving is surely no call. `start` is known to be."""
        doubt = self._doubt.search(text, start)
        if not doubt or (doubt["begun"] and doubt["begun"].lower() not in self._starts):
            return len(text)
        return doubt.start()

    def split(self, text: str) -> tuple[str, list[Written]]:
        """What is said to the user, and the calls."""
        said, calls, at = "", [], 0
        for start, end, call in self._located(text):
            said, at = said + text[at:start], end
            calls += [call] if call.name != _RESULT else []
        return said + text[at:], calls

    def without_inventions(self, text: str) -> str:
        """Up to where the model begins to write results itself."""
        starts = (start for start, _end, call in self._located(text) if call.name == _RESULT)
        return text[: next(starts, None)]

    def _located(self, text: str) -> Iterator[tuple[int, int, Written]]:
        """A call in a thought, in backticks or among other code in a fence is only talked about."""
        at, fence, may_call, called = 0, None, True, 0
        while mark := self._landmark.search(text, at):
            at, start = mark.end(), mark.start()
            is_quoted = text.count("`", max(called, text.rfind("\n", 0, start)), start) % 2
            if mark["fence"]:
                fence, may_call = (
                    (None, True) if fence is not None else (mark.start("fence"), False)
                )
            elif mark["thought"]:
                at = max(at, text.find(f"</{mark['thought']}>", at))
            elif called and mark["tag"].lower() == _RESULT:
                # No tool has run yet, so this and all that rests on it are made up.
                yield start, len(text), Written(_RESULT, {}, None)
                return
            elif fence is not None or not is_quoted:
                if fence is not None and _FENCE_OPENED.fullmatch(text, fence, start):
                    start, may_call = fence, True
                if may_call and (found := self._call_at(text, mark.start())):
                    at, call = found
                    if fence is not None and (closing := _FENCE_CLOSED.match(text, at)):
                        at, fence = closing.end(), None
                    called = at
                    yield start, at, call

    def _call_at(self, text: str, start: int) -> tuple[int, Written] | None:
        if not (opening := self._opening.match(text, start)):
            if not re.match(r"<\w+\s+[\w-]+\s*=", text[start : start + 80]):
                return None
            end = text.find(">", start) + 1 or len(text)
            return end, Written("", {}, None, "The tag's attributes could not be read.")
        tag = opening[1].lower() if opening[1].lower() in map(str.lower, TAGS) else opening[1]
        pairs = re.findall(_ATTRIBUTE, opening[2])
        attributes = {name: _unescaped("".join(values)) for name, *values in pairs}
        if opening["alone"]:
            return opening.end(), _named(tag, attributes, None)
        if closing := self._closing(text, tag, opening.end()):
            return closing.end(), _named(tag, attributes, text[opening.end() : closing.start()])
        if not attributes and not text[opening.end() :].lstrip().startswith(("{", "<")):
            return None
        fault = f"It was cut off before </{opening[1]}>. Write it again, in parts if it is long."
        return len(text), _named(tag, attributes, None)._replace(fault=fault)

    def _closing(self, text: str, tag: str, start: int) -> re.Match[str] | None:
        """A file being written may hold such tags itself, and must not be cut short at one."""
        depth = 0
        edges = re.compile(rf"<!\[CDATA\[.*?\]\]>|<(/?){tag}(?=[\s>])\s*>?", re.I | re.DOTALL)
        for edge in edges.finditer(text, start):
            if edge[1] == "/":
                if (depth := depth - 1) < 0:
                    return edge
            elif edge[1] == "" and (inner := self._opening.match(text, edge.start())):
                depth += not inner["alone"]
        return None


def _unescaped(value: str) -> str:
    return unescape(value.replace('\\"', '"'), {"&quot;": '"', "&apos;": "'"})


def _named(tag: str, attributes: dict[str, Any], body: str | None) -> Written:
    if tag == "question":
        return Written("ask_user", attributes, body)
    if tag not in map(str.lower, TAGS):
        return Written(tag, attributes, body)
    if tag == "file_op":
        kind = attributes.pop("type", "").lower()
        if kind == "search" and attributes.keys() & {"query", "keyword"}:
            attributes["glob"] = attributes.pop("pattern", "")
        return Written(_FILE_OPS.get(kind, f"{kind}_file"), attributes, body)
    if name := attributes.pop("tool", "") or attributes.pop("name", ""):
        return Written(name, attributes, body)
    try:
        call = json.loads(body or "", strict=False)
        arguments = call.get("arguments") or {}
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
        name = str(call["name"])
        is_file_op = name.startswith("file_")
        arguments = {**arguments, "type": name.removeprefix("file_")} if is_file_op else arguments
        return (
            _named("file_op", arguments, None) if is_file_op else Written(name, {**arguments}, None)
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return Written("", {}, None, "It names no tool.")


def children_of(body: str) -> dict[str, str] | None:
    """The arguments, if a body is nothing but child tags."""
    children, at = {}, 0
    while child := _CHILD.match(body, at):
        children[child[1]], at = content_of(child[2] or ""), child.end()
    return None if body[at:].strip() else children


def content_of(body: str) -> str:
    """Text between tags, without the line break and the indentation that only set them off."""
    body = found[1] if (found := _CDATA.fullmatch(body)) else body
    head, line_end, last = body.removeprefix("\r").removeprefix("\n").rpartition("\n")
    return head + line_end + (last if last.strip() or not line_end else "")
