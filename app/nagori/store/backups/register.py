"""Where this home's backups are. It stays in `backups/`, so no restored file can redirect them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from os.path import isfile
from pathlib import Path
from typing import Literal

from msgspec import Struct

from nagori.domain.chat import Zoned
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.backups.depot import Depot, is_depot, points_in
from nagori.store.backups.points import Point, points_named
from nagori.store.files import FORMAT, read_json, readable_json, replace_file, writing
from nagori.store.home import Home


class Register(Struct):
    format: int = FORMAT
    second: str = ""
    """The depot that gets each backup too."""
    is_missed: bool = False
    """The user has been told that it cannot be reached."""
    depots: dict[str, list[str]] = {}
    """Each that was ever the second, with the backups that it had when last seen."""
    zips: dict[str, Zoned] = {}
    was_damaged: bool = False
    """So there may be backups that it does not know."""
    is_damage_told: bool = False


@dataclass(frozen=True)
class Known:
    kind: Literal["automatic", "second", "zip"]
    place: Path
    at: datetime
    is_there: bool
    """If not, its drive is away, or it was moved or deleted by hand."""
    point: Point | None = None


def _path(home: Home) -> Path:
    return Depot.of(home).folder / "register.json"


def read_register(home: Home) -> Register:
    """A damaged one starts again, since no backup holds it and backups must go on."""
    try:
        return read_json(_path(home), Register) if _path(home).exists() else Register()
    except NagoriError as error:
        if isinstance(error.__cause__, OSError):
            raise
        return Register(was_damaged=True)


@contextmanager
def registering(home: Home) -> Iterator[Register]:
    register = read_register(home)
    before = readable_json(register)
    yield register
    if (after := readable_json(register)) != before:
        if register.was_damaged and not (kept := _path(home).with_suffix(".damaged")).exists():
            with writing(kept):
                shutil.copyfile(_path(home), kept)
        replace_file(_path(home), after)


def untold_damage(register: Register) -> str:
    message = _(
        "The list of backups outside the data folder was damaged. The backups themselves are "
        "untouched. If you had a second folder, choose it again in Backups."
    )
    return message * (register.was_damaged and not register.is_damage_told)


def unknown_backups(home: Home) -> str:
    """A warning if `known_backups` may lack some."""
    message = _("There may be zips and second folders that Nagori has lost track of.")
    return message * _if_readable(home).was_damaged


def _if_readable(home: Home) -> Register:
    try:
        return read_register(home)
    except NagoriError:
        return Register(was_damaged=True)


def known_backups(home: Home, after: datetime | None = None) -> list[Known]:
    """All of this home's, or those made in or after that second. Each place's newest first."""
    register, own = _if_readable(home), Depot.of(home)
    known = [Known("automatic", own.folder, it.at, True, it) for it in own.points]
    for place, names in register.depots.items():
        is_there = is_depot(Path(place))
        points = points_in(Path(place)) if is_there else points_named(names)
        known += [Known("second", Path(place), it.at, is_there, it) for it in points]
    known += [Known("zip", Path(it), at, isfile(it)) for it, at in reversed(register.zips.items())]  # noqa: PTH113
    return [it for it in known if after is None or it.at >= after.replace(microsecond=0)]
