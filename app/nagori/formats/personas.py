"""Personas: SillyTavern's backup, in both directions, and Risu's picture."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from nagori.domain.i18n import _
from nagori.domain.people import Persona
from nagori.formats.book_entry import ROLES
from nagori.formats.faults import FileFault, check_count
from nagori.formats.loose import as_name, as_object, as_text, fingerprint
from nagori.formats.shapes import Fields, conform, one_of, whole

MAX_PERSONAS = 10_000
AVATAR = "avatar"
"""In `Persona.extra`, the file name that SillyTavern knows a persona by."""

_POSITIONS: dict[int | None, int] = {0: 0, 1: 0, 2: 2, 3: 3, 4: 4, 9: 9}
"""SillyTavern has dropped place 1, after the character, and reads it as 0."""
_DEFAULTS = {"description": "", "position": 0, "depth": 2, "role": 0, "lorebook": ""}
_COERCIONS = {
    "description": as_text,
    "position": lambda value: _POSITIONS.get(whole(value)),
    "depth": whole,
    "role": one_of(range(len(ROLES)), ROLES),
    "lorebook": as_text,
}


class PersonaFile(Struct, frozen=True):
    name: str
    personas: tuple[Persona, ...]
    """Each with an id that the same file gives again."""
    default: str = ""
    """The id of the one that was in use."""
    warnings: tuple[str, ...] = ()

    @property
    def counts(self) -> dict[str, int]:
        return {"personas": len(self.personas)}


def is_backup(document: Any) -> bool:
    fields = as_object(document)
    return "persona_descriptions" in fields or isinstance(fields.get("personas"), dict)


def read_backup(document: Fields, name: str) -> PersonaFile:
    names, details = as_object(document.get("personas")), document.get("persona_descriptions")
    check_count(len(names), MAX_PERSONAS)
    if not names:
        raise FileFault(_("It is a persona file, but holds no persona."))
    personas = {
        avatar: _persona(as_name(called) or avatar, as_object(details).get(avatar), avatar)
        for avatar, called in names.items()
    }
    default = personas.get(as_text(document.get("default_persona")))
    return PersonaFile(name, tuple(personas.values()), default.id if default else "")


def read_risu_persona(document: Fields, fallback_name: str) -> PersonaFile:
    if not document.keys() & {"name", "personaPrompt"}:
        raise FileFault(_("It is a persona file, but holds no persona."))
    details = dict(document)
    name = as_name(details.pop("name", None)) or fallback_name
    details["description"] = details.pop("personaPrompt", "")
    warning = _("Personas have no portraits in Nagori, so the picture was left out.")
    return PersonaFile(name, (_persona(name, details, ""),), warnings=(warning,))


def write_backup(personas: Sequence[Persona], default: str) -> Fields:
    backup: Fields = {"personas": {}, "persona_descriptions": {}, "default_persona": None}
    for persona in personas:
        details = dict(persona.extra)
        avatar = as_text(details.pop(AVATAR, None))
        if not avatar or avatar in backup["personas"]:
            avatar = f"{persona.id}.png"
        backup["personas"][avatar] = persona.name
        known = {name: getattr(persona, name) for name in _DEFAULTS if name != "lorebook"}
        backup["persona_descriptions"][avatar] = details | known | {"lorebook": persona.book}
        if persona.id == default:
            backup["default_persona"] = avatar
    return backup


def _persona(name: str, details: Any, avatar: str) -> Persona:
    stated = details if isinstance(details, dict) else {"description": details}
    extra = conform(stated, _COERCIONS, _DEFAULTS) | ({AVATAR: avatar} if avatar else {})
    known: Fields = {field: extra.pop(field) for field in _DEFAULTS}
    name = name.strip() or _("User")
    persona_id = fingerprint([name, avatar, known])
    return Persona(persona_id, name, book=known.pop("lorebook"), extra=extra, **known)
