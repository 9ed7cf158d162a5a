"""All that goes from a home into a brain, at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING

from nagori.domain.chat import Scope, now
from nagori.domain.memory import Change
from nagori.domain.people import Card, Persona
from nagori.formats.brain.secrets import redacted
from nagori.formats.brain.soul import Soul
from nagori.memory.state import Memory
from nagori.recall.masking import mask_secrets

if TYPE_CHECKING:
    from nagori.companion.companion import Companion


@dataclass(frozen=True)
class Belongings:
    memory: Memory
    changes: Sequence[Change]
    """Every one that was made, whether or not it counts."""
    card: Card
    persona: Persona
    pages: Mapping[str, bytes]
    """The hand-offs."""
    at: datetime

    @classmethod
    async def of(cls, companion: "Companion", scope: Scope) -> "Belongings":
        pages = await pages_of(companion, scope)
        memory, history = (
            await companion.memories.of(scope),
            await companion.memories.history(scope),
        )
        card = companion.characters[scope.character].card
        persona = companion.personas.with_character(scope.character)
        return cls(memory, tuple(history.changes), card, persona, pages, now())

    @property
    def today(self) -> date:
        return self.at.date()

    @property
    def owner(self) -> Soul:
        if not self.persona.id:
            return Soul()
        about = redacted(mask_secrets(self.persona.description)).replace("\r\n", "\n").strip()
        name = " ".join(redacted(self.persona.name).split())
        return Soul(name, {"description": about} if about else {})


async def pages_of(companion: "Companion", scope: Scope) -> dict[str, bytes]:
    pages = await companion.handoffs.carried.pages(scope)
    return {path: page.encode() for path, page in pages.items()}
