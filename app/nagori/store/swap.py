"""Changing many of the home's files as one. Cut short, it is finished at the next start.

The new files are made ready in `.restoring/files`. Writing the plan beside them is the moment at
which the change happens: before it nothing was touched, and after it each step can be repeated.
"""

import errno
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from nagori.store.files import (
    patiently,
    read_json,
    readable_json,
    remove_file,
    replace_file,
    replacing,
    sync_folder,
    writing,
)
from nagori.store.home import Home

FOLDER = ".restoring"


def _plan(home: Home) -> Path:
    return home.root / FOLDER / "remove.json"


def is_unfinished(home: Home) -> bool:
    return (home.root / FOLDER).exists()


def is_committed(home: Home) -> bool:
    return _plan(home).exists()


@contextmanager
def staging(home: Home) -> Iterator[Path]:
    """The folder for the new files. Unless `commit` is reached, they are thrown away."""
    finish(home)
    try:
        yield home.root / FOLDER / "files"
    finally:
        if not is_committed(home):
            shutil.rmtree(home.root / FOLDER, ignore_errors=True)


def commit(home: Home, removed: Sequence[str]) -> None:
    replace_file(_plan(home), readable_json(removed))
    finish(home)


def finish(home: Home) -> None:
    if is_committed(home):
        for name in read_json(_plan(home), list[str]):
            _remove(home, home.root / name)
        # Where letter case does not count, removing again could take a new file.
        replace_file(_plan(home), readable_json([]))
        staged = home.root / FOLDER / "files"
        for path in [it for it in staged.rglob("*") if it.is_file()]:
            _move(path, home.root / path.relative_to(staged))
    if is_unfinished(home):
        remove_file(home.root / FOLDER)


def _remove(home: Home, path: Path) -> None:
    with writing(path):
        _unprotect(path)
    remove_file(path)
    with suppress(OSError):
        for folder in path.relative_to(home.root).parents[:-1]:
            (home.root / folder).rmdir()


def _unprotect(path: Path) -> None:
    """Windows neither deletes nor replaces a read-only file, and git makes those."""
    if path.is_file() and not path.is_symlink() and not os.access(path, os.W_OK):
        path.chmod(0o600)


def _move(source: Path, target: Path) -> None:
    with writing(target):
        _unprotect(target)
        try:
            patiently(lambda: source.replace(target))
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            with source.open("rb") as data, replacing(target) as copy:
                shutil.copyfileobj(data, copy)
            remove_file(source)
    sync_folder(target.parent)
