"""The tools that move and delete files and folders."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

from nagori.domain.errors import NagoriError
from nagori.domain.features import Call
from nagori.domain.i18n import _
from nagori.domain.tools import Ask, Hunk
from nagori.features.files.bench import Bench, Target
from nagori.features.files.declaring import tool
from nagori.features.files.options import DELETE, WRITE
from nagori.store.files import writing
from nagori.workspace.arranging import is_recasing, require_free
from nagori.workspace.boundaries.families import Act
from nagori.workspace.contents import (
    Content,
    FileChange,
    content_at,
    files_under,
    is_real_folder,
    remove_if_empty,
)
from nagori.workspace.diffs import hunks_between
from nagori.workspace.text_files import decoded

MOST_FILES = 1000
MOST_BYTES = 100_000_000


@tool(WRITE, body="dest")
async def move_file(bench: Bench, call: Call, path: str, dest: str) -> str:
    """Move or rename a file or a folder. It never overwrites."""
    call.show(title=_("Move {name} to {place}").format(name=path, place=dest))
    source, goal = await bench.target(path, follow=False), await bench.target(dest, follow=False)
    held = await asyncio.to_thread(_held, bench, source)
    if not (is_recased := await asyncio.to_thread(is_recasing, source.path, goal.path)):
        if dest.endswith(("/", "\\")) or await asyncio.to_thread(is_real_folder, goal.path):
            goal = await bench.target(f"{dest}/{source.path.name}", follow=False)
        if goal.path.is_relative_to(source.path):
            raise NagoriError(_("{name} already exists.").format(name=source.name))
        await asyncio.to_thread(require_free, goal.path, goal.name)
    moved = {goal.name + name[len(source.name) :]: content for name, content in held.items()}
    is_guarded = source.is_guarded or goal.is_guarded or not all(map(bench.is_open, held | moved))
    title = _("Move {name} to {place}?").format(name=source.name, place=goal.name)
    ask = Ask(kind="move", title=title, path=source.name, detail=_listing(source, held))
    # Or a file could be moved out from under a boundary's name, and then read.
    await bench.check(call, dict.fromkeys(held, "read"))
    touched: dict[str, Act] = dict.fromkeys((source.name, *held, *moved), "write")
    await bench.approval(call, ask, touched, is_guarded=is_guarded)

    def move() -> None:
        _require_same(bench, source, held)
        if not is_recasing(source.path, goal.path):
            require_free(goal.path, goal.name)
        with writing(goal.path):
            source.path.rename(goal.path)

    changes = [FileChange(name, content, None) for name, content in held.items()]
    changes += (FileChange(name, None, content) for name, content in moved.items())
    # A checkpoint would take the two spellings for two files, and undoing would delete the one.
    await bench.commit(call, [] if is_recased else changes, move)
    return f"Moved {source.name} to {goal.name}."


@tool(DELETE, body="path")
async def delete_file(bench: Bench, call: Call, path: str) -> str:
    """Delete a file or a folder."""
    call.show(title=_("Delete {name}").format(name=path))
    target = await bench.target(path, follow=False)
    held = await asyncio.to_thread(_held, bench, target)
    title, hunks = _("Delete {name}?").format(name=target.name), _removal(target, held)
    detail = _listing(target, held)
    ask = Ask(kind="delete", title=title, path=target.name, detail=detail, hunks=hunks)
    is_guarded = target.is_guarded or not all(map(bench.is_open, held))
    touched: dict[str, Act] = dict.fromkeys((target.name, *held), "delete")
    await bench.approval(call, ask, touched, is_guarded=is_guarded)

    def delete() -> None:
        _require_same(bench, target, held)
        with writing(target.path):
            for name in held:
                (bench.folder.root / name).unlink()
        for place, _folders, _files in os.walk(target.path, topdown=False):
            remove_if_empty(Path(place), up_to=Path(place).parent)

    await bench.commit(call, [FileChange(name, it, None) for name, it in held.items()], delete)
    return f"Deleted {target.name}."


def _held(bench: Bench, target: Target) -> dict[str, Content]:
    if target.path == bench.folder.root:
        raise NagoriError(_("The project's own folder cannot be moved or deleted."))
    held, size = dict[str, Content](), 0
    for path in files_under(target.path):
        if content := content_at(path):
            held[bench.folder.name_of(path)], size = content, size + len(content.data)
        if len(held) > MOST_FILES or size > MOST_BYTES:
            message = _("{name} is too large for a checkpoint: over {count} files or {size} MB.")
            limits = {"count": MOST_FILES, "size": MOST_BYTES // 1_000_000}
            raise NagoriError(message.format(name=target.name, **limits))
    if not held and not is_real_folder(target.path):
        raise NagoriError(_("There is no file called {name}.").format(name=target.name))
    return held


def _require_same(bench: Bench, target: Target, held: dict[str, Content]) -> None:
    """A file that came into a folder while the owner was asked is not covered by their answer."""
    if set(map(bench.folder.name_of, files_under(target.path))) != held.keys():
        message = _("{name} changed in the meantime, so it was left alone.")
        raise NagoriError(message.format(name=target.name))


def _listing(target: Target, held: dict[str, Content]) -> str:
    return "" if target.name in held else "\n".join(held)


def _removal(target: Target, held: dict[str, Content]) -> tuple[Hunk, ...]:
    with suppress(KeyError, NagoriError):
        return hunks_between(decoded(held[target.name].data, target.name).text, "")
    return ()


TOOLS = (move_file, delete_file)
