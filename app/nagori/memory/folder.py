"""The folder in which one memory's files are kept up to date."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.memory import Change
from nagori.domain.progress import Progress, Report
from nagori.memory import places
from nagori.memory.files import paths
from nagori.memory.files.entries import SEAL
from nagori.memory.files.projection import paths_of
from nagori.memory.files.seals import Seal, is_untouched, sealed
from nagori.memory.files.values import digest_of
from nagori.memory.state import Memory
from nagori.store.cache import read_cached, write_cached
from nagori.store.files import reading, remove_file, replace_file
from nagori.store.home import Home

EDITED = "edited"
FILES_PER_REPORT = 100


class _Index(Struct):
    """It only saves reading. Without it every file is read, to the same end."""

    state: str = ""
    """Names the memory that all the files show."""
    ledger: tuple[int, str] = (0, "")
    """How many changes the ledger had then, and the id of the last."""
    files: dict[str, tuple[str, str]] = {}
    """By path, a stamp and the hash of what was written, or `EDITED`."""


@dataclass(frozen=True)
class Broken:
    stamp: str
    cause: str
    """A translated sentence."""


class Folder:
    """Every method blocks, and only one may run at a time."""

    def __init__(self, home: Home, root: Path) -> None:
        self.root, self._home = root, home
        self.broken: Mapping[str, Broken] = {}
        """Replaced whole, so any thread may read it. These files are never written."""
        self._cache = home.cache / "memory" / root.parent.parent.name / root.name
        self._index = read_cached(self._cache, _Index) or _Index()
        self._shown: Memory | None = None
        self._doubted: set[str] = set()
        """The files that may not show `_shown`, since someone else has been at them."""

    def look(self, *, everywhere: bool) -> tuple[dict[str, str], list[str]]:
        """The stamps of the files that someone else has written, and the paths that have gone."""
        with reading(self.root):
            stamps, known = dict(_stamps(self.root, "", everywhere)), self._index.files

        def has_gone(path: str) -> bool:
            return path not in stamps and (everywhere or _is_busy(path))

        gone = list(filter(has_gone, (*known, *self.broken)))
        for path in gone:
            self._forget(path)
        seen = {path: it[0] for path, it in known.items()}
        seen |= {path: it.stamp for path, it in self.broken.items()}
        return {path: it for path, it in stamps.items() if seen.get(path) != it}, gone

    def _forget(self, path: str) -> None:
        self.broken = {other: it for other, it in self.broken.items() if other != path}
        self._index.files.pop(path, None)
        self._doubted.add(path)
        self._index.state = ""

    def note_taken(self, documents: Mapping[str, Any], stamps: Mapping[str, str]) -> list[str]:
        """These files are in the ledger now, and may be written over. Say which were edited."""
        for path, document in documents.items():
            self._forget(path)
            seal = Seal.on(document)
            held = seal.whole if seal and is_untouched(document) else EDITED
            self._index.files[path] = (stamps[path], held)
        return [path for path in documents if self._index.files[path][1] == EDITED]

    def note_broken(self, path: str, stamp: str, cause: str) -> None:
        self._forget(path)
        self.broken = {**self.broken, path: Broken(stamp, cause)}

    def set_aside(self, path: str) -> Path:
        trashed = self._home.throw_away(self.root / path)
        self._forget(path)
        return trashed

    def follow(self, changes: Sequence[Change]) -> bool:
        """Whether the ledger has only grown. If not, the files may know more, and are reread."""
        count, last = self._index.ledger
        if not (has_grown := [it.id for it in changes[count - 1 : count]] == [last] or not count):
            self._index, self._shown = _Index(), None
        self._index.ledger = (len(changes), changes[-1].id if changes else "")
        return has_grown

    def adopt(self, memory: Memory) -> None:
        """If the files show this memory already, the next write need not make them all."""
        if self._index.state == _state_of(memory):
            self._shown = memory

    def write(self, memory: Memory, report: Report) -> bool:
        """Write the files that differ, and say if there were any. One's fault costs no other."""
        index, state = self._index, _state_of(memory)
        if index.state == state:
            return False
        wanted, faults = set(paths_of(memory)), []
        # Windows and macOS take a name in another case for the same file.
        barred = {path.lower() for path in self.broken}
        due = {it for it in wanted | index.files.keys() if self._may_differ(it, memory)}
        self._doubted, before = set(due), dict(index.files)
        index.state, self._shown = "", None
        for done, path in enumerate(sorted(due - barred), 1):
            if done % FILES_PER_REPORT == 0:
                report(Progress(_("Writing memory's files"), done, len(due)))
            try:
                if self._put(path, sealed(path, memory) if path in wanted else None):
                    self._doubted.remove(path)
            except NagoriError as error:
                faults.append(error)
        index.state, self._shown = "" if self._doubted else state, memory
        write_cached(self._cache, index)
        if faults:
            raise faults[0]
        return index.files != before

    def _may_differ(self, path: str, memory: Memory) -> bool:
        shown = self._shown
        is_derived = path in (paths.TABLES, *paths.INDEXES) or places.is_month_summary(path)
        if is_derived or not shown or path in self._doubted or path not in self._index.files:
            return True
        return shown.at(path) != memory.at(path) or shown.tables != memory.tables

    def _put(self, path: str, document: dict[str, Any] | None) -> bool:
        """Write or remove a file, unless it has been edited since the last look."""
        file, (stamp, held) = self.root / path, self._index.files.get(path, ("", ""))
        whole = document[SEAL].split(maxsplit=2)[1] if document else ""
        if held == whole:
            return True
        if _stamp_of(file) not in (stamp, ""):
            return False
        # It may hold something that memory has no place for.
        if held == EDITED and _stamp_of(file):
            self._home.throw_away(file)
        if document is None:
            remove_file(file)
            del self._index.files[path]
            _prune(file.parent, self.root)
        else:
            replace_file(file, spelled(document).encode())
            self._index.files[path] = (_stamp_of(file), whole)
        return True


def spelled(value: Any, indent: str = "") -> str:
    """Indented JSON, in which a list of plain values, such as a row, keeps to one line."""
    inner = f"{indent}  "
    if isinstance(value, dict) and value:
        lines = (f"{inner}{_json(name)}: {spelled(it, inner)}" for name, it in value.items())
        text = "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    elif isinstance(value, list) and any(isinstance(it, dict | list) for it in value):
        text = "[\n" + ",\n".join(inner + spelled(it, inner) for it in value) + f"\n{indent}]"
    else:
        text = _json(value)
    return text if indent else f"{text}\n"


_json = json.JSONEncoder(ensure_ascii=False).encode


def _state_of(memory: Memory) -> str:
    counted = [change.id for change in memory.changes]
    return digest_of([counted, sorted(memory.stale), memory.language])


def _is_busy(path: str) -> bool:
    """The files that go into every prompt, and so are looked at most often."""
    return "/" not in path or path.startswith("hot/")


def _stamps(folder: Path, prefix: str, everywhere: bool) -> Iterator[tuple[str, str]]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in (it for it in entries if not it.name.startswith(".")):
            path = prefix + entry.name
            if entry.is_dir(follow_symlinks=False):
                if everywhere or _is_busy(f"{path}/"):
                    yield from _stamps(Path(entry), f"{path}/", everywhere)
            elif path.lower().endswith(".json") and entry.is_file():
                yield path, _stamp_of(entry)


def _stamp_of(file: "Path | os.DirEntry[str]") -> str:
    """Empty if there is no such file."""
    try:
        status = file.stat()
    except OSError:
        return ""
    return f"{status.st_size}-{status.st_mtime_ns}"


def _prune(folder: Path, root: Path) -> None:
    with suppress(OSError):
        while folder != root:
            folder.rmdir()
            folder = folder.parent
