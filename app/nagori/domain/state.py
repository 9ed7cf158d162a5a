"""What a story's scripts keep count of."""

from typing import Any

from msgspec import Struct

from nagori.domain.lore import Timers


class State(Struct, frozen=True, omit_defaults=True):
    """Stored whole with a message, so that it follows swipes, deletions and branches."""

    variables: dict[str, Any] = {}
    """The chat's, as `{{setvar}}` sets them."""
    data: dict[str, Any] = {}
    """The message's, such as an MVU card's `stat_data`."""
    timers: Timers = {}


class AuthorsNote(Struct, frozen=True, kw_only=True, rename=lambda name: f"note_{name}"):
    """As it stands in a chat's `chat_metadata`."""

    prompt: str = ""
    position: int = 1
    """1 in the chat, 0 after the main prompt, 2 before it."""
    depth: int = 4
    role: int = 0
    interval: int = 1
