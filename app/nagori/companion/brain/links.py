"""Where a memory's brain is, and what it said at the last sync. All of this blocks."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from nagori.domain.chat import Scope, Zoned
from nagori.domain.memory import Item, Table
from nagori.memory.files.paths import folder_of
from nagori.store.files import (
    FORMAT,
    Version,
    json_line,
    read_json,
    readable_json,
    refuse_newer,
    replace_file,
)
from nagori.store.home import Home

_SUFFIX = ".link.json"


class Result(Struct, frozen=True):
    at: Zoned
    received: int = 0
    sent: int = 0
    fault: str = ""
    warnings: tuple[str, ...] = ()


class Link(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    folder: str = ""
    remote: str = ""
    recipients: tuple[str, ...] = ()
    """The other computers that the user has allowed to open the vault."""
    last: Result | None = None


class Agreed(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What memory and folder both said. Against it, each side's changes are told."""

    commit: str = ""
    items: tuple[Item, ...] = ()
    tables: tuple[Table, ...] | None = None
    card: dict[str, str] = {}
    """This home's own persona, which may differ from the brain's."""
    owner: str = ""
    boundaries: tuple[str, ...] = ()
    """The marks of all that were ever seen. One that the owner then lifts does not come back."""
    held: tuple[str, ...] = ()
    """The marks of those that this home had."""


def _path(home: Home, scope: Scope, suffix: str) -> Path:
    return home.characters / scope.character / "brain" / f"{folder_of(*scope.circle)}{suffix}"


def read_link(home: Home, scope: Scope) -> Link:
    if not (path := _path(home, scope, _SUFFIX)).exists():
        return Link()
    refuse_newer(path, read_json(path, Version).format)
    return read_json(path, Link)


def write_link(home: Home, scope: Scope, link: Link) -> None:
    replace_file(_path(home, scope, _SUFFIX), readable_json(link))


def other_links(home: Home, scope: Scope) -> list[Link]:
    paths = set(home.characters.glob(f"*/brain/*{_SUFFIX}")) - {_path(home, scope, _SUFFIX)}
    return [read_json(path, Link) for path in paths]


def all_links(home: Home) -> dict[Path, Link]:
    """By file. Its grandparent's name is the character's id."""
    return {it: read_json(it, Link) for it in sorted(home.characters.glob(f"*/brain/*{_SUFFIX}"))}


def change_link(path: Path, change: Callable[[Link], Link]) -> None:
    refuse_newer(path, read_json(path, Version).format)
    replace_file(path, readable_json(change(read_json(path, Link))))


def read_agreed(home: Home, scope: Scope) -> Agreed:
    path = _path(home, scope, ".agreed.json")
    return read_json(path, Agreed) if path.exists() else Agreed()


def write_agreed(home: Home, scope: Scope, agreed: Agreed) -> None:
    replace_file(_path(home, scope, ".agreed.json"), json_line(agreed))
