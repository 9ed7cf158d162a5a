"""What a tool call asks of the home, and what comes back. Both may cross between processes."""

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct


class Where(Struct, frozen=True):
    """Names as they were given. An empty one leaves the choice open."""

    character: str = ""
    universe: str = ""
    project: str = ""


class _Errand(Struct, frozen=True, kw_only=True, tag=True):
    client: str
    """What the other tool calls itself. Nothing vouches for it."""
    started: Where
    """As the owner's flags say. No call can leave its character or its universe."""
    asked: Where


class Recall(_Errand, frozen=True, kw_only=True):
    query: str
    limit: int


class Remember(_Errand, frozen=True, kw_only=True):
    text: str
    category: str
    replaces: str = ""


class ReadHandoff(_Errand, frozen=True, kw_only=True):
    pass


class UpdateHandoff(_Errand, frozen=True, kw_only=True):
    done: list[str]
    next: list[str]
    unverified: list[str]
    records: str


Errand = Recall | Remember | ReadHandoff | UpdateHandoff

# The SDK makes each tool's output schema from these, and cannot read a Struct.


@dataclass
class Hit:
    text: str
    date: str
    kind: str
    by: str
    why: str
    weak: bool
    id: str
    after: str
    corrected_to: str


@dataclass
class Recollection:
    memory: str
    today: str
    hits: list[Hit]


@dataclass
class Remembered:
    memory: str
    status: Literal["remembered", "already_known"]
    id: str
    text: str


@dataclass
class Standing:
    memory: str
    project: str
    updated: str
    updated_by: str
    done: list[str]
    next: list[str]
    unverified: list[str]
    records: list[str]
    never: list[str]
    other_projects: list[str]


@dataclass
class Updated:
    status: Literal["updated", "unchanged"]
    remarks: list[str]
    handoff: Standing
