"""How a character appears as the desktop pet."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

Look = Literal["auto", "mascot", "pictures", "live2d"]


class Reaction(Struct, frozen=True, omit_defaults=True):
    """What a cue does. Either part may be empty."""

    expression: str = ""
    motion: str = ""


class Outfit(Struct, frozen=True, omit_defaults=True):
    """The user's choices. They are no part of the card, so no card can name a file here."""

    look: Look = "auto"
    """With `auto`, the card's expression pictures if it has any, or else the mascot."""
    pictures: str = ""
    """The folder of an image pack."""
    model: str = ""
    """A Live2D model's JSON file."""
    cues: dict[str, Reaction] = {}
    """Only those that the user mapped; the rest are matched by name."""
    model_cues: dict[str, Reaction] = {}
    """The same for the Live2D model. Pictures stand beside the chat while it is the pet."""
    touches: dict[str, str] = {}
    """The message that touching each area sends."""

    @property
    def _has_model_on(self) -> bool:
        return self.look == "live2d" and bool(self.model)

    @property
    def pet_cues(self) -> dict[str, Reaction]:
        return self.model_cues if self._has_model_on else self.cues

    def with_pet_cues(self, cues: dict[str, Reaction]) -> "Outfit":
        return replace(self, model_cues=cues) if self._has_model_on else replace(self, cues=cues)
