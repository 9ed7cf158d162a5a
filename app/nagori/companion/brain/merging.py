"""Joining two versions of a brain, given the one that both came from."""

from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import asdict, replace

from nagori.companion.brain.contents import PERSONA_ID, Items, Tables
from nagori.domain.memory import Define, Item, Table
from nagori.memory import places
from nagori.memory.redesigns import designed

T = TypeVar("T")

_WORDING = ("text", "title", "cells")
_BOOKKEEPING = ("place", "last_recalled", "replaces", "extra")
"""What archiving and recall change by themselves. Nobody would care to choose between two."""


class Merged(NamedTuple):
    items: dict[str, Item]
    set_aside: list[Item]
    """The side of each conflict that does not count."""


def picked(base: T, ours: T, theirs: T) -> T:
    """The one that changed, or ours if both did."""
    return theirs if ours == base else ours


def clash(base: T, ours: T, theirs: T) -> bool:
    return ours != base and theirs != base and ours != theirs


def wording(item: Item) -> tuple[object, ...]:
    return item.title, item.text, item.cells


def merge(base: Items, ours: Items, theirs: Items) -> Merged:
    """Where two edits clash ours counts, and a removal counts over an edit."""
    merged = Merged({}, [])
    for id in {**ours, **theirs}:
        was, mine, other = base.get(id), ours.get(id), theirs.get(id)
        if not (mine and other):
            left = mine or other
            assert left
            if was is None or id == PERSONA_ID:
                merged.items[id] = left
            elif wording(left) != wording(was):
                merged.set_aside.append(left)
        elif not clash(was, mine, other):
            merged.items[id] = other if mine == was else mine
        else:
            merged.items[id] = joined = _joined(was, mine, other)
            if _matters(rival := _joined(was, other, mine), joined, is_related=was is not None):
                merged.set_aside.append(rival)
    return merged


def without_twins(wanted: Items, held: Items, shared: Items, base: Items) -> dict[str, Item]:
    """A fact that two homes each learned since they last met is kept once, as the brain has it.

    One that is pinned here, or corrects another, says more than its words, and stays.
    """

    def said(item: Item) -> tuple[str, str]:
        return item.place, "".join(item.words.casefold().split()).rstrip(".。")

    theirs = {
        said(it) for id, it in shared.items() if id in wanted and id not in base and id not in held
    }
    new = (it for id, it in held.items() if id not in base and id not in shared)
    facts = (it for it in new if places.holds_facts(it.place) and not (it.pinned or it.replaces))
    twins = {it.id for it in facts if said(it) in theirs}
    return {id: it for id, it in wanted.items() if id not in twins}


def _joined(was: Item | None, ours: Item, theirs: Item) -> Item:
    """Field by field, and cell by cell."""
    base = was or Item(id=ours.id, place="", day=date.min)
    fields = _each_picked(asdict(base), asdict(ours), asdict(theirs))
    recalled = max(filter(None, (ours.last_recalled, theirs.last_recalled)), default=None)
    cells = _each_picked(base.cells, ours.cells, theirs.cells)
    return replace(
        Item(**fields), cells={k: v for k, v in cells.items() if v}, last_recalled=recalled
    )


def _each_picked(
    base: Mapping[str, Any], ours: Mapping[str, Any], theirs: Mapping[str, Any]
) -> dict[str, Any]:
    return {it: picked(base.get(it), ours.get(it), theirs.get(it)) for it in {**ours, **theirs}}


def _matters(one: Item, other: Item, *, is_related: bool) -> bool:
    """Two homes that took in one note gave it their own day, which is no disagreement."""
    names = set(one.__struct_fields__).difference(_BOOKKEEPING) if is_related else _WORDING
    return any(getattr(one, name) != getattr(other, name) for name in names)


def merge_tables(
    base: Tables, ours: Tables, theirs: Tables, language: str
) -> tuple[Tables, Tables]:
    """The design that counts, and theirs if any of it had to give way."""
    if not (clash(base, ours, theirs) and ours and theirs):
        return picked(base, ours, theirs), None
    was = base or designed((), language)

    def after(first: tuple[Table, ...], second: tuple[Table, ...]) -> tuple[Table, ...]:
        return designed([Define(first), Define(second, was)], language)

    def gist(tables: tuple[Table, ...]) -> dict[str, Table]:
        return {table.key: replace(table, number=0) for table in tables}

    joined = after(theirs, ours)
    return joined, None if gist(joined) == gist(after(ours, theirs)) else theirs
