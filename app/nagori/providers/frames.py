"""Cuts a response body into JSON frames.

A body may be server-sent events, one JSON value a line, or a single JSON document. Relays
mislabel all three, so the lines themselves decide and the content type is not consulted.
"""

import json
from collections.abc import Iterator
from typing import Any

from nagori.providers.faults import Fault, page_summary
from nagori.providers.quirks import Json

DONE: Json = {"type": "[DONE]"}
LARGEST_FRAME = 32 * 2**20


class Framer:
    def __init__(self) -> None:
        self._line = bytearray()
        self._data = bytearray()
        """The data of an event that spans lines."""
        self._document = bytearray()
        self._in_error_event = False
        self._streaming = False

    def feed(self, chunk: bytes) -> Iterator[Json]:
        # Bytes are split, not text: `splitlines` would also cut at a U+2028 inside a string.
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            line, self._line = bytes(self._line + end), bytearray()
            yield from self._read(line)
        self._line += rest
        if len(self._line) + len(self._data) + len(self._document) > LARGEST_FRAME:
            raise Fault("garbled")

    def finish(self) -> Iterator[Json]:
        yield from self._read(bytes(self._line))
        if not self._document.strip() or self._streaming:
            return
        if (document := _parsed(self._document)) is None:
            raise Fault("garbled", page_summary(self._document.decode(errors="replace")))
        # Without `alt=sse`, Gemini sends its frames as one array.
        yield from map(_frame, document if isinstance(document, list) else [document])

    def _read(self, line: bytes) -> Iterator[Json]:
        line = line.removeprefix(b"\xef\xbb\xbf").rstrip()
        name, _colon, value = line.partition(b":")
        if not line and self._data.strip():
            raise Fault("garbled", self._data.decode(errors="replace"))
        if name in (b"data", b"error"):
            self._in_error_event |= name == b"error"
            yield from self._read_data(value)
        elif name == b"event":
            self._in_error_event = value.strip() == b"error"
        elif name not in (b"", b"id", b"retry"):
            yield from self._read_bare(line)

    def _read_data(self, value: bytes) -> Iterator[Json]:
        self._streaming = True
        self._data += value
        frame = DONE if self._data.strip() == b"[DONE]" else _parsed(self._data)
        if self._in_error_event:
            frame = {"error": frame or self._data.decode(errors="replace")} | (
                frame if isinstance(frame, dict) else {}
            )
        if frame is not None:
            self._data, self._in_error_event = bytearray(), False
            yield _frame(frame)

    def _read_bare(self, line: bytes) -> Iterator[Json]:
        if not self._document and isinstance(frame := _parsed(line), dict):
            self._streaming = True
            yield frame
        else:
            self._document += line + b"\n"


def _parsed(data: bytes | bytearray) -> Any:
    try:
        return json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None


def _frame(value: Any) -> Json:
    return value if isinstance(value, dict) else {}
