"""Making a home ready to open: finishing a restore, raising an older format, refusing a newer."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from nagori.domain.i18n import _
from nagori.domain.progress import Report, unreported
from nagori.store import files, swap
from nagori.store.home import Home
from nagori.store.overhaul import Overhaul
from nagori.store.settings import format_of, settings_path

MIGRATIONS: Mapping[int, Callable[[Path], None]] = {}
"""By the format that it starts from, each changes a copy of a home into the next format."""


def migrate(copy: Path, version: int) -> None:
    for step in range(version, files.FORMAT):
        MIGRATIONS[step](copy)
    path = settings_path(Home(copy))
    settings = files.read_json(path, dict[str, Any]) if path.exists() else {}
    files.replace_file(path, files.readable_json(settings | {"format": files.FORMAT}))


def is_newer(home: Home) -> bool:
    return format_of(home) > files.FORMAT


def groundwork(home: Home) -> Overhaul | None:
    """What must be done before the home is opened, if anything. It writes nothing itself."""
    files.refuse_newer(home.root, version := format_of(home))
    if swap.is_unfinished(home) or version < files.FORMAT:
        return Overhaul(_("Getting your data ready"), _make_ready)
    return None


def make_ready(home: Home) -> str:
    """Say what was done, if anything."""
    return overhaul.work(home, unreported) if (overhaul := groundwork(home)) else ""


def _make_ready(home: Home, report: Report) -> str:
    told = []
    if swap.is_unfinished(home):
        told.append(
            _("A restore or an upgrade had been cut short, and is now finished.")
            if swap.is_committed(home)
            else _("A restore or an upgrade had been cut short before it changed anything.")
        )
        swap.finish(home)
    if format_of(home) < files.FORMAT:
        from nagori.store.backups.restoring import upgrade

        upgrade(home, report)
        told.append(_("Your data was backed up, and then upgraded for this version of Nagori."))
    return "\n".join(told)
