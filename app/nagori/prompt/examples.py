"""Example dialogue: its blocks, and who says what in each."""

import re

START = "<START>"
USER, CHARACTER = "example_user", "example_assistant"

_START = re.compile(START, re.IGNORECASE)


def blocks_of(text: str) -> list[str]:
    if text in ("", START):
        return []
    # Only a first mark in capitals counts as present, so `<start>` there makes an empty block.
    marked = text if text.startswith(START) else f"{START}\n{text}"
    return [block.strip() for block in _START.split(marked)[1:]]


def turns_of(block: str, *, user: str, character: str) -> list[tuple[str, str]]:
    """Each turn as `USER` or `CHARACTER` and its text."""
    labels = {USER: f"{user}:", CHARACTER: f"{character}:"}
    turns: list[tuple[str, list[str]]] = []
    preamble: list[str] = []
    for line in block.split("\n"):
        speaker = next((name for name, label in labels.items() if line.startswith(label)), None)
        if speaker and (not turns or turns[-1][0] != speaker):
            turns.append((speaker, [] if turns else preamble))
        (turns[-1][1] if turns else preamble).append(line)
    return [(name, "\n".join(lines).replace(labels[name], "", 1).strip()) for name, lines in turns]
