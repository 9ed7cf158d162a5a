"""Making and renaming a project's files for its owner, never over another file."""

import os
from pathlib import Path

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.files import writing
from nagori.workspace.folder import Folder


def create(folder: Folder, name: str, *, is_folder: bool) -> Path:
    path = folder.locate(name, follow=False)
    with writing(path):
        require_free(path, name)
        if is_folder:
            path.mkdir()
        else:
            path.touch(exist_ok=False)
    return path


def rename(folder: Folder, name: str, new_name: str) -> tuple[Path, Path]:
    old, new = (folder.locate(each, follow=False) for each in (name, new_name))
    if old in new.parents:
        raise NagoriError(_("A folder cannot be moved into itself."))
    with writing(new):
        if not (str(old) == str(new) or is_recasing(old, new)):
            require_free(new, new_name)
        old.rename(new)
    return old, new


def is_recasing(old: Path, new: Path) -> bool:
    """Where letter case is ignored, a name that differs only in case finds the file itself."""
    if str(old) == str(new) or str(old).lower() != str(new).lower():
        return False
    try:
        return os.path.samestat(old.lstat(), new.lstat())
    except OSError:
        return False


def require_free(path: Path, name: str) -> None:
    if path.exists() or path.is_symlink():
        raise NagoriError(_("{name} already exists.").format(name=name))
