"""Naming the files that cannot be imported, so that a refusal says what it was given."""

import zipfile
from pathlib import Path
from typing import Any

from nagori.domain.i18n import _
from nagori.formats.loose import as_object

_ZIP = b"PK"
_JPEG = b"\xff\xd8\xff"


def refuse_binary(path: Path, head: bytes) -> str | None:
    """Why a file that starts with `head` is refused, or `None` if it may be text."""
    if head.startswith((_ZIP + b"\3\4", _ZIP + b"\5\6", _JPEG)):
        if _holds_card(path):
            return _(
                "It is a CHARX card, which Nagori cannot import. Export the card as PNG or JSON."
            )
        if head.startswith(_ZIP):
            return _("It is a ZIP archive, which Nagori cannot import. Unpack it first.")
        return _("It is a JPEG picture, which holds no card. Try the card's PNG or JSON file.")
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return _(
            "It is a WebP picture, which Nagori cannot import. Try the card's PNG or JSON file."
        )
    if head.startswith(b"\x6f\x00"):
        return _("It is a Risu module, which Nagori cannot import.")
    if head.startswith(b"\x10\x03\xfc"):
        return _("It is a preset, which Nagori cannot import.")
    return None


def refuse_document(document: Any) -> str:
    """Why JSON that is neither a card nor a chat is refused."""
    fields = as_object(document[0] if isinstance(document, list) and document else document)
    kind = fields.get("type")
    if "prompt_order" in fields or "main_prompt" in fields or "temperature" in fields:
        return _("It is a preset, which Nagori cannot import.")
    if "findRegex" in fields or kind == "regex":
        return _("It is a file of regex scripts, which Nagori cannot import.")
    if "entries" in fields or kind == "risu" or fields.get("spec") == "lorebook_v3":
        return _("It is a world book, which Nagori cannot import.")
    if "persona_descriptions" in fields:
        return _("It is a persona file, which Nagori cannot import.")
    if kind == "risuChat" or fields.keys() & {"messages", "data_visible", "histories"}:
        return _("It is another app's chat. Nagori imports only SillyTavern's JSONL chat logs.")
    return _("It is JSON, but neither a character card nor a SillyTavern chat log.")


def _holds_card(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "card.json" in archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False
