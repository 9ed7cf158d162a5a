"""A folder's git history, without git itself. All of this blocks."""

import stat
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from dulwich.diff_tree import tree_changes
from dulwich.errors import ChecksumMismatch, FileFormatException, NotGitRepository
from dulwich.file import FileLocked
from dulwich.graph import can_fast_forward, find_merge_base
from dulwich.ignore import IgnoreFilterManager
from dulwich.index import Index, IndexEntry, commit_tree, index_entry_from_stat
from dulwich.object_store import MemoryObjectStore, iter_tree_contents
from dulwich.objects import Blob, Commit, ObjectID
from dulwich.refs import HEADREF, Ref
from dulwich.repo import Repo

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.files import remove_file, writing

BRANCH = b"main"
AUTHOR = b"Nagori <nagori@localhost>"
LOOSE_OBJECTS = 50
"""More than these are written as one pack, since each loose one is a file."""

_PLAIN = stat.S_IFREG | 0o644

Entry = tuple[int, ObjectID]


@dataclass
class Tree:
    files: dict[str, bytes] = field(default_factory=dict)
    modes: dict[str, int] = field(default_factory=dict)
    apart: dict[bytes, Entry] = field(default_factory=dict)
    """Links, submodules and unsafe names. They stay in the history, and are never written out."""


@contextmanager
def repository(root: Path) -> Iterator["Repository"]:
    """The folder's own repository, which is made if there is none."""
    try:
        with writing(root / ".git"):
            if _is_unfinished(root / ".git"):
                remove_file(root / ".git")
            is_new = not (root / ".git").exists()
            with Repo.init(root, default_branch=BRANCH) if is_new else Repo(root) as repo:
                yield Repository(root, repo)
    except FileLocked as error:
        message = _("Git is busy in {folder}. If it is not, delete {file}.")
        raise NagoriError(message.format(folder=root, file=Path(str(error.lockfilename)))) from None
    except (NotGitRepository, ChecksumMismatch, FileFormatException) as error:
        message = _("The git history in {folder} is damaged. Sync into an empty folder.")
        raise NagoriError(message.format(folder=root)) from error


def _is_unfinished(control: Path) -> bool:
    """Making it was cut short. It has only empty folders, so no history goes with it."""
    if not control.is_dir() or (control / "HEAD").exists():
        return False
    return not any(it.is_file() and it.suffix != ".lock" for it in control.rglob("*"))


@dataclass
class Repository:
    root: Path
    repo: Repo
    _blobs: dict[ObjectID, bytes] = field(default_factory=dict)
    """Trees that are read together share most of their files."""

    @property
    def head(self) -> ObjectID | None:
        return self.repo.refs.follow(HEADREF)[1]

    @property
    def branch(self) -> Ref:
        names, control = self.repo.refs.follow(HEADREF)[0], Path(self.repo.controldir())
        if len(names) < 2 or (control / "MERGE_HEAD").exists():
            message = _("Git is in the middle of a merge, or on no branch, in {folder}.")
            raise NagoriError(message.format(folder=self.root))
        return names[-1]

    def holds(self, tip: ObjectID | None, commit: bytes | None) -> bool:
        """Whether `commit` is in the history that ends at `tip`."""
        if not (tip and commit and commit in self.repo):
            return False
        return can_fast_forward(self.repo, ObjectID(commit), tip)

    def fork_of(self, one: ObjectID | None, other: ObjectID | None) -> ObjectID | None:
        bases = find_merge_base(self.repo, [one, other]) if one and other else []
        return max(bases, key=lambda it: self._commit(it).commit_time, default=None)

    def ignoring(self) -> Callable[[str], bool]:
        manager = IgnoreFilterManager.from_repo(self.repo)
        return lambda path: bool(manager.is_ignored(path))

    def _commit(self, id: ObjectID) -> Commit:
        commit = self.repo[id]
        assert isinstance(commit, Commit)
        return commit

    def _blob(self, id: ObjectID) -> bytes:
        if id not in self._blobs:
            self._blobs[id] = self.repo.object_store.get_raw(id)[1]
        return self._blobs[id]

    def tree(self, commit: ObjectID | None, take: Callable[[str, bytes], bytes | None]) -> Tree:
        """`take` gives a file's content as it is to be read, or `None` to set it apart."""
        tree, store = Tree(), self.repo.object_store
        for entry in iter_tree_contents(store, self._commit(commit).tree if commit else None):
            path = entry.path.decode(errors="surrogateescape")
            data = take(path, self._blob(entry.sha)) if stat.S_ISREG(entry.mode) else None
            if data is None:
                tree.apart[entry.path] = entry.mode, entry.sha
            else:
                tree.files[path], tree.modes[path] = data, entry.mode
        return tree

    def commit(self, tree: Tree, other: ObjectID | None, message: str) -> ObjectID:
        """Record `tree`, which the folder holds now, after the head and `other`."""
        made, head, branch = MemoryObjectStore(), self.head, self.branch
        entries = dict(tree.apart)
        for path, data in tree.files.items():
            made.add_object(blob := Blob.from_string(data))
            entries[path.encode(errors="surrogateescape")] = tree.modes.get(path, _PLAIN), blob.id
        top = commit_tree(made, ((path, id, mode) for path, (mode, id) in entries.items()))
        parents = self._parents(head, other)
        if len(parents) == 1 and self._commit(parents[0]).tree == top:
            tip = parents[0]
        else:
            made.add_object(commit := _commit_of(top, parents, message))
            self._store(made)
            tip = commit.id
        if tip != head:
            self._write_index(entries)
            if not self.repo.refs.set_if_equals(branch, head, tip):
                raise NagoriError(_("Git changed the folder meanwhile. Sync again."))
        return tip

    def _parents(self, head: ObjectID | None, other: ObjectID | None) -> list[ObjectID]:
        if self.holds(head, other):
            other = None
        elif self.holds(other, head):
            head = None
        return [it for it in (head, other) if it]

    def _store(self, made: MemoryObjectStore) -> None:
        store = self.repo.object_store
        new = [made[id] for id in made if id not in store]
        if len(new) > LOOSE_OBJECTS:
            store.add_objects([(it, None) for it in new])
        else:
            for each in new:
                store.add_object(each)

    def _write_index(self, entries: Mapping[bytes, Entry]) -> None:
        """So that git itself finds the folder clean."""
        index = Index(self.repo.index_path(), read=False)
        for path, (mode, id) in entries.items():
            if stat.S_ISREG(mode) and (file := self.root / path.decode(errors="replace")).is_file():
                index[path] = index_entry_from_stat(file.stat(), id, mode)
            else:
                index[path] = IndexEntry(0, 0, 0, 0, mode, 0, 0, 0, id)
        index.write()

    def unsent(self, tip: ObjectID, sent: ObjectID | None) -> Iterator[tuple[str, bytes]]:
        """Each message and version of a file that a push would carry, named with its commit."""
        store = self.repo.object_store
        for step in self.repo.get_walker(include=[tip], exclude=[sent] if sent else None):
            commit, name = step.commit, step.commit.id.decode()[:7]
            # Nagori's own were scanned before they were made.
            if commit.committer == AUTHOR:
                continue
            yield name, commit.message
            before = self._commit(commit.parents[0]).tree if commit.parents else None
            for change in tree_changes(store, before, commit.tree):
                if (new := change.new) and stat.S_ISREG(new.mode):
                    yield f"{name}:{new.path.decode(errors='replace')}", store.get_raw(new.sha)[1]


def _commit_of(tree: ObjectID, parents: list[ObjectID], message: str) -> Commit:
    commit = Commit()
    commit.tree, commit.parents, commit.message = tree, parents, f"{message}\n".encode()
    commit.author = commit.committer = AUTHOR
    commit.author_time = commit.commit_time = int(time.time())
    commit.author_timezone = commit.commit_timezone = 0
    return commit
