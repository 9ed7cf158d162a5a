"""Days gone by: what "On this day" brings back, and what goes into a book."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from nagori.domain.chat import Scope
from nagori.domain.diary import is_anniversary
from nagori.domain.i18n import _
from nagori.domain.memory import Item
from nagori.domain.progress import Progress, Report, in_thread
from nagori.formats.diary.book import Book, Leaf, LeafKind, html_book, markdown_book
from nagori.memory import places
from nagori.memory.sheets import Names
from nagori.store.files import replacing

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

Wanted = Callable[[date], bool]


@dataclass
class LookingBack:
    """Over the diary, and over one character's memory if there is a `scope`."""

    companion: "Companion"
    scope: Scope | None

    async def on_this_day(self, today: date) -> list[Leaf]:
        """The latest year first. A day's talk is its summary, or else the user's first words."""
        wanted = partial(is_anniversary, today=today)
        leaves = await self.leaves(wanted, {"entry", "private", "summary", "message"})
        talks: dict[date, Leaf] = {}
        for leaf in leaves:
            if leaf.kind == "summary" or leaf.is_users:
                talks.setdefault(leaf.day, leaf)
        entries = [leaf for leaf in leaves if leaf.kind in ("entry", "private")]
        return sorted([*entries, *talks.values()], key=lambda leaf: leaf.day, reverse=True)

    async def leaves(self, wanted: Wanted, kinds: set[LeafKind]) -> list[Leaf]:
        """The oldest day first; within a day, entries, summary, journal and then messages."""
        leaves = await self._entries(wanted)
        if self.scope and kinds & {"summary", "journal"}:
            leaves += await self._remembered(self.scope, wanted)
        if self.scope and "message" in kinds:
            leaves += await self._said(self.scope, wanted)
        chosen = (it for it in leaves if it.kind in kinds and (it.title + it.text).strip())
        return sorted(chosen, key=lambda leaf: leaf.day)

    async def _entries(self, wanted: Wanted) -> list[Leaf]:
        await (diary := self.companion.diary).load()
        private = set(diary.sharing.private)
        return [
            Leaf("private" if it.id in private else "entry", it.day, it.title, it.text, it.id)
            for it in reversed(diary.listed())
            if wanted(it.day)
        ]

    async def _remembered(self, scope: Scope, wanted: Wanted) -> list[Leaf]:
        companion = self.companion
        name = companion.characters[scope.character].name
        memory = await companion.memories.of(scope)
        fill = Names(name, companion.personas.with_character(scope.character).name).filled
        summed = _("The day with {name}").format(name=name)
        written = _("From {name}'s journal").format(name=name)
        held: tuple[tuple[LeafKind, str, list[Item]], ...] = (
            ("summary", summed, list(memory.days.values())),
            ("journal", written, memory.under(places.JOURNAL)),
        )
        return [
            Leaf(kind, item.day, title, fill(item.text or item.words), item.id)
            for kind, title, items in held
            for item in items
            if wanted(item.day)
        ]

    async def _said(self, scope: Scope, wanted: Wanted) -> list[Leaf]:
        companion, leaves = self.companion, []
        archive = await companion.memories.archive(scope.character)
        memory = await companion.memories.of(scope)
        days = sorted(filter(wanted, await archive.days(scope)))
        with companion.jobs.watched() as report:
            for done, day in enumerate(days):
                report(Progress(_("Reading the chats"), done, len(days)))
                for chat, it in await archive.said_on(day, scope, memory):
                    text, is_users = companion.replies.shown(it), it.role == "user"
                    leaves.append(Leaf("message", day, it.speaker, text, it.id, chat, is_users))
        return leaves

    async def bind(self, book: Book, path: Path) -> None:
        """As Markdown if the name ends so, and otherwise as HTML."""
        spell = markdown_book if path.suffix.lower() in (".md", ".markdown") else html_book

        def write(report: Report) -> None:
            with replacing(path) as file:
                for part in spell(book, report):
                    file.write(part.encode())

        with self.companion.jobs.watched() as report:
            await in_thread(write, report)
