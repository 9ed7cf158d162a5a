"""A memory as a zip of its files, and its tables and facts as CSV. All of this blocks."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from nagori.domain.i18n import _
from nagori.domain.memory import CATEGORIES, Sheet
from nagori.domain.progress import Progress, Report
from nagori.formats.spreadsheet import write_csv
from nagori.memory.files.projection import paths_of
from nagori.memory.files.seals import sealed
from nagori.memory.folder import spelled
from nagori.memory.sheets import Names
from nagori.memory.state import Memory


def write_memory_zip(file: IO[bytes], memory: Memory, report: Report) -> None:
    """In always-accompany's layout: what `memory/` holds is at the top."""
    paths = paths_of(memory)
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for done, path in enumerate(paths):
            report(Progress(_("Exporting memory"), done, len(paths)))
            if path.endswith(".md.json"):
                text = "\n\n".join(item.text or item.words for item in memory.at(path))
                archive.writestr(path.removesuffix(".json"), text)
            else:
                archive.writestr(path, spelled(sealed(path, memory)))


def tables_csv(sheets: Sequence[Sheet], names: Names) -> bytes:
    """Several tables stand one below another, each under its name."""

    def lines() -> Iterator[Sequence[str]]:
        for at, sheet in enumerate(sheets):
            title = [f"#{sheet.table.number} {names.filled(sheet.table.name)}"]
            yield from ([[]] if at else []) + ([title] if len(sheets) > 1 else [])
            yield list(map(names.filled, sheet.table.columns.values()))
            yield from sheet.rows

    return write_csv(lines())


def facts_csv(memory: Memory, today: date) -> bytes:
    heading = (_("Fact"), _("Category"), _("Date"), _("Strength"), _("Pinned"))
    rows = (
        (
            fact.words,
            ":".join(filter(None, (_named(fact.category), fact.subtype))),
            fact.day.isoformat(),
            f"{fact.strength(today):.2f}",
            "✓" * fact.pinned,
        )
        for fact in sorted(memory.facts, key=lambda fact: fact.day)
    )
    return write_csv([heading, *rows])


def _named(category: str) -> str:
    return _(CATEGORIES[category]) if category in CATEGORIES else category
