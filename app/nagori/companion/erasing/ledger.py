"""The memories that go with a wish and its messages, and the ledger without them."""

from collections.abc import Iterable, Sequence, Set
from pathlib import Path
from typing import Any

from nagori.companion.erasing.haul import Haul, Loss
from nagori.companion.erasing.lines import Json, rewrite
from nagori.companion.erasing.wish import Wish
from nagori.domain.i18n import _
from nagori.domain.memory import Add, Change, Edit, Erase, Item
from nagori.memory.fold import Fold
from nagori.store.ledger import Ledger

BLANK = "…"
_RETELLERS = ("rollback", "sync")
"""They only repeat what was first written by another change, so they are no origin."""


def read_ledgers(haul: Haul) -> list[Change]:
    ledgers = (Ledger(folder / "memory" / "ledger") for folder in haul.folders)
    return [change for ledger in ledgers for change in ledger.changes]


def follow_ledger(haul: Haul, changes: Sequence[Change], wish: Wish) -> None:
    """An item that another message taught as well stays, as that one worded it."""
    ids = haul.messages.keys()
    going = [it for it in changes if any(origin.message in ids for origin in it.sources)]
    others = {change.id for change in changes if change.by not in _RETELLERS}
    others -= {change.id for change in going}
    taught = {item.id for change in going for item in change.added()}
    orphans = taught - {item.id for it in changes if it.id in others for item in it.added()}
    matching = _matching(changes, wish) - wish.spared
    if not (going or matching or wish.items or ids):
        return
    fold = Fold().after(changes)
    items, haul.erased_before = fold.items, fold.erased
    # A summary that merely mentions the words can be written again without them.
    haul.spoiled = {
        id: it for id, it in items.items() if id in matching and (it.basis or it.quotes)
    }
    chosen = (set(wish.items) - wish.spared) | (matching - haul.spoiled.keys())
    haul.items = {id: item for id, item in items.items() if id in chosen or id in orphans}
    haul.reworded = taught | {it.item for c in going for it in c.steps if isinstance(it, Edit)}
    haul.spoiled |= _summaries_of(haul.gone | haul.reworded, ids, changes, items)
    haul.spoiled = {id: it for id, it in haul.spoiled.items() if id not in haul.items}
    gone = haul.gone
    haul.times += [it.at for it in changes if any(item.id in gone for item in it.added())]
    for id, item in haul.items.items():
        is_past = id in matching and not wish.is_in(item.words, item.extra)
        where = _("in an earlier wording") * is_past
        haul.lose(Loss(id, "memory", item.words, where, id not in orphans))
    for id, item in haul.spoiled.items():
        haul.lose(Loss(id, "summary", item.words, f"{item.day}", can_be_spared=False))


def _matching(changes: Iterable[Change], wish: Wish) -> set[str]:
    """In any wording that they ever had."""
    found = set()
    for step in (step for change in changes for step in change.steps) if wish.words else ():
        if isinstance(step, Add) and wish.is_in(step.item.words, step.item.extra):
            found.add(step.item.id)
        elif isinstance(step, Edit) and wish.is_in(step.text, step.title, step.cells, step.extra):
            found.add(step.item)
    return found


def _summaries_of(
    gone: set[str], messages: Set[str], changes: Sequence[Change], items: dict[str, Item]
) -> dict[str, Item]:
    """A summary comes after what it sums up, so one pass reaches summaries of summaries."""
    spoiled = {}
    for step in (step for change in changes for step in change.steps):
        if isinstance(step, Add):
            id, basis, quotes = step.item.id, step.item.basis, step.item.quotes
        elif isinstance(step, Edit):
            id, basis, quotes = step.item, step.basis or {}, step.quotes or ()
        else:
            continue
        is_spoiled = gone & basis.keys() or any(quote.message in messages for quote in quotes)
        if is_spoiled and id in items and items[id].words != BLANK:
            gone.add(id)
            spoiled[id] = items[id]
    return spoiled


def rewrite_ledger(folder: Path, haul: Haul, wish: Wish) -> None:
    gone = haul.gone
    named = {
        (change.universe, change.audience)
        for change in Ledger(folder).changes
        if any(item.id in gone for item in change.added())
    }
    # Written first: once their lines are gone, nothing could say which items these were.
    erasure = (Erase(tuple(sorted(gone))),)
    if named:
        notes = [Change(by="user", universe=id, audience=to, steps=erasure) for id, to in named]
        Ledger(folder).append(notes)
    for path in folder.glob("*.jsonl"):
        rewrite(path, lambda change: _change(change, haul, wish), haul, wish)


def _change(change: Json, haul: Haul, wish: Wish) -> list[Json]:
    if any(source.get("message") in haul.messages for source in change.get("sources", ())):
        return []
    before, is_retold = change.get("steps", []), change.get("by") in _RETELLERS
    steps = [kept for step in before if (kept := _step(step, haul, is_retold=is_retold))]
    if steps == before and not wish.is_in(change.get("note"), change.get("refused")):
        return [change]
    bare = {name: it for name, it in change.items() if name not in ("note", "refused")}
    return [bare | {"steps": steps}] if steps else []


def _step(step: Json, haul: Haul, *, is_retold: bool) -> Json | None:
    item: Any = step.get("item")
    id = item["id"] if isinstance(item, dict) else item
    if id in haul.items or (id in haul.spoiled and step["op"] == "edit"):
        return None
    if id in haul.spoiled and step["op"] == "add":
        # A basis that nothing has keeps it stale, whatever made it so.
        blank = {"title": "", "text": BLANK, "cells": {}, "extra": {}, "basis": {BLANK: ""}}
        return step | {"item": item | blank}
    return None if is_retold and id in haul.reworded and step["op"] in ("add", "edit") else step
