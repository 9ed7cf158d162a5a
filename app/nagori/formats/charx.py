"""CHARX: a ZIP of a card and its files, perhaps behind a JPEG picture."""

import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from msgspec.structs import replace

from nagori.domain.i18n import _
from nagori.formats import risu_module
from nagori.formats.assets import MAX_ASSETS, MAX_PORTRAIT_BYTES, Source, damaged
from nagori.formats.card import CardFile, card_inside, read_card
from nagori.formats.faults import MEGABYTE, FileFault, TableNeeded, check_count, check_size
from nagori.formats.loose import MAX_DOCUMENT_BYTES, as_list
from nagori.formats.regex import risu_warnings

ZIP = (b"PK\3\4", b"PK\5\6")
JPEG = b"\xff\xd8\xff"
CARD = "card.json"
MAX_ARCHIVE_BYTES = 4096 * MEGABYTE
"""Packed or unpacked."""
MAX_EXPANSION = 20
"""Pictures hardly shrink in a ZIP, so real cards stay near 1."""
FREE_EXPANSION_BYTES = 512 * MEGABYTE

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
BROKEN = (BadZipFile, NotImplementedError, ValueError, EOFError, OverflowError, zlib.error)


def read_charx(path: Path, fallback_name: str, advance: Callable[[int, int], None]) -> CardFile:
    """The card in `path`. Its assets keep the archive open for as long as they are held."""
    with path.open("rb") as file:
        is_jpeg = file.read(len(JPEG)) == JPEG
    archive = open_archive(path, is_jpeg)
    members = _members(archive, path.stat().st_size)
    total, done = sum(member.file_size for member in members.values()), 0

    def read(name: str) -> Iterator[bytes]:
        nonlocal done
        try:
            with archive.open(members[name]) as member:
                while piece := member.read(MEGABYTE):
                    done += len(piece)
                    # Each file is read again when it is stored, which reports for itself.
                    if is_first_reading:
                        advance(min(done, total), total)
                    yield piece
        except BROKEN as error:
            raise damaged(name) from error

    is_first_reading = True
    check_size(members[CARD].file_size, MAX_DOCUMENT_BYTES)
    document = card_inside(b"".join(read(CARD)), _("The card inside it cannot be read. {fault}"))
    files: dict[str, Source] = {name: partial(read, name) for name in members if name != CARD}
    picture = _picture(path, archive) if is_jpeg else None
    card = read_card(document, fallback_name, files, picture)
    is_first_reading = False
    return card


def open_module(card: CardFile, table: bytes | None) -> CardFile:
    """Put a Risu card's module into it. One that cannot be read stays among its files."""
    if not (asset := card.assets.get(risu_module.MEMBER)):
        return card
    try:
        check_size(asset.size, MAX_DOCUMENT_BYTES)
        module = risu_module.unpack_module(io.BytesIO(b"".join(asset.source())), table)
    except FileFault as fault:
        message = _("The card's regex scripts and triggers were left out with its module. {fault}")
        warnings = (*card.warnings, message.format(fault=fault))
        return replace(card, warnings=warnings, needs_table=isinstance(fault, TableNeeded))
    return replace(
        card,
        document=risu_module.with_module(card.document, module),
        assets={path: each for path, each in card.assets.items() if path != risu_module.MEMBER},
        warnings=(*card.warnings, *risu_warnings(as_list(module.get("regex")))),
        module=module,
    )


def open_archive(path: Path, is_jpeg: bool) -> ZipFile:
    check_size(path.stat().st_size, MAX_ARCHIVE_BYTES)
    try:
        return ZipFile(path)
    except BROKEN as error:
        if is_jpeg:
            message = _("It is a JPEG picture, which holds no card. Try the original download.")
        else:
            message = _("It is a CHARX card or a ZIP archive that is damaged or cut short.")
        raise FileFault(message) from error


def _members(archive: ZipFile, size: int) -> dict[str, ZipInfo]:
    """The files beside the card and below it, by their paths from there."""
    check_count(len(archive.infolist()), MAX_ASSETS)
    named = {name_of(each): each for each in archive.infolist() if not name_of(each).endswith("/")}
    # Someone who unpacks a card and zips it again often takes its folder along.
    cards = [name for name in named if name.rpartition("/")[2].lower() == CARD]
    if not cards:
        raise FileFault(_("It is a ZIP archive with no card or memory in it. Unpack it first."))
    card = min(cards, key=len)
    folder = card[: -len(CARD)]
    inside = {
        name.removeprefix(folder): it for name, it in named.items() if name.startswith(folder)
    }
    inside[CARD] = inside.pop(card.removeprefix(folder))
    check_members(list(inside.values()), size)
    return inside


def name_of(member: ZipInfo) -> str:
    name = member.filename.replace("\\", "/")
    # Many tools write UTF-8 names without setting the flag that says so.
    with suppress(UnicodeError):
        return name if member.flag_bits & _UTF8_NAME else name.encode("cp437").decode()
    return name


def check_members(members: list[ZipInfo], size: int) -> None:
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise FileFault(_("It is an archive with a password, which Nagori cannot import."))
    # With the other methods, `zipfile` unpacks more than a member's stated size before it stops.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise FileFault(_("It is compressed in an unusual way. Pack it again as an ordinary ZIP."))
    limit = min(max(FREE_EXPANSION_BYTES, MAX_EXPANSION * size), MAX_ARCHIVE_BYTES)
    if sum(member.file_size for member in members) > limit:
        message = _("It would unpack to more than {limit} MB, far beyond its own size.")
        raise FileFault(message.format(limit=limit // MEGABYTE))


def _picture(path: Path, archive: ZipFile) -> bytes:
    size = max(0, min(member.header_offset for member in archive.infolist()))
    check_size(size, MAX_PORTRAIT_BYTES)
    with path.open("rb") as file:
        return file.read(size)
