"""Jobs that wait for their time: reminders, and tasks that the character carries out."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from nagori.domain.chat import MAIN_UNIVERSE, Zoned, new_id
from nagori.domain.i18n import N_
from nagori.domain.settings import Setting

Kind = Literal["reminder", "task"]
Arrival = Literal["message", "notification", "pet"]
Outcome = Literal["done", "plain", "denied", "stopped", "failed"]

KINDS = {"reminder": N_("Reminder"), "task": N_("Task")}
ARRIVALS = {
    "message": N_("As a message"),
    "notification": N_("As a notification"),
    "pet": N_("From the pet"),
}
OUTCOMES = {
    "done": N_("Done"),
    "plain": N_("Delivered without a model"),
    "denied": N_("Done, except for what needed your approval"),
    "stopped": N_("Stopped"),
    "failed": N_("Failed"),
}
LONGEST_INTERVAL = 366 * 24 * 60
"""In minutes."""

NUDGES = Setting(
    "schedules.nudges",
    N_("Bring up open tasks and anniversaries"),
    False,
    N_("The character may speak first about one that is in memory, and only once about each."),
)
NUDGES_A_DAY = Setting("schedules.nudges_a_day", N_("At most, each day"), 1, bounds=(1, 5))
QUIET_FROM = Setting("schedules.quiet_from", N_("Quiet from (hour)"), 22, bounds=(0, 23))
QUIET_UNTIL = Setting("schedules.quiet_until", N_("Quiet until (hour)"), 9, bounds=(0, 23))


class _Timing(Struct, frozen=True, tag=str.lower):
    pass


class Once(_Timing, frozen=True):
    at: Zoned


class Every(_Timing, frozen=True):
    """Whole days keep to the clock on the wall. Any other interval counts time that has passed."""

    minutes: Annotated[int, Meta(ge=1, le=LONGEST_INTERVAL)]
    start: Zoned
    """The first run is one interval after it."""


class Cron(_Timing, frozen=True):
    """Follows the clock on the wall, in whichever zone the computer is."""

    expression: str


Timing = Once | Every | Cron


class Said(Struct, frozen=True):
    chat: str
    reply: str


class Address(Struct, frozen=True):
    """Where the owner wrote to a bot."""

    platform: str
    channel: str
    is_direct: bool
    author: str = ""
    topic: str = ""
    """In a Telegram forum."""


class Run(Struct, frozen=True, omit_defaults=True):
    at: Zoned
    outcome: Outcome
    chat: str = ""
    message: str = ""
    is_late: bool = False
    cause: str = ""


class Job(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str = field(default_factory=new_id)
    text: str
    kind: Kind = "reminder"
    timing: Timing
    character: str
    universe: str = MAIN_UNIVERSE
    chat: str = ""
    """Without it, or once it is deleted, the character's latest chat serves."""
    arrival: Arrival = "message"
    address: Address | None = None
    since: Zoned
    """When it was made, retimed or resumed. No repeat before that is owed."""
    served: Zoned | None = None
    """Every time up to this one has had its run."""
    last: Run | None = None
    paused: bool = False
    unapproved: bool = False
    made_by: Said | None = None
    cancelled_by: Said | None = None
    void: bool = False
    """The reply that made it is not kept, or the one that cancelled it is."""

    @property
    def has_ended(self) -> bool:
        timing = self.timing
        return isinstance(timing, Once) and self.served is not None and self.served >= timing.at

    @property
    def is_standing(self) -> bool:
        return not (self.void or self.has_ended)

    @property
    def is_active(self) -> bool:
        return self.is_standing and not (self.paused or self.unapproved)
