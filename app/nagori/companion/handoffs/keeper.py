"""Which records count in a project, and what the owner can do to its hand-off."""

import asyncio
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from nagori.companion.chats import Undo
from nagori.companion.events import HandoffsChanged
from nagori.companion.handoffs.book import Book, Pages
from nagori.companion.handoffs.folding import closed_runs, folded
from nagori.domain.chat import OWNER, Scope, new_id, now
from nagori.domain.handoffs import Boundary, Handoff, Record, is_project
from nagori.features.handoffs import book_path
from nagori.store.shelf import ChatSummary

if TYPE_CHECKING:
    from nagori.companion.companion import Companion
    from nagori.companion.handoffs.carrying import Carried
    from nagori.companion.handoffs.recording import Recorder


class Handoffs:
    def __init__(self, companion: "Companion") -> None:
        self.companion = companion
        self.boundaries = companion.projects.boundaries
        self._books: dict[str, Book] = {}
        self._looked: dict[tuple[str, str], tuple[str, dict[str, bool]]] = {}
        """By character and chat: its stamp, and whether each reply was kept there then."""

    @cached_property
    def recorder(self) -> "Recorder":
        from nagori.companion.handoffs.recording import Recorder

        return Recorder(self)

    @cached_property
    def carried(self) -> "Carried":
        from nagori.companion.handoffs.carrying import Carried

        return Carried(self)

    def book(self, character: str) -> Book:
        if character not in self._books:
            self._books[character] = Book(book_path(self.companion.home, character))
        return self._books[character]

    async def current(self, scope: Scope) -> Handoff:
        return await self.fold(scope, await self.open_records(scope))

    async def open_records(self, scope: Scope, live: str = "") -> list[Record]:
        """Those since the last closing. `live` is a reply that is not saved yet."""
        records = [
            it for it in (await self.book(scope.character).read()).records if not it.is_apart
        ]
        closings = (at + 1 for at, it in enumerate(records) if it.closes and _is_placed(it, scope))
        return await self._counting(scope, records[max(closings, default=0) :], live)

    async def archive(self, scope: Scope) -> list[Handoff]:
        """The latest first."""
        records = await self._counting(scope, (await self.book(scope.character).read()).records)
        closed = [await self.fold(scope, run) for run in closed_runs(records)]
        return sorted(
            (it for it in closed[::-1] if not it.is_blank), key=lambda it: it.updated, reverse=True
        )

    async def fold(self, scope: Scope, records: Sequence[Record], live: str = "") -> Handoff:
        proofs = (it.evidence for record in records for it in record.items)
        cited = {it.reply for it in proofs if it and it.reply}
        standing = await self._kept(scope, records, cited) | {live}
        standing -= set((await self.book(scope.character).read()).undone)
        return folded(scope.project or "", records, standing.__contains__)

    async def _counting(
        self, scope: Scope, records: Sequence[Record], live: str = ""
    ) -> list[Record]:
        kept = await self._kept(scope, records, {it.reply for it in records if it.reply}) | {live}
        return [it for it in records if (it.reply in kept if it.reply else _is_placed(it, scope))]

    async def _kept(self, scope: Scope, records: Sequence[Record], replies: set[str]) -> set[str]:
        """Those of the replies that are on the kept path of some chat in this scope."""
        if not replies:
            return set()
        shelf, kept = await self.companion.library.shelf(scope.character), set[str]()
        made = [it for it in records if it.reply]
        for summary in [it for it in shelf.summaries.values() if it.scope == scope]:
            # A branch holds another chat's replies, and is known by the times that it spans.
            if any(it.chat == summary.id or _spans(summary, it) for it in made):
                kept |= await self._kept_in(summary, replies)
        return kept

    async def _kept_in(self, summary: ChatSummary, replies: set[str]) -> set[str]:
        key = summary.scope.character, summary.id
        stamp, known = self._looked.get(key, ("", {}))
        known = known if stamp == summary.stamp else {}
        if unknown := replies - known.keys():
            chat = await self.companion.library.open(*key)
            known = known | {reply: chat.position(reply) is not None for reply in unknown}
            self._looked[key] = summary.stamp, known
        return {reply for reply in replies if known[reply]}

    async def projects(self, scope: Scope) -> list[str]:
        """Each that may have a hand-off in this memory: a folder, a bare name, or none."""
        shelf = await self.companion.library.shelf(scope.character)
        scopes = (it.scope for it in shelf.summaries.values() if it.scope.circle == scope.circle)
        folders = {it.project for it in (*scopes, scope) if it.project}
        records = (await self.book(scope.character).read()).records
        placed = {it.project for it in records if not it.reply and it.universe == scope.universe}
        # A bare name is one more way to say a folder, or another spelling of that name.
        for name in sorted(placed, key=lambda it: (-len(it), it)):
            if not any(is_project(name, folder) for folder in folders):
                folders.add(name)
        return sorted(folders)

    def record(self, scope: Scope, **changes: Any) -> Record:
        """One of the owner's, for `add`."""
        mine = Record(at=now(), by=self.companion.personas.current.name)
        return replace(mine, universe=scope.universe, project=scope.project or "", **changes)

    async def change(self, scope: Scope, **changes: Any) -> Undo:
        return await self.add(scope.character, [self.record(scope, **changes)])

    async def close(self, scope: Scope, *, carry_on: bool) -> Undo:
        """Archive the hand-off. With `carry_on`, the new one starts from all that is not done."""
        old, records = await self.current(scope), [self.record(scope, closes=True)]
        if carry_on:
            items = (*old.listed("next"), *old.listed("unverified"))
            records.append(self.record(scope, items=items, blocks=dict(old.blocks)))
        return await self.add(scope.character, records)

    async def add(
        self, character: str, records: Sequence[Record], boundaries: Sequence[Boundary] = ()
    ) -> Undo:
        book, ids = self.book(character), {it.id for it in records}
        added = await self.boundaries.add(boundaries) if boundaries else []
        await book.change(lambda pages: replace(pages, records=(*pages.records, *records)))
        self._tell()

        async def undo() -> None:
            await book.change(lambda pages: _without(pages, ids))
            await self.boundaries.remove({it.id for it in added})
            self._tell()

        return undo

    async def drop(self, character: str, ids: Collection[str]) -> None:
        await self.book(character).change(lambda pages: _without(pages, ids))
        self._tell()

    async def set_boundary(self, boundary: Boundary) -> None:
        await self.boundaries.put(boundary)
        self._tell()

    async def lift_boundary(self, boundary: Boundary) -> Undo:
        await self.boundaries.remove({boundary.id})
        self._tell()
        return lambda: self.set_boundary(boundary)

    async def follow_undo(self, character: str, reply: str) -> None:
        """What a reply did was taken back or made again, and so is the evidence that it gave."""
        checkpoint = self.companion.projects.checkpoint(reply)
        is_undone = await asyncio.to_thread(lambda: checkpoint.fate != "made")

        def noted(pages: Pages) -> Pages:
            proofs = (it.evidence for record in pages.records for it in record.items)
            is_cited = any(it and it.reply == reply for it in proofs)
            others = tuple(it for it in pages.undone if it != reply)
            return replace(pages, undone=others + (reply,) * (is_undone and is_cited))

        await self.book(character).change(noted)
        self._tell()

    async def copy_universe(self, character: str, old: str, new: str) -> None:
        """Copy the owner's records. Those of replies come with the chats that are copied."""

        def copied(pages: Pages) -> Pages:
            records: list[Record] = []
            for it in pages.records:
                # Side by side, since a record's place says which closing it comes before.
                records += [it, *[replace(it, id=new_id(), universe=new)] * (it.universe == old)]
            return replace(pages, records=tuple(records))

        await self.book(character).change(copied)

    async def relocate(self, old: str, new: str) -> None:
        """Follow a project's folder."""

        def moved(pages: Pages) -> Pages:
            records = (
                replace(it, project=new) if it.project == old else it for it in pages.records
            )
            return replace(pages, records=tuple(records))

        for boundary in await self.boundaries.all():
            if boundary.project == old:
                await self.boundaries.put(replace(boundary, project=new))
        for character in self.companion.characters.all:
            await self.book(character.id).change(moved)
        self._tell()

    def _tell(self) -> None:
        self.companion.events.emit(HandoffsChanged())


def _is_placed(record: Record, scope: Scope) -> bool:
    is_here = (record.universe, OWNER) == scope.circle
    return is_here and is_project(record.project, scope.project or "")


def _spans(summary: ChatSummary, record: Record) -> bool:
    return summary.first_at <= record.at <= summary.last_at


def _without(pages: Pages, ids: Collection[str]) -> Pages:
    return replace(pages, records=tuple(it for it in pages.records if it.id not in ids))
