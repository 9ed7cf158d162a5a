"""What travels inside a PNG: a card, a NovelAI world book or a Risu persona."""

from typing import Any

from msgspec.structs import replace

from nagori.domain.i18n import _
from nagori.formats.assets import base64_bytes, from_base64
from nagori.formats.books import BookFile, read_book
from nagori.formats.card import CardFile, card_inside, read_card
from nagori.formats.faults import FileFault, check_size
from nagori.formats.loose import MAX_DOCUMENT_BYTES, as_object, parse_bytes
from nagori.formats.personas import PersonaFile, read_risu_persona
from nagori.formats.png import TextChunk, take_text

ASSET_KEYWORD = "chara-ext-asset_"
PLAIN_KEYWORD = "nagori-plain"
"""Marks a picture that only stands in for a portrait."""
CARD_KEYWORDS = ("ccv3", "chara")
KEYWORDS = (*CARD_KEYWORDS, "naidata", "persona", PLAIN_KEYWORD)

_MOST_TRIES = 4


def is_ours(keyword: str) -> bool:
    return keyword in KEYWORDS or keyword.startswith(ASSET_KEYWORD)


def read_card_png(png: bytes, fallback_name: str) -> CardFile | BookFile | PersonaFile:
    """What `png` holds. Of its cards the first that can be read counts, `ccv3` before `chara`."""
    chunks, picture = take_text(png, is_ours)
    if any(chunk.keyword in CARD_KEYWORDS for chunk in chunks):
        return _card(chunks, picture, fallback_name)
    for chunk in chunks:
        if chunk.keyword == "naidata":
            return read_book(as_object(parse_bytes(_content(chunk))), fallback_name)
        if chunk.keyword == "persona":
            return read_risu_persona(as_object(parse_bytes(_content(chunk))), fallback_name)
    if picture is None:
        raise FileFault(_("The picture is damaged or cut short, and no card is left in it."))
    raise FileFault(
        _(
            "It is a picture with no character card inside. Chat apps and image editors remove "
            "the card, so try the original download."
        )
    )


def _card(chunks: list[TextChunk], picture: bytes | None, fallback_name: str) -> CardFile:
    copies = [chunk for keyword in CARD_KEYWORDS for chunk in chunks if chunk.keyword == keyword]
    packed = {
        chunk.keyword.removeprefix(ASSET_KEYWORD).removeprefix(":"): chunk
        for chunk in chunks
        if chunk.keyword.startswith(ASSET_KEYWORD)
    }
    files = {path: from_base64(path, chunk.content) for path, chunk in packed.items()}
    is_plain = any(chunk.keyword == PLAIN_KEYWORD for chunk in chunks)
    faults = []
    for chunk in copies[:_MOST_TRIES]:
        try:
            card = read_card(_document(chunk), fallback_name, files, None if is_plain else picture)
        except FileFault as fault:
            faults.append(fault)
            continue
        warnings = list(card.warnings)
        if faults:
            warnings.append(_("One copy of the card in the picture is damaged; another was read."))
        if picture is None and card.portrait is None:
            warnings.append(_("The picture is damaged or cut short, so there is no portrait."))
        return replace(card, warnings=tuple(warnings))
    raise faults[0]


def _document(chunk: TextChunk) -> dict[str, Any]:
    return card_inside(_content(chunk), _("The card inside the picture cannot be read. {fault}"))


def _content(chunk: TextChunk) -> bytes:
    content = chunk.content().strip()
    if content.startswith(b"rcc||"):
        raise FileFault(_("It is an encrypted Risu card, which Nagori cannot import."))
    try:
        content = content if content.startswith(b"{") else base64_bytes(content)
    except ValueError as error:
        raise FileFault(_("The card inside the picture is damaged.")) from error
    check_size(len(content), MAX_DOCUMENT_BYTES)
    return content
