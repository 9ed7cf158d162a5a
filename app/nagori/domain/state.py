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
    assigned: dict[str, bool] = {}
    """In a scene, the variables that this message set (true) or deleted (false)."""
    is_partial: bool = False
    """In a member's copy: it holds those alone, and the rest are as they were."""

    def as_heard(self) -> "State | None":
        """For a member of a scene, who may have missed the lines that set the other variables."""
        heard = {name: self.variables[name] for name in self.variables if name in self.assigned}
        return State(heard, assigned=self.assigned, is_partial=True) if self.assigned else None

    def then(self, heard: "State") -> "State":
        kept = {name: it for name, it in self.variables.items() if name not in heard.assigned}
        return State(kept | heard.variables, self.data, self.timers)


class AuthorsNote(Struct, frozen=True, kw_only=True, rename=lambda name: f"note_{name}"):
    """As it stands in a chat's `chat_metadata`."""

    prompt: str = ""
    position: int = 1
    """1 in the chat, 0 after the main prompt, 2 before it."""
    depth: int = 4
    role: int = 0
    interval: int = 1
