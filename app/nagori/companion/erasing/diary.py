"""The diary entries that an erasure takes, and the replies' quotations of them."""

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from nagori.companion.erasing.haul import Haul, Loss
from nagori.companion.erasing.lines import Json, lines_of
from nagori.companion.erasing.wish import Wish
from nagori.domain.diary import DIARY, Entry
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.diary import ENTRIES, read_entry
from nagori.store.home import Home
from nagori.store.trash import Parcel


def entries_lost(home: Home, wish: Wish) -> dict[Path, Entry]:
    """Those with the words, in the diary and in the trash. A wish about one character has none."""
    if wish.character or not wish.words:
        return {}
    lost = {}
    for path in (*home.root.glob(f"{ENTRIES}/*.json"), *home.trash.glob(f"*/{ENTRIES}/*.json")):
        with suppress(NagoriError):
            entry = read_entry(path)
            if entry.id not in wish.spared and wish.is_in(entry.title, entry.text):
                lost[path] = entry
    return lost


def losses_of(entries: dict[Path, Entry]) -> list[Loss]:
    return [
        Loss(it.id, "diary", f"{it.title} {it.text}".strip(), str(it.day))
        for it in {entry.id: entry for entry in entries.values()}.values()
    ]


def ids_lost(entries: dict[Path, Entry], parcels: Sequence[Parcel]) -> set[str]:
    return {path.stem for path in (*entries, *(it.path for it in parcels if it.kind == DIARY))}


def follow_quotes(haul: Haul, wish: Wish, ids: Set[str]) -> None:
    """A reply keeps what it recalled, even if the entry has been reworded since."""
    haul.erased_before |= ids
    for at, line in _quotes(haul) if ids or wish.words else ():
        is_matched = line["item"] not in wish.spared and wish.is_in(line["text"])
        if line["item"] in ids or is_matched:
            haul.times.append(at)
        if is_matched and line["item"] not in ids:
            where = _("in an earlier wording")
            haul.lose(Loss(line["item"], "diary", line["text"], where))


def _quotes(haul: Haul) -> Iterator[tuple[datetime, Json]]:
    for log in haul.chats():
        for record in filter(None, (record for _line, record in lines_of(log))):
            for line in record.get("recollection", {}).get("lines", ()):
                if line.get("place") == DIARY:
                    yield datetime.fromisoformat(record["at"]), line
