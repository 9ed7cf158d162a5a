"""What the companion tells its faces. An event says what changed; the face reads the rest."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from nagori.domain.chat import Scope
from nagori.domain.privacy import unrecorded

E = TypeVar("E")


@dataclass(frozen=True)
class Notice:
    text: str
    is_fault: bool = False
    undo: Callable[[], Awaitable[object]] | None = None
    """Takes back what it tells of."""


@dataclass(frozen=True)
class SettingChanged:
    key: str


@dataclass(frozen=True)
class SourcesChanged:
    pass


@dataclass(frozen=True)
class CharactersChanged:
    pass


@dataclass(frozen=True)
class PersonasChanged:
    pass


@dataclass(frozen=True)
class DocumentsChanged:
    kind: str


@dataclass(frozen=True)
class JobsChanged:
    pass


@dataclass(frozen=True)
class ChatChanged:
    """A chat was made, removed or renamed, or its kept messages changed."""

    character: str
    chat: str


@dataclass(frozen=True)
class DraftChanged:
    chat: str


@dataclass(frozen=True)
class ContextChanged:
    """Part of a chat's context was hidden or restored, or its summary changed."""

    chat: str


@dataclass(frozen=True)
class MemoryChanged:
    """The ledger grew. A `ChatChanged` can also change what counts."""

    scope: Scope


@dataclass(frozen=True)
class MemoryFilesChanged:
    """A memory's files were written, or one was found broken."""

    scope: Scope


@dataclass(frozen=True)
class Searched:
    """Something was looked up in a memory, which makes it the one in use."""

    scope: Scope


@dataclass(frozen=True)
class VectorsChanged:
    """Recall by meaning was switched, paused or resumed, or it finished a step."""


@dataclass(frozen=True)
class ReplyChanged:
    """A reply began, grew or ended."""

    chat: str


@dataclass(frozen=True)
class ApprovalsChanged:
    """A tool began or ceased to wait for the owner."""

    chat: str


@dataclass(frozen=True)
class RunChanged:
    """A run of replies began, spent more or ended."""

    chat: str


@dataclass(frozen=True)
class TurnUndone:
    """What a reply did to a project's files was taken back, or made again."""

    reply: str


@dataclass(frozen=True)
class HandoffsChanged:
    """A hand-off or a boundary changed. A `ChatChanged` can also change what counts."""


@dataclass(frozen=True)
class ServersChanged:
    """An MCP server was added, changed or removed, or its status or its tools changed."""


@dataclass(frozen=True)
class PluginsChanged:
    """A plugin was added, changed or removed, or it started or stopped."""


@dataclass(frozen=True)
class FeaturesChanged:
    """A package's features came or went."""


@dataclass(frozen=True)
class OutfitChanged:
    character: str


@dataclass(frozen=True)
class Speaking:
    """A sentence of a reply begins to be spoken; or, with no sentence, speech has ended."""

    chat: str
    sentence: str = ""
    cues: tuple[str, ...] = ()
    """Those that belong with this sentence."""


@dataclass(frozen=True)
class MouthMoved:
    """Sent up to 30 times a second while the character speaks."""

    openness: float
    """From 0 to 1."""


@dataclass(frozen=True)
class WatchingChanged:
    """Watching the screen began, paused or ended, or what it holds or has sent changed."""


@dataclass(frozen=True)
class Remarked:
    """The character spoke first, about the screen. Such a reply is not streamed."""

    chat: str
    message: str


@dataclass(frozen=True)
class UnreadChanged:
    """A chat came to hold a message that the user has not seen, or they have now seen it."""


@dataclass(frozen=True)
class ChatWanted:
    """The user asked, from their code editor, to see this chat in the window."""

    character: str
    chat: str


@dataclass(frozen=True)
class FolderWanted:
    """A code editor would like the owner to open this folder as a project."""

    folder: str
    token: str
    """The name of the one that asks."""


class Events:
    def __init__(self) -> None:
        self._listeners: defaultdict[type, list[Callable[[Any], object]]] = defaultdict(list)

    def on(self, kind: type[E], listener: Callable[[E], object]) -> Callable[[], None]:
        """Call `listener` with each event of this kind, until the returned function is called."""
        self._listeners[kind].append(listener)
        return lambda: self._listeners[kind].remove(listener)

    def emit(self, event: object) -> None:
        # What a listener begins is its own work, and is logged whoever set it off.
        with unrecorded(False):
            for listener in tuple(self._listeners[type(event)]):
                listener(event)

    def notify(self, text: str) -> None:
        self.emit(Notice(text))

    def fault(self, error: BaseException) -> None:
        self.emit(Notice(str(error), is_fault=True))
