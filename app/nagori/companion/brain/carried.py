"""A memory as the items that travel, and the steps that make it say what they do."""

from collections.abc import Iterable, Iterator, Mapping, Set
from datetime import date
from typing import Any

from msgspec.structs import asdict, replace

from nagori.companion.brain.contents import PERSONA_ID, Items, Tables, persona_item
from nagori.domain.i18n import _
from nagori.domain.memory import Add, Change, Edit, Item, Move, Restore, Step, Trash
from nagori.domain.people import Card
from nagori.domain.progress import Progress, Report, unreported
from nagori.formats.brain.memory_file import tidied, without_secrets
from nagori.formats.brain.secrets import redacted, unhidden
from nagori.formats.brain.soul import PERSONA
from nagori.memory import places, traits
from nagori.memory.files import paths
from nagori.memory.state import Memory

_EDITABLE = [name for name in Edit.__struct_fields__ if name not in ("item", "basis", "quotes")]


def columns_of(item: Item, memory: Memory) -> Mapping[str, str]:
    return table.columns if item.table and (table := memory.table(item.table)) else {}


def carried(item: Item, memory: Memory, today: date) -> Item:
    # A trait's sightings are messages, which stay behind.
    if item.place == traits.PLACE and traits.standing_of(item, today) == "confirmed":
        item = replace(item, subtype=traits.CONFIRMED)
    return without_secrets(tidied(item), columns_of(item, memory))


def all_carried(memory: Memory, today: date, report: Report = unreported) -> dict[str, Item]:
    items = {}
    for done, (id, item) in enumerate(memory.live.items()):
        if done % 200 == 0:
            report(Progress(_("Exporting memory"), done, len(memory.live)))
        items[id] = carried(item, memory, today)
    return items


def persona_of(card: Card) -> Item:
    return persona_item(redacted(card.name), {it: redacted(getattr(card, it)) for it in PERSONA})


def with_persona(card: Card, was: Item, now: Item) -> Card:
    """With what changed between two versions of the brain's persona, and with its blanks filled."""
    fields: dict[str, Any] = {
        name: unhidden(now.cells.get(name, ""), getattr(card, name))
        for name in PERSONA
        if now.cells.get(name) != was.cells.get(name) or not getattr(card, name)
    }
    return replace(card, **fields)


def with_edits(planned: Card, was: Card, current: Card) -> Card:
    """What the user changed while a sync was planned stays, and the next sync sends it."""
    edits = {name: it for name, it in asdict(current).items() if it != getattr(was, name)}
    return replace(planned, **edits)


def tables_of(memory: Memory) -> Tables:
    return memory.tables if memory.fold.defines else None


def taken_back(changes: Iterable[Change], memory: Memory) -> Set[str]:
    """The ids of what was learned here from messages that are kept no more."""
    taught = (it.id for change in changes if change.sources for it in change.added())
    return set(taught) - memory.items.keys()


def steps_to(wanted: Items, held: Items, memory: Memory, today: date) -> list[Step]:
    """Only what differs is stated, so all else still rests on its messages and goes with them."""
    steps: list[Step] = []
    for id, item in wanted.items():
        if item == held.get(id) or id == PERSONA_ID:
            continue
        if known := memory.items.get(id):
            steps += [Restore(id)] * bool(known.trashed)
            made = edits(held.get(id) or carried(known, memory, today), item)
            steps += (_with_secrets(it, known) if isinstance(it, Edit) else it for it in made)
        else:
            steps.append(Add(item))
    steps += _reinstating(wanted, memory.after(*steps))
    after = memory.after(*steps)
    steps += [Trash(id) for id in held if id not in wanted and id in after.live]
    return [*steps, *second_summaries(memory.after(*steps), held)]


def edits(old: Item, new: Item) -> Iterator[Step]:
    fields: dict[str, Any] = {
        name: value for name in _EDITABLE if (value := getattr(new, name)) != getattr(old, name)
    }
    if "cells" in fields:
        cells = dict.fromkeys(old.cells, "") | new.cells
        fields["cells"] = {key: it for key, it in cells.items() if it != old.cells.get(key)}
    if fields:
        yield Edit(old.id, **fields)
    if new.place != old.place:
        yield Move(old.id, new.place)


def _with_secrets(edit: Edit, known: Item) -> Edit:
    """What was redacted on the way out is not lost to an edit of the words around it."""
    cells = edit.cells and {k: unhidden(it, known.cells.get(k, "")) for k, it in edit.cells.items()}
    text = edit.text and unhidden(edit.text, known.text)
    title = edit.title and unhidden(edit.title, known.title)
    return replace(edit, text=text, title=title, cells=cells)


def _reinstating(wanted: Items, memory: Memory) -> Iterator[Step]:
    """A correction that was taken back elsewhere would go on holding from the trash here."""
    for item in memory.items.values():
        if item.id not in wanted and any(old in wanted for old in item.replaces):
            yield Edit(item.id, replaces=tuple(it for it in item.replaces if it not in wanted))


def second_summaries(memory: Memory, first: Items) -> Iterator[Step]:
    """A day or a month has one summary. Another home's is kept among its details."""
    for place, items in memory.by_place.items():
        if len(items) > 1 and paths.is_summary(place):
            _kept, *others = sorted(items, key=lambda item: item.id not in first)
            yield from (Move(it.id, place.replace("_summary", "_details/summary")) for it in others)


def kind_of(item: Item) -> str:
    """Mem-Forever's `type` for it."""
    if item.place == traits.PLACE:
        return "feedback"
    if places.holds_facts(item.place) or item.table in (places.ABOUT, places.PERMANENT):
        return "user"
    return "project" if item.table == places.TASKS or places.project_of(item.table) else "reference"
