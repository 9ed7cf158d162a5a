"""What a backup holds, and reading that from a home which is in use."""

import os
import re
import stat
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, TypeVar

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report
from nagori.store.backups.addresses import has_addresses, without_passwords
from nagori.store.files import reading
from nagori.store.home import Home

T = TypeVar("T")

PIECE_BYTES = 256 * 1024
ROUNDS = 5
LARGEST_WHOLE = 2_000_000_000
"""For a log or a card, which the preview must hold in memory."""
SANDBOX = "sandbox/"

_FOREIGN = (SANDBOX, "plugins/")
_LEFT_OUT = {"keys.json", "tokens.json", "cache", "logs", "screen", "checkpoints", "backups"}
_LEFT_OUT |= {"browser", "lock.json"}
_REBUILT = {"node_modules", ".venv", "__pycache__"}
_UNPORTABLE = re.compile(r'[\\:*?"<>|\x00-\x1f\ud800-\udfff]|[. ]$|^$')


@dataclass(frozen=True)
class Backup:
    """One that is open for reading, wherever it is kept."""

    at: datetime
    format: int
    sizes: Mapping[str, int]
    """By each file's path inside the home."""
    read: Callable[[str], Iterator[bytes]]
    """Raises if the file is not as it was stored."""

    def whole(self, name: str) -> bytes:
        if self.sizes[name] > LARGEST_WHOLE:
            message = _(
                "{file} would unpack to far more than any backup does. Nothing was changed."
            )
            raise NagoriError(message.format(file=name))
        return b"".join(self.read(name))


class Stamp(NamedTuple):
    size: int
    modified: int


def belongs(name: str) -> bool:
    """Whether a backup may hold this path. No other is ever read, replaced or removed."""
    top, *_rest = parts = name.split("/")
    if top.casefold() in _LEFT_OUT or top.startswith(".") or any(map(_UNPORTABLE.search, parts)):
        return False
    if name.startswith(_FOREIGN):
        return _REBUILT.isdisjoint(parts)
    return not (parts[-1].startswith(".") and name.endswith(".tmp"))


def require_sound(names: Mapping[str, object], source: Path) -> None:
    folders = {name[:at] for name in names for at, letter in enumerate(name) if letter == "/"}
    if odd := next((name for name in names if not belongs(name) or name in folders), None):
        message = _("{file} holds {name}, which has no place in a backup. Nothing was changed.")
        raise NagoriError(message.format(file=source, name=repr(odd[:200])))


def listed(home: Home) -> dict[str, Stamp]:
    """Whatever refers to something comes before it, so a later file can only know more."""
    found = dict(_walk(home.root, "", frozenset()))
    return {name: found[name] for name in sorted(found, key=lambda it: (_turn_of(it), it))}


def _turn_of(name: str) -> int:
    turns = ("/memory/ledger/", 1), ("/memory/", 0), ("/chats/", 2)
    return next((turn for part, turn in turns if part in name), 3)


def _walk(folder: Path, prefix: str, above: frozenset[str]) -> Iterator[tuple[str, Stamp]]:
    if (real := os.path.realpath(folder)) in above:
        return
    with reading(folder):
        try:
            entries = [it for it in os.scandir(folder) if belongs(prefix + it.name)]
        except FileNotFoundError:
            return
    for entry in entries:
        path = Path(entry.path)
        with reading(path):
            try:
                # A user may link their data to another drive. A model or a plugin, to anything.
                status = path.stat(follow_symlinks=not prefix.startswith(_FOREIGN))
            except FileNotFoundError:
                continue
        if stat.S_ISDIR(status.st_mode):
            yield from _walk(path, f"{prefix}{entry.name}/", above | {real})
        elif stat.S_ISREG(status.st_mode):
            yield prefix + entry.name, Stamp(status.st_size, status.st_mtime_ns)


def pieces_of(home: Home, name: str) -> Iterator[bytes]:
    """A file as a backup holds it."""
    with reading(path := home.root / name), path.open("rb") as file:
        if has_addresses(name):
            yield without_passwords(file.read())
            return
        while piece := file.read(PIECE_BYTES):
            yield piece
            # A log may grow from here, but only its last piece may be short.
            if len(piece) < PIECE_BYTES:
                return


def gather(
    home: Home, keep: Callable[[str, Stamp, Iterator[bytes]], T], report: Report
) -> dict[str, T]:
    """Give `keep` each file, and again those that changed meanwhile, until the home stood still.

    If it never does, the order of `listed` still gives a home that opens whole.
    """
    kept: dict[str, tuple[Stamp, T]] = {}
    label, done = _("Backing up"), 0

    def counted(name: str, total: int) -> Iterator[bytes]:
        for piece in pieces_of(home, name):
            report(Progress(label, done, total, "bytes"))
            yield piece

    for _round in range(ROUNDS):
        files = listed(home)
        changed = [it for it in files if it not in kept or kept[it][0] != files[it]]
        if files.keys() == kept.keys() and all(it.endswith(".partial") for it in changed):
            break
        kept = {name: it for name, it in kept.items() if name in files}
        done, total = 0, sum(files[name].size for name in changed)
        for name in changed:
            try:
                kept[name] = files[name], keep(name, files[name], counted(name, total))
            except NagoriError:
                if (home.root / name).exists():
                    raise
                kept.pop(name, None)
            done += files[name].size
    return {name: value for name, (_stamp, value) in kept.items()}
