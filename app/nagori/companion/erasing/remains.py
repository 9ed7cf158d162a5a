"""Where erased text may still be: found by reading the home again, and by the dates of backups."""

import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from nagori.companion.brain.links import Link
from nagori.companion.erasing.plan import Plan
from nagori.companion.erasing.wish import folded
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report
from nagori.store.files import read_json
from nagori.store.home import Home

MOST_PROBES = 20
SHORTEST_PROBE, LONGEST_PROBE = 12, 80
LARGEST_FILE = 500_000_000
_UNREAD = ("backups", "cache")
"""Backups are told by their dates, and the caches that could hold the text are gone."""
_TEXT = (".json", ".jsonl", ".txt", ".md", ".partial", ".log", "")


def brains_of(plan: Plan) -> list[str]:
    """The folders and remotes that its memories were synced to."""
    folders = (it for haul in plan.hauls if haul.touched or haul.logs for it in haul.folders)
    links = (path for folder in folders for path in folder.glob("brain/*.link.json"))
    return [place for path in links for place in _synced_to(path) if place]


def _synced_to(path: Path) -> tuple[str, ...]:
    try:
        link = read_json(path, Link)
    except NagoriError:
        # Only the user can tell where it led, and that must not stop the erasing.
        return (str(path),)
    return (link.folder, link.remote) if link.last else ()


def files_holding(home: Home, plan: Plan, report: Report) -> tuple[list[Path], list[Path]]:
    """Such as a card or a later message that repeats the words; then those that cannot be read."""
    holding: list[Path] = []
    unread: list[Path] = []
    probes, files = _probes(plan), list(_files(home, unread))
    for done, path in enumerate(files if probes or plan.wish.words else ()):
        report(Progress(_("Looking for what is left"), done, len(files)))
        try:
            if not path.is_file() or path.stat().st_size >= LARGEST_FILE:
                continue
            text = folded(path.read_text("utf-8", "replace").replace("\\n", " "))
        except OSError:
            unread.append(path)
            continue
        holding += [path] if any(it in text for it in probes) or plan.wish.is_in(text) else []
    return holding, unread


def _probes(plan: Plan) -> list[str]:
    """Each also as JSON spells it."""
    told = (folded(it.text) for it in plan.messages if it.role == "user")
    texts = (*told, *(folded(item.text) for item in plan.items))
    long = [text[:LONGEST_PROBE] for text in texts if len(text.encode()) >= SHORTEST_PROBE]
    probes = [] if plan.wish.words else long[:MOST_PROBES]
    return [*{*probes, *(msgspec.json.encode(probe).decode()[1:-1] for probe in probes)}]


def _files(home: Home, unread: list[Path]) -> Iterator[Path]:
    """Folders that cannot be listed are added to `unread`."""
    for place, *listed in os.walk(home.root, onerror=lambda it: unread.append(Path(it.filename))):
        if Path(place) == home.root:
            for names in listed:
                names[:] = [it for it in names if it not in _UNREAD and it[0] != "."]
        _folders, files = listed
        yield from (Path(place, name) for name in files if Path(name).suffix in _TEXT)
