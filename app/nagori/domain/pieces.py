"""The parts that a prompt is built from."""

from typing import Literal

from msgspec import Struct

Segment = Literal["before", "above", "history", "below", "after"]
"""In order: before chat, injection above, history, injection below, after chat."""


class Piece(Struct, frozen=True, kw_only=True):
    """Text that a feature or a preset puts in the prompt."""

    text: str
    origin: str
    """A feature's id, or `preset`, `character`, `persona` or `chat`."""
    segment: Segment
    label: str = ""
    """What the prompt viewer calls it."""
    role: Literal["system", "user", "assistant"] = "system"
    order: int = 100
    """Within a segment, lower goes first."""
    macros: bool = False
    """Expand `{{macros}}`. Off by default, so that quoted text stays text."""
