"""Cards that travel inside a PNG."""

import base64
from typing import Any

from nagori.domain.i18n import _
from nagori.formats.card import CardFile, is_card, read_card
from nagori.formats.faults import FileFault, check_size
from nagori.formats.loose import MAX_DOCUMENT_BYTES, parse_json
from nagori.formats.png import TextChunk, take_text

_CARD_KEYWORDS = ("ccv3", "chara")
_OTHER_KEYWORDS = ("naidata", "persona")
_MOST_TRIES = 4


def read_card_png(png: bytes, fallback_name: str) -> CardFile:
    """The card in `png`: the first that can be read, with `ccv3` chunks ahead of `chara`."""
    chunks, portrait = take_text(png, (*_CARD_KEYWORDS, *_OTHER_KEYWORDS))
    copies = [chunk for keyword in _CARD_KEYWORDS for chunk in chunks if chunk.keyword == keyword]
    faults = []
    for chunk in copies[:_MOST_TRIES]:
        try:
            card = read_card(_document(chunk), fallback_name)
        except FileFault as fault:
            faults.append(fault)
            continue
        warnings = list(card.warnings)
        if faults:
            warnings.append(_("One copy of the card in the picture is damaged; another was read."))
        if portrait is None:
            warnings.append(_("The picture is damaged or cut short, so there is no portrait."))
        return CardFile(card.document, portrait, tuple(warnings))
    raise faults[0] if faults else FileFault(_why_no_card(chunks, portrait))


def _document(chunk: TextChunk) -> dict[str, Any]:
    content = chunk.content().strip()
    check_size(len(content), MAX_DOCUMENT_BYTES)
    if content.startswith(b"rcc||"):
        raise FileFault(_("It is an encrypted Risu card, which Nagori cannot import."))
    try:
        if not content.startswith(b"{"):
            # This takes both alphabets; spare padding is ignored, and some writers leave it out.
            content = base64.urlsafe_b64decode(content + b"==")
        text = content.decode("utf-8-sig")
    except ValueError as error:
        raise FileFault(_("The card inside the picture is damaged.")) from error
    try:
        document: dict[str, Any] = parse_json(text)
    except FileFault as fault:
        message = _("The card inside the picture cannot be read. {fault}")
        raise FileFault(message.format(fault=fault)) from fault
    # The keyword vouches for it, so a name is sign enough.
    if not isinstance(document, dict) or not (is_card(document) or "name" in document):
        raise FileFault(_("The data inside the picture is not a character card."))
    return document


def _why_no_card(chunks: list[TextChunk], portrait: bytes | None) -> str:
    keywords = {chunk.keyword for chunk in chunks}
    if "naidata" in keywords:
        return _("It is a world book, which Nagori cannot import.")
    if "persona" in keywords:
        return _("It is a persona file, which Nagori cannot import.")
    if portrait is None:
        return _("The picture is damaged or cut short, and no card is left in it.")
    return _(
        "It is a picture with no character card inside. Chat apps and image editors remove the "
        "card, so try the original download."
    )
