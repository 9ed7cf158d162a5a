"""What the user asks to have erased."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _

FEWEST_CHARACTERS, MOST_CHARACTERS = 2, 500


@dataclass(frozen=True)
class Wish:
    character: str = ""
    """Whose chats and memories are searched; by default everyone's."""
    messages: tuple[str, ...] = ()
    items: tuple[str, ...] = ()
    chats: tuple[str, ...] = ()
    parcels: tuple[str, ...] = ()
    """Folders of the trash, by name."""
    words: str = ""
    """Every message and memory that holds them goes."""
    with_replies: bool = True
    """The replies to an erased message of the user's go too, since they repeat it."""
    with_sources: bool = True
    """The messages that `items` were learned from go too."""

    def __post_init__(self) -> None:
        if self.words and not FEWEST_CHARACTERS <= len(self.sought) <= MOST_CHARACTERS:
            raise NagoriError(_("Give from 2 to 500 characters to look for."))

    @cached_property
    def sought(self) -> str:
        return folded(self.words)

    def is_in(self, *values: object) -> bool:
        """Whether any text in this JSON holds the words."""
        return bool(self.words) and any(self.sought in folded(it) for it in texts_in(values))

    def __or__(self, other: "Wish") -> "Wish":
        """For several things in the trash."""
        messages, parcels = self.messages + other.messages, self.parcels + other.parcels
        chats = self.chats + other.chats
        return Wish(messages=messages, chats=chats, parcels=parcels, with_replies=False)


def folded(text: str) -> str:
    """Letter case, character width and spacing make no difference."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)
