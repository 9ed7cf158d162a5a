"""Reading the memory files that someone has edited. All of this blocks."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nagori.domain.i18n import _
from nagori.domain.memory import Change, Move, Trash
from nagori.formats.faults import FileFault, check_size
from nagori.formats.loose import MAX_DOCUMENT_BYTES, parse_json
from nagori.memory.files import paths
from nagori.memory.files.edits import Reading
from nagori.memory.files.values import Misshapen
from nagori.memory.folder import Folder

LARGEST_MENDED = 2_000_000
"""Characters. `json_repair` is pure Python."""


def text_in(file: Path) -> str:
    try:
        check_size(file.stat().st_size, MAX_DOCUMENT_BYTES)
        content = file.read_bytes()
        return content.decode(json.detect_encoding(content)).replace("\r\n", "\n")
    except UnicodeError:
        raise FileFault(_("It is not UTF-8 text. Save it again as UTF-8.")) from None
    except OSError as error:
        raise FileFault(_("It cannot be opened: {cause}.").format(cause=error.strerror)) from error


def change_from(path: str, text: str, reading: Reading) -> tuple[Any, Change]:
    """A file's JSON and what it changes. A `FileFault` says why it cannot be taken."""
    if paths.file_path(path) != path or path == paths.CONFIG:
        raise FileFault(_("Its name will not do. Use small letters, digits, “-” and “_”."))
    if paths.is_summary(path) and not paths.day_of(path):
        raise FileFault(_("The path names no real day or month."))
    if not text.strip():
        raise FileFault(_("It is empty."))
    document = parse_json(text)
    try:
        steps = reading.steps(path, document)
    except Misshapen as error:
        raise FileFault(_(str(error))) from None
    return document, Change(by="file", steps=tuple(steps), note=path)


def read_edits(
    folder: Folder, stamps: Mapping[str, str], reading: Reading
) -> tuple[dict[str, Any], list[Change]]:
    """The JSON of the files that could be read, and their changes. The rest are noted as broken."""
    documents, changes = {}, []
    for path, stamp in sorted(stamps.items()):
        try:
            documents[path], change = change_from(path, text_in(folder.root / path), reading)
        except FileFault as fault:
            folder.note_broken(path, stamp, str(fault))
        else:
            changes.append(change)
    # An entry that was cut from one file and pasted into another has moved, and is not deleted.
    cut = {Trash(it.item) for change in changes for it in change.steps if isinstance(it, Move)}
    return documents, [it for change in changes if (it := _without(change, cut)).steps]


def _without(change: Change, cut: set[Trash]) -> Change:
    steps = tuple(it for it in change.steps if not (isinstance(it, Trash) and it in cut))
    return Change(by=change.by, steps=steps, note=change.note)


def mended_change(file: Path, path: str, reading: Reading) -> Change | None:
    """What a broken file adds or alters, if only its punctuation is wrong. It deletes nothing."""
    from json_repair import repair_json

    try:
        text = text_in(file)
        if len(text) > LARGEST_MENDED or not text.rstrip().endswith(("}", "]")):
            return None
        mended = repair_json(text, ensure_ascii=False)
        if _letters(mended) != _letters(text):
            return None
        change = change_from(path, mended, reading)[1]
    except (FileFault, ValueError, RecursionError):
        return None
    return _without(change, {step for step in change.steps if isinstance(step, Trash)})


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
