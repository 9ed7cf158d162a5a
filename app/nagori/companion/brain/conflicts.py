"""The versions that a sync set aside, and settling them. All of this blocks."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from nagori.companion.brain.contents import PERSONA_ID, Reader, is_memory_file
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.memory import Item
from nagori.formats.brain import memory_file
from nagori.formats.brain.folder import (
    CONFLICTS,
    Files,
    is_safe,
    read_folder,
    read_one,
    require_as_read,
    write_folder,
)

Choice = Literal["current", "other", "both"]

LONGEST_SHOWN = 2000


@dataclass(frozen=True)
class Conflict:
    id: str
    path: str
    """Where the version that was set aside is, from the top of the folder."""
    about: str
    """The file that it is a version of; empty for a memory."""
    current: str
    """Empty if it was deleted or taken back."""
    other: str


def _read(root: Path) -> dict[str, bytes]:
    def is_wanted(path: str) -> bool:
        return path.startswith((CONFLICTS, "memory/"))

    has_any = (root / CONFLICTS).is_dir() and any((root / CONFLICTS).iterdir())
    return read_folder(root, is_wanted=is_wanted) if has_any else {}


def _original(path: str) -> str:
    return "/".join(path.split("/")[2:])


def conflicts_in(root: Path) -> list[Conflict]:
    files, reader = _read(root), Reader({}, date.min)
    live, found = reader.read(files).items, []
    for path, data in files.items():
        if not (path.startswith(CONFLICTS) and is_safe(name := _original(path))):
            continue
        held = read_one(root, name) if (root / name).is_file() else b""
        rivals = reader.read({name: data}).items
        if is_memory_file(name) and (rival := next(iter(rivals.values()), None)):
            now = live.get(rival.id)
            shown = "", _described(now, rival) if now else "", _described(rival, now)
        elif persona := rivals.get(PERSONA_ID):
            now = reader.read({name: held}).items.get(PERSONA_ID)
            shown = name, now.words if now else "", persona.words
        else:
            shown = name, _start_of(held), _start_of(data)
        found.append(Conflict(path.split("/")[1], path, *shown))
    return found


def _described(item: Item, rival: Item | None) -> str:
    """Its words, and whatever else tells it from its rival."""
    names = ("day", "category", "subtype", "weight", "pinned", "until")
    apart = (it for it in names if rival and getattr(item, it) != getattr(rival, it))
    return " · ".join([item.words, *(f"{it}: {getattr(item, it) or '—'}" for it in apart)])


def _start_of(data: bytes) -> str:
    try:
        return data.decode()[:LONGEST_SHOWN]
    except UnicodeError:
        return _("It is not UTF-8 text.")


def settle(root: Path, conflict_id: str, choice: Choice) -> None:
    """Edit the folder as the choice asks. The next sync takes that in like any other edit."""
    conflict = next((it for it in conflicts_in(root) if it.id == conflict_id), None)
    if conflict is None:
        raise NagoriError(_("There is no conflict “{name}”.").format(name=conflict_id))
    before, name = _read(root), _original(conflict.path)
    if conflict.about and (root / name).is_file():
        before[name] = read_one(root, name)
    after = dict(before)
    data = after.pop(conflict.path)
    if conflict.about and choice == "both":
        raise NagoriError(_("Only memories can both be kept."))
    if choice != "current":
        after |= {name: data} if conflict.about else _reinstated(name, data, before, choice)
    require_as_read(root, before, after)
    write_folder(root, before, after)


def _reinstated(name: str, data: bytes, files: Files, choice: Choice) -> Files:
    reader = Reader({}, date.min)
    [(_name, file)] = reader.read({name: data}).files.values()
    if choice == "other" and (standing := reader.read(files).files.get(file.item.id)):
        return {standing[0]: data}
    # Under a new id it is the user's own, and no longer goes with a swipe.
    item = replace(file.item, id=memory_file.id_for(file.item.id, file.item.words), replaces=())
    text = memory_file.write(file._replace(item=item, fields={}))
    return {f"memory/{memory_file.name_for(item)}.md": text.encode()}
