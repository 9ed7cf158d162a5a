"""Telling a message's HTML panels from its Markdown."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_PANELS = 6
"""Each costs a browser process, so any further ones share the last, with the prose between."""
MAX_NESTING = 200

_BLOCKS = (
    "article|aside|blockquote|body|center|details|div|dl|fieldset|figure|footer|form|h[1-6]"
    "|header|html|main|nav|ol|p|pre|section|svg|table|ul"
)
_TOKEN = re.compile(
    r"^[ \t]*(?P<fence>`{3,}+|~{3,}+)(?P<language>[^`\n]*)\n"
    r"(?P<code>.*?)(?:(?P<closed>(?:^[ \t]*|(?<=>))(?P=fence)[`~]*[ \t\r]*$)|\Z)"
    r"|(?P<span>`[^`\n]+`)"
    r"|<(?P<raw>style|script)(?=[\s>])"
    rf"|(?:<!doctype html>\s*)?<(?P<opens>{_BLOCKS})(?=[\s>])"
    rf"|</(?P<closes>{_BLOCKS})\s*>",
    re.I | re.M | re.S,
)
_RAW_ENDS = {name: re.compile(rf"</{name}\s*>", re.I) for name in ("style", "script")}
_DOCUMENT = re.compile(r"<(?:html|body)[\s>]", re.I)
_ATTRIBUTE = re.compile(r"\s+[\w-]+\s*=")
_FOLDED_TEXT = re.compile(r"(?<=</summary>)[^<]+(?=</details>)", re.I)


class _Span(NamedTuple):
    start: int
    end: int
    html: str
    kind: str = "block"
    """Or `style`, or `document`."""


def split_html(text: str) -> list[tuple[bool, str]]:
    """The parts of a displayed message in order, each with whether it is an HTML panel.

    HTML that is not closed yet, as in a reply still arriving, stays Markdown.
    """
    spans = _outermost(text) if "<" in text else []
    if all(span.kind == "style" for span in spans):
        return [(False, text)] if text else []
    parts: list[tuple[str, str]] = []
    at = 0
    for span in spans:
        _add(parts, "prose", text[at : span.start])
        if span.kind != "style":
            _add(parts, span.kind, span.html)
        at = span.end
    _add(parts, "prose", text[at:])
    # A style sheet holds for the whole message, wherever it stands.
    styles = "".join(span.html for span in spans if span.kind == "style")
    return [
        (kind != "prose", styles + _FOLDED_TEXT.sub(_unfolded, part) if kind == "block" else part)
        for kind, part in _fewer(parts)
    ]


def _add(parts: list[tuple[str, str]], kind: str, text: str) -> None:
    if parts and kind == parts[-1][0] == "block":
        parts[-1] = kind, parts[-1][1] + text
    elif text.strip():
        parts.append((kind, text.strip()))


def _fewer(parts: list[tuple[str, str]]) -> list[tuple[str, str]]:
    panels = [index for index, (kind, _text) in enumerate(parts) if kind != "prose"]
    if len(panels) <= MAX_PANELS:
        return parts
    first, last = panels[MAX_PANELS - 1], panels[-1] + 1
    rest = [_markdown().render(it) if kind == "prose" else it for kind, it in parts[first:last]]
    return [*parts[:first], ("block", "".join(rest)), *parts[last:]]


def _unfolded(found: re.Match[str]) -> str:
    """Models write Markdown inside `<details>`."""
    return str(_markdown().render(found[0]))


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_cjk_friendly import cjk_friendly

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).use(cjk_friendly)
    return parser.enable(["table", "strikethrough"]).disable(["code", "lheading"])


def _outermost(text: str) -> list[_Span]:
    spans: list[_Span] = []
    for start, end, kind, html in sorted(_elements(text)):
        if not spans or start >= spans[-1].end:
            spans.append(_Span(start, end, html or text[start:end], kind))
    return spans


def _elements(text: str) -> Iterator[tuple[int, int, str, str]]:
    """Every closed element that could be a panel: start, end, kind, and a fence's content."""
    opened: list[tuple[str, int | None]] = []
    unclosed: set[str] = set()
    at = 0
    while token := _TOKEN.search(text, at):
        at = token.end()
        name = (token["raw"] or token["opens"] or token["closes"] or "").lower()
        if token["span"] and opened:
            at = token.start() + 1
        elif token["closed"] and _is_document(token):
            opened.clear()
            yield token.start(), at, "document", token["code"]
        elif token["raw"] and name not in unclosed:
            if closer := _RAW_ENDS[name].search(text, at):
                at = closer.end()
                if _is_meant(text, token) or "{" in text[token.end() : at]:
                    yield token.start(), at, "style" if name == "style" else "block", ""
            else:
                unclosed.add(name)
        elif token["opens"] and len(opened) < MAX_NESTING:
            opened.append((name, token.start() if _is_meant(text, token) else None))
        elif token["closes"] and (start := _close(opened, name)) is not None:
            yield start, at, "document" if name in ("html", "body") else "block", ""


def _is_document(fence: re.Match[str]) -> bool:
    is_html = fence["language"].strip().lower() in ("", "html")
    return is_html and bool(_DOCUMENT.search(fence["code"]))


def _is_meant(text: str, tag: re.Match[str]) -> bool:
    """A bare tag in the middle of a sentence is being talked about."""
    before = text[max(tag.start() - 80, 0) : tag.start()].rstrip(" \t")
    return before[-1:] in ("", "\n", ">") or bool(_ATTRIBUTE.match(text, tag.end()))


def _close(opened: list[tuple[str, int | None]], name: str) -> int | None:
    for index in reversed(range(len(opened))):
        if opened[index][0] == name:
            start = opened[index][1]
            del opened[index:]
            return start
    return None
