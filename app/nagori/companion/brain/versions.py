"""The three versions of a brain that a sync starts from. All of this blocks."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from dulwich.objects import ObjectID

from nagori.companion.brain.links import Agreed
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report
from nagori.formats.brain.check import refuse_secrets, secrets_in
from nagori.formats.brain.folder import (
    INDEX,
    MAX_BYTES,
    MAX_FILES,
    Files,
    check_file_size,
    is_safe,
    plain,
    read_folder,
)
from nagori.formats.faults import check_count, check_size
from nagori.store.git import Repository, Tree, repository

_HARMLESS = re.compile(r"readme.*|licen[cs]e.*|\.git.*|\.ds_store|desktop\.ini|thumbs\.db", re.I)
_LITTER = re.compile(
    r"(?:.*/)?(?:\.ds_store|desktop\.ini|thumbs\.db|\.nagori\.tmp|\.probe-permissions)", re.I
)
_LASTING = ("memory/", "soul/", "handoff/")
_BLANK = b" \t\r\n\0\xef\xbb\xbf"


@dataclass
class Versions:
    folder: Files
    remote: Tree
    fork: Files
    """What the folder and the remote both came from."""
    head: Tree = field(default_factory=Tree)
    agreed: Agreed = field(default_factory=Agreed)
    """Empty if neither side comes from the last sync. Then nothing counts as removed."""
    last: Files = field(default_factory=dict)
    """As the last sync left it."""

    def __post_init__(self) -> None:
        # With no history, the folder is a new one, which the remote fills.
        ours = _lost(self.folder, self.last) if self.head.files else {}
        theirs = _lost(self.remote.files, self.fork)
        self.ours: Files = {**self.folder, **ours}
        self.theirs: Files = {**self.remote.files, **theirs}
        self.restored = sorted({*ours, *theirs})


def _lost(files: Files, older: Files) -> Files:
    """A whole folder that is gone, or a file that was emptied, is an accident and no deletion."""
    standing = {path.partition("/")[0] for path in files if path.endswith(".md")}
    return {
        path: data
        for path, data in older.items()
        if path.startswith(_LASTING) and path.endswith(".md") and data.strip(_BLANK)
        if path.partition("/")[0] not in standing or not files.get(path, data).strip(_BLANK)
    }


def require_room(root: Path) -> None:
    """Whatever is in the folder will be pushed, so it must not be somebody's documents."""
    if root.exists() and not root.is_dir():
        raise NagoriError(_("{folder} is not a folder.").format(folder=root))
    names = [it.name for it in root.iterdir()] if root.exists() else []
    names = [it for it in names if not _LITTER.fullmatch(it)]
    index = root / INDEX
    is_brain = index.is_file() and b"okf_version" in index.read_bytes()
    if not (is_brain or all(map(_HARMLESS.fullmatch, names)) or _is_old_brain(root)):
        message = _("{folder} holds other files. Choose an empty folder, or a brain.")
        raise NagoriError(message.format(folder=root))


def _is_old_brain(root: Path) -> bool:
    return (root / ".ilang" / "soul.md").is_file()


def read_versions(root: Path, remote: ObjectID | None, agreed: Agreed, report: Report) -> Versions:
    with repository(root) as git:
        _on_a_branch = git.branch
        head = _tree(git, git.head, report)
        folder = read_folder(root, report, _watching(git, head))
        advice = _("Nothing was synced, because of secrets. Take them out, and sync again.")
        refuse_secrets(secrets_in(list(folder.items()), report), advice)
        is_related = any(git.holds(it, agreed.commit.encode()) for it in (git.head, remote))
        agreed = agreed if is_related else Agreed()
        synced = ObjectID(agreed.commit.encode()) if agreed.commit else None
        last = (head if synced == git.head else _tree(git, synced, report)).files
        if git.holds(git.head, remote) or not remote:
            return Versions(folder, Tree(), {}, head, agreed, last)
        theirs, fork = _tree(git, remote, report), _tree(git, git.fork_of(git.head, remote), report)
    if INDEX not in theirs.files and not all(map(_HARMLESS.fullmatch, theirs.files)):
        raise NagoriError(_("The remote holds something other than a brain."))
    head.apart = {path: it for path, it in head.apart.items() if path not in fork.apart}
    return Versions(folder, theirs, fork.files, head, agreed, last)


def _tree(git: Repository, commit: ObjectID | None, report: Report) -> Tree:
    seen: set[str] = set()
    total = 0

    def take(path: str, data: bytes) -> bytes | None:
        nonlocal total
        if len(seen) % 1000 == 0:
            report(Progress(_("Reading the brain")))
        check_file_size(path, len(data))
        check_size(total := total + len(data), MAX_BYTES)
        check_count(len(seen), MAX_FILES)
        # Windows would take the second of two such names for the first.
        if not is_safe(path) or path.casefold() in seen:
            return None
        seen.add(path.casefold())
        return plain(path, data)

    return git.tree(commit, take)


def _watching(git: Repository, head: Tree) -> Callable[[str], bool]:
    """As in git, a file that is ignored stays out unless it is in the history already."""
    is_ignored = git.ignoring()
    tracked = {*head.files, *(f"{it.as_posix()}/" for it in _folders(head.files))}

    def is_watched(path: str) -> bool:
        if path in tracked:
            return True
        return is_safe(path.removesuffix("/")) and not (_LITTER.fullmatch(path) or is_ignored(path))

    return is_watched


def _folders(files: Files) -> set[Path]:
    direct = {Path(path.rpartition("/")[0]) for path in files}
    return {above for folder in direct for above in (folder, *folder.parents)}
