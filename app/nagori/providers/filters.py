"""Cleans a reply's text as it streams. No result depends on where the pieces were cut."""

from collections.abc import Iterator
from typing import Literal

from nagori.domain.model import ReasoningDelta, TextDelta

OPEN, CLOSE = "<think>", "</think>"


class ThinkSplitter:
    """Takes a leading `<think>` block, which many open models write, as reasoning."""

    def __init__(self) -> None:
        self._held = ""
        self._place: Literal["start", "inside", "after", "text"] = "start"

    def feed(self, text: str) -> Iterator[TextDelta | ReasoningDelta]:
        self._held += text
        if self._place == "start":
            self._look_for_opening()
        if self._place == "inside":
            yield ReasoningDelta(self._take_reasoning())
        if self._place == "after":
            self._held = self._held.lstrip()
            self._place = "text" if self._held else "after"
        if self._place == "text":
            yield self.flush()

    def flush(self) -> TextDelta | ReasoningDelta:
        held, self._held = self._held, ""
        return ReasoningDelta(held) if self._place == "inside" else TextDelta(held)

    def _look_for_opening(self) -> None:
        start = self._held.lstrip()
        if start.startswith(OPEN):
            self._held, self._place = start.removeprefix(OPEN), "inside"
        elif not OPEN.startswith(start):
            self._place = "text"

    def _take_reasoning(self) -> str:
        reasoning, closed, self._held = self._held.partition(CLOSE)
        if closed:
            self._place = "after"
        elif (tag := reasoning.rfind("<")) >= 0 and CLOSE.startswith(reasoning[tag:]):
            reasoning, self._held = reasoning[:tag], reasoning[tag:]
        return reasoning


class EchoRemover:
    """Leaves only the new part of a continued reply."""

    def __init__(self, prefill: str, echoes: tuple[str, ...]) -> None:
        self._echoes = sorted(echoes, key=len, reverse=True)
        self._held = ""
        self._space = prefill[len(prefill.rstrip()) :]
        """White space that ends the prefill but was not sent, so the model may write it again."""

    def feed(self, text: str) -> str:
        self._held += text
        start = self._held.lstrip()
        if any(len(start) < len(echo) and echo.startswith(start) for echo in self._echoes):
            return ""
        return self.flush()

    def flush(self) -> str:
        text, self._held = self._held, ""
        start = text.lstrip()
        text = next((start[len(echo) :] for echo in self._echoes if start.startswith(echo)), text)
        self._echoes = []
        while text and self._space:
            if text[0] == self._space[0]:
                text, self._space = text[1:], self._space[1:]
            else:
                self._space = ""
        return text
