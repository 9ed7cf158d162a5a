"""Telling which of the paths in an import are notes or data exports. It blocks."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from nagori.companion.diary.chat_import import ChatImport
from nagori.companion.diary.note_import import NoteImport, from_export, from_files
from nagori.domain.errors import NagoriError
from nagori.formats.accompany_folder import open_tree
from nagori.formats.brain.finding import find_source
from nagori.formats.diary.exports import find_export
from nagori.formats.diary.notes import is_lone_note, is_note, note_files
from nagori.formats.faults import shown
from nagori.formats.tavern_folder import find_users, loose_files

if TYPE_CHECKING:
    from nagori.companion.imports.importing import Importing

Run = tuple[Path, ChatImport | NoteImport]


def sort_out(
    importing: "Importing", paths: Sequence[Path], opened: ExitStack
) -> tuple[list[Run], list[Path]]:
    """The imports of notes and exports, and the paths that are neither."""
    runs: list[Run] = []
    lone, others = [], []
    for path in paths:
        with importing.attempt(path):
            name = shown(path.absolute().name)
            if members := find_export(path, opened):
                if talks := [it for it in members if it.shape == "conversations"]:
                    runs.append((path, ChatImport(importing, path, talks)))
                else:
                    runs.append((path, NoteImport(importing, name, from_export(path, members))))
            elif files := _notes_in(path, is_meant=importing.is_for_diary):
                runs.append((path, NoteImport(importing, name, from_files(files, path))))
            elif _is_one_note(path, is_meant=importing.is_for_diary):
                lone.append(path)
            else:
                others.append(path)
    if lone:
        name = shown(lone[0].name) + " …" * (len(lone) > 1)
        runs.append((lone[0], NoteImport(importing, name, from_files(lone, None))))
    return runs, others


def _is_one_note(path: Path, *, is_meant: bool) -> bool:
    if is_meant:
        return is_note(path) and path.is_file()
    return is_lone_note(path) and not find_source(path)


def _notes_in(folder: Path, *, is_meant: bool) -> list[Path]:
    """Unless they are meant for the diary, a few notes beside other apps' files do not count."""
    if not folder.is_dir():
        return []
    brain = find_source(folder)
    if (brain and brain.shape == "brain") or find_users(folder):
        return []
    if is_meant or (folder / ".obsidian").is_dir():
        return note_files(folder)
    if brain:
        return []
    if tree := open_tree(folder):
        tree.close()
        return []
    files, rivals = note_files(folder), 0
    with suppress(NagoriError):
        rivals = len(loose_files(folder))
    return files if len(files) > rivals else []
