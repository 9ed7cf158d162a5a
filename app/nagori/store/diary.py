"""The diary's files: one for each entry, and one that says who may recall them."""

from pathlib import Path

from msgspec.structs import replace

from nagori.domain.diary import Entry, Sharing
from nagori.domain.errors import NagoriError
from nagori.store.files import read_json, readable_json, reading, replace_file
from nagori.store.home import Home

ENTRIES = "diary/entries"


def entry_path(home: Home, entry_id: str) -> Path:
    return home.root / ENTRIES / f"{entry_id}.json"


def sharing_path(home: Home) -> Path:
    return home.root / "diary" / "sharing.json"


def read_entry(path: Path) -> Entry:
    """The file's name is the id, so a copy made by hand is an entry of its own."""
    return replace(read_json(path, Entry), id=path.stem)


def read_entries(home: Home) -> tuple[dict[str, Entry], list[NagoriError]]:
    """With a fault for each file that cannot be read."""
    entries, faults = {}, []
    with reading(folder := home.root / ENTRIES):
        paths = [it for it in folder.glob("*.json") if not it.name.startswith(".")]
    for path in paths:
        try:
            entries[path.stem] = read_entry(path)
        except NagoriError as error:
            faults.append(error)
    return entries, faults


def write_entry(home: Home, entry: Entry) -> None:
    replace_file(entry_path(home, entry.id), readable_json(entry))


def read_sharing(home: Home) -> Sharing:
    return read_json(path, Sharing) if (path := sharing_path(home)).exists() else Sharing()


def write_sharing(home: Home, sharing: Sharing) -> None:
    replace_file(sharing_path(home), readable_json(sharing))
