"""The other places in the home that repeat a message or a memory."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

from nagori.companion.brain.links import Agreed
from nagori.companion.erasing.finding import Haul
from nagori.companion.erasing.plan import CLOCK_SLACK
from nagori.companion.erasing.wish import Wish
from nagori.companion.handoffs.book import Pages
from nagori.domain.errors import NagoriError
from nagori.memory.files.seals import is_untouched
from nagori.store.files import (
    json_line,
    patiently,
    read_json,
    readable_json,
    remove_file,
    replace_file,
    writing,
)
from nagori.store.home import Home
from nagori.store.ring import RING
from nagori.workspace.projects import Projects


def erase_copies(home: Home, haul: Haul, wish: Wish) -> None:
    projects, logs = Projects(home), {log.stem for log in haul.logs}
    doomed = [*home.cache.glob(f"*/{haul.character}")]
    doomed += [projects.checkpoint_folder(id) for id in haul.messages]
    for folder in haul.folders:
        doomed += [*_memory_files(home, folder), *_sent(folder, haul, logs)]
        doomed += [
            it / Path(name).name for name in haul.files for it in (folder / "assets", home.screen)
        ]
        _erase_handoffs(folder / "handoffs.json", haul, wish)
        for path in folder.glob("brain/*.agreed.json"):
            agreed = read_json(path, Agreed)
            items = tuple(it for it in agreed.items if it.id not in haul.touched)
            replace_file(path, json_line(replace(agreed, items=items)))
    for path in filter(Path.exists, doomed):
        remove_file(path)
    _erase_drafts(home.root / "drafts.json", logs, wish)


def _memory_files(home: Home, folder: Path) -> Iterator[Path]:
    """They are written again from the ledger. One with an edit that it lacks is left."""
    is_set_aside = home.trash in folder.parents and not (folder / "card.json").exists()
    for path in folder.glob("memory/*/**/*.json"):
        try:
            if is_set_aside or is_untouched(read_json(path, object)):
                yield path
        except NagoriError:
            continue


def _sent(folder: Path, haul: Haul, logs: set[str]) -> Iterator[Path]:
    """A prompt can quote or retell anything older, so every record written since goes."""
    since = (min(haul.times) - CLOCK_SLACK).timestamp() if haul.times else float("inf")
    for path in folder.glob("sent/**/*.json*"):
        if path.stem in logs or path.stat().st_mtime >= since:
            yield path


def _erase_handoffs(path: Path, haul: Haul, wish: Wish) -> None:
    if path.exists():
        pages = read_json(path, Pages)
        records = tuple(
            record
            for record in pages.records
            if record.reply not in haul.messages
            if not wish.is_in(msgspec.to_builtins((record.items, record.blocks, record.notes)))
        )
        if records != pages.records:
            replace_file(path, readable_json(replace(pages, records=records)))


def _erase_drafts(path: Path, logs: set[str], wish: Wish) -> None:
    if path.exists():
        drafts = read_json(path, dict[str, object])
        kept = {id: it for id, it in drafts.items() if not (id in logs or wish.is_in(it))}
        replace_file(path, readable_json(kept))


def empty_logs(home: Home) -> None:
    """In place, since Windows cannot delete the one that is open."""
    RING.clear()
    for path in filter(Path.is_file, home.root.glob("logs/**/*")):
        with writing(path):
            patiently(partial(path.write_bytes, b""))
