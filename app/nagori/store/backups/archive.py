"""The whole home as one zip."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec
from msgspec import Meta, Struct

from nagori.domain.chat import Zoned, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report
from nagori.store.backups.contents import PIECE_BYTES, Backup, Stamp, gather, require_sound
from nagori.store.files import Version, readable_json, reading, refuse_newer, replacing
from nagori.store.home import Home
from nagori.store.settings import format_of

LABEL = ".nagori-backup.json"
LABEL_BYTES = 100_000_000
MOST_FILES = 1_000_000
ROOMY_BYTES, MOST_DENSITY = 100_000_000, 200
"""Past that size, real data never unpacks to this many times its own."""


class _Label(Struct):
    format: Annotated[int, Meta(ge=1)]
    at: Zoned
    files: dict[str, int]


def write_archive(home: Home, path: Path, report: Report) -> None:
    """It is read back before it takes the place of any file at `path`."""
    if path.resolve().is_relative_to(home.root.resolve()):
        message = _("Save the backup outside {folder}, which is what it is a copy of.")
        raise NagoriError(message.format(folder=home.root))
    with replacing(path) as file:
        if _is_bomb(_pack(home, file, ZIP_DEFLATED, report)):
            # Such as a huge blank file in the sandbox. Packed, it would be refused.
            file.seek(0)
            file.truncate()
            _pack(home, file, ZIP_STORED, report)
        file.flush()
        with _written(file) as copy, _opened(copy, path) as backup:
            for done, name in enumerate(backup.sizes):
                for _piece in backup.read(name):
                    report(Progress(_("Checking the backup"), done, len(backup.sizes)))


def _written(file: IO[bytes]) -> IO[bytes]:
    """The same file, to read."""
    return open(file.fileno(), "rb", closefd=False)


def _pack(home: Home, file: IO[bytes], method: int, report: Report) -> list[ZipInfo]:
    with ZipFile(file, "w", method) as archive:

        def keep(name: str, stamp: Stamp, pieces: Iterator[bytes]) -> ZipInfo:
            member = ZipInfo(name, max(now().timetuple()[:6], (1980, 1, 1, 0, 0, 0)))
            member.compress_type, member.file_size = method, stamp.size
            archive.NameToInfo.pop(name, None)
            with archive.open(member, "w") as packed:
                packed.writelines(pieces)
            return member

        members = gather(home, keep, report)
        # A file that changed meanwhile was packed twice. Only what this list names is in a zip.
        archive.filelist[:] = members.values()
        sizes = {name: member.file_size for name, member in members.items()}
        label = readable_json(_Label(format_of(home), now(), sizes))
        keep(LABEL, Stamp(len(label), 0), iter([label]))
        return archive.infolist()


def _is_bomb(members: list[ZipInfo]) -> bool:
    size, packed = sum(it.file_size for it in members), sum(it.compress_size for it in members)
    return size > max(ROOMY_BYTES, MOST_DENSITY * packed)


@contextmanager
def _unpacking(path: Path) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
        message = _("{file} is damaged, or is not a zip: {cause}. Nothing was changed.")
        raise NagoriError(message.format(file=path, cause=error)) from error


@contextmanager
def open_archive(path: Path) -> Iterator[Backup]:
    with reading(path):
        file = path.open("rb")
    with file, _opened(file, path) as backup:
        yield backup


@contextmanager
def _opened(file: IO[bytes], path: Path) -> Iterator[Backup]:
    def read(name: str) -> Iterator[bytes]:
        with _unpacking(path), archive.open(name) as member:
            while piece := member.read(PIECE_BYTES):
                yield piece

    with _unpacking(path):
        archive = ZipFile(file)
        members = [it for it in archive.infolist() if not it.is_dir()]
        sizes = {it.filename: it.file_size for it in members}
        if sizes.pop(LABEL, LABEL_BYTES) >= LABEL_BYTES:
            message = _("{file} is not a Nagori backup. For cards and chats, use Import.")
            raise NagoriError(message.format(file=path))
        _require_modest(members, path, file.seek(0, 2))
        data = b"".join(read(LABEL))
        refuse_newer(path, msgspec.json.decode(data, type=Version).format)
        label = msgspec.json.decode(data, type=_Label)
    require_sound(sizes, path)
    if odd := sizes.items() ^ label.files.items():
        message = _("{file} was altered: {name} is not as it was saved. Nothing was changed.")
        raise NagoriError(message.format(file=path, name=min(odd)[0]))
    with archive:
        yield Backup(label.at, label.format, sizes, read)


def _require_modest(members: list[ZipInfo], path: Path, size: int) -> None:
    # Other methods unpack without a limit, and members that overlap hide how dense they are.
    is_odd = any(it.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for it in members)
    overlap = sum(it.compress_size for it in members) > size
    if is_odd or overlap or len(members) > MOST_FILES or _is_bomb(members):
        message = _("{file} would unpack to far more than any backup does. Nothing was changed.")
        raise NagoriError(message.format(file=path))
