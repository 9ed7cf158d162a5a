"""Links for places in a project that are written as `file:line`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

if TYPE_CHECKING:
    from markdown_it.token import Token

FILE_SCHEME = "nagori-file"
_ENDING = r"\.[A-Za-z][A-Za-z0-9]{0,9}):([0-9]{1,7})(?:[:-][0-9]+)?"
_IN_PROSE = re.compile(rf"(?<![\w./\\-])([\w./\\-]{{1,260}}{_ENDING}", re.ASCII)
"""ASCII only, since Chinese and Japanese put no space before a name."""
_AS_CODE = re.compile(rf"([\w ./\\-]{{1,260}}{_ENDING}")


def link_files(parsed: Sequence[Token]) -> None:
    for block in parsed:
        if block.children:
            block.children = list(_linked(block.children))


def place_of(address: str) -> tuple[str, int]:
    name, _colon, line = address.removeprefix(f"{FILE_SCHEME}:").rpartition(":")
    return unquote(name), int(line)


def _linked(tokens: Sequence[Token]) -> Iterator[Token]:
    depth = 0
    for token in tokens:
        depth += (token.type == "link_open") - (token.type == "link_close")
        if not depth and token.type == "text":
            # Escaping adds no character that a name could take in, so it may come first.
            html = _IN_PROSE.sub(lambda it: _link(it, it[0]), escape(token.content))
            yield token.copy(type="html_inline", content=html)
        elif (
            not depth and token.type == "code_inline" and (it := _AS_CODE.fullmatch(token.content))
        ):
            yield token.copy(type="html_inline", content=_link(it, f"<code>{it[0]}</code>"))
        else:
            yield token


def _link(place: re.Match[str], html: str) -> str:
    return f'<a href="{FILE_SCHEME}:{quote(place[1], safe="")}:{place[2]}">{html}</a>'
