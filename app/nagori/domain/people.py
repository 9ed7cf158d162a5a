"""Who talks: characters, and the user's personas."""

from pathlib import Path

from msgspec import Struct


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


class Character(Struct, frozen=True):
    id: str
    card: Card
    portrait: Path | None = None

    @property
    def name(self) -> str:
        return self.card.name


class Persona(Struct, frozen=True):
    """Who the user is in a chat."""

    id: str
    name: str
    description: str = ""
