"""What one reply did to a project's files, kept in the home so that it can be taken back."""

import shutil
import time
from collections import defaultdict
from collections.abc import Sequence, Set
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Literal

from msgspec import Struct

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.files import (
    FORMAT,
    advice_without_backup,
    read_json,
    readable_json,
    reading,
    replace_file,
    writing,
)
from nagori.workspace.contents import Content, FileChange, content_at, put_content, remove_if_empty
from nagori.workspace.diffs import merged
from nagori.workspace.folder import Folder
from nagori.workspace.text_files import decoded

KEPT_DAYS = 30

Fate = Literal["made", "undone", "partly undone"]


class _Version(Struct, frozen=True):
    copy: str
    """The name of the file beside the record that has its bytes."""
    mode: int


class _Step(Struct, frozen=True):
    name: str
    before: _Version | None
    after: _Version | None
    within: str
    """The deepest folder above it that was there already."""


class _Record(Struct):
    format: int
    steps: list[_Step]
    undoing: list[_Step] | None = None
    """What taking the steps back did, for as long as they are taken back."""
    left: list[str] = []
    """The files that it had to leave as they were."""


class Checkpoint:
    """Everything here blocks."""

    def __init__(self, place: Path) -> None:
        self._place, self._path = place, place / "changes.json"

    @property
    def fate(self) -> Fate | None:
        """`None` if there is nothing to take back."""
        if not self._path.exists():
            return None
        record = self._read()
        return "made" if record.undoing is None else "partly undone" if record.left else "undone"

    def add(
        self, folder: Folder, changes: Sequence[FileChange], new: Set[Path] = frozenset()
    ) -> None:
        """Call it before making the changes, or else name the folders that are `new` with them."""
        record = self._read() if self._path.exists() else _Record(FORMAT, [])
        steps = [self._step(folder, change, new) for change in changes]
        self._write(_Record(FORMAT, [*record.steps, *(record.undoing or ()), *steps]))

    def flip(self, folder: Folder) -> list[str]:
        """Take the changes back, or make them again. Later edits stay.

        Returns the files that were left as they are, since those edits are in the way.
        """
        if not self._path.exists():
            message = _("This reply's checkpoint is gone. Checkpoints are kept for {days} days.")
            raise NagoriError(message.format(days=KEPT_DAYS))
        record, by_name = self._read(), defaultdict(list)
        for step in record.steps if record.undoing is None else record.undoing:
            by_name[step.name].append(step)
        changes, left = [], []
        for name, steps in by_name.items():
            try:
                changes.append(self._reverted(folder, name, steps))
            except NagoriError:
                left.append(name)
        changes = [change for change in changes if change.before != change.after]
        undoing = [self._step(folder, change) for change in changes]
        # Removals go first, since a file may stand where a folder is to come back.
        for name, _before, after in sorted(changes, key=lambda it: it.after is not None):
            try:
                put_content(folder.locate(name, follow=False), after)
            except NagoriError:
                left.append(name)
        for name in by_name.keys() - left:
            place = folder.locate(name, follow=False).parent
            remove_if_empty(place, up_to=folder.root / by_name[name][0].within)
        if not left or any(change.name not in left for change in changes):
            self._write(
                _Record(FORMAT, record.steps, undoing if record.undoing is None else None, left)
            )
        return left

    def _reverted(self, folder: Folder, name: str, steps: Sequence[_Step]) -> FileChange:
        now = wanted = content_at(folder.locate(name, follow=False))
        for step in reversed(steps):
            wanted = _without(self._content(step.before), self._content(step.after), wanted, name)
        return FileChange(name, now, wanted)

    def _step(self, folder: Folder, change: FileChange, new: Set[Path] = frozenset()) -> _Step:
        above = (folder.root / change.name).parents
        within = folder.name_of(next(it for it in above if it.is_dir() and it not in new))
        return _Step(change.name, self._version(change.before), self._version(change.after), within)

    def _version(self, content: Content | None) -> _Version | None:
        if content is None:
            return None
        if not (copy := self._place / sha256(content.data).hexdigest()[:32]).exists():
            replace_file(copy, content.data)
        return _Version(copy.name, content.mode)

    def _content(self, version: _Version | None) -> Content | None:
        if version is None:
            return None
        with reading(copy := self._place / Path(version.copy).name):
            return Content(copy.read_bytes(), version.mode)

    def _read(self) -> _Record:
        return read_json(self._path, _Record, advice_without_backup)

    def _write(self, record: _Record) -> None:
        replace_file(self._path, readable_json(record))


def _without(
    before: Content | None, after: Content | None, now: Content | None, name: str
) -> Content | None:
    """`now`, less the change from `before` to `after`."""
    old, new, current = (None if it is None else it.data for it in (before, after, now))
    if current == new:
        keeps_rights = before and after and now and before.mode == after.mode
        return Content(before.data, now.mode) if before and now and keeps_rights else before
    if current == old:
        return now
    if before and after and now:
        file = decoded(now.data, name)
        base, theirs = (decoded(it.data, name).text for it in (after, before))
        if (text := merged(base, file.text, theirs)) is not None:
            return Content(file.saying(text).data, now.mode)
    raise NagoriError(name)


def drop_old(checkpoints: Path) -> None:
    oldest = time.time() - KEPT_DAYS * 86_400
    with writing(checkpoints), suppress(FileNotFoundError):
        for place in checkpoints.iterdir():
            if place.stat().st_mtime < oldest:
                shutil.rmtree(place, ignore_errors=True)
