"""A folder of incremental backups. Files are cut into pieces, and each piece is stored once."""

import os
import random
import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from nagori.domain.chat import now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report
from nagori.store.backups.contents import Backup, Stamp, gather, require_sound
from nagori.store.backups.points import Point, points_named
from nagori.store.backups.sealing import Seal
from nagori.store.files import (
    FORMAT,
    Version,
    read_json,
    readable_json,
    reading,
    refuse_newer,
    remove_file,
    replace_file,
)
from nagori.store.home import Home
from nagori.store.settings import format_of

SIGN = "nagori-backups.json"
SETTLED_NANOSECONDS = 3_000_000_000
"""A file as fresh as this can change again and keep its time, which FAT counts in two seconds."""

_RESTLESS = ("window.json", "idle.json")
"""A change to these alone is not worth a backup."""
_PIECE = re.compile(r"[0-9a-f]{32}")


class _Sign(Struct, omit_defaults=True):
    format: int
    salt: bytes = b""
    proof: str = ""
    """The name that the right key gives to the salt."""


class _File(Struct, array_like=True):
    size: int
    modified: int
    pieces: list[str]


class _Listing(Struct):
    format: Annotated[int, Meta(ge=1)]
    files: dict[str, _File]

    @property
    def substance(self) -> dict[str, list[str]]:
        return {name: it.pieces for name, it in self.files.items() if name not in _RESTLESS}

    @property
    def pieces(self) -> set[str]:
        return {piece for file in self.files.values() for piece in file.pieces}


def is_depot(folder: Path) -> bool:
    return os.path.isfile(folder / SIGN)  # noqa: PTH113 (A drive that is away can raise anything.)


def is_encrypted(folder: Path) -> bool:
    return bool(_sign_of(folder).salt)


def _sign_of(folder: Path) -> _Sign:
    refuse_newer(folder, read_json(folder / SIGN, Version).format)
    return read_json(folder / SIGN, _Sign)


def points_in(folder: Path) -> list[Point]:
    with reading(folder):
        return points_named(path.name for path in (folder / "points").glob("*"))


@dataclass(frozen=True)
class Depot:
    """Only one thread may change it at a time."""

    folder: Path
    seal: Seal = field(default_factory=Seal)

    @classmethod
    def of(cls, home: Home) -> "Depot":
        return cls(home.root / "backups")

    @classmethod
    def create(cls, folder: Path, passphrase: str = "") -> "Depot":
        salt = os.urandom(16) if passphrase else b""
        seal = Seal.of(passphrase, salt) if salt else Seal()
        sign = _Sign(FORMAT, salt, seal.name_of(salt) if salt else "")
        replace_file(folder / SIGN, readable_json(sign))
        return cls(folder, seal)

    @classmethod
    def unlock(cls, folder: Path, secret: str | Seal) -> "Depot":
        """With its passphrase, or the key that was made from that."""
        sign = _sign_of(folder)
        # Whoever can edit the sign must not be able to switch the encryption off.
        if not (sign.salt or (isinstance(secret, Seal) and secret.key)):
            return cls(folder)
        seal = secret if isinstance(secret, Seal) else Seal.of(secret, sign.salt)
        if seal.name_of(sign.salt) != sign.proof:
            message = _("That is not the passphrase of the backups in {folder}.")
            raise NagoriError(message.format(folder=folder))
        return cls(folder, seal)

    @property
    def points(self) -> list[Point]:
        return points_in(self.folder)

    def _path(self, piece: str) -> Path:
        return self.folder / "pieces" / piece[:2] / piece

    def _stored(self) -> set[str]:
        with reading(self.folder):
            return {it.name for it in self.folder.glob("pieces/*/*") if _PIECE.fullmatch(it.name)}

    def _read(self, path: Path) -> bytes | None:
        with reading(path):
            return self.seal.opened(path.read_bytes()) if path.exists() else None

    def _write(self, path: Path, data: bytes) -> None:
        replace_file(path, self.seal.closed(data))
        if self._read(path) != data:
            remove_file(path)
            message = _("{file} did not read back as it was written. The drive may be failing.")
            raise NagoriError(message.format(file=path))

    def _piece(self, name: str) -> bytes | None:
        data = self._read(self._path(name)) if _PIECE.fullmatch(name) else None
        return data if data is not None and self.seal.name_of(data) == name else None

    def _listing(self, point: Point) -> _Listing | None:
        path = self.folder / "points" / point.name
        with suppress(ValueError):
            data = self._read(path) or b""
            refuse_newer(path, msgspec.json.decode(data, type=Version).format)
            return msgspec.json.decode(data, type=_Listing)
        return None

    def take(self, home: Home, reason: str, report: Report, *, doubting: bool = False) -> Point:
        """Back the home up. An automatic backup that would add nothing gives the last one.

        With `doubting`, every file is read, and so is every piece that the backup shares.
        """
        if not (self.seal.key or is_depot(self.folder)):
            self.create(self.folder)
        last = next(iter(self.points), None)
        before = (last and self._listing(last)) or _Listing(FORMAT, {})
        stored = set() if doubting else self._stored()

        def keep(name: str, stamp: Stamp, pieces: Iterator[bytes]) -> _File:
            known = before.files.get(name)
            if known and (known.size, known.modified) == stamp and stored.issuperset(known.pieces):
                return known
            is_settled = abs(time.time_ns() - stamp.modified) > SETTLED_NANOSECONDS
            file = _File(0, stamp.modified if is_settled else -1, [])
            for data in pieces:
                piece = self.seal.name_of(data)
                if piece not in stored and self._piece(piece) is None:
                    self._write(self._path(piece), data)
                stored.add(piece)
                file.size += len(data)
                file.pieces.append(piece)
            return file

        listing = _Listing(format_of(home), gather(home, keep, report))
        if last and reason == "auto" and listing.substance == before.substance:
            return last
        point = Point(last.number + 1 if last else 1, now().replace(microsecond=0), reason)
        self._write(self.folder / "points" / point.name, msgspec.json.encode(listing))
        return point

    def open(self, point: Point) -> Backup:
        def damaged(name: str) -> NagoriError:
            message = _("This backup in {folder} is damaged at {name}. Try another one.")
            return NagoriError(message.format(folder=self.folder, name=name))

        if (listing := self._listing(point)) is None:
            raise damaged(point.name)
        require_sound(listing.files, self.folder)

        def read(name: str) -> Iterator[bytes]:
            left = listing.files[name].size
            for data in map(self._piece, listing.files[name].pieces):
                if data is None or (left := left - len(data)) < 0:
                    raise damaged(name)
                yield data

        sizes = {name: file.size for name, file in listing.files.items()}
        return Backup(point.at, listing.format, sizes, read)

    def weed(self, report: Report, most: int | None = None) -> int:
        """Read all the pieces, or `most` of them, and count the damaged ones.

        Those are removed, so that the next backup stores again any that the home still has.
        """
        stored, count = list(self._stored()), 0
        chosen = random.sample(stored, min(most or len(stored), len(stored)))
        for done, piece in enumerate(chosen):
            report(Progress(_("Checking the backup"), done, len(chosen)))
            if self._piece(piece) is None:
                count += 1
                remove_file(self._path(piece))
        return count

    def incomplete(self) -> list[Point]:
        stored = self._stored()
        listings = ((point, self._listing(point)) for point in self.points)
        return [point for point, it in listings if it is None or not it.pieces <= stored]

    def delete(self, points: Collection[Point], report: Report) -> None:
        """With every piece that no other backup needs, and whatever a crash left behind."""
        staying, needed = [it for it in self.points if it not in points], set()
        for done, point in enumerate(staying):
            report(Progress(_("Deleting backups"), done, len(staying)))
            needed |= listing.pieces if (listing := self._listing(point)) else set()
        for point in points:
            remove_file(self.folder / "points" / point.name)
        with reading(self.folder):
            paths = [*self.folder.glob("pieces/*/*"), *self.folder.glob("points/.*.tmp")]
        for path in paths:
            if path.name not in needed:
                remove_file(path)

    def size(self) -> int:
        with reading(self.folder):
            return sum(
                path.stat().st_size for path in self.folder.glob("p*/**/*") if path.is_file()
            )
