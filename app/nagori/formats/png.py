"""The text chunks of a PNG, where cards travel."""

import struct
import zlib
from collections.abc import Callable

from msgspec import Struct

from nagori.domain.i18n import _
from nagori.formats.faults import MEGABYTE, FileFault, check_size
from nagori.formats.loose import MAX_DOCUMENT_BYTES

SIGNATURE = b"\x89PNG\r\n\x1a\n"
END = b"\0\0\0\0IEND\xaeB`\x82"
MAX_PNG_BYTES = 512 * MEGABYTE
MAX_CHUNKS = 200_000

_HEAD = struct.Struct(">I4s")
_CRC_BYTES = 4
_LONGEST_KEYWORD = 79


class TextChunk(Struct, frozen=True):
    kind: bytes
    keyword: str
    """In lower case."""
    body: bytes
    """All that follows the keyword."""

    def content(self) -> bytes:
        if self.kind == b"tEXt":
            return self.body
        if self.kind == b"zTXt":
            return _inflate(self.body[1:])
        # In an iTXt, two flags, a language and a translated keyword come first.
        text = self.body[2:].split(b"\0", 2)[-1]
        return _inflate(text) if self.body.startswith(b"\1") else text


def take_text(png: bytes, wanted: Callable[[str], bool]) -> tuple[list[TextChunk], bytes | None]:
    """The text chunks that are wanted, and the picture without them; `None` if it is cut short.

    Checksums are not tested, since card editors are careless with them.
    """
    view = memoryview(png)
    taken: list[TextChunk] = []
    kept = [view[: len(SIGNATURE)]]
    start = len(SIGNATURE)
    ended = False
    # Some editors append the card after the end mark, so the walk goes on past it.
    while start + _HEAD.size <= len(png):
        size, kind = _HEAD.unpack_from(png, start)
        body, end = start + _HEAD.size, start + _HEAD.size + size + _CRC_BYTES
        if end > len(png) or not kind.isalpha():
            break
        if len(kept) + len(taken) > MAX_CHUNKS:
            message = _("The picture is made of more than {limit} chunks.")
            raise FileFault(message.format(limit=MAX_CHUNKS))
        keyword = _keyword(kind, view[body : body + size])
        if wanted(keyword):
            taken.append(TextChunk(kind, keyword, png[body + len(keyword) + 1 : body + size]))
        else:
            kept.append(view[start : start if ended else end])
        ended = ended or kind == b"IEND"
        start = end
    return taken, b"".join(kept) if ended else None


def text_chunk(keyword: str, content: bytes) -> bytes:
    body = b"tEXt" + keyword.encode("latin-1") + b"\0" + content
    return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))


def _keyword(kind: bytes, body: memoryview) -> str:
    if kind not in (b"tEXt", b"zTXt", b"iTXt"):
        return ""
    return bytes(body[: _LONGEST_KEYWORD + 1]).partition(b"\0")[0].lower().decode("latin-1")


def _inflate(packed: bytes) -> bytes:
    try:
        text = zlib.decompressobj().decompress(packed, MAX_DOCUMENT_BYTES + 1)
    except zlib.error as error:
        raise FileFault(_("The card inside the picture is damaged.")) from error
    check_size(len(text), MAX_DOCUMENT_BYTES)
    return text
