"""Showing the beginning of what is too long, with a sign that there is more."""

from collections.abc import Sequence


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def first_few(names: Sequence[str], most: int) -> list[str]:
    return [*names] if len(names) <= most else [*names[:most], "…"]
