"""Ways of joining a finished prompt's messages: a preset's, and the one for small models."""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

from msgspec.structs import replace

from nagori.prompt.lines import Line, Span, joined

OPENER = Line("user", (Span("[Start a new chat]", "preset"),))
"""For a preset that wants the user to speak first."""

_MODES = ("claude", "merge", "semi", "strict", "single")


def mode_of(post_processing: str) -> str:
    mode = post_processing.removesuffix("_tools")
    return mode if mode in _MODES else ""


def squashed(lines: Iterable[Line]) -> list[Line]:
    def is_plain(line: Line) -> bool:
        return line.role == "system" and not (line.name or line.apart)

    return _merged(lines, "\n", lambda first, second: is_plain(first) and is_plain(second))


def with_name_in_text(line: Line, mode: str, *, user: str, character: str) -> Line:
    """The first half of post-processing. It adds text, so it comes before tokens are counted."""
    if not mode or line.is_empty:
        return line
    is_example = line.name.startswith("example_")
    names = [line.speaker if is_example else "" if line.role == "system" else line.name]
    if mode == "single":
        names.append({"user": user, "assistant": character}.get(line.role, ""))
    first, *rest = line.spans
    for name in names:
        if name and not first.text.startswith(f"{name}: "):
            first = first.saying(f"{name}: {first.text}")
    return replace(line, spans=(first, *rest), name="", speaker="")


def post_processed(lines: Sequence[Line], mode: str) -> list[Line]:
    if not mode:
        return list(lines)
    lines = _by_role(replace(line, role="user") if mode == "single" else line for line in lines)
    if mode in ("semi", "strict"):
        lines[1:] = (replace(it, role="user") if it.role == "system" else it for it in lines[1:])
    opening = sum(line.role == "system" for line in lines[:1])
    if not lines or (mode == "strict" and [it.role for it in lines[opening:][:1]] != ["user"]):
        lines.insert(opening, OPENER)
    return _by_role(lines)


def compacted(
    leading: Sequence[Line], chat: Sequence[Line], trailing: Sequence[Line]
) -> list[Line]:
    """One system message, and `trailing` moved into the last user message.

    Small models answer whatever they read last, and many templates refuse a late system message.
    """
    system = list(takewhile(lambda line: line.role == "system" and not line.name, leading))
    leading = [*_by_role(system), *leading[len(system) :]]
    asides = [line.spans for line in trailing if line.role != "assistant"]
    prefills = [line for line in trailing if line.role == "assistant"]
    if not asides:
        return [*leading, *chat, *prefills]
    for at in reversed(range(len(chat))):
        if chat[at].role == "user":
            asking = replace(chat[at], spans=joined((*asides, chat[at].spans), "\n\n"))
            before = chat[:at] if any(it.ends_stable for it in chat[:at]) else stable(chat[:at])
            after = [replace(line, ends_stable=False) for line in (asking, *chat[at + 1 :])]
            return [*leading, *before, *after, *prefills]
    return [*leading, *chat, Line("user", joined(asides, "\n\n")), *prefills]


def stable(lines: Sequence[Line]) -> list[Line]:
    """The same lines, with a cache breakpoint after the last."""
    return [*lines[:-1], replace(lines[-1], ends_stable=True)] if lines else []


def _by_role(lines: Iterable[Line]) -> list[Line]:
    return _merged(lines, "\n\n", lambda first, second: first.role == second.role)


def _merged(lines: Iterable[Line], glue: str, belong: Callable[[Line, Line], bool]) -> list[Line]:
    runs: list[list[Line]] = []
    for line in lines:
        if runs and belong(runs[-1][-1], line):
            runs[-1].append(line)
        else:
            runs.append([line])
    merged: list[Line] = []
    for run in runs:
        # A breakpoint cannot stand inside a message, so it moves to the one before.
        if any(line.ends_stable for line in run) and not run[-1].ends_stable:
            merged[-1:] = stable(merged[-1:])
        spans = joined((line.spans for line in run), glue)
        images = tuple(image for line in run for image in line.images)
        merged.append(replace(run[-1], spans=spans, images=images) if run[1:] else run[0])
    return merged
