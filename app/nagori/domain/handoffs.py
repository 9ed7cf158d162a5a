"""Hand-offs, which say where work stopped, and boundaries, which no work may cross."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from nagori.domain.chat import Scope, Zoned, new_id, now

State = Literal["done", "next", "unverified", "removed"]

LISTS: tuple[State, ...] = ("done", "next", "unverified")


class Evidence(Struct, frozen=True, omit_defaults=True):
    kind: Literal["command", "file", "owner", "import"]
    what: str = ""
    reply: str = ""
    """The reply that ran the command or changed the file."""


class Item(Struct, frozen=True, omit_defaults=True):
    text: str
    state: State
    evidence: Evidence | None = None
    """On an unverified item, what it had until that was undone or swiped away."""

    @property
    def key(self) -> str:
        """Alike for wordings that differ only in letter case, spacing or a final stop."""
        return "".join(self.text.casefold().split()).rstrip(".。!！")


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One change to a hand-off."""

    id: str = field(default_factory=new_id)
    at: Zoned
    by: str
    chat: str = ""
    reply: str = ""
    """With one, it counts wherever that reply is kept, and has no place of its own."""
    universe: str = ""
    project: str = ""
    items: tuple[Item, ...] = ()
    blocks: dict[str, str] = {}
    """Facts, decisions and the like in a brain's notation, by identity. Empty text removes one."""
    notes: str | None = None
    claims: tuple[str, ...] = ()
    opened: Zoned | None = None
    """For an import, when the hand-off was opened elsewhere."""
    closes: bool = False
    is_apart: bool = False
    """It is a whole closed hand-off, which goes straight to the archive."""


class Handoff(Struct, frozen=True, kw_only=True):
    """What a run of records adds up to."""

    project: str
    opened: datetime = field(default_factory=now)
    updated: datetime = field(default_factory=now)
    agent: str = ""
    claimed_by: tuple[str, ...] = ()
    is_closed: bool = False
    items: tuple[Item, ...] = ()
    blocks: Mapping[str, str] = {}
    notes: str = ""

    def listed(self, state: State) -> list[Item]:
        return [item for item in self.items if item.state == state]

    @property
    def is_blank(self) -> bool:
        return not (any(map(self.listed, LISTS)) or self.blocks or self.notes)

    @property
    def status(self) -> Literal["open", "claimed", "closed"]:
        return "closed" if self.is_closed else "claimed" if self.claimed_by else "open"


class Boundary(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str = field(default_factory=new_id)
    never: str
    project: str = ""
    """Empty for one that holds everywhere."""
    character: str = ""
    """One that came with a memory holds only for the character whose memory that is."""
    commands: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    """Both are patterns that the owner attached, beyond what its words catch."""

    def holds_in(self, scope: Scope) -> bool:
        is_here = not self.project or is_project(self.project, scope.project or "")
        return is_here and self.character in ("", scope.character)


def project_name(project: str) -> str:
    return re.split(r"[/\\]", project.rstrip("/\\"))[-1]


def project_key(project: str) -> str:
    """Alike for one folder's name as two computers may spell it."""
    return unicodedata.normalize("NFC", project_name(project)).casefold()


def is_project(stored: str, project: str) -> bool:
    """What comes from another computer knows its project only by the folder's name."""
    is_bare = stored == project_name(stored)
    return stored == project or (is_bare and project_key(stored) == project_key(project))
