"""Chats and their messages, as they are stored."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from hashlib import blake2b
from typing import Annotated, Any, Literal, Protocol

from msgspec import Meta, Struct

from nagori.domain.decks import Deck
from nagori.domain.model import Ending, Usage
from nagori.domain.modes import Course
from nagori.domain.state import State
from nagori.domain.tools import ToolUse

MAIN_UNIVERSE = "main"
OWNER = "owner"
SCREEN_PREFIX = "screen-"
PAGE_PREFIX = "page-"
FLEETING_PREFIX = "fleeting-"

Mode = Literal["chat", "code", "work"]
Zoned = Annotated[datetime, Meta(tz=True)]
"""A time without a zone cannot be compared with the others, so it is refused when read."""


def new_id() -> str:
    return secrets.token_hex(8)


def is_fleeting(name: str) -> bool:
    """Whether this id or file name belongs to an off-the-record chat, which is never stored."""
    return name.startswith(FLEETING_PREFIX)


def now() -> datetime:
    """The local time with its zone, so that it keeps its meaning wherever it is read."""
    return datetime.now().astimezone()


class Scope(Struct, frozen=True):
    """Whose memory a chat feeds and reads."""

    character: str
    universe: str = MAIN_UNIVERSE
    audience: str = OWNER
    project: str | None = None
    """The absolute path of the folder that the chat works in."""

    @property
    def is_owners(self) -> bool:
        return self.audience == OWNER

    @property
    def circle(self) -> tuple[str, str]:
        """Alike for those of a character's chats that share a memory."""
        return self.universe, self.audience


class Attachment(Struct, frozen=True):
    name: str
    media_type: str
    file: str
    """A file name in the character's `assets` folder, or for a capture in the home's `screen`."""

    @property
    def is_screen(self) -> bool:
        return self.file.startswith(SCREEN_PREFIX)

    @property
    def is_page(self) -> bool:
        """A web page has no file. It is held in memory, under this name."""
        return self.file.startswith(PAGE_PREFIX)

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")


class Recalled(Struct, frozen=True, omit_defaults=True):
    """An earlier message or a memory that recall found, and why."""

    chat: str
    message: str
    speaker: str
    at: datetime
    text: str
    revision: int = 0
    matched: tuple[str, ...] = ()
    """Words of the query that it shares, spelled as in `text`."""
    cues: tuple[str, ...] = ()
    """Other reasons: `meaning`, `neighbour`, `loose`, `speaker` or `date`."""
    item: str = ""
    """For a memory, its id. `chat` and `message` are then its source's, or empty."""
    place: str = ""
    since: str = ""
    """For a message, what has since replaced a fact that it taught."""
    lead: str = ""
    """The message before it as `Name: text`, where it would make no sense without."""


class Recollection(Struct, frozen=True, omit_defaults=True):
    """What one turn recalled."""

    lines: tuple[Recalled, ...]
    ms: float
    note: str = ""
    """What P1's model made of the lines. The character is given this in their place."""


class Occasion(Struct, frozen=True, omit_defaults=True):
    """Why the character spoke with no message to answer."""

    kind: Literal["reminder", "task", "open", "anniversary"]
    about: str
    """The id of a job or of a memory. Their words are not copied, so erasing need not follow."""
    due: Zoned
    is_late: bool = False


class Message(Struct, frozen=True, kw_only=True, omit_defaults=True, tag="message", tag_field="op"):
    """One revision of one node in a chat's tree."""

    id: str
    parent: str | None = None
    role: Literal["user", "assistant", "system"]
    speaker: str
    at: Zoned
    text: str
    """As written, tags included."""
    author: str = ""
    """For what came through a bot, who wrote it, as their `person_audience`."""
    fingerprint: str = ""
    """For what came through the local API, a hash of the words as its client has them."""
    actor: str = ""
    """In a scene, the id of the member who spoke."""
    witnesses: tuple[str, ...] = ()
    """In a scene, the ids of the members who were there to hear it."""
    revision: int = 0
    hidden: bool = False
    """Shown in the chat, but kept from the model and from recall."""
    off_record: bool = False
    """Said while memory was off. Its own chat has it, on disk, and memory never does."""
    echoed: tuple[str, ...] = ()
    """The secrets in `text` that only earlier messages name as such."""
    attachments: tuple[Attachment, ...] = ()
    reasoning: str = ""
    model: str = ""
    usage: Usage | None = None
    ending: Ending | None = None
    recollection: Recollection | None = None
    tool_uses: tuple[ToolUse, ...] = ()
    occasion: Occasion | None = None
    state: State | None = None
    """Variables and timers as they stand after this message, if the chat has any."""
    extra: dict[str, Any] = {}
    """Fields from another app's log that an export gives back."""

    @property
    def changed_files(self) -> list[str]:
        return list(dict.fromkeys(name for use in self.tool_uses for name in use.changed))

    @property
    def deck(self) -> Deck | None:
        """The chat's slide deck as this reply left it, if it changed that."""
        return next((use.deck for use in reversed(self.tool_uses) if use.deck), None)


def mark_of(message: Message) -> int:
    """Names one wording of a message, alike in every branch and whether or not it is hidden."""
    # A greeting is one memory, however many chats open with it.
    # A reply can come to stand first too, in a branch, and must keep its mark there.
    is_greeting = message.parent is None and message.role == "assistant" and not message.ending
    at = "" if is_greeting else message.at.timestamp()
    content = f"{message.id} {at} {message.role} {message.speaker}\0{message.text}"
    content = f"off {content}" if message.off_record else content
    return int.from_bytes(blake2b(content.encode(), digest_size=8).digest()) >> 2


def digests_of(mark: int) -> tuple[int, int]:
    """What a transcript calls the message with this mark, when it is shown and when hidden."""
    return 2 * mark, 2 * mark + 1


class Swipes(Struct, frozen=True):
    """The alternatives at one place in a chat, oldest first."""

    messages: tuple[Message, ...]
    chosen: int = 0

    @property
    def kept(self) -> Message:
        return self.messages[self.chosen]


class ChatInfo(Struct, frozen=True, kw_only=True, omit_defaults=True, tag="chat", tag_field="op"):
    """What is known of a chat besides its messages. The last one in a log counts."""

    format: int
    scope: Scope
    created: Zoned
    title: str = ""
    branched_from: str | None = None
    archived: bool = False
    """Deleted from the list of chats, while what it taught is kept."""
    copy_of: str = ""
    """Another universe's chat, whose words a copied memory rests on; or a scene's."""
    scene: str = ""
    """For a member's copy of a scene's chat, the scene's id."""
    moved: Zoned | None = None
    """When it came to its universe from another."""
    mode: Mode | None = None
    """Until one is chosen, a project's chat is in code mode and any other in chat mode."""
    course: Course = Course()
    background: str = ""
    """A picture's file name in the character's `assets` folder."""
    persona: str = ""
    """The id of the persona that the user is here, whoever they are in other chats."""
    extra: dict[str, Any] = {}


class Transcript(Protocol):
    """A chat's kept messages at one moment. It never changes, so any thread may read it."""

    @property
    def digests(self) -> Sequence[int]:
        """An `array("q")` that names each message and revision, alike in every branch."""

    def __len__(self) -> int: ...

    def read(self, positions: Iterable[int]) -> Iterator[Message]:
        """Yield the messages at `positions`, reading each from disk only when it is asked for."""
