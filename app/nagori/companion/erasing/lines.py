"""A log as plain JSON, so that rewriting it changes nothing but what is erased."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from nagori.store.files import json_line, reading, refuse_newer, replace_file

Json = dict[str, Any]


def lines_of(path: Path) -> Iterator[tuple[bytes, Json | None]]:
    """Each line with its record, which a damaged line lacks."""
    with reading(path):
        data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    for line in filter(bytes.strip, data.split(b"\n")):
        record = None
        with suppress(ValueError, RecursionError):
            record = msgspec.json.decode(line, type=Json)
        if record and isinstance(version := record.get("format"), int):
            refuse_newer(path, version)
        yield line + b"\n", record


def rewrite(
    path: Path,
    amend: Callable[[Json], list[Json]],
    is_tainted: Callable[[str], bool],
    last: Callable[[], list[Json]] = list,
) -> None:
    """`amend` gives what takes a record's place. A damaged line stays unless it is tainted."""
    before, after = [], []
    for line, record in lines_of(path):
        before.append(line)
        if record is None:
            after += [] if is_tainted(line.decode(errors="replace")) else [line]
        elif (amended := amend(record)) == [record]:
            after.append(line)
        else:
            after += map(json_line, amended)
    after += map(json_line, last())
    if after != before:
        replace_file(path, b"".join(after))
