"""What the core needs of a platform, and what a platform tells the core."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from nagori.companion.visits import Place
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _


class UnreachableError(NagoriError):
    """The platform cannot be reached just now, so it is worth trying again."""


@dataclass(frozen=True)
class Picture:
    name: str
    size: int
    """In bytes, as the platform tells it."""
    fetch: Callable[[], Awaitable[bytes]]


@dataclass(frozen=True, kw_only=True)
class Incoming:
    """A person's message. Those of bots never get this far."""

    place: Place
    id: str
    author: str
    name: str
    channel_name: str = ""
    topic: str = ""
    """In a Telegram forum, whose topics share one channel."""
    text: str
    """Without the mention of the bot. Other mentions are as the platform writes them."""
    is_addressed: bool
    """It is direct, mentions the bot, or replies to it."""
    is_forwarded: bool = False
    mentioned: Mapping[str, str] = field(default_factory=dict)
    """The names of those whom it mentions or replies to, by id."""
    pictures: Sequence[Picture] = ()


def with_enclosures(text: str, stickers: Sequence[str], files: Sequence[str]) -> str:
    """The character is told of what she cannot open, or she would make it up."""
    told = [_("(a sticker: {name})").format(name=it) for it in stickers]
    told += [_("(a file that cannot be opened here: {name})").format(name=it) for it in files]
    return " ".join(filter(None, (text, *told)))


@dataclass(frozen=True)
class Identity:
    name: str
    invitation: str
    """The address at which the bot is added to a server or a group."""
    caveat: str = ""


class Listener(Protocol):
    def connected(self, identity: Identity) -> None: ...

    def saw_channels(self, names: Mapping[str, str]) -> None: ...

    def heard(self, message: Incoming) -> None: ...

    def edited(self, message: Incoming) -> None: ...

    def deleted(self, place: Place, message_id: str) -> None: ...


class Link(Protocol):
    """One connection. Its failures are `NagoriError`s, and none holds the token."""

    longest: int
    """Of a message, in UTF-16 units."""
    typing_seconds: float

    async def run(self) -> None:
        """Until it is cancelled or the connection is lost."""

    async def send(self, channel: str, text: str, answering: str = "", topic: str = "") -> str:
        """Post one message that pings nobody, and return its id."""

    async def show_typing(self, channel: str, topic: str = "") -> None: ...
