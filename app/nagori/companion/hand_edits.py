"""Reading the memory files that someone has edited. It blocks, and raises `FileFault`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from nagori.domain.i18n import _
from nagori.domain.memory import Change, Move, Trash, Undo
from nagori.formats.accompany import saved_text
from nagori.formats.faults import FileFault, check_size
from nagori.formats.loose import MAX_DOCUMENT_BYTES, parse_json
from nagori.memory.files import paths
from nagori.memory.files.edits import Reading
from nagori.memory.files.seals import Seal
from nagori.memory.files.values import Misshapen
from nagori.memory.folder import Folder

LARGEST_MENDED = 2_000_000
"""Characters. `json_repair` is pure Python."""


def text_in(file: Path) -> str:
    try:
        check_size(file.stat().st_size, MAX_DOCUMENT_BYTES)
        return saved_text(file.read_bytes())
    except OSError as error:
        raise FileFault(_("It cannot be opened: {cause}.").format(cause=error.strerror)) from error


def document_in(path: str, text: str) -> Any:
    if paths.file_path(path) != path or path == paths.CONFIG:
        raise FileFault(_("Its name will not do. Use small letters, digits, “-” and “_”."))
    if paths.is_summary(path) and not paths.day_of(path):
        raise FileFault(_("The path names no real day or month."))
    if not text.strip():
        raise FileFault(_("It is empty."))
    return parse_json(text)


def change_from(path: str, document: Any, reading: Reading) -> Change:
    try:
        steps = reading.steps(path, document)
    except Misshapen as error:
        raise FileFault(_(str(error))) from None
    return Change(by="file", steps=tuple(steps), note=path)


def read_edits(
    folder: Folder,
    stamps: Mapping[str, str],
    reading: Reading,
    saves: dict[str, tuple[str, Change]],
) -> tuple[dict[str, Any], list[Change]]:
    """The JSON of the files that could be read, and their changes. The rest are noted as broken."""
    documents, changes = {}, list[Change]()
    for path, stamp in sorted(stamps.items()):
        try:
            document = document_in(path, text_in(folder.root / path))
            changes += _changes_by_save(path, document, reading, saves)
        except FileFault as fault:
            folder.note_broken(path, stamp, str(fault))
        else:
            documents[path] = document
    # An entry that was cut from one file and pasted into another has moved, and is not deleted.
    cut = {Trash(it.item) for change in changes for it in change.steps if isinstance(it, Move)}
    return documents, [it for change in changes if (it := _without(change, cut)).steps]


def _changes_by_save(
    path: str, document: Any, reading: Reading, saves: dict[str, tuple[str, Change]]
) -> list[Change]:
    """An editor that does not reload saves the old seal again. Such a save replaces the last."""
    seal, (base, last) = Seal.on(document), saves.get(path, ("", None))
    if not (seal and seal.whole == base and last and last.id in _counted(reading)):
        last = None
    change = change_from(path, document, reading.without(last) if last else reading)
    if last and last.steps == change.steps:
        return []
    saves.pop(path, None)
    if seal and change.steps:
        saves[path] = (seal.whole, change)
    return [*([Change(by="file", steps=(Undo(last.id),), note=path)] if last else []), change]


def _counted(reading: Reading) -> set[str]:
    return {change.id for change in reading.memory.changes}


def _without(change: Change, cut: set[Trash]) -> Change:
    steps = tuple(it for it in change.steps if not (isinstance(it, Trash) and it in cut))
    return replace(change, steps=steps)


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
        change = change_from(path, document_in(path, mended), reading)
    except (FileFault, ValueError, RecursionError):
        return None
    return _without(change, {step for step in change.steps if isinstance(step, Trash)})


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
