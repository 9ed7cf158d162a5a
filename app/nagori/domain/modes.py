"""Sub-modes and flows, and where a chat stands in them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from nagori.domain.i18n import N_
from nagori.domain.model import Source

MODE_TITLES = {"chat": N_("Chat"), "code": N_("Code"), "work": N_("Work")}

STEERING = "modes"
"""The kit of the tools that end a step or a task, which no sub-mode can take away."""
OTHER = "other"
KITS = {
    "read": N_("Read and search files"),
    "write": N_("Write, edit and move files"),
    "delete": N_("Delete files"),
    "run": N_("Run commands"),
    "git": N_("Read git's status and history"),
    "todo": N_("Keep a to-do list"),
    "questions": N_("Ask you questions"),
    "handoff": N_("Hand-offs"),
    "web": N_("Search and read the web"),
    "browsing": N_("Use a browser"),
    "slides": N_("Make slide decks"),
    "delegation": N_("Delegate tasks"),
    "mcp": N_("MCP tools"),
    OTHER: N_("Plugins' tools"),
}
"""The sets of tools that a sub-mode may have: the file tools' kinds, and features' ids."""
DELEGATE, COMPLETE_STEP = "delegate_task", "complete_step"
ALWAYS_KEPT = (STEERING, "schedules")

Proof = Literal["stated", "file", "command", "web", "slides", "handoff"]
PROOFS: dict[Proof, str] = {
    "stated": N_("The model's own account"),
    "file": N_("A changed file"),
    "command": N_("A command that passed"),
    "web": N_("A search, or a page that was read"),
    "slides": N_("Work on a slide deck"),
    "handoff": N_("A recorded hand-off"),
}


class SubMode(Struct, frozen=True, kw_only=True):
    id: str = ""
    name: str
    description: str = ""
    modes: tuple[Literal["code", "work"], ...] = ("code", "work")
    instructions: str = ""
    preset: str = ""
    source: str = ""
    model: str = ""
    """Each of these three is empty for the one in use."""
    kits: tuple[str, ...] = ()


class Step(Struct, frozen=True):
    sub_mode: str
    proof: Proof = "stated"
    needs_approval: bool = False
    """The owner must accept its result before the flow goes on."""


class Flow(Struct, frozen=True, kw_only=True):
    id: str = ""
    name: str
    steps: tuple[Step, ...] = ()
    goes_on: bool = True
    """Each step starts by itself once the one before it is done."""


class Shift(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A move to another sub-mode or step."""

    reply: str = ""
    """It counts while this reply is kept. One that the owner made has none, and always counts."""
    at: Annotated[datetime, Meta(tz=True)]
    sub_mode: str
    step: int = 0


class Course(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How a chat in code or work mode goes about its work."""

    shifts: tuple[Shift, ...] = ()
    """Oldest first, from the owner's last choice on."""
    flow: Flow | None = None
    """As it was when it began, so that editing a flow moves no chat."""
    until_done: bool = False


Cap = Literal["rounds", "time", "tokens"]


@dataclass
class Meter:
    """What a run of replies and their delegates have spent. A round is one request to a model."""

    caps: dict[Cap, int]
    rounds: int = 0
    seconds: float = 0
    tokens: int = 0

    @property
    def reached(self) -> Cap | None:
        spent: dict[Cap, float] = {
            "rounds": self.rounds,
            "time": self.seconds,
            "tokens": self.tokens,
        }
        return next((cap for cap, amount in spent.items() if amount >= self.caps[cap]), None)


Close = Literal["completed", "blocked", "shifted"]


@dataclass
class Duty:
    """What one reply, or one delegate, is working as."""

    sub_mode: SubMode | None = None
    flow: Flow | None = None
    """Unless it is finished."""
    step: int = 0
    since: datetime | None = None
    """When the step began."""
    until_done: bool = False
    meter: Meter | None = None
    delegate: str = ""
    """Who is working, if it is not the character."""
    depth: int = 0
    source: Source | None = None
    is_unprompted: bool = False
    """It follows another reply, with no word from the user between."""
    caution: str = ""
    has_read_web: bool = False
    """Both are handed down by the earlier replies of its run."""
    kits: dict[str, str] = field(default_factory=dict)
    """The tools that it was given, by name, each with its kit."""
    closed: Close | None = None
    """Once set, no more tools run."""
    account: str = ""
    """What it said of its work as it closed."""

    def allows(self, kit: str) -> bool:
        if self.sub_mode is None or kit in ALWAYS_KEPT:
            return True
        return (kit if kit in KITS else OTHER) in self.sub_mode.kits
