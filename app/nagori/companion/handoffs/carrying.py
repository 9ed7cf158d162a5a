"""A memory's hand-offs and boundaries as the pages of a brain, and back."""

import asyncio
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from nagori.companion.chats import Undo
from nagori.companion.handoffs.folding import changed_items
from nagori.companion.handoffs.keeper import Handoffs
from nagori.companion.handoffs.stock import ARCHIVE, FOLDER, boundaries_in, mark_of
from nagori.domain.chat import Scope
from nagori.domain.errors import NagoriError
from nagori.domain.handoffs import Boundary, Handoff, Record, project_key, project_name
from nagori.domain.i18n import _
from nagori.formats.brain.blocks import parse, prose
from nagori.formats.brain.handoff import carried_item, carried_page, read_page
from nagori.formats.brain.secrets import hidden
from nagori.workspace.boundaries.store import checked

_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
UNDATED = Handoff(project="", opened=_LONG_AGO, updated=_LONG_AGO)
"""For a page that holds only boundaries, so that it does not change with each export."""


class Taken(NamedTuple):
    handoffs: int
    boundaries: int
    warnings: list[str]
    undo: Undo


@dataclass
class Carried:
    handoffs: Handoffs

    async def pages(self, scope: Scope) -> dict[str, str]:
        """By path in the brain, with no secrets. `CURRENT.md` is the one worked on last."""
        current: list[tuple[Handoff, list[Boundary]]] = []
        pages: dict[str, str] = {}
        for project in await self.handoffs.projects(scope):
            place = replace(scope, project=project or None)
            handoff = await self.handoffs.current(place)
            boundaries = await self.handoffs.boundaries.holding(place)
            if not handoff.is_blank or any(it.project for it in boundaries):
                current.append((_dated(handoff), boundaries))
            for closed in reversed(await self.handoffs.archive(place)):
                name = f"{closed.updated:%Y-%m-%d}-{slug_of(project)}"
                pages[free_path(pages, ARCHIVE + name)] = carried_page(closed, (), name)
        everywhere = await self.handoffs.boundaries.holding(replace(scope, project=None))
        if not current and (everywhere or pages):
            current.append((UNDATED, everywhere))
        current.sort(key=lambda pair: pair[0].updated, reverse=True)
        for at, (handoff, boundaries) in enumerate(current):
            name = slug_of(handoff.project) if at else "CURRENT"
            pages[free_path(pages, FOLDER + name)] = carried_page(handoff, boundaries, name.lower())
        return pages

    async def take(self, scope: Scope, pages: Mapping[str, str]) -> Taken:
        """Add what is new. Nothing that is here is removed, and nothing done becomes undone."""
        read, boundaries, warnings = await asyncio.to_thread(_read, scope, pages)
        known = await self.handoffs.projects(scope)
        undos: list[Undo] = []
        for handoff in read:
            alike = [it for it in known if project_key(it) == project_key(handoff.project)]
            place = replace(
                scope, project=(alike[0] if len(alike) == 1 else handoff.project) or None
            )
            theirs = _known_by(await self.handoffs.current(place), handoff)
            if records := await self._records(place, theirs):
                undos.append(await self.handoffs.add(scope.character, records))
        count, before = len(undos), len(await self.handoffs.boundaries.all())
        undos.append(await self._bind(scope, boundaries))

        async def undo() -> None:
            for each in undos:
                await each()

        return Taken(count, len(await self.handoffs.boundaries.all()) - before, warnings, undo)

    async def take_boundaries(self, scope: Scope, offered: Iterable[Boundary]) -> Taken:
        boundaries, warnings = list[Boundary](), []
        for boundary in offered:
            try:
                boundaries.append(checked(replace(boundary, character=scope.character)))
            except NagoriError as error:
                message = _("{file}: a boundary was skipped. {cause}")
                warnings.append(message.format(file=boundary.never[:40], cause=error))
        before = len(await self.handoffs.boundaries.all())
        undo = await self._bind(scope, boundaries)
        return Taken(0, len(await self.handoffs.boundaries.all()) - before, warnings, undo)

    async def _bind(self, scope: Scope, boundaries: Sequence[Boundary]) -> Undo:
        """One that comes home has lost its secrets, and names its project only by the folder."""
        held = {
            mark_of(replace(it, never=hidden(it.never)))
            for project in ("", *await self.handoffs.projects(scope))
            for it in await self.handoffs.boundaries.holding(replace(scope, project=project))
        }
        new = [it for it in boundaries if mark_of(it) not in held]
        return await self.handoffs.add(scope.character, (), new)

    async def _records(self, scope: Scope, theirs: Handoff) -> list[Record]:
        for closed in (it for it in await self.handoffs.archive(scope) if _is_same(it, theirs)):
            filed = {it.key for it in closed.items}
            later = tuple(it for it in theirs.items if it.key not in filed)
            theirs = replace(theirs, items=later, blocks={}, notes="")
        if theirs.is_blank:
            return []
        ours = await self.handoffs.current(scope)
        # Closing it here would file away work that the other side never saw.
        keys = {it.key for it in theirs.items}
        has_more = any(it.key not in keys for it in ours.items if it.state != "removed")
        is_apart = theirs.is_closed and (has_more or not _is_same(ours, theirs))
        ours = Handoff(project="") if is_apart else ours
        settled = {it.key for it in ours.items if it.state in ("done", "removed")}
        is_newer = ours.is_blank or theirs.updated >= ours.updated.replace(microsecond=0)
        held = settled if is_newer else {it.key for it in ours.items}
        record = self.handoffs.record(
            scope,
            at=theirs.updated,
            by=theirs.agent,
            opened=theirs.opened,
            items=changed_items(ours, [it for it in theirs.items if it.key not in held]),
            blocks={
                name: text
                for name, text in theirs.blocks.items()
                if name not in ours.blocks or (is_newer and text != ours.blocks[name])
            },
            notes=_joined(ours.notes, theirs.notes),
            claims=tuple(it for it in theirs.claimed_by if it not in ours.claimed_by),
            closes=theirs.is_closed,
            is_apart=is_apart,
        )
        is_news = record.items or record.blocks or record.notes or record.claims or record.closes
        return [record] if is_news else []


def _known_by(ours: Handoff, theirs: Handoff) -> Handoff:
    """An item that left here without its secret is still the same item."""
    words = {carried_item(it).key: it.text for it in ours.items}
    items = (replace(it, text=words.get(it.key, it.text)) for it in theirs.items)
    return replace(theirs, items=tuple(items))


def _is_same(ours: Handoff, theirs: Handoff) -> bool:
    """One hand-off at two moments. Two can be opened in one second, so the items count too."""
    keys = {it.key for it in ours.items if it.state != "removed"}
    others = {it.key for it in theirs.items}
    is_akin = keys <= others or others <= {it.key for it in ours.items}
    return not ours.is_blank and ours.opened == theirs.opened and is_akin


def _joined(ours: str, theirs: str) -> str | None:
    if theirs in prose(ours):
        return None
    return theirs if ours in theirs else f"{ours}\n\n{theirs}"


def _read(
    scope: Scope, pages: Mapping[str, str]
) -> tuple[list[Handoff], list[Boundary], list[str]]:
    handoffs, boundaries, warnings = [], list[Boundary](), []
    for name, text in pages.items():
        project, is_archived = "", name.lower().startswith(ARCHIVE)
        try:
            if name.lower().startswith(FOLDER):
                handoff = read_page(text)
                handoffs.append(replace(handoff, is_closed=handoff.is_closed or is_archived))
                project = handoff.project
        except NagoriError as error:
            warnings.append(f"{name}: {error}")
        # One that stands only in the archive was lifted by its owner.
        for boundary in () if is_archived else boundaries_in(parse(text), scope.character, project):
            try:
                boundaries.append(checked(boundary))
            except NagoriError as error:
                warnings.append(
                    _("{file}: a boundary was skipped. {cause}").format(file=name, cause=error)
                )
    return sorted(handoffs, key=lambda it: (not it.is_closed, it.opened)), boundaries, warnings


def _dated(handoff: Handoff) -> Handoff:
    return replace(UNDATED, project=handoff.project) if handoff.is_blank else handoff


def slug_of(project: str) -> str:
    return re.sub(r"\W+", "-", project_name(project).lower()).strip("-")[:60] or "work"


def free_path(pages: Iterable[str], stem: str) -> str:
    taken, number = {name.lower() for name in pages}, 1
    while (name := f"{stem}{f'-{number}' * (number > 1)}.md").lower() in taken:
        number += 1
    return name
