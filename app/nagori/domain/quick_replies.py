"""Quick replies: messages that the user keeps a click away."""

import re

from msgspec import Struct

EVERYONE = ""
"""In place of a character's id, for those that every chat has."""
MOST_QUICK_REPLIES = 500

_INPUT = re.compile(r"\{\{\s*input\s*\}\}", re.I)


class QuickReply(Struct, frozen=True, omit_defaults=True):
    label: str = ""
    text: str = ""
    sends: bool = True
    """Otherwise it is only put into the message box."""
    shown: bool = True

    @property
    def title(self) -> str:
        return " ".join((self.label.strip() or self.text[:200]).split())

    @property
    def takes_input(self) -> bool:
        return bool(_INPUT.search(self.text))


def with_input(text: str, typed: str) -> list[str]:
    """The parts of `text`, with what the user has typed at every odd place."""
    return [it for part in _INPUT.split(text) for it in (typed, part)][1:]
