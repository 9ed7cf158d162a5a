"""Notes becoming diary entries, each only once."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nagori.companion.imported import Imported
from nagori.domain.chat import now
from nagori.domain.diary import DATED_BY, DatedBy, Entry, Provenance
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report
from nagori.formats.diary.day_one import read_day_one
from nagori.formats.diary.days import order_among
from nagori.formats.diary.exports import Member, unzipping
from nagori.formats.diary.notes import Note, read_note_file, read_notes
from nagori.formats.faults import MEGABYTE, check_size, naming, shown
from nagori.formats.loose import fingerprint, parse_bytes

if TYPE_CHECKING:
    from nagori.companion.imports.importing import Importing

MAX_JOURNAL_BYTES = 512 * MEGABYTE
MOST_DOUBTS = 10


Reading = tuple[Path, Callable[[], list[Note]]]


def from_files(files: Sequence[Path], folder: Path | None) -> list[Reading]:
    """Blocks. A lone file's date may lie in the two folders above it."""
    paths = [path.absolute() for path in files]
    order = order_among(path.stem for path in paths)
    roots = (folder.absolute().parent if folder else it.parents[:3][-1] for it in paths)
    pairs = zip(paths, roots, strict=True)
    return [(path, partial(read_note_file, path, root, order)) for path, root in pairs]


def from_export(path: Path, members: Sequence[Member]) -> list[Reading]:
    def read(member: Member) -> list[Note]:
        with naming(Path(member.name)), unzipping():
            check_size(member.size, MAX_JOURNAL_BYTES)
            with member.open() as file:
                content = file.read()
            if member.shape == "day one":
                return read_day_one(parse_bytes(content))
            return read_notes(content, PurePath(member.name), now().date())

    return [(path.absolute() / it.name, partial(read, it)) for it in members]


def _mark(note: Note | Entry, *, is_dated: bool) -> str:
    """A file's time differs from copy to copy, so it is no part of what a note is."""
    return fingerprint([str(note.day) * is_dated, note.title, note.text.split()])


def _entries(path: Path, read: Callable[[], list[Note]]) -> Iterator[tuple[Entry, Note]]:
    seen: Counter[str] = Counter()
    for note in read():
        is_dated = note.dated_by != "file"
        seen[day := str(note.day) * is_dated] += 1
        source = fingerprint(note.id or [shown(str(path)), day, seen[day]])
        mark = _mark(note, is_dated=is_dated)
        origin = Provenance(shown(path.name), note.dated_by, source, mark)
        entry = Entry(id=mark[:16], day=note.day, title=note.title, text=note.text, imported=origin)
        yield replace(entry, created=note.at or entry.created), note


@dataclass
class NoteImport:
    importing: "Importing"
    name: str
    readings: Sequence[Reading]
    _added: list[str] = field(default_factory=list)
    _datings: Counter[DatedBy] = field(default_factory=Counter)
    _doubts: list[str] = field(default_factory=list)
    _met: int = 0
    _updated: int = 0

    def __post_init__(self) -> None:
        self._diary = self.importing.transfer.diary
        self._known: dict[str, str] = {}
        """Entries' ids, by their source and by the mark of what was imported."""

    async def run(self) -> None:
        await self._diary.load()
        for entry in self._diary.entries.values():
            self._note(entry)
        await self.importing.store(self._store)

    def _note(self, entry: Entry) -> None:
        if entry.imported:
            self._known |= dict.fromkeys((entry.imported.source, entry.imported.mark), entry.id)

    async def _store(self, report: Report) -> AsyncIterator[Imported]:
        """What came in before a cancel stays, and is reported."""
        faults = len(self.importing.outcome.faults)
        try:
            for done, (path, read) in enumerate(self.readings):
                report(Progress(_("Importing notes"), done, len(self.readings)))
                found: list[tuple[Entry, Note]] = []
                with self.importing.attempt(path):
                    found = await asyncio.to_thread(list, _entries(path, read))
                for at, (entry, note) in enumerate(found):
                    share = (done, len(self.readings)) if self.readings[1:] else (at, len(found))
                    report(Progress(_("Importing notes"), *share))
                    await self._take(entry, note)
        finally:
            if self._met:
                yield self._imported()
        if not self._met and faults == len(self.importing.outcome.faults):
            self.importing.outcome.faults.append(_("{name} holds no notes.").format(name=self.name))

    async def _take(self, entry: Entry, note: Note) -> None:
        assert entry.imported
        self._met += 1
        entries = self._diary.entries
        if entry.id in entries or entry.imported.mark in self._known:
            return
        older = entries.get(self._known.get(entry.imported.source, ""))
        if older and _is_as_imported(older):
            await self._diary.put(entry := replace(entry, id=older.id, created=older.created))
            self._updated += 1
        else:
            # The changed copy of a private entry must not be the way that it gets out.
            if older and older.id in self._diary.sharing.private:
                await self._diary.keep_private(entry.id, is_private=True)
            await self._diary.put(entry)
            self._added.append(entry.id)
        self._note(entry)
        self._datings[note.dated_by] += 1
        self._doubts += filter(None, [note.doubt])

    def _imported(self) -> Imported:
        told = [f"{_(DATED_BY[how])}: {count:,}" for how, count in self._datings.most_common()]
        if self._updated:
            message = _("Notes that had changed, and replaced their entries: {count}")
            told.append(message.format(count=self._updated))
        doubt = _(
            "“{date}” could have its day or its month first, so the file's time was used. "
            "Correct the date in the diary."
        )
        warnings = tuple(doubt.format(date=it) for it in self._doubts[:MOST_DOUBTS])
        self.importing.outcome.dating += told
        counts = {"entries": self._datings.total()}
        undo = self._undo if self._added else None
        return Imported("diary", "diary", self.name, "", warnings, counts, bool(told), undo)

    async def _undo(self) -> None:
        for entry_id in self._added:
            if entry_id in self._diary.entries:
                await self._diary.delete(entry_id)


def _is_as_imported(entry: Entry) -> bool:
    origin = entry.imported
    return bool(origin and origin.mark == _mark(entry, is_dated=origin.dated_by != "file"))
