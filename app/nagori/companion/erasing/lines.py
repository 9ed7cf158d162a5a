"""A log as plain JSON, so that rewriting it changes nothing but what is erased."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from nagori.companion.erasing.haul import Haul
from nagori.companion.erasing.wish import Wish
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


def is_erased(message: Json) -> bool:
    return not any(map(message.get, ("text", "attachments", "tool_uses", "reasoning")))


def rewrite(
    path: Path,
    amend: Callable[[Json], list[Json]],
    haul: Haul,
    wish: Wish,
    closing: Callable[[bytes], list[Json]] = lambda _data: [],
) -> None:
    """`amend` gives what takes a record's place, and `closing` the records to add to the result.

    A damaged line stays unless it holds the words, or the id of something that goes.
    """
    before, after = [], []
    for line, record in lines_of(path):
        before.append(line)
        if record is None:
            text = line.decode(errors="replace")
            is_tainted = wish.is_in(text) or any(id in text for id in (*haul.messages, *haul.items))
            after += [] if is_tainted else [line]
        elif (amended := amend(record)) == [record]:
            after.append(line)
        else:
            after += map(json_line, amended)
    if after != before:
        data = b"".join(after)
        replace_file(path, data + b"".join(map(json_line, closing(data))))
