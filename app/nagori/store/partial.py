"""A reply on its way in, saved beside the log so that a crash keeps what had arrived."""

from pathlib import Path

import msgspec
from msgspec import Struct

from nagori.domain.chat import Message
from nagori.store.files import json_line, reading, writing


class _Growth(Struct, omit_defaults=True):
    text: str = ""
    reasoning: str = ""


class PartialReply:
    """The message's outline on one line, then a line for each piece that arrives."""

    def __init__(self, path: Path, outline: Message) -> None:
        self._path = path
        with writing(path):
            # Unbuffered, so that every piece outlives the process. It is not synced: that
            # would stall the stream, and only a power cut needs it.
            self._file = path.open("wb", buffering=0)
            self._file.write(json_line(outline))

    def grow(self, *, text: str = "", reasoning: str = "") -> None:
        with writing(self._path):
            self._file.write(json_line(_Growth(text, reasoning)))

    def close(self) -> None:
        self._file.close()

    def discard(self) -> None:
        self.close()
        self._path.unlink(missing_ok=True)


def read_partial(path: Path) -> Message | None:
    """The reply as far as it got, or `None` if nothing of it had arrived."""
    with reading(path):
        # The last item is empty or torn, since every whole line ends in a line feed.
        lines = path.read_bytes().split(b"\n")[:-1]
        if len(lines) < 2:
            return None
        outline = msgspec.json.decode(lines[0], type=Message)
        pieces = [msgspec.json.decode(line, type=_Growth) for line in lines[1:]]
    return msgspec.structs.replace(
        outline,
        text=outline.text + "".join(piece.text for piece in pieces),
        reasoning=outline.reasoning + "".join(piece.reasoning for piece in pieces),
        ending="interrupted",
    )
