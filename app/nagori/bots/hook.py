"""What the core of a bot and its work on groups know of each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from nagori.domain.chat import Scope


@dataclass(frozen=True)
class Command:
    """`/name argument` or `!name argument`, in an allowed channel or a direct message."""

    name: str
    """In lower case."""
    argument: str
    platform: str
    author: str
    """As their `person_audience`."""
    author_name: str
    is_owner: bool
    scope: Scope
    """In a channel always the group's, even for the owner; else the writer's own."""
    mentioned: Mapping[str, str]
    """The names of the people whom it mentions or replies to, by `person_audience`."""


class Poster(Protocol):
    """A running bot."""

    @property
    def platform(self) -> str: ...

    def groups(self) -> Mapping[str, Scope]:
        """The scope of each allowed channel, by the channel's id."""

    async def post(self, channel: str, text: str) -> None:
        """Split as needed, and ping nobody. Raises `NagoriError` if it cannot be sent."""


class GroupWork(Protocol):
    """One for each running bot."""

    @property
    def is_learning(self) -> bool:
        """Otherwise what is not said to the bot is not stored."""

    async def command(self, command: Command) -> str | None:
        """The answer, or `None` for a command that is not known here."""

    async def close(self) -> None: ...
