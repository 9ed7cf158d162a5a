"""Reads the body of one answer into events."""

from codecs import getincrementaldecoder
from collections.abc import Iterable, Iterator

from nagori.domain.model import Finished, Reading, ReasoningDelta, TextDelta
from nagori.providers.faults import Fault, raise_if_error
from nagori.providers.filters import OPEN, EchoRemover, ThinkSplitter
from nagori.providers.frames import Framer
from nagori.providers.quirks import Json
from nagori.providers.wire.base import Delta, Reader, expecting_shape


class Answer:
    """Takes bytes as they arrive, and raises a `Fault` for an error or an early end."""

    def __init__(self, reader: Reader, prefill: str = "", echoes: tuple[str, ...] = ()) -> None:
        self._reader = reader
        self._framer = Framer()
        # A prefill that opens the block is already part of the reply's text.
        self._splitter = None if prefill.lstrip().startswith(OPEN) else ThinkSplitter()
        self._echo = EchoRemover(prefill, echoes)
        # Servers written in JavaScript may cut an emoji between its two surrogates.
        self._joiner = getincrementaldecoder("utf-16-le")(errors="replace")

    @property
    def has_ending(self) -> bool:
        return self._reader.ending is not None

    @property
    def closed(self) -> bool:
        return self._reader.closed

    def feed(self, chunk: bytes) -> Iterator[Delta | Reading]:
        before = self._reader.share_read
        yield from self._read(self._framer.feed(chunk))
        if (share := self._reader.share_read) is not None and share != before:
            yield Reading(share)

    def finish(self) -> Iterator[Delta | Finished]:
        if not self.closed:
            yield from self._read(self._framer.finish())
        if self._splitter:
            yield from self._new_parts([self._splitter.flush()])
        if rest := self._echo.flush():
            yield TextDelta(rest)
        if not self.has_ending:
            raise Fault("cut_off")
        with expecting_shape():
            finished = self._reader.finished()
        yield finished

    def _read(self, frames: Iterable[Json]) -> Iterator[Delta]:
        for frame in frames:
            with expecting_shape():
                raise_if_error(frame)
                deltas = [part for delta in self._reader.read(frame) for part in self._split(delta)]
            yield from self._new_parts(deltas)
            if self.closed:
                return

    def _split(self, delta: Delta) -> Iterable[Delta]:
        text = self._joiner.decode(delta.text.encode("utf-16-le", "surrogatepass"))
        if isinstance(delta, ReasoningDelta):
            return [ReasoningDelta(text)]
        return self._splitter.feed(text) if self._splitter else [TextDelta(text)]

    def _new_parts(self, deltas: Iterable[Delta]) -> Iterator[Delta]:
        for delta in deltas:
            new = TextDelta(self._echo.feed(delta.text)) if isinstance(delta, TextDelta) else delta
            if new.text:
                yield new
