"""What a tool may put to the owner, and what a reply keeps of each use of a tool."""

from typing import Any, Literal

from msgspec import Struct

from nagori.domain.decks import Deck, Point
from nagori.domain.errors import NagoriError

Outcome = Literal["running", "done", "failed", "denied", "stopped"]


class Hunk(Struct, frozen=True):
    old_line: int
    new_line: int
    """Both count from 1."""
    lines: tuple[str, ...]
    """Each starts with a space, `-` or `+`, and keeps its line feed if it has one."""


class Ask(Struct, frozen=True, kw_only=True):
    """Something that waits for the owner. An approval covers this and nothing else."""

    kind: Literal[
        "write", "delete", "move", "command", "secret", "tool", "web", "question", "outline"
    ]
    title: str
    """One translated line, such as "Change a.py?". For a question, the question."""
    detail: str = ""
    """Shown whole and exactly: a command, a tool's arguments, the files in a folder."""
    caution: str = ""
    """Why this one needs a closer look. Nothing approves such a request in advance."""
    path: str = ""
    hunks: tuple[Hunk, ...] = ()
    outline: tuple[Point, ...] = ()
    choices: tuple[str, ...] = ()
    """Ready answers to a question."""
    always: str = ""
    """The translated label of a button that approves its like from now on, if there is one."""


class Answer(Struct, frozen=True):
    approved: bool
    words: str = ""
    """The answer to a question, or why the owner said no."""
    hunks: tuple[int, ...] | None = None
    """The indices of those that were accepted, unless all were."""
    always: bool = False


class DeniedError(NagoriError):
    """The owner, or a rule of theirs, said no."""


class DeclinedError(DeniedError):
    """The owner said no, perhaps with `words` on what to do instead."""

    def __init__(self, message: str, words: str) -> None:
        super().__init__(f"{message} {words}".strip())
        self.words = words


class ForbiddenError(DeniedError):
    """Nobody was asked, since this rule or boundary of the owner's forbids it."""

    def __init__(self, message: str, by: Literal["rule", "boundary"], rule: str) -> None:
        super().__init__(message)
        self.by, self.rule = by, rule


class WebSource(Struct, frozen=True, omit_defaults=True):
    """A page that a tool fetched, under the number that the model may cite."""

    number: int
    url: str
    title: str = ""
    is_read: bool = False
    """Otherwise only a search's few lines about it were seen."""


class ToolUse(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """It is shown with its reply, and reaches neither memory nor a later turn's history."""

    tool: str
    arguments: dict[str, Any] = {}
    title: str = ""
    """What it did, in a few translated words."""
    outcome: Outcome = "running"
    result: str = ""
    """What the model was told, or so far a command's output."""
    hunks: tuple[Hunk, ...] = ()
    changed: tuple[str, ...] = ()
    """The project's files that it changed."""
    saw: dict[str, str] = {}
    """By file, the version that the model knows after it."""
    deck: Deck | None = None
    """The chat's slide deck after it, if it was the last in its reply to change that."""
    assets: tuple[str, ...] = ()
    """The pictures that it copied for slides. Erasing finds them here once they are replaced."""
    sources: tuple[WebSource, ...] = ()
    picture: str = ""
    """A screenshot's file in the character's `assets` folder."""
    private: bool = False
    """It handled a sensitive file, so its arguments and result are not kept."""
    delegate: str = ""
    """Who took the task, if it handed one over."""
    verdict: Literal["", "completed", "blocked"] = ""
    """What that delegate reported."""
    under: int | None = None
    """If it is a delegate's, the place of the use that gave it its task."""
    said: str = ""
    """What the delegate said before it."""
