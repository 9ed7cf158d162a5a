"""Who talks: characters, and the user's personas."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from nagori.domain.scenes import Cast

NotePlace = Literal["instead", "before", "after", "nowhere"]

MOST_TAGS, LONGEST_TAG = 200, 80


def tidy_tags(tags: Iterable[str]) -> tuple[str, ...]:
    """Each on one line, and once whatever its letter case."""
    kept: dict[str, str] = {}
    for tag in filter(None, (" ".join(it.split())[:LONGEST_TAG] for it in tags)):
        kept.setdefault(tag.casefold(), tag)
    return tuple(kept.values())[:MOST_TAGS]


class Card(Struct, frozen=True, kw_only=True):
    """The fields that Nagori reads from the `data` of a V3 character card."""

    name: str
    nickname: str = ""
    description: str = ""
    personality: str = ""
    scenario: str = ""
    first_mes: str = ""
    alternate_greetings: tuple[str, ...] = ()
    mes_example: str = ""
    system_prompt: str = ""
    post_history_instructions: str = ""
    creator_notes: str = ""
    character_version: str = ""

    @property
    def spoken_name(self) -> str:
        return self.nickname or self.name


class Links(Struct, frozen=True):
    """What the user decided about a character. It is no part of the card, so no card can set it."""

    books: tuple[str, ...] = ()
    """The ids of world books besides the card's own."""
    freed: bool = False
    """Scripts inside the HTML of its messages may run."""
    note: str = ""
    """An author's note for every chat with her."""
    note_place: NotePlace = "before"
    """Where it stands, against the chat's own note."""
    tags: tuple[str, ...] | None = None
    """Once there are any, even none, they stand in place of the card's."""
    favourite: bool = False
    persona: str = ""
    """The id of the persona that the user is with her, if not the usual one."""
    cast: Cast | None = None
    """With one, this is no person but a scene, in whose chats its members speak."""


class Character(Struct, frozen=True):
    id: str
    card: Card
    portrait: Path | None = None
    links: Links = Links()
    card_tags: tuple[str, ...] = ()

    @property
    def tags(self) -> tuple[str, ...]:
        return self.card_tags if self.links.tags is None else self.links.tags

    @property
    def name(self) -> str:
        return self.card.name

    @property
    def cast(self) -> Cast | None:
        return self.links.cast

    @property
    def is_scene(self) -> bool:
        return self.cast is not None


class Persona(Struct, frozen=True):
    """Who the user is in a chat."""

    id: str
    name: str
    description: str = ""
    position: int = 0
    """0 at the preset's marker, 2 over the author's note, 3 under it, 4 at `depth`, 9 nowhere."""
    depth: int = 2
    role: int = 0
    book: str = ""
    """The name of a world book that is on while this persona is."""
    extra: dict[str, Any] = {}
    """Fields from another app that an export gives back."""
