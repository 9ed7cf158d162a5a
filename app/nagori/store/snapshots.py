"""A record of what was sent for each reply. It grows with the turns, not with their square.

A record lists what is new, and takes the rest in runs from the record before it.
"""

from collections.abc import Callable, Sequence
from hashlib import blake2b, sha256
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from nagori.domain.chat import new_id
from nagori.domain.model import Handling
from nagori.domain.pieces import Segment
from nagori.store.cache import read_cached, write_cached
from nagori.store.files import (
    json_line,
    patiently,
    read_json,
    readable_json,
    reading,
    replace_file,
    stamp_of,
    writing,
)
from nagori.store.home import Home

T = TypeVar("T")

LONGEST_CHAIN = 200
"""Records that may lean on one another, and so be lost to one damaged line."""
SHORT_TEXT = 400
"""Characters. Less than this is not worth a file of its own."""

Run = tuple[int, int]
"""Start and stop in the list of the record before."""


class SentPart(Struct, frozen=True, omit_defaults=True):
    segment: Segment
    origin: str
    role: str
    tokens: int
    text: str = ""
    label: str = ""
    name: str = ""
    glue: str | None = None
    """What joins it to the part before, in the same message; `None` if it opens a message."""
    per_turn: bool = False
    position: int | None = None
    """Its text is that of the chat's message at this place, and is not stored again."""
    hash: str = ""
    """On disk, long text that repeats from chat to chat is stored once under this name."""


class SentEntry(Struct, frozen=True):
    """A world entry that fired."""

    book: str
    title: str
    why: str


class Snapshot(Struct, frozen=True):
    reply: str
    source: str
    model: str
    context: int
    records: int
    """Positions count on the path that was kept when the chat's log had this many records."""
    parts: tuple[SentPart, ...] = ()
    fired: tuple[SentEntry, ...] = ()
    handling: Handling | None = None


class _Record(Struct, omit_defaults=True):
    reply: str
    source: str
    model: str
    context: int
    records: int
    parts: list[SentPart | Run]
    fired: list[SentEntry | Run] = []
    id: str = ""
    base: str = ""
    handling: Handling | None = None


class _Last(Struct):
    """What the next record may take from the last one, while the file has this `stamp`."""

    id: str = ""
    stamp: str = ""
    chain: int = 0
    parts: list[str] = []
    fired: list[str] = []


class Snapshots:
    """One character's snapshots. Every method blocks."""

    def __init__(self, home: Home, character: str) -> None:
        self._folder = home.characters / character / "sent"
        self._cache = home.cache / "sent" / character

    def path(self, chat: str) -> Path:
        return self._folder / f"{chat}.jsonl"

    def _text_path(self, digest: str) -> Path:
        return self._folder / "texts" / f"{Path(digest).name}.json"

    def add(self, chat: str, snapshot: Snapshot) -> None:
        path = self.path(chat)
        last = read_cached(self._cache / chat, _Last) or _Last()
        if last.chain >= LONGEST_CHAIN or not path.exists() or stamp_of(path) != last.stamp:
            last = _Last()
        parts, part_digests = _against(last.parts, snapshot.parts, self._stow)
        fired, fired_digests = _against(last.fired, snapshot.fired, lambda entry: entry)
        facts = (snapshot.reply, snapshot.source, snapshot.model, snapshot.context)
        record = _Record(
            *facts, snapshot.records, parts, fired, new_id(), last.id, snapshot.handling
        )
        with writing(path), patiently(lambda: path.open("ab")) as file:
            # Starting on a fresh line means that a torn record costs only itself.
            file.write(b"\n" + json_line(record).rstrip())
        latest = _Last(record.id, stamp_of(path), last.chain + 1, part_digests, fired_digests)
        write_cached(self._cache / chat, latest)

    def _stow(self, part: SentPart) -> SentPart:
        if part.position is not None:
            return replace(part, text="")
        if part.per_turn or part.origin == "chat" or len(part.text) < SHORT_TEXT:
            return part
        digest = sha256(part.text.encode()).hexdigest()[:24]
        if not self._text_path(digest).exists():
            replace_file(self._text_path(digest), readable_json(part.text))
        return replace(part, text="", hash=digest)

    def chats(self) -> list[str]:
        return [path.stem for path in self._folder.glob("*.jsonl")]

    def find(self, chat: str, reply: str) -> Snapshot | None:
        """The last snapshot made for a reply, with all its text but the chat's own."""
        path = self.path(chat)
        if not path.exists():
            return None
        with reading(path):
            chain = _chain_for(reply, path.read_bytes().splitlines())
        if not chain:
            return None
        parts: list[SentPart] = []
        fired: list[SentEntry] = []
        for record in chain:
            parts, fired = _applied(parts, record.parts), _applied(fired, record.fired)
        facts = (reply, record.source, record.model, record.context, record.records)
        return Snapshot(*facts, tuple(map(self._fetch, parts)), tuple(fired), record.handling)

    def _fetch(self, part: SentPart) -> SentPart:
        return replace(part, text=read_json(self._text_path(part.hash), str)) if part.hash else part


def _against(
    known: Sequence[str], items: Sequence[T], stow: Callable[[T], T]
) -> tuple[list[T | Run], list[str]]:
    """`items` as runs of the `known` ones and new ones between, and the digests of them all."""
    places = {digest: at for at, digest in enumerate(known)}
    digests = [blake2b(msgspec.json.encode(item), digest_size=8).hexdigest() for item in items]
    stored: list[T | Run] = []
    for item, digest in zip(items, digests, strict=True):
        at = places.get(digest)
        if at is None:
            stored.append(stow(item))
        elif stored and isinstance(run := stored[-1], tuple) and run[1] == at:
            stored[-1] = (run[0], at + 1)
        else:
            stored.append((at, at + 1))
    return stored, digests


def _applied(before: list[T], stored: Sequence[T | Run]) -> list[T]:
    items: list[T] = []
    for each in stored:
        items += before[each[0] : each[1]] if isinstance(each, tuple) else [each]
    return items


def _chain_for(reply: str, lines: Sequence[bytes]) -> list[_Record]:
    """The reply's last record behind all that it leans on; nothing if one of them is lost."""
    start = json_line({"reply": reply})[:-2]
    chain: list[_Record] = []
    for line in reversed(lines):
        if not (chain or line.startswith(start)):
            continue
        try:
            record = msgspec.json.decode(line, type=_Record)
        except ValueError:
            continue
        if chain and record.id != chain[-1].base:
            break
        chain.append(record)
        if not record.base:
            return chain[::-1]
    return []
