"""The git history of a character's memory: a bare repository with one branch. All of it blocks."""

import shutil
import stat
import zlib
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

import msgspec
from dulwich.errors import ApplyDeltaError, ChecksumMismatch, FileFormatException
from dulwich.index import commit_tree
from dulwich.object_store import DiskObjectStore, MemoryObjectStore, iter_tree_contents
from dulwich.objects import Blob, Commit, ObjectID, Tree
from msgspec import Struct

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.files import patiently, remove_file, replace_file, writing
from nagori.store.git import AUTHOR

FOLDER = "history"
MOST_LOOSE = 300
"""More objects than these are packed, since each is a file that every backup lists."""

_BRANCH = "refs/heads/main"
_PLAIN = stat.S_IFREG | 0o644
_DAMAGE = (KeyError, AssertionError, ValueError, zlib.error)
_BAD_OBJECT = (ApplyDeltaError, ChecksumMismatch, FileFormatException)


@dataclass(frozen=True)
class Version:
    id: ObjectID
    at: datetime
    tree: ObjectID


class _Line(Struct):
    id: str = ""


@contextmanager
def annals_of(character: Path) -> Iterator["Annals"]:
    """`character` is their folder. The repository is made if there is none."""
    root = character / FOLDER
    try:
        with writing(root):
            # A backup holds no empty folder.
            for folder in ("objects/pack", "objects/info", "refs/heads"):
                (root / folder).mkdir(parents=True, exist_ok=True)
            if not (root / "HEAD").exists():
                replace_file(root / "config", b"[core]\n\tbare = true\n")
                replace_file(root / "HEAD", f"ref: {_BRANCH}\n".encode())
            store = DiskObjectStore(root / "objects", fsync_object_files=True)
            try:
                yield Annals(root, store)
            finally:
                store.close()
    except (*_DAMAGE, *_BAD_OBJECT) as error:
        message = _(
            "The memory history in {folder} is damaged. Memory itself is unharmed. "
            "Delete that folder, and the history is written again."
        )
        raise NagoriError(message.format(folder=root)) from error


@dataclass(frozen=True)
class Annals:
    root: Path
    store: DiskObjectStore

    def _head(self) -> ObjectID | None:
        if (self.root / _BRANCH).exists():
            return ObjectID((self.root / _BRANCH).read_bytes().strip())
        # Where `git gc` moves it.
        packed = self.root / "packed-refs"
        lines = packed.read_bytes().splitlines() if packed.exists() else []
        return next((ObjectID(it[:40]) for it in lines if it.endswith(_BRANCH.encode())), None)

    def versions(self) -> Iterator[Version]:
        """The newest first, whatever the clock said."""
        id = self._head()
        while id:
            commit = self.store[id]
            assert isinstance(commit, Commit)
            yield Version(id, datetime.fromtimestamp(commit.commit_time, UTC), commit.tree)
            id = next(iter(commit.parents), None)

    def folder_in(self, version: Version, folder: str) -> ObjectID | None:
        """What identifies the content of one of its top folders."""
        tree = self.store[version.tree]
        assert isinstance(tree, Tree)
        return tree[folder.encode()][1] if folder.encode() in tree else None

    def files(self, tree: ObjectID | None) -> dict[str, ObjectID]:
        return {it.path.decode(): it.sha for it in iter_tree_contents(self.store, tree)}

    def content(self, blob: ObjectID) -> bytes:
        return self.store.get_raw(blob)[1]

    def record(self, files: Mapping[str, bytes], at: datetime) -> None:
        """Commit these files, unless they are the last version's."""
        made, last = MemoryObjectStore(), next(self.versions(), None)
        blobs = {path: Blob.from_string(data) for path, data in files.items()}
        made.add_objects([(it, None) for it in blobs.values()])
        tree = commit_tree(made, ((path.encode(), it.id, _PLAIN) for path, it in blobs.items()))
        if (tree != last.tree) if last else files:
            made.add_object(commit := _commit(tree, last.id if last else None, at))
            for id in made:
                if id not in self.store:
                    patiently(partial(self.store.add_object, made[id]))
            replace_file(self.root / _BRANCH, commit.id + b"\n")

    def tidy(self) -> None:
        # A lock that a crash left would block its object for good.
        for lock in self.root.glob("objects/*/*.lock"):
            remove_file(lock)
        if self.store.count_loose_objects() > MOST_LOOSE:
            patiently(self.store.pack_loose_objects)

    def rewrite(self, edit: Callable[[bytes], bytes]) -> None:
        """Pass every file of every version through `edit`, and keep nothing else."""
        made = MemoryObjectStore()

        @cache
        def edited(id: ObjectID) -> ObjectID | None:
            found = self.store[id]
            if isinstance(found, Tree):
                new: Tree | Blob = Tree()
                assert isinstance(new, Tree)
                for entry in found.iteritems():
                    if kept := edited(entry.sha):
                        new.add(entry.path, entry.mode, kept)
            else:
                new = Blob.from_string(edit(found.as_raw_string()))
            made.add_object(new)
            return new.id if new.as_raw_string() else None

        tip = None
        for version in reversed(list(self.versions())):
            made.add_object(commit := _commit(edited(version.tree) or Tree().id, tip, version.at))
            tip = commit.id
        self.tidy()
        objects = [(made[id], None) for id in made]
        pack = patiently(lambda: self.store.add_objects(objects)) if tip else None
        name = Path(pack.data.path).stem if pack else ""
        self.store.close()
        if tip:
            replace_file(self.root / _BRANCH, tip + b"\n")
        self._keep_only({"HEAD", "config", _BRANCH}, name)

    def _keep_only(self, names: Set[str], pack: str) -> None:
        shutil.rmtree(self.root / "logs", ignore_errors=True)
        for path in [it for it in self.root.rglob("*") if it.is_file()]:
            if path.relative_to(self.root).as_posix() not in names and path.stem != pack:
                path.chmod(0o600)  # Windows deletes no file that git made read-only.
                remove_file(path)


def _commit(tree: ObjectID, parent: ObjectID | None, at: datetime) -> Commit:
    commit = Commit()
    commit.tree, commit.parents = tree, [parent] if parent else []
    commit.message = f"Memory on {at.astimezone():%Y-%m-%d}\n".encode()
    commit.author = commit.committer = AUTHOR
    commit.author_time = commit.commit_time = int(at.timestamp())
    commit.author_timezone = commit.commit_timezone = 0
    return commit


def erase_from_history(character: Path, item_ids: Set[str]) -> None:
    """Remove these memories from every commit and from the object store.

    `character` is their folder, which may be in the trash. If it is cut short, run it again.
    """

    def without(data: bytes) -> bytes:
        lines = data.splitlines(keepends=True)
        return b"".join(
            it for it in lines if msgspec.json.decode(it, type=_Line).id not in item_ids
        )

    if item_ids and (character / FOLDER).exists():
        with annals_of(character) as annals:
            annals.rewrite(without)
