"""The commands of `<contextClean>`, and what a model is told about them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nagori.domain.cleaning import TAG
from nagori.prompt.history import Said

LEVELS = (50, 70, 85)
"""In percent. Under the lowest, the model may not clean."""
MOST_COMMANDS = 200
LISTED_REPLIES = 4
OPENING_CHARACTERS = 32

NOTHING_HIDDEN = (
    f"Your <{TAG}> has no effect. It is refused while the context is under {LEVELS[0]}% full, "
    "it never touches the user's messages, and the user may undo it."
)
_COMMAND = re.compile(
    r"(?:purge\s*[:：]\s*)?(msg|read_file|tool_results|code_output)\s*[:：](.*)", re.IGNORECASE
)
_NUMBERS = re.compile(r"(\d{1,9})(?:\s*[-–~～]\s*(\d{1,9}))?")


class Command(NamedTuple):
    verb: str
    target: str

    def numbers(self, most: int) -> Iterator[int]:
        """Those of `5,8-12` that are from 1 to `most`."""
        for first, last in _NUMBERS.findall(self.target):
            low, high = sorted((int(first), int(last or first)))
            yield from range(max(1, low), min(most, high) + 1)


def commands_in(body: str) -> list[Command]:
    """One on each line. `purge:` is read and means no more than hiding."""
    found = filter(None, map(_COMMAND.search, body.splitlines()[:MOST_COMMANDS]))
    return [Command(it[1].lower(), it[2].removesuffix("-->").strip(" \t\"'`")) for it in found]


def level_of(percent: int) -> int:
    return max((level for level in LEVELS if level <= percent), default=0)


def notice(percent: int, said: Sequence[Said]) -> str:
    """Models count badly, so the replies most worth hiding come with their numbers."""
    replies = [(n, it) for n, it in enumerate(said, 1) if it.message.role == "assistant"]
    longest = sorted(replies[:-1], key=lambda each: -each[1].tokens)[:LISTED_REPLIES]
    lines = (
        f'msg:{n} ({it.tokens} tokens) "{" ".join(it.line.text[:OPENING_CHARACTERS].split())}…"'
        for n, it in sorted(longest, key=lambda each: each[0])
    )
    how = (
        f"The context is {percent}% full. If old replies of yours no longer matter, you may hide "
        f"them with <{TAG}>msg:5,8-12</{TAG}>, counting all {len(said)} messages above from 1, "
        "or your old tag blocks with code_output:all. Hidden text can still be recalled. "
        "Do not mention this."
    )
    return "\n".join([how + " Your longest:" * bool(longest), *lines])


def notice_between_rounds(percent: int) -> str:
    return (
        f"[The context is {percent}% full. Beside your next calls you may hide what you no "
        f"longer need, with <{TAG}>read_file:PATH</{TAG}> for the results about one file, "
        "tool_results:all for all results so far, or code_output:all for your calls' long bodies.]"
    )
