"""What lies where in a SillyTavern data folder.

Names from its files are looked up in listings, never joined to a path, and `secrets.json` is never
opened.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unicodedata import normalize

from msgspec import Struct
from msgspec.structs import replace

from nagori.domain.i18n import N_, _
from nagori.domain.people import NotePlace
from nagori.formats.assets import EMBEDDED, measure, with_cited
from nagori.formats.card import CardFile
from nagori.formats.faults import MEGABYTE, FileFault, check_size, naming, shown
from nagori.formats.loose import (
    MAX_DOCUMENT_BYTES,
    as_flag,
    as_list,
    as_object,
    as_text,
    parse_bytes,
)
from nagori.formats.personas import PersonaFile, read_backup
from nagori.formats.reader import name_of
from nagori.formats.regex import RegexFile, read_regex
from nagori.formats.shapes import Fields
from nagori.formats.tavern_stage import quick_sets_in, tag_names_in, tags_in

TAVERN = "SillyTavern"

_SUFFIXES = (
    *(".png", ".json", ".jsonl", ".charx", ".jpg", ".jpeg", ".webp", ".yaml", ".yml"),
    *(".lorebook", ".settings", ".risum", ".risup", ".risupreset"),
)
_SECRETS = "secrets.json"
_PRESET_IN_USE = "preset_settings_openai"
_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".avif", ".bmp")
_OWN_FOLDERS = ("characters", "chats", "worlds", "openai settings")
_DEFAULT_NOTE = {
    "note_prompt": "default",
    "note_position": "defaultPosition",
    "note_depth": "defaultDepth",
    "note_role": "defaultRole",
    "note_interval": "defaultInterval",
}
_NOTE_PLACES: dict[str, NotePlace] = {"1": "before", "2": "after"}
_LEFT_OUT = {
    N_("Presets and templates for text completion ({count})"): (
        *("textgen settings", "koboldai settings", "novelai settings"),
        *("instruct", "context", "sysprompt", "reasoning"),
    ),
    N_("Persona pictures ({count})"): ("user avatars",),
    N_("Themes ({count})"): ("themes",),
    N_("Extensions ({count})"): ("extensions",),
    N_("Backups ({count})"): ("backups",),
}


class TavernUser(Struct, frozen=True):
    """One user's files. Chats go by the file name of their card, without its suffix."""

    cards: list[Path]
    chats: dict[str, list[Path]]
    sprites: dict[str, Path]
    """The folders of expression pictures, by their paths below `characters`."""
    presets: list[Path]
    books: list[Path]
    quick_sets: list[Path]
    groups: list[Path]
    group_chats: list[Path]
    folder: Path
    settings: Path | None
    skipped: list[str]

    @property
    def file_count(self) -> int:
        return (
            len(self.groups)
            + len(self.group_chats)
            + sum(
                map(
                    len,
                    (self.cards, self.presets, self.books, self.quick_sets, *self.chats.values()),
                )
            )
        )


class TavernSettings(Struct, frozen=True):
    global_books: tuple[str, ...] = ()
    extra_books: dict[str, tuple[str, ...]] = {}
    """By the file name of a card, as are `sprite_folders`."""
    sprite_folders: dict[str, str] = {}
    world: Fields = {}
    preset: str = ""
    """The name of the one in use."""
    variables: Fields = {}
    personas: PersonaFile | None = None
    scripts: RegexFile | None = None
    default_note: Fields = {}
    """By the names in a chat's metadata."""
    notes: dict[str, tuple[str, NotePlace]] = {}
    """By the file name of a card."""
    card_prompt: Any = None
    card_instructions: Any = None
    tags: dict[str, tuple[str, ...]] = {}
    """By the file name of a card, as are `quick_sets`."""
    quick_sets: dict[str, tuple[str, ...]] = {}
    tag_names: dict[str, str] = {}


def key_of(name: str) -> str:
    """A name as it compares: macOS spells accents and kana in file names with two characters."""
    return normalize("NFC", shown(name))


def find_users(folder: Path) -> list[TavernUser]:
    """The users in an install folder, in its `data`, or in one user's folder; the default first."""
    with naming(folder):
        inside = _children(folder)
        # Before version 1.12 everything was in `public`.
        for root in (inside.get("data"), folder, inside.get("public")):
            candidates = [root] if root and _is_user(root) else _listed(root)
            ordered = sorted(filter(_is_user, candidates), key=lambda it: it.name != "default-user")
            if users := [user for user in map(_survey, ordered) if user.file_count]:
                return users
    return []


def loose_files(folder: Path) -> list[Path]:
    """The files in any other folder that may be something to import."""
    with naming(folder):
        if files := _files(folder):
            return files
        raise FileFault(_("It is no SillyTavern data folder, and holds no files to import."))


def read_settings(path: Path) -> TavernSettings:
    with naming(path):
        check_size(path.stat().st_size, MAX_DOCUMENT_BYTES)
        settings = as_object(parse_bytes(path.read_bytes()))
        # Older versions kept the world-book settings at the top.
        world = as_object(settings.get("world_info_settings")) or settings
        chosen, extensions = world.get("world_info"), as_object(settings.get("extension_settings"))
        everywhere = chosen.get("globalSelect") if isinstance(chosen, dict) else chosen
        extra = _by_card(as_object(chosen).get("charLore"), "extraBooks")
        overrides = _by_card(extensions.get("expressionOverrides"), "path")
        scripts = [
            each for each in as_list(extensions.get("regex")) if "findRegex" in as_object(each)
        ]
        note, power = as_object(extensions.get("note")), as_object(settings.get("power_user"))
        return TavernSettings(
            default_note={ours: note.get(theirs) for ours, theirs in _DEFAULT_NOTE.items()},
            notes=dict(map(_character_note, map(as_object, as_list(note.get("chara"))))),
            card_prompt=power.get("prefer_character_prompt"),
            card_instructions=power.get("prefer_character_jailbreak"),
            tags=tags_in(settings),
            tag_names=tag_names_in(settings),
            quick_sets=quick_sets_in(settings),
            global_books=_names(everywhere),
            extra_books={card: _names(books) for card, books in extra.items()},
            sprite_folders={card: key_of(as_text(folder)) for card, folder in overrides.items()},
            world={key: value for key, value in world.items() if key.startswith("world_info_")},
            preset=key_of(as_text(as_object(settings.get("oai_settings")).get(_PRESET_IN_USE))),
            variables=as_object(as_object(extensions.get("variables")).get("global")),
            personas=_personas(settings),
            scripts=replace(read_regex(scripts, TAVERN), name=TAVERN) if scripts else None,
        )


def with_sprites(card: CardFile, folder: Path) -> CardFile:
    """The card with the pictures in `folder` as its expressions, each named after its file."""
    items, assets = [], {}
    for path in _listed(folder):
        if path.suffix.lower() in _PICTURES and path.is_file():
            with naming(path):
                asset = measure(partial(pieces_of, path))
            if asset.is_picture:
                place, ext = f"assets/emotion/{asset.file}", asset.file.partition(".")[2]
                uri, name = EMBEDDED + place, name_of(path)
                items.append({"type": "emotion", "uri": uri, "name": name, "ext": ext})
                assets[place] = asset
    known = as_list(card.document["data"].get("assets"))
    listed = known + [item for item in items if item not in known]
    document = with_cited(card.document, listed) if items else card.document
    return replace(card, document=document, assets=card.assets | assets)


def pieces_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(MEGABYTE), b"")


def _names(value: Any) -> tuple[str, ...]:
    return tuple(key_of(as_text(name)) for name in as_list(value))


def _by_card(records: Any, field: str) -> Fields:
    listed = map(as_object, as_list(records))
    return {key_of(as_text(each.get("name"))): each.get(field) for each in listed}


def _character_note(record: Fields) -> tuple[str, tuple[str, NotePlace]]:
    place = _NOTE_PLACES.get(as_text(record.get("position")), "instead")
    note = as_text(record.get("prompt")), place if as_flag(record.get("useChara")) else "nowhere"
    return key_of(as_text(record.get("name"))), note


def _personas(settings: Fields) -> PersonaFile | None:
    backup = as_object(settings.get("power_user"))
    avatar = as_text(settings.get("user_avatar")) or as_text(backup.get("default_persona"))
    names, details = (
        as_object(backup.get("personas")),
        as_object(backup.get("persona_descriptions")),
    )
    # The user may have a name and a description without ever having made a persona of them.
    text = backup.get("persona_description")
    if avatar not in names and (text or settings.get("username") not in (None, "", "User")):
        own = {"description": text, "position": backup.get("persona_description_position")}
        names, details = names | {avatar: settings.get("username")}, {avatar: own} | details
    whole = {"personas": names, "persona_descriptions": details, "default_persona": avatar}
    return read_backup(whole, TAVERN) if names else None


def _listed(folder: Path | None) -> list[Path]:
    inside = folder.iterdir() if folder and folder.is_dir() else ()
    return sorted(path for path in inside if not path.name.startswith("._"))


def _children(folder: Path) -> dict[str, Path]:
    return {path.name.lower(): path for path in _listed(folder)}


def _files(folder: Path | None) -> list[Path]:
    listed = [path for path in _listed(folder) if path.name.lower() != _SECRETS]
    return [path for path in listed if path.suffix.lower() in _SUFFIXES and not path.is_dir()]


def _is_user(folder: Path) -> bool:
    inside = _children(folder)
    return any(name in inside and inside[name].is_dir() for name in _OWN_FOLDERS)


def _survey(folder: Path) -> TavernUser:
    inside = _children(folder)
    sprites = {key_of(it.name): it for it in _listed(inside.get("characters")) if it.is_dir()}
    for name, outer in list(sprites.items()):
        sprites |= {f"{name}/{key_of(it.name)}": it for it in _listed(outer) if it.is_dir()}
    skipped = [
        _(title).format(count=count)
        for title, names in _LEFT_OUT.items()
        if (count := sum(len(_listed(inside.get(name))) for name in names))
    ]
    if _SECRETS in inside:
        skipped.append(_("API keys (secrets.json is never read)"))
    chats = {key_of(each.name): _files(each) for each in _listed(inside.get("chats"))}
    return TavernUser(
        cards=_files(inside.get("characters")),
        chats={card: logs for card, logs in chats.items() if logs},
        sprites=sprites,
        presets=_files(inside.get("openai settings")),
        books=_files(inside.get("worlds")),
        quick_sets=_files(inside.get("quickreplies")),
        groups=_files(inside.get("groups")),
        group_chats=_files(inside.get("group chats")),
        folder=folder,
        settings=inside.get("settings.json"),
        skipped=skipped,
    )
