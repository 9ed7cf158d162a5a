"""Marking what stands in quotation marks, in parsed Markdown, so that code and links are spared."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import accumulate
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.token import Token

# The closing mark is optional, so that words have their colour while they still stream in.
# A straight mark after a letter or a digit opens nothing: it is inches, as in 5'10".
_SPOKEN = re.compile(
    r"“[^“”]*”?|„[^“”]*[“”]?|「[^」]*」?|『[^』]*』?|«[^«»]*»|＂[^＂\n]*＂?"
    r'|(?<![A-Za-z0-9])"[^"\n]*"?'
)


def tint_dialogue(tokens: Sequence[Token]) -> None:
    for token in tokens:
        if token.type == "inline" and token.children and _SPOKEN.search(token.content):
            _tint(token.children)


def _words(parts: Sequence[Token]) -> Iterator[str]:
    """What each part adds to the prose of its paragraph."""
    is_linked = False
    for part in parts:
        is_linked = part.type == "link_open" or (is_linked and part.type != "link_close")
        is_prose = part.type == "text" and not is_linked
        yield part.content if is_prose else "\n" * part.type.endswith("break")


def _tint(parts: Sequence[Token]) -> None:
    """A quotation may run through emphasis, so each part gets its own share of it."""
    words = list(_words(parts))
    whole = "".join(words)
    spoken = bytearray(len(whole))
    for found in _SPOKEN.finditer(whole):
        spoken[found.start() : found.end()] = b"\1" * len(found[0])
    for part, text, end in zip(parts, words, accumulate(map(len, words)), strict=True):
        if part.type == "text" and any(marks := spoken[end - len(text) : end]):
            runs = re.finditer(rb"\x00+|\x01+", marks)
            part.content = "".join(_html(text[slice(*it.span())], it[0][0] == 1) for it in runs)
            part.type = "html_inline"


def _html(text: str, is_spoken: bool) -> str:
    return f'<span class="spoken">{escape(text)}</span>' if is_spoken else escape(text)
