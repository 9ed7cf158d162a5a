"""Putting a backup in the place of the home. Nothing else may have the home open."""

import json
import shutil
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from pathlib import Path

import msgspec

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report
from nagori.store import files, swap
from nagori.store.backups.addresses import has_addresses
from nagori.store.backups.comparing import SETTINGS, adapted, compare
from nagori.store.backups.contents import SANDBOX, Backup, listed
from nagori.store.backups.depot import Depot
from nagori.store.backups.permissions import rule_for
from nagori.store.backups.points import Point
from nagori.store.files import replace_file, replacing, writing
from nagori.store.home import Home
from nagori.store.migrations import migrate
from nagori.store.overhaul import Overhaul
from nagori.store.settings import Settings, settings_path

Opening = Callable[[], AbstractContextManager[Backup]]


def restoring(opening: Opening, *, granting: bool = False) -> Overhaul:
    """With `granting`, the backup's permissions are restored too."""

    def work(home: Home, report: Report) -> str:
        with opening() as backup:
            return restore(home, backup, report, granting=granting)

    return Overhaul(_("Restore a backup"), work)


def restore(home: Home, backup: Backup, report: Report, *, granting: bool = False) -> str:
    swap.finish(home)
    preview = compare(home, backup, report)
    if not (preview.put or preview.removed):
        return _("Your data is already the same as this backup.")
    told = [_("Restored the backup of {time}.").format(time=_spelled(backup))]
    _require_room(home, sum(backup.sizes[name] for name in preview.put))
    if listed(home):
        Depot.of(home).take(home, "restore", report, doubting=True)
        told.append(_("What it replaced is in Backups, marked “Before a restore”."))
    is_older = backup.format < files.FORMAT
    _put(home, backup, backup.sizes if is_older else preview.put, report, granting=granting)
    if preview.permissions and not granting:
        told.append(_("Its permissions were left out."))
    return "\n".join(told)


def _spelled(backup: Backup) -> str:
    return f"{backup.at.astimezone():%Y-%m-%d %H:%M}"


def upgrade(home: Home, report: Report) -> None:
    """The migrations work on a copy, so one that fails or is killed leaves the home as it was."""
    depot = Depot.of(home)
    backup = depot.open(depot.take(home, "upgrade", report, doubting=True))
    _require_room(home, sum(backup.sizes.values()))
    _put(home, backup, backup.sizes, report, granting=True)


def _require_room(home: Home, size: int) -> None:
    with writing(home.root / swap.FOLDER):
        free = shutil.disk_usage(home.root).free
    if size > free:
        message = _("This needs {size} MB of free space in {folder}. Nothing was changed.")
        raise NagoriError(message.format(size=f"{size // 10**6 + 1:,}", folder=home.root))


def _put(
    home: Home, backup: Backup, names: Collection[str], report: Report, *, granting: bool
) -> None:
    with swap.staging(home) as stage:
        for done, name in enumerate(names):
            with replacing(stage / name) as file:
                for piece in backup.read(name):
                    report(Progress(_("Restoring"), done, len(names)))
                    file.write(piece)
        staying = backup.sizes.keys() - set(names)
        if backup.format < files.FORMAT:
            migrate(stage, backup.format)
        staged = set(listed(Home(stage)))
        removed = listed(home).keys() - staged - staying
        for name in staged | removed:
            if has_addresses(name) or rule_for(name):
                data = (stage / name).read_bytes() if name in staged else b""
                # A file that is to go may hold a prohibition that is to stay.
                if (own := adapted(home, name, data, granting=granting)[0]) != data:
                    replace_file(stage / name, own)
        is_memory_touched = any(it.startswith("characters/") for it in staged | removed)
        caches = [home.cache.name] * is_memory_touched
        swap.commit(home, [*caches, *_in_the_way(home, staged), *removed])


def _in_the_way(home: Home, names: Collection[str]) -> set[str]:
    """Folders where files must go, and the sandbox's links, which could lead a file out of it."""
    folders = {it for name in names if name.startswith(SANDBOX) for it in Path(name).parents[:-2]}
    links = {it.as_posix() for it in folders if (home.root / it).is_symlink()}
    return links | {name for name in names if (home.root / name).is_dir()}


def spare_settings(home: Home) -> tuple[Point, bytes] | None:
    """The newest backed-up settings that can be read."""
    depot = Depot.of(home)
    for point in depot.points:
        try:
            backup = depot.open(point)
            if SETTINGS in backup.sizes and backup.format == files.FORMAT:
                data = backup.whole(SETTINGS)
                msgspec.json.decode(data.decode(json.detect_encoding(data)), type=Settings)
                return point, data
        except (NagoriError, ValueError, RecursionError):
            continue
    return None


def replace_settings(home: Home, data: bytes | None) -> None:
    """The damaged ones go to the trash. They may have withdrawn permissions, so none come back."""
    if data:
        data = adapted(home, SETTINGS, data, granting=False)[0]
    home.throw_away(settings_path(home))
    if data:
        replace_file(settings_path(home), data)
