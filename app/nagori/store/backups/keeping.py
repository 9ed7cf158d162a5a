"""The round that keeps a home backed up, here and in its second folder."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from nagori.domain.chat import now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _, ngettext
from nagori.domain.progress import Report
from nagori.store.backups.archive import write_archive
from nagori.store.backups.depot import Depot, is_depot, is_encrypted, points_in
from nagori.store.backups.points import Point, surplus
from nagori.store.backups.register import Known, read_register, registering
from nagori.store.backups.sealing import Seal
from nagori.store.files import reading, remove_file
from nagori.store.home import Home
from nagori.store.keys import read_key, write_key

SPOT_CHECKS = 100
"""Old pieces that each round reads again."""
SHORTEST_PASSPHRASE = 8


class LockedError(NagoriError):
    """This computer does not have the key of an encrypted depot."""

    def __init__(self, folder: Path) -> None:
        message = _("The backups in {folder} need their passphrase. Enter it in Backups.")
        super().__init__(message.format(folder=folder))
        self.folder = folder


def key_account(folder: Path) -> str:
    return f"backups/{folder.name}"


def depot_at(home: Home, folder: Path) -> Depot:
    if folder == (own := Depot.of(home)).folder:
        return own
    if not is_depot(folder):
        message = _("{folder} cannot be reached. Connect its drive.")
        raise NagoriError(message.format(folder=folder))
    key = bytes.fromhex(read_key(home, key_account(folder)))
    if not key and is_encrypted(folder):
        raise LockedError(folder)
    return Depot.unlock(folder, Seal(key))


def remember_key(home: Home, depot: Depot) -> None:
    """The passphrase itself is stored nowhere."""
    if depot.seal.key:
        write_key(home, key_account(depot.folder), depot.seal.key.hex())


def depots_in(folder: Path) -> list[Path]:
    """Users may choose a depot, the second folder around it, or a copy of a whole home."""
    with reading(folder):
        found = [it for it in (folder, *sorted(folder.iterdir())) if is_depot(it)]
    if not found:
        raise NagoriError(_("There are no Nagori backups in {folder}.").format(folder=folder))
    return found


def save_zip(home: Home, path: Path, report: Report) -> None:
    read_register(home)  # No zip is made that could not be recorded.
    write_archive(home, path, report)
    with registering(home) as register:
        register.zips.pop(place := str(path.resolve()), None)
        register.zips[place] = now()


def set_second(home: Home, folder: Path | None, passphrase: str = "") -> None:
    """Start a depot inside `folder`. It is always a new one, so no two homes ever share one."""
    place = ""
    if folder:
        if folder.resolve().is_relative_to(home.root.resolve()):
            message = _("Save the backup outside {folder}, which is what it is a copy of.")
            raise NagoriError(message.format(folder=home.root))
        if 0 < len(passphrase) < SHORTEST_PASSPHRASE:
            message = _("Use a passphrase of at least {count} characters.")
            raise NagoriError(message.format(count=SHORTEST_PASSPHRASE))
        name = f"Nagori {now():%Y-%m-%d} {secrets.token_hex(3)}"
        remember_key(home, depot := Depot.create(folder.resolve() / name, passphrase))
        place = str(depot.folder)
    with registering(home) as register:
        register.second, register.is_missed = place, False
        register.is_damage_told = register.was_damaged
        register.depots = {it: names for it, names in register.depots.items() if names}
        register.depots |= {place: []} if place else {}


def back_up(home: Home, depot: Depot, reason: str, report: Report) -> str:
    """Check, back up and thin. Returns a warning, if one is due."""
    last = depot.points[:1]
    damaged = depot.weed(report, SPOT_CHECKS)
    if damaged:
        depot.weed(report)
    try:
        if [depot.take(home, reason, report)] != last:
            depot.delete(surplus(depot.points), report)
    finally:
        _note_points(home, depot)
    return _told_of_damage(depot) if damaged else ""


def check(home: Home, depot: Depot, report: Report) -> str:
    """Read every backup in a depot, and mend what the home still has. Returns any warning."""
    if depot.weed(report) or depot.incomplete():
        depot.take(home, "auto", report)
        _note_points(home, depot)
        return _told_of_damage(depot)
    return ""


def _told_of_damage(depot: Depot) -> str:
    if not (count := len(depot.incomplete())):
        message = _("Damage in {folder} was found and mended. Its drive may be failing.")
    else:
        message = ngettext(
            "{count} older backup in {folder} is damaged. The newest is whole.",
            "{count} older backups in {folder} are damaged. The newest is whole.",
            count,
        )
    return message.format(count=count, folder=depot.folder)


def _note_points(home: Home, depot: Depot) -> None:
    if depot.folder != Depot.of(home).folder and is_depot(depot.folder):
        with registering(home) as register:
            register.depots[str(depot.folder)] = [it.name for it in depot.points]


def delete(home: Home, backups: Sequence[Known], report: Report) -> None:
    """One that is not there is only struck from the register."""
    by_depot: defaultdict[Path, list[Point]] = defaultdict(list)
    for backup in backups:
        if backup.point and backup.is_there:
            by_depot[backup.place].append(backup.point)
            continue
        with registering(home) as register:
            if backup.point:
                register.depots[str(backup.place)].remove(backup.point.name)
                continue
            if backup.is_there:
                remove_file(backup.place)
            register.zips.pop(str(backup.place), None)
    for folder, points in by_depot.items():
        # Whoever has forgotten the passphrase can still delete them all.
        depot = Depot(folder) if {*points_in(folder)} <= {*points} else depot_at(home, folder)
        depot.delete(points, report)
        _note_points(home, depot)
