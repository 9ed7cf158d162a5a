"""A project's git changes and history. In a larger repository, it sees only its own folder."""

import asyncio
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.tools import Hunk
from nagori.workspace.diffs import hunks_between
from nagori.workspace.folder import Folder, is_sensitive
from nagori.workspace.listing import is_nameable
from nagori.workspace.repository import NoRepositoryError, Repository
from nagori.workspace.text_files import decoded, read_text

__all__ = ["GitChange", "NoRepositoryError", "Status"]
__all__ += ["commit", "diff", "hunks", "init", "log", "status"]

State = Literal["modified", "added", "deleted", "renamed", "untracked", "conflicted"]

# Looking into a submodule would run git there, under that one's own settings.
_NO_SUBMODULES = "--ignore-submodules=dirty"


class GitChange(NamedTuple):
    name: str
    state: State
    old_name: str = ""


class Status(NamedTuple):
    branch: str
    """Or the start of a commit's id, if no branch is checked out."""
    changes: list[GitChange]


async def status(folder: Folder) -> Status:
    repository = await Repository.of(folder)
    branch = await repository.text("symbolic-ref", "-q", "--short", "HEAD", fine=(0, 1))
    return Status(branch.strip() or (await repository.head())[:8], await _changes(repository))


async def _changes(repository: Repository) -> list[GitChange]:
    how = ("--porcelain", "-z", "--untracked-files=all", "--renames", _NO_SUBMODULES)
    answer = await repository.read("status", *how, "--", ".")
    changes = {it.name: it for it in reversed(list(_parsed(answer, repository.prefix)))}
    return sorted(changes.values(), key=lambda it: it.name.casefold())


def _parsed(answer: bytes, prefix: str) -> Iterator[GitChange]:
    fields = iter(answer.decode(errors="surrogateescape").split("\0")[:-1])
    for field in fields:
        code, name = field[:2], field[3:].removeprefix(prefix).rstrip("/")
        origin = next(fields).removeprefix(prefix) if {"R", "C"} & set(code) else ""
        if name and is_nameable(name):
            yield GitChange(name, _state(code), origin if "R" in code else "")


def _state(code: str) -> State:
    if "U" in code or code in ("AA", "DD"):
        return "conflicted"
    states: dict[str, State] = {"?": "untracked", "D": "deleted", "R": "renamed", "A": "added"}
    return next((state for letter, state in states.items() if letter in code), "modified")


async def _inside(folder: Folder, name: str) -> str:
    return folder.name_of(await asyncio.to_thread(folder.locate, name or ".", follow=False))


async def diff(
    folder: Folder,
    name: str = "",
    *,
    with_sensitive: bool = False,
    is_withheld: Callable[[str], bool] = lambda _name: False,
) -> str:
    """Tracked files against the last commit."""
    paths = [f":(literal){await _inside(folder, name)}"]
    repository = await Repository.of(folder)
    base = await repository.head() or await repository.text("hash-object", "-t", "tree", "--stdin")
    # Unlike `git diff`, this never refreshes the index.
    how = ("diff-index", "--relative", "--no-ext-diff", "--no-textconv", _NO_SUBMODULES)
    listed = await repository.read(*how, "--name-only", "-z", base.strip(), "--", *paths)
    names = filter(None, map(os.fsdecode, listed.split(b"\0")))
    withheld = [it for it in names if is_withheld(it) or (is_sensitive(it) and not with_sensitive)]
    paths += (f":(exclude,literal){it}" for it in withheld)
    patch = await repository.text(*how, "-p", "-M", "--submodule=short", base.strip(), "--", *paths)
    remark = _("[{name} is sensitive, so its changes are left out.]")
    return patch + "".join(f"{remark.format(name=it)}\n" for it in withheld if is_nameable(it))


async def hunks(folder: Folder, name: str) -> tuple[Hunk, ...]:
    name, repository = await _inside(folder, name), await Repository.of(folder)
    renamed = {it.name: it.old_name for it in await _changes(repository)}
    committed = f"HEAD:./{renamed.get(name) or name}"
    blob = (await repository.text("rev-parse", "-q", "--verify", committed, fine=(0, 1))).strip()
    before = await repository.read("cat-file", "blob", blob) if blob else b""

    def compare() -> tuple[Hunk, ...]:
        path = folder.root / name
        if path.is_symlink():
            return hunks_between(decoded(before, name).text, str(path.readlink()))
        after = read_text(path).text if path.exists() else ""
        return hunks_between(decoded(before, name).text, after)

    return await asyncio.to_thread(compare)


async def log(folder: Folder, count: int = 20, name: str = "") -> str:
    """A line for each commit, latest first: its id, date, author and subject."""
    name, repository = await _inside(folder, name), await Repository.of(folder)
    if not await repository.head():
        return ""
    how = (f"--max-count={count:d}", "--date=short", "--encoding=UTF-8", "--format=%h %ad %an: %s")
    paths = [f":(literal){name}"] if name != "." or repository.prefix else []
    return await repository.text("log", *how, "--no-patch", "HEAD", "--", *paths)


async def commit(folder: Folder, names: Collection[str], message: str) -> None:
    """These files as they are on disk. Whatever else is staged stays so."""
    repository, wanted = await Repository.of(folder), set(names)
    chosen = [it for it in await _changes(repository) if it.name in wanted]
    if not wanted or not message.strip():
        raise NagoriError(_("A commit needs a message and at least one file."))
    if unchanged := wanted - {it.name for it in chosen}:
        raise NagoriError(_("{name} has no changes to commit.").format(name=min(unchanged)))
    new = [it.name for it in chosen if it.state == "untracked"]
    whole = [name for it in chosen for name in (it.name, it.old_name) if name]
    # In files, since Windows takes only 32,767 characters of arguments.
    with TemporaryDirectory() as scratch:
        words = Path(scratch, "message")
        await asyncio.to_thread(words.write_bytes, message.encode(errors="replace"))
        try:
            await _write_on(repository, new, scratch, "add", "--intent-to-add")
            await _write_on(repository, whole, scratch, "commit", "--only", f"--file={words}")
        except NagoriError:
            with suppress(NagoriError):
                await _write_on(repository, new, scratch, "reset", "-q")
            raise


async def _write_on(repository: Repository, names: list[str], scratch: str, *words: str) -> None:
    if names:
        path = Path(scratch, "names")
        listed = b"\0".join(os.fsencode(f":(literal){name}") for name in names)
        await asyncio.to_thread(path.write_bytes, listed)
        await repository.write(*words, f"--pathspec-from-file={path}", "--pathspec-file-nul")


async def init(folder: Folder) -> None:
    await Repository(folder).write("init")
