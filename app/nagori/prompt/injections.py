"""Text that goes into the chat, a number of messages from its end."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from msgspec import Struct

from nagori.domain.pieces import Segment
from nagori.prompt.lines import ROLES, Line, Spans, Speaking, filled, joined, text_of, trimmed


class Injection(Struct, frozen=True):
    spans: Spans
    role: Speaking
    depth: int
    order: float = 100
    from_preset: bool = False


def by_depth(injections: Iterable[Injection]) -> dict[int, list[Line]]:
    """The messages at each depth: one for each order and role, the preset's text first."""

    def place(injection: Injection) -> tuple[int, float, int]:
        return injection.depth, injection.order, -ROLES.index(injection.role)

    lines = defaultdict(list)
    stated = (each for each in injections if each.depth >= 0 and text_of(each.spans))
    for _place, (first, *rest) in groupby(sorted(stated, key=place), place):
        presets = joined(each.spans for each in (first, *rest) if each.from_preset)
        others = joined(each.spans for each in (first, *rest) if not each.from_preset)
        if spans := joined((trimmed(presets), trimmed(others))):
            lines[first.depth].append(Line(first.role, spans))
    return lines


def woven(chat: Sequence[Line], injected: Mapping[int, Sequence[Line]]) -> list[Line]:
    """The chat with its injections. Those deeper than it reaches go on top, deepest first."""
    lines: list[Line] = []
    for depth in sorted({*injected, *range(1, len(chat) + 1)}, reverse=True):
        segment: Segment = "above" if depth >= len(chat) else "history"
        lines += (line.placed(segment if depth else "below") for line in injected.get(depth, ()))
        if 0 < depth <= len(chat):
            lines.append(chat[-depth])
    return filled(lines)
