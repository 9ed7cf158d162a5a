"""Fitting a long list into the room that a model has."""

from collections.abc import Sequence

from nagori.memory.excerpt import excerpt
from nagori.prompt.tokens import estimate_tokens

MOST_LINES = 150
_LENGTHS = (1200, 500, 200)


def fitted(texts: Sequence[str], tokens: int) -> dict[int, str]:
    """Lines by their places in `texts`. They are cut short first, and then thinned out evenly."""
    stride = -(-len(texts) // MOST_LINES) or 1
    while True:
        chosen = range(len(texts) - 1, -1, -stride)[::-1]
        for length in _LENGTHS:
            lines = {at: excerpt(texts[at], (), length) for at in chosen}
            if (cost := sum(estimate_tokens(line) + 1 for line in lines.values())) <= tokens:
                return lines
        if len(chosen) <= 1:
            return {}
        stride = max(stride + 1, stride * cost // max(1, tokens))


def listed(texts: Sequence[str], tokens: int) -> str:
    return "\n".join(fitted(texts, tokens).values())
