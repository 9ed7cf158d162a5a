"""One entry of a world book, in SillyTavern's standalone shape and in a card's."""

import re
from typing import Any

from nagori.domain.lore import CharacterFilter, Condition, Entry, Logic, Position
from nagori.formats.loose import as_flag, as_list, as_object, as_text
from nagori.formats.shapes import (
    Fields,
    amount,
    by_default,
    conform,
    defaults_of,
    one_of,
    rename,
    shaped,
    whole,
)

ROLES = {"system": 0, "user": 1, "assistant": 2}

_POSITIONS = {"before_char": 0, "after_char": 1}
_KEY = re.compile(r"\s*(/(?:\\.|[^/\\]){1,2000}/[a-z]*(?=\s*(?:,|$))|[^,]+)")
_CARD_NAMES = {"keys": "key", "secondary_keys": "keysecondary", "insertion_order": "order"}
_SAME_NAMES = (
    *("position", "selectiveLogic", "depth", "role", "probability", "useProbability", "group"),
    *("vectorized", "triggers", "sticky", "cooldown", "delay", "condition"),
)
_SNAKE_NAMES = (
    *("groupOverride", "groupWeight", "excludeRecursion", "preventRecursion", "ignoreBudget"),
    *("delayUntilRecursion", "scanDepth", "caseSensitive", "matchWholeWords", "useGroupScoring"),
    *("automationId", "outletName", "displayIndex", "characterFilter", "matchScenario"),
    *("matchPersonaDescription", "matchCharacterDescription", "matchCharacterPersonality"),
    *("matchCharacterDepthPrompt", "matchCreatorNotes"),
)
EXTENSION_NAMES = {name: name for name in _SAME_NAMES} | {
    name: re.sub("([A-Z])", r"_\1", name).lower() for name in _SNAKE_NAMES
}
"""The standalone fields that a card keeps in an entry's `extensions`, and their names there."""


def keys_of(value: Any) -> list[str]:
    """Keys without blanks or repeats. In one text they are parted by commas outside a regex."""
    listed = [key.strip() for key in _KEY.findall(value)] if isinstance(value, str) else value
    return list(dict.fromkeys(key for key in map(as_text, as_list(listed)) if key.strip()))


def _level(value: Any) -> bool | int:
    level = None if isinstance(value, bool) else whole(value)
    return as_flag(value) if level is None else level


_DEFAULTS = {
    name: value
    for name, value in defaults_of(Entry(uid=0)).items()
    if name not in ("uid", "condition", "characterFilter")
}
_COERCIONS = by_default(_DEFAULTS) | {
    **dict.fromkeys(("key", "keysecondary", "triggers"), keys_of),
    **dict.fromkeys(("order", "probability", "groupWeight"), amount),
    **dict.fromkeys(("sticky", "cooldown", "delay", "scanDepth"), whole),
    **dict.fromkeys(("useGroupScoring", "caseSensitive", "matchWholeWords"), as_flag),
    "position": one_of(Position, _POSITIONS),
    "selectiveLogic": one_of(Logic),
    "role": one_of(range(len(ROLES)), ROLES),
    "delayUntilRecursion": _level,
    "condition": shaped(Condition),
    "characterFilter": shaped(CharacterFilter),
    "extensions": lambda value: value if value and isinstance(value, dict) else None,
}


def complete(entry: Fields) -> Fields:
    """A standalone entry with every field present and of its type, all but `uid`."""
    return conform(entry, _COERCIONS, _DEFAULTS)


def from_list(entry: Fields) -> Fields:
    """An entry named as in a card, or in camel case as other apps list them."""
    fields = dict(entry)
    rename(fields, {"secondaryKeys": "secondary_keys", "insertionOrder": "insertion_order"})
    # Some sites write both sets of names, and SillyTavern then reads the card's.
    stated = {new: fields.pop(old, None) for old, new in _CARD_NAMES.items()}
    if (enabled := fields.pop("enabled", None)) not in (None, ""):
        stated["disable"] = not as_flag(enabled)
    if fields.get("id") is not None and fields["id"] != "":
        number = whole(fields["id"])
        stated["sourceId" if number is None else "uid"] = fields["id"] if number is None else number
    fields.pop("id", None)
    if isinstance(fields.get("extensions"), dict):
        extensions = fields["extensions"] = dict(fields["extensions"])
        stated |= {name: extensions.pop(there, None) for name, there in EXTENSION_NAMES.items()}
    fields |= {name: value for name, value in stated.items() if value is not None}
    return {"selective": False, "position": Position.AFTER_CHARACTER.value} | fields


def from_card(entry: Fields) -> Fields:
    """A card's entry. As in SillyTavern, the finer settings count only inside `extensions`."""
    stray = {name: entry[name] for name in EXTENSION_NAMES if name in entry}
    side = "before_char" if stray.pop("position", None) == "before_char" else "after_char"
    kept = {name: value for name, value in entry.items() if name not in stray}
    fields = complete(from_list(kept | {"position": side}))
    ignored = {
        name: value for name, value in stray.items() if value not in (None, fields.get(name))
    }
    return fields | {f"unread_{name}": value for name, value in ignored.items()}


def to_card(entry: Fields) -> Fields:
    """A complete standalone entry as a card holds it."""
    fields = dict(entry)
    finer = {there: fields.pop(name) for name, there in EXTENSION_NAMES.items() if name in fields}
    named = {there: fields.pop(name) for there, name in _CARD_NAMES.items()}
    named |= {
        "id": fields.pop("uid"),
        "enabled": not fields.pop("disable"),
        "position": "after_char" if finer["position"] else "before_char",
        "extensions": as_object(fields.get("extensions")) | finer,
    }
    return fields | named
