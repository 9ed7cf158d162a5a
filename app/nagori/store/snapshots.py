"""A record of what was sent for each reply. It grows with the turns, not with their square."""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct

from nagori.domain.pieces import Segment
from nagori.store.files import json_line, read_json, readable_json, reading, replace_file, writing
from nagori.store.home import Home


class SentPart(Struct, frozen=True, omit_defaults=True):
    segment: Segment
    origin: str
    role: str
    tokens: int
    text: str = ""
    per_turn: bool = False
    hash: str = ""
    """On disk, text that repeats from turn to turn is stored once under this name."""


class Snapshot(Struct, frozen=True):
    reply: str
    source: str
    model: str
    context: int
    parts: tuple[SentPart, ...]
    records: int
    history: tuple[int, int]
    """Start and stop on the path that was kept when the chat's log had this many `records`."""


class Snapshots:
    """One character's snapshots. Every method blocks."""

    def __init__(self, home: Home, character: str) -> None:
        self._folder = home.characters / character / "sent"

    def path(self, chat: str) -> Path:
        return self._folder / f"{chat}.jsonl"

    def _text_path(self, digest: str) -> Path:
        return self._folder / "texts" / f"{Path(digest).name}.json"

    def add(self, chat: str, snapshot: Snapshot) -> None:
        stored = msgspec.structs.replace(snapshot, parts=tuple(map(self._stow, snapshot.parts)))
        with writing(self.path(chat)), self.path(chat).open("ab") as file:
            # Starting on a fresh line means that a torn record costs only itself.
            file.write(b"\n" + json_line(stored).rstrip())

    def _stow(self, part: SentPart) -> SentPart:
        if part.per_turn or not part.text:
            return part
        digest = sha256(part.text.encode()).hexdigest()[:24]
        if not self._text_path(digest).exists():
            replace_file(self._text_path(digest), readable_json(part.text))
        return msgspec.structs.replace(part, text="", hash=digest)

    def chats(self) -> list[str]:
        return [path.stem for path in self._folder.glob("*.jsonl")]

    def find(self, chat: str, reply: str) -> Snapshot | None:
        """The last snapshot made for a reply, with all its text."""
        path = self.path(chat)
        if not path.exists():
            return None
        with reading(path), path.open("rb") as file:
            found = _last_for(reply, file)
        return found and msgspec.structs.replace(found, parts=tuple(map(self._fetch, found.parts)))

    def _fetch(self, part: SentPart) -> SentPart:
        if not part.hash:
            return part
        return msgspec.structs.replace(part, text=read_json(self._text_path(part.hash), str))


def _last_for(reply: str, lines: Iterable[bytes]) -> Snapshot | None:
    start = json_line({"reply": reply})[:-2]
    whole = [line for line in lines if line.startswith(start) and line.rstrip().endswith(b"]}")]
    return msgspec.json.decode(whole[-1], type=Snapshot) if whole else None
