"""A reply on its way in, saved beside the log so that a crash keeps what had arrived."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from nagori.domain.chat import Message
from nagori.domain.errors import NagoriError
from nagori.domain.tools import ToolUse
from nagori.store.files import json_line, patiently, reading, write_all, writing


class _Growth(Struct, omit_defaults=True):
    text: str = ""
    reasoning: str = ""
    uses: dict[int, ToolUse] = {}
    """By their places among the reply's."""


class PartialReply:
    """The message's outline on one line, then a line for each piece that arrives."""

    def __init__(self, path: Path, outline: Message) -> None:
        self._path = path
        with writing(path):
            # Unbuffered, so that every piece outlives the process. It is not synced: that
            # would stall the stream, and only a power cut needs it.
            self._file = patiently(lambda: path.open("wb", buffering=0))
        try:
            self._add(outline)
        except NagoriError:
            self.discard()
            raise

    def _add(self, line: Message | _Growth) -> None:
        with writing(self._path):
            write_all(self._file, json_line(line))

    def grow(self, *, text: str = "", reasoning: str = "") -> None:
        self._add(_Growth(text, reasoning))

    def note(self, index: int, use: ToolUse) -> None:
        self._add(_Growth(uses={index: use}))

    def close(self) -> None:
        self._file.close()

    def discard(self) -> None:
        self.close()
        # If it stays, the next start sees that the log has the reply already.
        with suppress(OSError):
            self._path.unlink()


def read_partial(path: Path) -> Message | None:
    """The reply as far as it got, or `None` if nothing of it had arrived."""
    with reading(path):
        first, *rest = path.read_bytes().split(b"\n")
    pieces: list[_Growth] = []
    # Being unsynced, it may turn to rubbish at any line after a power cut.
    with suppress(ValueError):
        outline = msgspec.json.decode(first, type=Message)
        for line in rest:
            pieces.append(msgspec.json.decode(line, type=_Growth))
    if not pieces:
        return None
    uses = dict(enumerate(outline.tool_uses))
    for piece in pieces:
        uses |= piece.uses
    return msgspec.structs.replace(
        outline,
        tool_uses=tuple(
            msgspec.structs.replace(use, outcome="stopped") if use.outcome == "running" else use
            for use in uses.values()
        ),
        text=outline.text + "".join(piece.text for piece in pieces),
        reasoning=outline.reasoning + "".join(piece.reasoning for piece in pieces),
        ending="interrupted",
    )
