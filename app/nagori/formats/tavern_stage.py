"""What a SillyTavern folder says of tags, quick replies and backgrounds."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

from nagori.domain.quick_replies import EVERYONE
from nagori.formats.loose import as_flag, as_list, as_name, as_object, as_text
from nagori.formats.shapes import Fields

_URL = re.compile(r"""url\(\s*["']?(.*?)["']?\s*\)""", re.I)
_STOCK_TITLE = re.compile(
    r"(?!Branch #|Checkpoint #)(.+ - )?\d{4}-\d\d?-\d\d? ?@\d+h ?\d+m ?\d+s( ?\d+ms)?( imported)?"
)
_PICTURE_FOLDERS = (("backgrounds",), ("user", "images"))


def _card_key(avatar: str) -> str:
    return normalize("NFC", avatar.removesuffix(".png"))


def tag_names_in(settings: Fields) -> dict[str, str]:
    """By id."""
    listed = map(as_object, as_list(settings.get("tags")))
    return {as_text(it.get("id")): as_name(it.get("name")) for it in listed}


def with_tags_named(book: Fields, names: Mapping[str, str]) -> Fields:
    """SillyTavern's entries filter by the ids of tags, and Nagori's by their names."""

    def named(entry: Fields) -> Fields:
        wanted = as_object(entry.get("characterFilter"))
        tags = [names.get(it) or it for it in as_list(wanted.get("tags"))]
        return entry | {"characterFilter": wanted | {"tags": tags}} if tags else entry

    return book | {"entries": {uid: named(it) for uid, it in book["entries"].items()}}


def tags_in(settings: Fields) -> dict[str, tuple[str, ...]]:
    """By the file name of a card, without its suffix."""
    names = tag_names_in(settings)
    return {
        _card_key(avatar): tuple(filter(None, (names.get(as_text(it)) for it in as_list(ids))))
        for avatar, ids in as_object(settings.get("tag_map")).items()
    }


def quick_sets_in(settings: Fields) -> dict[str, tuple[str, ...]]:
    """The names of the sets that are shown, for `EVERYONE` and by the file name of a card."""
    held = as_object(as_object(settings.get("extension_settings")).get("quickReplyV2"))
    if not as_flag(held.get("isEnabled")):
        return {}
    own = as_object(held.get("characterConfigs"))
    configs = {_card_key(avatar): it for avatar, it in own.items()} | {EVERYONE: held.get("config")}
    return {owner: tuple(_shown_sets(config)) for owner, config in configs.items()}


def _shown_sets(config: Any) -> Iterator[str]:
    for link in map(as_object, as_list(as_object(config).get("setList"))):
        if as_flag(link.get("isVisible", True)):
            yield as_name(link.get("set"))


def connected_cards(details: Fields) -> list[str]:
    """The file names of the cards that a persona is locked to."""
    links = map(as_object, as_list(details.get("connections")))
    return [_card_key(as_text(it.get("id"))) for it in links if it.get("type") == "character"]


def persona_named(header: Fields) -> str:
    """The picture's file name of the persona that is locked to a chat."""
    return as_text(as_object(header.get("chat_metadata")).get("persona"))


def is_stock_title(title: str) -> bool:
    """Whether it is what SillyTavern calls a chat that nobody has named."""
    return _STOCK_TITLE.fullmatch(title) is not None


def is_favourite(card: Fields) -> bool:
    return as_flag(as_object(card["data"].get("extensions")).get("fav") or card.get("fav"))


def background_named(header: Fields) -> str:
    """The path, below the user's folder, of the background that is locked to a chat."""
    stated = as_text(as_object(header.get("chat_metadata")).get("custom_background"))
    found = _URL.fullmatch(stated.strip()[:2000])
    return unquote(found[1]).strip("/") if found else ""


def find_background(folder: Path, named: str) -> Path | None:
    """Each part is looked up in a listing, so a chat can name no file outside those folders."""
    parts = tuple(map(_folded, PurePosixPath(named).parts))
    if not any(parts[: len(top)] == top for top in _PICTURE_FOLDERS):
        return None
    for part in parts:
        inside = {_folded(it.name): it for it in folder.iterdir()} if folder.is_dir() else {}
        if part not in inside:
            return None
        folder = inside[part]
    return folder if folder.is_file() else None


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()
