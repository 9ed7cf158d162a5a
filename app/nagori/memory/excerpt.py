"""Cutting a long message down to the part that matched."""

from collections.abc import Sequence


def excerpt(text: str, matched: Sequence[str], size: int) -> str:
    """One line of about `size` characters that holds as many of the matched words as it can."""
    line = " ".join(text.split())
    if len(line) <= size:
        return line
    lead = size // 4
    starts = {0, *(min(max(0, line.find(word) - lead), len(line) - size) for word in matched)}
    start = max(sorted(starts), key=lambda at: sum(w in line[at : at + size] for w in matched))
    end = start + size
    return "…" * (start > 0) + line[start:end].strip() + "…" * (end < len(line))
