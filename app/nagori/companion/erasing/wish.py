"""What the user asks to have erased."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _

FEWEST_CHARACTERS, MOST_CHARACTERS = 2, 500


@dataclass(frozen=True)
class Wish:
    character: str = ""
    """Whose chats and memories are searched; by default everyone's."""
    messages: tuple[str, ...] = ()
    items: tuple[str, ...] = ()
    words: str = ""
    """Every message and memory that holds them goes."""
    deleted: tuple[tuple[str, str], ...] = ()
    """Messages in the trash, each after its chat. One that another chat has stays there."""
    chats: tuple[str, ...] = ()
    parcels: tuple[str, ...] = ()
    """Folders of the trash, by name."""
    with_replies: bool = True
    """The replies to an erased message of the user's go too, since they repeat it."""
    with_sources: bool = True
    """The messages that `items` were learned from go too."""
    spared: frozenset[str] = frozenset()
    """The ids of the losses that the user has switched off."""

    def __post_init__(self) -> None:
        if self.words and not FEWEST_CHARACTERS <= len(folded(self.words)) <= MOST_CHARACTERS:
            raise NagoriError(_("Give from 2 to 500 characters to look for."))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Numbers and unspaced scripts may be spaced anyhow. "Ann" is not found in "planning"."""
        sought = folded(self.words)
        parts = ["(?<![a-z])" * _is_letter(sought[0]) + re.escape(sought[0])]
        for before, this in pairwise(sought):
            is_joined = _is_letter(before) and _is_letter(this)
            parts += [" ?" * (not is_joined) + re.escape(this)] if this != " " else []
        return re.compile("".join(parts))

    def is_in(self, *values: object) -> bool:
        """Whether any text in this JSON holds the words."""
        return bool(self.words) and any(self.pattern.search(folded(it)) for it in texts_in(values))

    def __or__(self, other: "Wish") -> "Wish":
        """For several things in the trash."""
        return Wish(
            deleted=self.deleted + other.deleted,
            chats=self.chats + other.chats,
            parcels=self.parcels + other.parcels,
            with_replies=False,
        )


def _is_letter(character: str) -> bool:
    return "a" <= character <= "z"


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)
