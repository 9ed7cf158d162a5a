"""What to call each member, so that no name can pass for another's or for a line of its own."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from nagori.domain.chat import Message
from nagori.domain.memory import Item
from nagori.memory.groups.filing import NAME, member_of, writer_of

LONGEST_NAME = 32
NAMELESS = "Someone"

_SYNTAX = re.compile(r"[:#@\[\]{}<>\"`*|]")
_SUFFIX = re.compile(r"#\w+$")


def plain_name(written: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFKC", written).split())
    seen = "".join(it for it in spaced if not unicodedata.category(it).startswith("C"))
    return " ".join(_SYNTAX.sub(" ", seen).split())[:LONGEST_NAME].strip() or NAMELESS


def _whole(pattern: str) -> str:
    return rf"(?<![A-Za-z0-9])(?:{pattern})(?![A-Za-z0-9]|#\w)"


class Roster:
    """A name belongs to whoever had it first. A namesake gets the end of their id, as Ana#4821."""

    def __init__(
        self, items: Iterable[Item], messages: Iterable[Message], reserved: Iterable[str] = ()
    ) -> None:
        self.labels: dict[str, str] = {}
        """By id."""
        self._holders = {name.casefold(): "" for name in reserved}
        called = [(member_of(it), _SUFFIX.sub("", str(it.extra.get(NAME, "")))) for it in items]
        called += [(writer_of(it), it.speaker) for it in messages]
        latest = {member: name for member, name in called if member and name}
        for member, name in called:
            if member not in self.labels and latest.get(member) == name:
                self.enrol(member, name)

    def enrol(self, member: str, written: str) -> str:
        if member not in self.labels:
            bare = written.removesuffix(f"#{member}").removesuffix(f"#{member[-4:]}")
            name = plain_name(bare)
            # A message that was stored under a namesake's label keeps it.
            options = (name, f"{name}#{member[-4:]}")[bare != written :]
            free = (it for it in options if self._holders.get(it.casefold(), member) == member)
            self.labels[member] = label = next(free, f"{name}#{member}")
            self._holders[label.casefold()] = member
            vars(self).pop("_pattern", None)
        return self.labels[member]

    def follow(self, member: str, written: str) -> str:
        """Under a new name, if they have taken one. The old one stays theirs."""
        if self.labels.get(member, "").partition("#")[0] != plain_name(written):
            self.labels.pop(member, None)
        return self.enrol(member, plain_name(written))

    def label(self, member: str) -> str:
        return self.labels.get(member) or f"{NAMELESS}#{member[-4:]}"

    @cached_property
    def _pattern(self) -> tuple[list[str], re.Pattern[str]]:
        members = sorted(self.labels, key=lambda it: len(self.labels[it]), reverse=True)
        listed = "|".join(f"({re.escape(self.labels[it])})" for it in members)
        return members, re.compile(_whole(listed or "(?!)"), re.IGNORECASE)

    def named_in(self, text: str) -> list[str]:
        """Their ids, in order."""
        members, pattern = self._pattern
        named = (members[(found.lastindex or 1) - 1] for found in pattern.finditer(text))
        return list(dict.fromkeys(named))

    def owns_in(self, text: str, member: str) -> bool:
        """Whether it speaks of somebody or something as theirs."""
        name = _whole(re.escape(self.label(member)))
        return bool(re.search(rf"{name}\s?(?:['’]s|的|(?:さん)?の)", text, re.IGNORECASE))

    def words_of(self, item: Item) -> str:
        """With its member under today's name."""
        member, was = member_of(item), str(item.extra.get(NAME, ""))
        return renamed(item.words, was, self.label(member)) if member and was else item.words


def renamed(text: str, old: str, new: str) -> str:
    return re.sub(_whole(re.escape(old)), lambda _found: new, text, count=1, flags=re.IGNORECASE)
