"""Character cards of every version, brought to V3."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from nagori.domain.i18n import _
from nagori.formats.assets import Asset, Source, gather
from nagori.formats.books import check_entries
from nagori.formats.faults import FileFault
from nagori.formats.loose import (
    as_list,
    as_name,
    as_number,
    as_object,
    as_text,
    fingerprint,
    parse_bytes,
)
from nagori.formats.regex import risu_warnings, stored_scripts

_TEXTS = (
    *("name", "description", "personality", "scenario", "first_mes", "mes_example"),
    *("creator_notes", "system_prompt", "post_history_instructions"),
    *("creator", "character_version"),
)
_GREETINGS = ("alternate_greetings", "group_only_greetings")
_FIELDS = (*_TEXTS, *_GREETINGS, "tags", "nickname", "character_book", "extensions")
# Pygmalion's, SillyTavern's and Risu's names. They fill a field only when it is empty.
_ALIASES = {
    "char_name": "name",
    "char_persona": "description",
    "char_greeting": "first_mes",
    "world_scenario": "scenario",
    "example_dialogue": "mes_example",
    "creatorcomment": "creator_notes",
    "firstMessage": "first_mes",
    "exampleMessage": "mes_example",
    "alternateGreetings": "alternate_greetings",
    "creatorNotes": "creator_notes",
    "systemPrompt": "system_prompt",
    "postHistoryInstructions": "post_history_instructions",
    "characterVersion": "character_version",
    "characterBook": "character_book",
}
# A name and a description are not among these: half the JSON in the world has them.
_SIGNS = frozenset(
    ("first_mes", "mes_example", "personality", "char_name", "char_persona", "firstMessage")
)


class CardFile(Struct, frozen=True):
    document: dict[str, Any]
    """A V3 card whose `data` converts to a `Card`, with every unknown field kept."""
    portrait: bytes | None = None
    warnings: tuple[str, ...] = ()
    assets: dict[str, Asset] = {}
    """Its other files, by the path that the card or its archive has for each."""
    identity: str = ""
    """The same for every copy of this card, in any container, with its module read or not."""
    module: dict[str, Any] | None = None
    """The Risu module that was put into `document`."""
    needs_table: bool = False

    @property
    def name(self) -> str:
        return str(self.document["data"]["name"])

    @property
    def counts(self) -> dict[str, int]:
        return _counts(self.document["data"])


def is_card(document: Any) -> bool:
    fields = as_object(document)
    return _has_spec(fields) or not _SIGNS.isdisjoint((*fields, *as_object(fields.get("data"))))


def card_inside(content: bytes, complaint: str) -> dict[str, Any]:
    """The JSON that a picture or an archive holds as its card. `complaint` wraps a `{fault}`."""
    try:
        document = parse_bytes(content)
    except FileFault as fault:
        raise FileFault(complaint.format(fault=fault)) from fault
    # The container vouches for it, so a name is sign enough.
    if not isinstance(document, dict) or not (is_card(document) or "name" in document):
        raise FileFault(complaint.format(fault=_("It is not a character card.")))
    return document


def read_card(
    document: dict[str, Any],
    fallback_name: str,
    files: Mapping[str, Source] | None = None,
    picture: bytes | None = None,
) -> CardFile:
    """A card with the files and the picture that it came with."""
    v3, warnings = as_v3(document)
    card = gather(v3, files or {}, picture)
    identity = identity_of(card.document)
    if not card.document["data"]["name"]:
        card.document["data"]["name"] = fallback_name
        warnings.append(_("The card has no name, so it is named after its file."))
    return CardFile(
        card.document, card.portrait, (*warnings, *card.warnings), card.assets, identity
    )


def identity_of(v3: dict[str, Any]) -> str:
    """SillyTavern rewrites what is outside `data`, and the favourite mark, as a card is used."""
    extensions = {key: value for key, value in v3["data"]["extensions"].items() if key != "fav"}
    return fingerprint(
        v3["data"] | {"extensions": extensions, "assets": v3["data"].get("assets") or []}
    )


def as_v3(document: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Any card as V3, and warnings. A field of the wrong type is converted, never refused."""
    envelope, data = _unwrap(document)
    if not any(name in data for name in (*_FIELDS, *_ALIASES)):
        raise FileFault(_("It is labelled as a character card, but holds no character."))
    # Twice, since converting may empty a field, which its other name then fills.
    for _round in range(2):
        _resolve_aliases(data)
        _coerce_texts(data)
        _coerce_lists(data)
        _coerce_book(data)
        _coerce_extensions(data)
        _coerce_numbers(data)
    warnings = _adopt_risu_scripts(data["extensions"])
    return {**envelope, "spec": "chara_card_v3", "spec_version": "3.0", "data": data}, warnings


def _has_spec(document: dict[str, Any]) -> bool:
    return str(document.get("spec")).strip().lower().startswith("chara_card")


def _unwrap(document: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What stands around the card's fields, and a copy of those fields."""
    inner = as_object(document.get("data"))
    if inner.keys().isdisjoint((*_FIELDS, *_ALIASES)):
        return {}, {key: document[key] for key in document if key not in ("spec", "spec_version")}
    # SillyTavern repeats fields outside `data`, and some editors write them only there.
    missing = [name for name in _FIELDS if inner.get(name) is None and name in document]
    data = inner | {name: document[name] for name in missing}
    data["name"] = data.get("name") or document.get("name")
    return document, data


def _resolve_aliases(data: dict[str, Any]) -> None:
    for alias, name in _ALIASES.items():
        if alias in data and (not data.get(name) or data[name] == data[alias]):
            data[name] = data.pop(alias)


def _prose(value: Any) -> str:
    return as_text(value).replace("\r\n", "\n")


def _coerce_texts(data: dict[str, Any]) -> None:
    for name in _TEXTS:
        data[name] = _prose(data.get(name))
    for name in data.keys() & {"name", "nickname"}:
        data[name] = as_name(data[name])


def _coerce_lists(data: dict[str, Any]) -> None:
    for name in _GREETINGS:
        data[name] = [_prose(each) for each in as_list(data.get(name)) if each is not None]
    tags = data.get("tags")
    listed = re.split("[,，、]", tags) if isinstance(tags, str) else as_list(tags)
    data["tags"] = [tag for each in listed if (tag := as_text(each).strip())]


def _coerce_book(data: dict[str, Any]) -> None:
    if isinstance(book := data.get("character_book"), list) and book:
        data["character_book"] = {"entries": book}
    if book := _take_object(data, "character_book"):
        data["character_book"] = book | {"entries": as_list(book.get("entries"))}
        check_entries(len(data["character_book"]["entries"]))


def _coerce_extensions(data: dict[str, Any]) -> None:
    extensions = data["extensions"] = _take_object(data, "extensions")
    for name in ("talkativeness", "fav"):
        if name in data and name not in extensions:
            extensions[name] = data.pop(name)
    if isinstance(script := extensions.get("regex_scripts"), dict) and "findRegex" in script:
        extensions["regex_scripts"] = [script]
    if not isinstance(data.get("assets"), list | None) and (assets := data.pop("assets")):
        data["unread_assets"] = assets


def _take_object(data: dict[str, Any], name: str) -> dict[str, Any]:
    """Remove a field that should be an object. If it is something else, it is set aside."""
    value = data.pop(name, None)
    if value and not isinstance(value, dict):
        data[f"unread_{name}"] = value
    return dict(as_object(value))


def _coerce_numbers(data: dict[str, Any]) -> None:
    extensions = data["extensions"]
    for owner, name in (
        (data, "creation_date"),
        (data, "modification_date"),
        (extensions, "talkativeness"),
        (as_object(extensions.get("depth_prompt")), "depth"),
    ):
        if (number := as_number(owner.get(name))) is not None:
            owner[name] = number
        elif owner.get(name) in (None, ""):
            owner.pop(name, None)


def _counts(data: dict[str, Any]) -> dict[str, int]:
    return {
        "entries": len(data.get("character_book", {}).get("entries", ())),
        "greetings": len(data["alternate_greetings"]),
        "scripts": len(as_list(data["extensions"].get("regex_scripts"))),
    }


def _adopt_risu_scripts(extensions: dict[str, Any]) -> list[str]:
    scripts = as_list(as_object(extensions.get("risuai")).get("customScripts"))
    if not scripts or "regex_scripts" in extensions:
        return []
    extensions["regex_scripts"] = stored_scripts(scripts)
    return list(risu_warnings(scripts))
