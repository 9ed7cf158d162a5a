"""The interface through which every feature, built in or not, takes part in a turn."""

from collections.abc import Awaitable, Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from nagori.domain.chat import (
    Attachment,
    Message,
    Mode,
    Occasion,
    Recollection,
    Scope,
    Transcript,
    is_fleeting,
)
from nagori.domain.cleaning import Cleaned
from nagori.domain.memory import Sheet
from nagori.domain.model import Image, ToolSpec
from nagori.domain.modes import Duty
from nagori.domain.people import Character, Persona
from nagori.domain.pieces import Piece
from nagori.domain.settings import AnySetting, Setting, SettingValues
from nagori.domain.tools import Answer, Ask


@dataclass(eq=False)
class Turn:
    """What a feature may know about the reply being made."""

    chat: str
    scope: Scope
    character: Character
    persona: Persona
    history: Transcript
    length: int
    """How many of `history`'s messages come before the reply."""
    now: datetime
    last_seen: datetime | None
    """When the character last heard from the user before this turn, in any chat."""
    compact: bool
    """The model is small, so text for it should be short and plain."""
    settings: SettingValues
    mode: Mode = "chat"
    scene: str = ""
    """The id of the scene that the character speaks in. `chat` is then their own copy of it."""
    duty: Duty = field(default_factory=Duty)
    context: int = 8192
    """The tokens to size text by: the model's context, or less when the prompt did not fit."""
    sheets: Sequence[Sheet] = ()
    """The memory tables, for world entries to test."""
    is_retracted: Callable[[Message], bool] = lambda _reply: False
    """Whether what a reply wrote to memory was taken back, so that its blocks are not sent."""
    in_mind: Set[str] = frozenset()
    """The ids of the memories that the prompt holds already."""
    is_continuing: bool = False
    """The reply goes on from the message at `length`, rather than replacing it."""
    tool_guide: str = ""
    """How to call this reply's tools, if it has any."""
    sifted: Recollection | None = None
    """What P1's model made of recall, if it was asked."""
    recollection: Recollection | None = None
    """Set by a feature to show, under the reply, what it recalled."""
    screens: Mapping[str, str | Image] = field(default_factory=dict)
    """The screen captures that the prompt may hold, by file. With any, every tool must ask."""
    pages: Mapping[str, str] = field(default_factory=dict)
    """The web pages that it may hold, by file. With any, the reply's tags do nothing."""
    has_read_web: bool = False
    """A tool has given the model text from the web. From then on it counts as `pages` do."""
    caution: str = ""
    """Any other reason why every tool must ask."""
    occasion: Occasion | None = None
    """The job or the memory that the reply is for, if no message asked for it."""
    task: str = ""
    """The words of the scheduled task that it carries out, which the owner wrote or approved."""
    glance: Attachment | None = None
    """The capture that the character may remark on, in a turn that nobody asked for."""
    cleaned: Cleaned = field(default_factory=Cleaned)
    """What has been cleaned out of the context."""
    shared: dict[str, Any] = field(default_factory=dict)
    """What features keep for the length of this reply, by their ids. Its delegates share it."""

    @property
    def is_fleeting(self) -> bool:
        """Its chat is off the record, so nothing may be written because of it."""
        return is_fleeting(self.chat)

    @property
    def is_wary(self) -> bool:
        """Someone besides the owner may have steered the model, so nothing is allowed unasked."""
        return bool(self.screens or self.has_web_text or self.caution or self.occasion)

    @property
    def has_web_text(self) -> bool:
        return bool(self.pages) or self.has_read_web

    def latest(self, count: int) -> list[Message]:
        """The last messages that the model will see, oldest first."""
        positions = range(max(0, self.length - count), self.length)
        return [message for message in self.history.read(positions) if not message.hidden]


@dataclass(frozen=True)
class Room:
    """What the prompt leaves for notes."""

    tokens: int
    first_visible: int
    """The position of the oldest message that the model sees."""
    unseen: tuple[int, ...] = ()
    """The later positions that it does not see, as they were cleaned or are too long."""


@dataclass(frozen=True)
class Call:
    """One use of a tool."""

    turn: Turn
    reply: str
    """The id of the reply being made."""
    arguments: dict[str, Any]
    room: int
    """About how many tokens of result the model can be given. More is clipped."""
    ask: Callable[[Ask], Awaitable[Answer]]
    """Waits for the owner's approval, and raises `DeniedError` without it."""
    show: Callable[..., None]
    """Sets fields of the `ToolUse` that the user sees, such as `title`."""
    images: list[Image] = field(default_factory=list)
    """Add to these what goes with the result, for a model that can see."""


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    run: Callable[[Call], Awaitable[str]]
    """Returns the result for the model, which is also told of a `NagoriError`."""
    body: str = ""
    """The argument that the body of a tag stands for."""
    aliases: Sequence[str] = ()
    is_listed: bool = True
    """Otherwise the model is not told of it, and only another app's prompts will call it."""
    kit: str = ""
    """The set of tools that sub-modes know it by, if that is not its feature's id."""


class Feature:
    """Subclass this and override what you need. A failing hook never costs the reply."""

    id: str
    title: str
    help: str = ""
    on_by_default = True
    serves_others = False
    """It also takes part in turns for other people and groups, where it must keep to
    `turn.scope` and give away nothing of the owner's."""
    leaves_no_trace = False
    """Its macros, pieces and notes write nothing, so an off-the-record chat may have them."""
    reaches_out = False
    """It may send a turn's words elsewhere, so a character who is kept local goes without it."""
    needs: Sequence[Setting[bool]] = ()
    """Switches besides its own that must be on."""
    settings: Sequence[AnySetting] = ()
    tags: Sequence[str] = ()
    """Names of `<tag>…</tag>` blocks that are hidden from the user and handed to `on_tag`."""
    tools: Sequence[Tool] = ()

    @cached_property
    def switch(self) -> Setting[bool]:
        return Setting(f"features.{self.id}", self.title, self.on_by_default, self.help)

    async def offered(self, turn: Turn) -> Sequence[Tool]:
        """The tools for this reply. It is not called for previews, so it may start a server."""
        return self.tools

    async def macros(self, turn: Turn) -> Mapping[str, str]:
        """The text of each `{{macro}}` that this feature adds, by name."""
        return {}

    async def pieces(self, turn: Turn) -> Sequence[Piece]:
        """Text that seldom changes. It is placed before the history is fitted."""
        return ()

    async def notes(self, turn: Turn, room: Room) -> Sequence[Piece]:
        """Text that changes every turn. It goes last, so that prompt caches keep working."""
        return ()

    async def on_tag(self, turn: Turn, reply: Message, tag: str, body: str) -> None:
        """Act on one of `tags` in a reply that was just saved."""

    async def after_reply(self, turn: Turn, reply: Message) -> None:
        """React, in the background, to a saved reply."""
