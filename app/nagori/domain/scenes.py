"""Who is in a scene, and who speaks next."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal
from unicodedata import normalize

from msgspec import Struct
from msgspec.structs import replace

Presence = Literal["here", "muted", "away", "gone"]
"""One who is muted still hears. One who is gone was taken out, and keeps what they witnessed."""
Order = Literal["mention", "turn", "pick"]

MOST_MEMBERS = 32

_EVERYONE = re.compile(
    r"\b(?:everyone|everybody|(?:all|both|each) of you|you (?:all|both|two|three))\b|@all\b"
    r"|大家|各位|你们|你們|みんな|皆さん|みなさん|(?:二人|ふたり)とも"
)
_NO_NAMES = frozenset(("the", "of", "and", "von", "van", "mr", "mrs", "ms", "miss", "dr", "sir"))
_SPACED = "0-9a-z\u00c0-\u024f\u0370-\u052f"
_KATAKANA = "\u30a1-\u30fa\u30fc"


class Member(Struct, frozen=True):
    id: str
    presence: Presence = "here"


class Cast(Struct, frozen=True):
    members: tuple[Member, ...] = ()
    """All who ever joined, in their order of speaking."""
    order: Order = "mention"

    def _who_are(self, *presences: Presence) -> tuple[str, ...]:
        return tuple(member.id for member in self.members if member.presence in presences)

    @property
    def ever(self) -> tuple[str, ...]:
        return tuple(member.id for member in self.members)

    @property
    def current(self) -> tuple[str, ...]:
        return self._who_are("here", "muted", "away")

    @property
    def hearing(self) -> tuple[str, ...]:
        return self._who_are("here", "muted")

    @property
    def speaking(self) -> tuple[str, ...]:
        return self._who_are("here")

    def presence_of(self, member_id: str) -> Presence:
        return next((it.presence for it in self.members if it.id == member_id), "gone")

    def placing(self, member_id: str, presence: Presence) -> "Cast":
        placed = {it.id: it for it in (*self.members, Member(member_id, presence))}
        return replace(self, members=tuple(placed.values()))

    def made_of(self, ids: Sequence[str]) -> "Cast":
        """With just these members, in this order."""
        kept = (Member(id, self.presence_of(id) if id in self.current else "here") for id in ids)
        gone = (Member(id, "gone") for id in self.ever if id not in ids)
        return replace(self, members=(*kept, *gone))


def calls_everyone(text: str) -> bool:
    return bool(_EVERYONE.search(_folded(text)))


def mentioned(text: str, names: Mapping[str, Iterable[str]]) -> list[str]:
    """The ids of those whom `text` calls by one of their `names`, in the order called."""
    owners: dict[str, set[str]] = {}
    for id, own in names.items():
        for part in {part for name in own for part in _parts_of(name)}:
            owners.setdefault(part, set()).add(id)
    # A whole name outranks the same word in another's; a shared family name calls nobody.
    called = {part: id for part, (id, *others) in owners.items() if not others}
    called |= {_folded(name): id for id, own in names.items() for name in own if name.strip()}
    if not called:
        return []
    pattern = "|".join(map(_standing_alone, sorted(called, key=len, reverse=True)))
    return list(dict.fromkeys(called[name] for name in re.findall(pattern, _folded(text))))


def _folded(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().split())


def _parts_of(name: str) -> list[str]:
    parts = re.findall(r"\w+", _folded(name))
    return [part for part in parts if len(part) > 1 and part not in _NO_NAMES]


def _standing_alone(name: str) -> str:
    """Ann is not in "planning", nor レイ in プレイ, while 小雪 needs no space around it."""
    pattern = re.escape(name)
    for script in (f"[{_SPACED}]", f"[{_KATAKANA}]"):
        before = f"(?<!{script})" * bool(re.match(script, name[0]))
        pattern = before + pattern + f"(?!{script})" * bool(re.match(script, name[-1]))
    return pattern
