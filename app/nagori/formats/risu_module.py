"""Risu's modules: a world book, regex scripts and triggers, alone or inside a CHARX."""

import struct
from collections.abc import Iterator
from typing import IO

from msgspec.structs import replace

from nagori.domain.i18n import _, ngettext
from nagori.formats.books import BookFile, read_book, standalone, with_book
from nagori.formats.faults import FileFault, check_size
from nagori.formats.loose import MAX_DOCUMENT_BYTES, as_list, as_name, as_object, parse_json
from nagori.formats.regex import RegexFile, read_regex, stored_scripts
from nagori.formats.rpack import table_needed, wrong_table
from nagori.formats.shapes import Fields

SIGNATURE = b"\x6f\x00"
MEMBER = "module.risum"

_HEAD = struct.Struct("<2sI")


def unpack_module(file: IO[bytes], table: bytes | None) -> Fields:
    cut_short = FileFault(_("It is a Risu module that is damaged or cut short."))
    head = file.read(_HEAD.size)
    if len(head) < _HEAD.size or not head.startswith(SIGNATURE):
        raise cut_short
    if table is None:
        raise table_needed()
    _signature, size = _HEAD.unpack(head)
    check_size(size, MAX_DOCUMENT_BYTES)
    if len(packed := file.read(size)) < size:
        raise cut_short
    try:
        document = as_object(parse_json(packed.translate(table).decode()))
    except (FileFault, UnicodeError) as error:
        raise wrong_table() from error
    return as_object(document.get("module"))


def read_module(module: Fields, fallback_name: str) -> tuple[BookFile | RegexFile, ...]:
    """A module's book and scripts. The first says what else it held."""
    name = as_name(module.get("name")) or fallback_name
    parts: list[BookFile | RegexFile] = []
    if lore := as_list(module.get("lorebook")):
        about = {"name": name, "description": module.get("description") or ""}
        parts.append(read_book(about | {"entries": lore}, name))
    if scripts := as_list(module.get("regex")):
        parts.append(replace(read_regex(scripts, name), name=name))
    if not parts:
        raise FileFault(_("It is a Risu module with neither a world book nor regex scripts."))
    return (replace(parts[0], warnings=(*parts[0].warnings, *_left_out(module))), *parts[1:])


def _left_out(module: Fields) -> Iterator[str]:
    if count := len(as_list(module.get("trigger"))):
        yield ngettext(
            "The module's {count} trigger was left out, since Nagori does not run triggers.",
            "The module's {count} triggers were left out, since Nagori does not run triggers.",
            count,
        ).format(count=count)
    if count := len(as_list(module.get("assets"))):
        yield ngettext(
            "The module's {count} file was left out, since only characters have files.",
            "The module's {count} files were left out, since only characters have files.",
            count,
        ).format(count=count)


def with_module(card: Fields, module: Fields) -> Fields:
    """The card with all that Risu moved to its module put back. The module's book comes first."""
    rest, extensions = dict(module), dict(as_object(card["data"].get("extensions")))
    risu = dict(as_object(extensions.get("risuai")))
    if scripts := as_list(rest.pop("regex", None)):
        risu["customScripts"] = scripts
        own = as_list(extensions.get("regex_scripts"))
        extensions["regex_scripts"] = own + [s for s in stored_scripts(scripts) if s not in own]
    if triggers := rest.pop("trigger", None):
        risu["triggerscript"] = triggers
    if lore := as_list(rest.pop("lorebook", None)):
        book = as_object(card["data"].get("character_book")) | {"entries": lore}
        card = with_book(card, standalone(book))
    extensions["risuai"] = risu | {"module": rest}
    return card | {"data": card["data"] | {"extensions": extensions}}
