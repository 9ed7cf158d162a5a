"""Reading and writing that survive a crash, and fail with a message that names the file."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeVar

import msgspec

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _

T = TypeVar("T")

FORMAT = 1


class Version(msgspec.Struct):
    """All that can be known of a file whose shape may have changed."""

    format: int = FORMAT


def refuse_newer(path: Path, version: int) -> None:
    if version > FORMAT:
        message = _("{file} was written by a newer Nagori. Update Nagori to open it.")
        raise NagoriError(message.format(file=path))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        cause = getattr(error, "strerror", None) or error
        message = _("Could not read {file}: {cause}. The file was left as it is.")
        raise NagoriError(message.format(file=path, cause=cause)) from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        message = _("Could not save {file}: {cause}. Check the free space and the folder's rights.")
        raise NagoriError(message.format(file=path, cause=error.strerror or error)) from error


def read_json(path: Path, shape: type[T]) -> T:
    with reading(path):
        data = path.read_bytes()
        return msgspec.json.decode(data.decode(json.detect_encoding(data)), type=shape)


def readable_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def json_line(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read. It replaces `path` only if the block ends well."""
    with writing(path):
        handle, name = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".tmp")
        try:
            with os.fdopen(handle, "wb") as file:
                yield file
                file.flush()
                os.fsync(handle)
            Path(name).replace(path)
        finally:
            Path(name).unlink(missing_ok=True)


def replace_file(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def append_synced(path: Path, data: bytes) -> None:
    with writing(path), path.open("ab") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def stamp_of(path: Path) -> str:
    """A value that changes whenever the file does."""
    with reading(path):
        status = path.stat()
    return f"{status.st_size}-{status.st_mtime_ns}"
