"""What has been cleaned out of a chat's context. Cleaning only hides, so all of it can return."""

from collections.abc import Mapping, Set
from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

TAG = "contextClean"
SUMMARY = "summary"
"""The origin of the summary's piece, and the id of the memory preset that writes it."""
USER = ""
"""Who cleaned, when it was not a reply."""
STANDING = frozenset(
    {"boundaries", "preset", "character", "persona", "chat", "tools", "screen", "cleanup", SUMMARY}
)
"""The origins whose text no cleaning of injections reaches."""

KEPT_SUMMARIES = 8
"""When the newest is withheld, an older one may still be true."""
KEPT_NOTICES = 12

Sort = Literal["message", "file", "injection", "thinking", "tags", "call", "result"]


def key_of(sort: Sort, *names: object) -> str:
    """Names one thing that can be hidden, as in `file:<message>:<file>`."""
    return ":".join((sort, *map(str, names)))


class _Record(Struct, frozen=True, omit_defaults=True, tag_field="op"):
    pass


class Cleaning(_Record, frozen=True, tag="clean"):
    keys: tuple[str, ...]
    by: str = USER
    """The id of the reply that asked for it. It then counts only while that reply is kept."""
    floor: str = ""
    """The oldest message in the context then. Older ones would only fill the room again."""
    left: int = 100
    """How full it left the context, in percent. Notices above that will be given again."""


class Uncleaning(_Record, frozen=True, tag="unclean"):
    keys: tuple[str, ...]


class Told(_Record, frozen=True, tag="told"):
    """The prompt of the reply `by` said that the context was this many percent full."""

    level: int
    by: str


class Summary(_Record, frozen=True, tag="summary"):
    """Stands in for the messages up to `through`. One without text puts all summaries away."""

    text: str = ""
    since: str = ""
    through: str = ""
    seal: int = 0
    """A checksum of those messages as they were."""
    left_out: tuple[str, ...] = ()
    """Those that had been forgotten already."""


UpkeepRecord = Cleaning | Uncleaning | Told | Summary


class Upkeep(Struct, frozen=True, dict=True):
    """What these records of one log come to, on whichever path."""

    cleanings: tuple[Cleaning, ...] = ()
    told: tuple[Told, ...] = ()
    summaries: tuple[Summary, ...] = ()

    def after(self, record: UpkeepRecord) -> "Upkeep":
        match record:
            case Cleaning():
                told = tuple(it for it in self.told if it.level <= record.left)
                return replace(self, cleanings=(*self.cleanings, record), told=told)
            case Uncleaning():
                return replace(self, cleanings=self._without(set(record.keys)))
            case Told():
                return replace(self, told=(*self.told, record)[-KEPT_NOTICES:])
            case Summary():
                return replace(self, summaries=self._with(record) if record.text else ())

    def _with(self, summary: Summary) -> tuple[Summary, ...]:
        """The last one from before the summary began anew is kept too, for the user to add back."""
        held = (*(it for it in self.summaries if it.seal != summary.seal), summary)
        newest = held[-KEPT_SUMMARIES:]
        earlier = [it for it in held if it.since != summary.since][-1:]
        return (*(it for it in earlier if it not in newest), *newest)

    def _without(self, keys: Set[str]) -> tuple[Cleaning, ...]:
        rests = ((it, tuple(key for key in it.keys if key not in keys)) for it in self.cleanings)
        return tuple(replace(cleaning, keys=rest) for cleaning, rest in rests if rest)

    @property
    def records(self) -> tuple[UpkeepRecord, ...]:
        """The fewest that give this again."""
        return (*self.cleanings, *self.told, *self.summaries)

    @cached_property
    def holders(self) -> Mapping[str, tuple[str, ...]]:
        """Who has hidden each key."""
        holders: dict[str, tuple[str, ...]] = {}
        for cleaning in self.cleanings:
            holders |= {key: (*holders.get(key, ()), cleaning.by) for key in cleaning.keys}
        return holders


class Cleaned(Struct, frozen=True):
    """What is hidden from one prompt. It never changes, so any thread may read it."""

    holders: Mapping[str, tuple[str, ...]] = {}
    counting: Set[str] = frozenset()
    """The user, and the replies that are kept."""
    floor: int = 0
    """No message before this position is sent."""
    summary: Summary | None = None

    def __contains__(self, key: str) -> bool:
        return self.hider(key) is not None

    def hider(self, key: str) -> str | None:
        return next((by for by in self.holders.get(key, ()) if by in self.counting), None)

    def hides_origin(self, origin: str) -> bool:
        return origin not in STANDING and key_of("injection", origin) in self
