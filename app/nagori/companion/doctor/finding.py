"""What one check found."""

from typing import Literal

from msgspec import Struct

from nagori.domain.i18n import N_

State = Literal["ok", "warning", "fault"]
Area = Literal["data", "display", "fonts", "audio", "models", "git", "sources"]

AREAS: dict[Area, str] = {
    "data": N_("Data folder"),
    "display": N_("Display"),
    "fonts": N_("Fonts"),
    "audio": N_("Audio"),
    "models": N_("Models"),
    "git": N_("Git"),
    "sources": N_("Sources"),
}
STATES: dict[State, str] = {"ok": N_("Fine"), "warning": N_("Warning"), "fault": N_("Broken")}


class Finding(Struct, frozen=True):
    area: Area
    state: State
    code: str
    """Names the case, the same in every language. Reports hold this, and not the sentences."""
    text: str
    mend: str = ""
