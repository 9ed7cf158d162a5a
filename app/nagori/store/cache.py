"""Files under `cache/`. Unlike data, one that cannot be read or written is simply done without."""

import logging
import zlib
from pathlib import Path
from typing import TypeVar

import msgspec

from nagori.domain.errors import NagoriError
from nagori.domain.privacy import is_unrecorded
from nagori.store.files import replacing

T = TypeVar("T")

log = logging.getLogger(__name__)


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body).to_bytes(4)


def read_cached(path: Path, shape: type[T]) -> T | None:
    try:
        data = path.read_bytes()
        body = memoryview(data)[4:]
        return msgspec.json.decode(body, type=shape) if data[:4] == _checksum(body) else None
    except (OSError, ValueError):
        return None


def write_cached(path: Path, value: object) -> None:
    if is_unrecorded():
        return
    body = msgspec.json.encode(value)
    try:
        # The checksum tells what a power cut has spoilt, so a turn need not wait for the disk.
        with replacing(path, synced=False) as file:
            file.write(_checksum(body) + body)
    except NagoriError as error:
        log.warning("%s", error)
