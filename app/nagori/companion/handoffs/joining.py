"""Bringing a memory's hand-offs in line with a brain's, by what changed since the last sync."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from nagori.companion.handoffs.folding import changed_items, folded
from nagori.companion.handoffs.keeper import Handoffs
from nagori.companion.handoffs.merging import BLANK, gist_of, merged
from nagori.companion.handoffs.stock import Stock
from nagori.domain.chat import Scope
from nagori.domain.handoffs import Handoff, Item, Record, project_key
from nagori.formats.brain.handoff import as_carried, carried_item
from nagori.formats.brain.secrets import hidden, unhidden


@dataclass
class Joining:
    handoffs: Handoffs
    scope: Scope
    base: Stock
    """The brain at the last sync, which is also what this home held then."""
    own: Stock
    shared: Stock

    async def run(self) -> int:
        """Says how many hand-offs changed."""
        known = await self.handoffs.projects(self.scope)
        closed = [
            it
            for identity, it in self.shared.closed.items()
            if identity not in self.base.closed and identity not in self.own.closed
        ]
        records, count = list[Record](), len(closed)
        for handoff in closed:
            place = self._places(known, handoff.project)[0]
            records.append(self._record(place, BLANK, handoff, closes=True, is_apart=True))
        for key, handoff in (self.base.open | self.shared.open).items():
            for place in self._places(known, handoff.project):
                ours = await self.handoffs.current(place)
                ended = [it for it in closed if project_key(it.project) == key]
                news = await asyncio.to_thread(self._news, place, ours, ended)
                records += news
                count += bool(news)
        if records:
            await self.handoffs.add(self.scope.character, records)
        return count + await self._drop_reopened()

    def _places(self, known: Sequence[str], project: str) -> list[Scope]:
        alike = [it for it in known if project_key(it) == project_key(project)]
        return [replace(self.scope, project=it or None) for it in alike or [project]]

    def _news(self, place: Scope, ours: Handoff, ended: Sequence[Handoff]) -> list[Record]:
        key, carried = project_key(place.project or ""), as_carried(ours)
        base, theirs = self.base.open.get(key, BLANK), self.shared.open.get(key, BLANK)
        wanted, records = _in_own_words(merged(base, carried, theirs), ours, carried), []
        # With new work here it stays open, and loses only what the closing left behind.
        if gist_of(carried) == gist_of(base) and any(it.opened == ours.opened for it in ended):
            records.append(self._record(place, ours, BLANK, closes=True))
            ours, wanted = (
                BLANK,
                replace(wanted, opened=theirs.opened, claimed_by=theirs.claimed_by),
            )
        record = self._record(place, ours, wanted)
        is_claimed = record.claims and not wanted.is_blank
        is_news = record.items or record.blocks or record.notes is not None or is_claimed
        return records + [record] * bool(is_news)

    def _record(self, place: Scope, old: Handoff, new: Handoff, **marks: bool) -> Record:
        kept = {it.key for it in new.items}
        gone = (Item(it.text, "removed") for it in old.items if it.key not in kept)
        blocks = dict.fromkeys(old.blocks, "") | dict(new.blocks)
        record = self.handoffs.record(
            place,
            items=changed_items(old, [*new.items, *gone]),
            blocks={name: it for name, it in blocks.items() if it != old.blocks.get(name)},
            notes=None if new.notes == old.notes else new.notes,
            claims=tuple(it for it in new.claimed_by if it not in old.claimed_by),
            **marks,
        )
        if new.is_blank:
            return record
        return replace(record, at=new.updated, by=new.agent, opened=new.opened)

    async def _drop_reopened(self) -> int:
        """A closed hand-off that came from the brain leaves the archive when it leaves there."""
        if not (gone := self.base.closed.keys() - self.shared.closed.keys()):
            return 0

        def is_gone(record: Record) -> bool:
            if not record.is_apart or record.universe != self.scope.universe:
                return False
            handoff = as_carried(folded(record.project, [record], bool))
            return (project_key(record.project), gist_of(handoff)) in gone

        records = (await self.handoffs.book(self.scope.character).read()).records
        ids = await asyncio.to_thread(lambda: {it.id for it in records if is_gone(it)})
        await self.handoffs.drop(self.scope.character, ids)
        return len(ids)


def _in_own_words(wanted: Handoff, ours: Handoff, carried: Handoff) -> Handoff:
    """With the secrets that stayed behind when `ours` became `carried`."""
    alike: dict[str, list[Item]] = {}
    for item in (it for it in ours.items if it.state != "removed"):
        alike.setdefault(carried_item(item).key, []).append(item)
    states, items = {it.key: it.state for it in carried.items}, list[Item]()
    for item in wanted.items:
        mine, is_moved = alike.get(item.key, [item]), states.get(item.key) != item.state
        items += (replace(item, text=it.text) if is_moved else it for it in mine)
    names, blocks = {hidden(name): name for name in ours.blocks}, {}
    for name, text in wanted.blocks.items():
        old = ours.blocks.get(own := names.get(name, name), "")
        blocks[own] = old if old and text == carried.blocks.get(name) else unhidden(text, old)
    notes = ours.notes if wanted.notes == carried.notes else unhidden(wanted.notes, ours.notes)
    return replace(wanted, items=tuple(items), blocks=blocks, notes=notes)
