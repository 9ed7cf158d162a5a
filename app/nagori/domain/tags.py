"""The `<tag>…</tag>` blocks through which a model addresses a feature rather than the user."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

MEMORY_TAGS = ("tableEdit", "memorySearch", "memoryArchive", "memoryNote")
"""They are bookkeeping, so they are no part of what a reply said."""

_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*["']?([^"'\s>]*)""")
_FENCE = re.compile(r"^[ \t]*```", re.MULTILINE)
_LAST_FENCE = re.compile(r"^[ \t]*```[\w-]{0,20}\s*\Z", re.MULTILINE)
_BEGUN_FENCE = re.compile(r"^[ \t]*`{1,2}\Z", re.MULTILINE)
_FENCE_END = re.compile(r"\s*(?:```[ \t]*$|`{0,2}\Z)", re.MULTILINE)


class Block(NamedTuple):
    tag: str
    """As it was declared."""
    body: str
    attributes: dict[str, str]
    is_closed: bool


def _names(tags: Collection[str]) -> str:
    return "|".join(map(re.escape, tags))


def _blocks(tags: Collection[str]) -> re.Pattern[str]:
    pattern = rf"<({_names(tags)})(\s[^<>]{{0,200}})?>(.*?)(</\1\s*>|\Z)"
    return re.compile(pattern, re.DOTALL | re.IGNORECASE)


def blocks_in(text: str, tags: Collection[str]) -> Iterator[Block]:
    declared = {tag.casefold(): tag for tag in tags}
    for name, attributes, body, closing in _blocks(tags).findall(text) if tags else ():
        if tag := declared.get(name.casefold()):
            yield Block(tag, body, dict(_ATTRIBUTE.findall(attributes)), bool(closing))


def find_tags(text: str, tags: Collection[str]) -> list[tuple[str, str]]:
    """Each closed block as its declared name and its body."""
    return [(block.tag, block.body) for block in blocks_in(text, tags) if block.is_closed]


def without_tags(text: str, tags: Collection[str], *, streaming: bool = False) -> str:
    """The text as shown. While it streams, what may be the start of a tag is held back too."""
    if not tags:
        return text
    shown, *following = _blocks(tags).split(text)[::5]
    for number, rest in enumerate(following, 1):
        # A code fence around nothing but tags goes with them.
        may_end = rest.strip() or number == len(following)
        if may_end and (end := _FENCE_END.match(rest)) and (fence := _open_fence(shown)):
            shown = shown[: fence.start()] + rest[end.end() :]
        else:
            shown += rest
    return _held_back(shown, tags) if streaming else shown


def _open_fence(text: str) -> re.Match[str] | None:
    """The code fence that has just been opened at the end of `text`."""
    found = _LAST_FENCE.search(text, max(0, len(text) - 200))
    return found if found and len(_FENCE.findall(text)) % 2 else None


def _held_back(shown: str, tags: Collection[str]) -> str:
    before, bracket, start = shown.rpartition("<")
    is_begun = any(tag.lower().startswith(start.lower()) for tag in tags)
    if bracket and (is_begun or re.fullmatch(rf"(?:{_names(tags)})\s[^>]{{0,200}}", start, re.I)):
        shown = before
    fence = _open_fence(shown) or _BEGUN_FENCE.search(shown, max(0, len(shown) - 200))
    return shown[: fence.start()] if fence else shown
