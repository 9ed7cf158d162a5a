"""Cutting a long reply into messages, each of which reads well alone."""

import re
import unicodedata

_FENCE = re.compile(r"^[ \t]*(`{3,20})([^`\n]{0,40})$", re.MULTILINE)
_BREAKS = [re.compile(it) for it in (r"\n\n", r"\n", r"[.!?] |[。！？]", r"[ ，、]")]
"""From the best place to cut to the worst."""
_JOINER = "\u200d"


def units(text: str) -> int:
    """Platforms count a character beyond the basic plane as two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def split(text: str, longest: int) -> list[str]:
    """A code block is moved whole if it can be; otherwise it is closed and opened again."""
    parts, reopening = [], ""
    while units(text := reopening + text) > longest:
        cut = _cut(text, longest, len(reopening))
        part, text, reopening = text[:cut], text[cut:], ""
        if fence := _open_fence(part):
            part = part.removesuffix("\n") + "\n" + fence[1]
            reopening = f"{fence[1]}{fence[2]}\n"
        parts.append(part)
    return [part.strip("\n") for part in (*parts, text) if part.strip()]


def _open_fence(text: str) -> re.Match[str] | None:
    opened = None
    for fence in _FENCE.finditer(text):
        if opened is None:
            opened = fence
        elif len(fence[1]) >= len(opened[1]) and not fence[2].strip():
            opened = None
    return opened


def _cut(text: str, longest: int, after: int) -> int:
    room = longest - max((len(it[1]) + 1 for it in _FENCE.finditer(text[:longest])), default=0)
    head = text[:room].encode("utf-16-le", "replace")[: 2 * room].decode("utf-16-le", "ignore")
    least = max(after + 1, len(head) // 3)
    cuts = (max((it.end() for it in way.finditer(head, least)), default=0) for way in _BREAKS)
    cut = next(filter(None, cuts), 0) or _between_letters(text, len(head), least)
    fence = _open_fence(text[:cut])
    return fence.start() if fence and text[: fence.start()].strip() else cut


def _between_letters(text: str, cut: int, least: int) -> int:
    """Keeps an accent with its letter, and the parts of an emoji together."""
    for at in range(cut, least, -1):
        is_mark = unicodedata.category(text[at]) in ("Mn", "Mc", "Me", "Sk")
        if not is_mark and _JOINER not in text[at - 1 : at + 1]:
            return at
    return cut
