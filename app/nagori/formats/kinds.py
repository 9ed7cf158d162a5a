"""Telling one JSON document from another, and naming those that cannot be imported."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from nagori.domain.i18n import _
from nagori.formats.accompany import (
    AccompanyMemory,
    MemoryPresetsFile,
    is_memory,
    is_memory_part,
    is_memory_presets,
    read_memory,
    read_memory_presets,
)
from nagori.formats.books import BookFile, is_book, read_book
from nagori.formats.card import CardFile, is_card, read_card
from nagori.formats.chat_dialects import logs_in
from nagori.formats.chat_line import is_line
from nagori.formats.chat_log import ChatFile, read_chat_log
from nagori.formats.faults import FileFault, check_count
from nagori.formats.loose import as_label, as_name, as_object
from nagori.formats.personas import PersonaFile, is_backup, read_backup
from nagori.formats.presets import PresetFile, is_preset, read_preset
from nagori.formats.quick_replies import QuickReplyFile, is_quick_replies, read_quick_replies
from nagori.formats.regex import RegexFile, is_regex, read_regex
from nagori.formats.risu_module import read_module
from nagori.formats.risu_preset import is_risu_preset, read_risu_preset
from nagori.formats.tavern_group import GroupFile, is_group, read_group

MAX_PARTS = 10_000

Part = (
    CardFile
    | ChatFile
    | GroupFile
    | PresetFile
    | BookFile
    | RegexFile
    | PersonaFile
    | AccompanyMemory
    | MemoryPresetsFile
    | QuickReplyFile
)


class Bundle(Struct, frozen=True):
    """A file that holds several things, such as a Risu module or all chats with a character."""

    parts: tuple[Part, ...]


Found = Part | Bundle


def bundled(parts: tuple[Part, ...]) -> Found:
    check_count(len(parts), MAX_PARTS)
    return parts[0] if len(parts) == 1 else Bundle(parts)


def parts_of(found: Found) -> tuple[Part, ...]:
    return found.parts if isinstance(found, Bundle) else (found,)


def read_document(document: Any, name: str, speaker: str, saved: datetime) -> Found:
    """`name` is for a thing that has none, and `speaker` for a chat's unnamed character."""
    fields = as_object(document)
    # Chats go first, since an app may save the character's texts beside the messages.
    if logs := _logs(document):
        chats = (
            read_chat_log(enumerate(log, 1), fallback_name=speaker, saved=saved) for log in logs
        )
        return bundled(tuple(chats))
    if is_memory(fields):
        return read_memory(fields)
    if is_memory_presets(fields):
        return read_memory_presets(fields)
    if is_memory_part(fields):
        raise FileFault(_("It is one file of a memory. Import the memory's whole folder."))
    if is_card(document):
        return read_card(document, name)
    if as_label(fields.get("type")) == "risumodule":
        return bundled(read_module(as_object(fields.get("module")) or fields, name))
    if books := {key: it for key, it in as_object(fields.get("worldbooks")).items() if is_book(it)}:
        return bundled(tuple(read_book(it, as_name(key) or name) for key, it in books.items()))
    for matches, read in (
        (is_quick_replies, read_quick_replies),
        (is_group, read_group),
        (is_risu_preset, read_risu_preset),
        (is_preset, read_preset),
        (is_book, read_book),
        (is_regex, read_regex),
        (is_backup, read_backup),
    ):
        if matches(document):
            return read(document, name)
    raise FileFault(_why_not(fields))


def _logs(document: Any) -> list[list[Any]] | None:
    if isinstance(document, list):
        return [document] if any(map(is_line, document[:2])) else None
    return None if "spec" in as_object(document) else logs_in(document)


def _why_not(fields: dict[str, Any]) -> str:
    if fields.keys() & {"power_user", "extension_settings"}:
        return _("It is SillyTavern's settings file. Import the folder that it is in.")
    if fields.keys() & {"temp", "rep_pen", "temperature", "input_sequence", "story_string"}:
        return _("It is a preset for text completion. Nagori imports those for chat completion.")
    return _("It is JSON, but no card, chat, preset, world book, regex script or persona.")
