"""The `<tag>…</tag>` blocks through which a model addresses a feature rather than the user."""

import re
from collections.abc import Collection


def _blocks(tags: Collection[str]) -> re.Pattern[str]:
    names = "|".join(map(re.escape, tags))
    return re.compile(rf"<({names})\s*>(.*?)(</\1\s*>|\Z)", re.DOTALL | re.IGNORECASE)


def find_tags(text: str, tags: Collection[str]) -> list[tuple[str, str]]:
    """Each closed block as its declared name and its body."""
    declared = {tag.lower(): tag for tag in tags}
    found = _blocks(tags).findall(text) if tags else []
    return [(declared[name.lower()], body) for name, body, closing in found if closing]


def without_tags(text: str, tags: Collection[str], *, streaming: bool = False) -> str:
    """The text as shown. While it streams, what may be the start of a tag is held back too."""
    if not tags:
        return text
    shown = _blocks(tags).sub("", text)
    before, bracket, start = shown.rpartition("<")
    if (
        streaming
        and bracket
        and any(tag.lower().startswith(start.rstrip().lower()) for tag in tags)
    ):
        return before
    return shown
