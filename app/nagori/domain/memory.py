"""What a character's memory is made of, and the changes that its ledger records."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property
from hashlib import blake2b
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from nagori.domain.chat import MAIN_UNIVERSE, OWNER, Message, Zoned, mark_of, new_id, now
from nagori.domain.i18n import N_

CATEGORIES = {
    "profile": N_("Profile"),
    "preference": N_("Preference"),
    "event": N_("Event"),
    "relation": N_("Relation"),
    "topic": N_("Topic"),
    "custom": N_("Custom"),
}

VIA = "remembered_by"
"""In an item's `extra`: the other AI tool that added it."""

Why = Literal["deleted", "forgotten", "merged", "expired", "weak", "outdated"]
"""The reasons for being in the trash."""


_LISTS = ("key_events", "remember_about_user")
"""The fields of an imported summary that say more than its text."""


def _listed(entry: object) -> str:
    parts = entry.values() if isinstance(entry, dict) else [entry]
    return " ".join(part for part in parts if isinstance(part, str))


class Origin(Struct, frozen=True, omit_defaults=True):
    """One wording of one message, which something was learned from."""

    chat: str
    message: str
    mark: Annotated[str, Meta(pattern="^[0-3][0-9a-f]{15}$")]
    """Branches can give one revision number to two texts, so this is what identifies it."""
    revision: int = 0

    @classmethod
    def of(cls, chat: str, message: Message) -> "Origin":
        return cls(chat, message.id, f"{mark_of(message):016x}", message.revision)


class Rules(Struct, frozen=True, omit_defaults=True):
    """When the model should do each of these to a table's rows."""

    insert: str = ""
    update: str = ""
    delete: str = ""


class Table(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Names and columns may hold `{{char}}` and `{{user}}`."""

    key: str
    """Never changes. Archiving finds its tables by the keys in `memory.places`."""
    number: int
    """What a model calls it."""
    name: str
    columns: dict[str, str]
    """Each column's name, by a key that outlasts renaming and moving it."""
    rules: Rules = Rules()
    enabled: bool = True
    extra: dict[str, Any] = {}


class Item(Struct, frozen=True, kw_only=True, omit_defaults=True, dict=True):
    """One thing remembered: a table's row, a fact or a summary."""

    id: str = field(default_factory=new_id)
    place: str
    """The table or the file that it is in. See `memory.places`."""
    day: date
    """The local day that it is about or was said on, whatever date the story has."""
    text: str = ""
    title: str = ""
    table: str = ""
    """For a row, its table's key, even after it is archived."""
    cells: dict[str, str] = {}
    category: str = ""
    subtype: str = ""
    weight: float = 1.0
    pinned: bool = False
    until: date | None = None
    """The last day on which it matters."""
    replaces: tuple[str, ...] = ()
    """The items that it corrects or sums up. They are history for as long as it counts."""
    basis: dict[str, str] = {}
    """For a summary, the `mark` that each item had when it was summed up."""
    quotes: tuple[Origin, ...] = ()
    """For a summary, the messages that its writer was shown."""
    extra: dict[str, Any] = {}
    """Fields from another app or a model, which its file gives back."""
    last_recalled: date | None = None
    recalled: int = 0
    trashed: Why | None = None
    origins: tuple[Origin, ...] = ()
    """The kept messages that taught it. They are worked out from the changes, not stored here."""

    @cached_property
    def words(self) -> str:
        """All that it says, on one line."""
        lists = (self.extra.get(name) for name in _LISTS)
        listed = (it for each in lists if isinstance(each, list) for it in each)
        said = (self.title, self.text, *self.cells.values(), *map(_listed, listed))
        return " · ".join(" ".join(part.split()) for part in said if part.strip())

    @cached_property
    def mark(self) -> str:
        return blake2b(self.words.encode(errors="replace"), digest_size=6).hexdigest()

    def strength(self, today: date) -> float:
        """Its weight, faded by the days since it was last recalled. A pin never fades."""
        idle = 0 if self.pinned else max(0, (today - (self.last_recalled or self.day)).days)
        return self.weight / (1 + 0.1 * idle)


class _Step(Struct, frozen=True, omit_defaults=True, tag=str.lower, tag_field="op"):
    pass


class Add(_Step, frozen=True):
    """Adding an id that is there already makes this change one more of its origins."""

    item: Item


class Edit(_Step, frozen=True):
    item: str
    cells: dict[str, str] | UnsetType = UNSET
    """Only those that change."""
    text: str | UnsetType = UNSET
    title: str | UnsetType = UNSET
    day: date | UnsetType = UNSET
    category: str | UnsetType = UNSET
    subtype: str | UnsetType = UNSET
    weight: float | UnsetType = UNSET
    pinned: bool | UnsetType = UNSET
    until: date | UnsetType | None = UNSET
    replaces: tuple[str, ...] | UnsetType = UNSET
    basis: dict[str, str] | UnsetType = UNSET
    quotes: tuple[Origin, ...] | UnsetType = UNSET
    extra: dict[str, Any] | UnsetType = UNSET
    last_recalled: date | UnsetType | None = UNSET


class Move(_Step, frozen=True):
    item: str
    place: str


class Finish(_Step, frozen=True):
    """File a task as done, for as long as the deletion or the wording that ended it counts."""

    item: str
    day: date
    mark: str = ""
    """The wording that says that it is done; empty if it ended by being deleted."""


class Trash(_Step, frozen=True):
    item: str
    why: Why = "deleted"
    along_with: str = ""
    """The forgotten item that this one repeats, and is restored with."""


class Restore(_Step, frozen=True):
    item: str


class Merge(_Step, frozen=True):
    """While both count, `item` is in the trash and `into` has its origins."""

    item: str
    into: str


class Touch(_Step, frozen=True):
    """These items were recalled."""

    items: tuple[str, ...]


class Define(_Step, frozen=True):
    tables: tuple[Table, ...]
    was: tuple[Table, ...] | None = None
    """Those that it was made from. Only the difference counts if they have changed since."""


class Withhold(_Step, frozen=True):
    """Keep a message out of recall."""

    origin: Origin


class Release(_Step, frozen=True):
    """Lift one `Withhold` of a message."""

    origin: Origin


class Forget(_Step, frozen=True):
    """Keep a message out of recall, and take back what it taught."""

    origin: Origin


class Erase(_Step, frozen=True):
    """These items were erased for good. No import or sync may bring them back."""

    items: tuple[str, ...]


class Read(_Step, frozen=True):
    """The messages with these marks have been searched for facts."""

    marks: tuple[str, ...]


class Close(_Step, frozen=True):
    """This day was ended."""

    day: date
    heard: int = 0
    """How many messages the user had sent on it by then."""


class Dream(_Step, frozen=True):
    """This day was distilled into the biography."""

    day: date
    heard: int = 0
    """How many messages the user had sent on it by then."""
    last: int = 0
    """The time of the last, in seconds."""


class Undo(_Step, frozen=True):
    change: str


class Redo(_Step, frozen=True):
    change: str


ItemStep = Edit | Move | Finish | Trash | Restore | Merge
Step = (
    Add
    | ItemStep
    | Touch
    | Define
    | Withhold
    | Release
    | Forget
    | Erase
    | Read
    | Close
    | Dream
    | Undo
    | Redo
)


class Refusal(Struct, frozen=True):
    call: str
    cause: str
    """In English, for the model. `_` translates it for the user."""


class Change(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One line of the ledger, so it happens wholly or not at all."""

    id: str = field(default_factory=new_id)
    at: Zoned = field(default_factory=now)
    by: str
    """One of `AUTHORS`, or a memory preset's id."""
    universe: str = MAIN_UNIVERSE
    audience: str = OWNER
    sources: tuple[Origin, ...] = ()
    """It counts only while all of these are kept."""
    steps: tuple[Step, ...] = ()
    refused: tuple[Refusal, ...] = ()
    note: str = ""
    """What a model reported, or the name of a file."""
    instead_of: str = ""
    """The change of an earlier wording of the same reply, whose place in the order it takes."""

    @property
    def slot(self) -> str:
        """What `Undo` names, so that editing a reply does not bring back what was undone."""
        return self.instead_of or self.id

    def added(self) -> Iterator[Item]:
        return (step.item for step in self.steps if isinstance(step, Add))


AUTHORS = {
    "reply": N_("A reply"),
    "user": N_("You"),
    "facts": N_("Fact finding"),
    "recall": N_("Recall"),
    "tidy": N_("Tidy-up"),
    "day": N_("End today"),
    "echoes": N_("Echoes"),
    "journal": N_("Journal"),
    "biography": N_("Dreaming"),
    "file": N_("An edited file"),
    "import": N_("An import"),
    "sync": N_("A sync"),
    "rollback": N_("A rollback"),
    "move": N_("A moved chat"),
    "project": N_("A new project"),
    "instruction": N_("Your instruction"),
}


class Sheet(Struct, frozen=True):
    """A table with its rows as plain text, for whatever only reads it."""

    table: Table
    rows: tuple[tuple[str, ...], ...]
