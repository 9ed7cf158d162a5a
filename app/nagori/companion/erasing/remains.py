"""Where erased text may still be: found by reading the home again, and by the dates of backups."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from nagori.companion.brain.links import Link
from nagori.companion.erasing.plan import Plan
from nagori.companion.erasing.wish import folded
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report
from nagori.store.files import read_json, reading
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


def files_holding(home: Home, plan: Plan, report: Report) -> list[Path]:
    """Such as a card, a world book, or a later message that repeats the words."""
    probes, files = _probes(plan), list(_files(home))
    holding = []
    for done, path in enumerate(files if probes or plan.wish.words else ()):
        report(Progress(_("Looking for what is left"), done, len(files)))
        with reading(path):
            text = folded(path.read_text("utf-8", "replace").replace("\\n", " "))
        holding += [path] if any(it in text for it in probes) or plan.wish.is_in(text) else []
    return holding


def _probes(plan: Plan) -> list[str]:
    """Each also as JSON spells it."""
    told = (folded(it.text) for it in plan.messages if it.role == "user")
    texts = (*told, *(folded(item.text) for item in plan.items))
    long = [text[:LONGEST_PROBE] for text in texts if len(text.encode()) >= SHORTEST_PROBE]
    probes = [] if plan.wish.words else long[:MOST_PROBES]
    return [*{*probes, *(msgspec.json.encode(probe).decode()[1:-1] for probe in probes)}]


def _files(home: Home) -> Iterator[Path]:
    for top in (it for it in home.root.iterdir() if it.name not in _UNREAD and it.name[0] != "."):
        for path in (top, *top.rglob("*")) if top.is_dir() else (top,):
            if path.suffix in _TEXT and path.is_file() and path.stat().st_size < LARGEST_FILE:
                yield path
