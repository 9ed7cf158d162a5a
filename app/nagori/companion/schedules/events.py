"""What scheduled jobs tell the faces."""

from dataclasses import dataclass

from nagori.domain.chat import Scope
from nagori.domain.schedules import Address, Arrival


@dataclass(frozen=True)
class SchedulesChanged:
    """A job was made, changed or removed, or it began or ended a run."""


@dataclass(frozen=True)
class Arrived:
    """The character has spoken first, for a job or of a memory."""

    scope: Scope
    chat: str
    message: str
    """Empty for a reminder that could wait no longer for its chat to be free."""
    text: str
    arrival: Arrival = "message"
    address: Address | None = None
