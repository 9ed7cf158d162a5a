"""Posting each day's digest once. The group's ledger says which days have had theirs."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile
from typing import TYPE_CHECKING

from nagori.companion.groups.circles import Circle, circle_of
from nagori.domain.chat import Scope, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.memory import Change, Close
from nagori.memory.groups.digest import Day, numbered, picked, spell_digest
from nagori.memory.groups.lines import Line, usable
from nagori.memory.groups.options import DIGEST_MESSAGES
from nagori.memory.history import History

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

PRESET = "group_digest"


@dataclass
class Digests:
    companion: "Companion"

    async def post(self, scope: Scope, day: Day, send: Callable[[str], Awaitable[None]]) -> None:
        """Unless it has been posted, or nobody spoke."""
        companion = self.companion
        if (start := _start_of(day, await companion.memories.history(scope))) is None:
            return
        circle = await circle_of(companion, scope)
        if not (lines := await asyncio.to_thread(_said, circle, start, day.end)):
            return
        shown = lines[-companion.preferences.get(DIGEST_MESSAGES) :]
        answer = await self._answer(circle, shown)
        # A member may have deleted a message, or had it forgotten, while the model wrote.
        circle = await circle_of(companion, scope)
        if not (lines := await asyncio.to_thread(_said, circle, start, day.end)):
            return
        parts = (day.day, lines, circle.roster, answer, picked(answer, shown))
        text = await asyncio.to_thread(spell_digest, *parts)
        # Noted first: after a crash, a lost digest is better than a second one.
        posted = Change(by=PRESET, steps=(Close(day.day),), note=day.end.isoformat())
        undo = await companion.memories.commit(scope, posted)
        try:
            await send(text)
        except NagoriError:
            await undo()
            raise

    async def _answer(self, circle: Circle, shown: list[Line]) -> str:
        companion = self.companion
        if not companion.asking.has_model(PRESET):
            return ""
        room = companion.asking.context(PRESET, circle.scope.character) // 2
        listed = await asyncio.to_thread(numbered, shown, circle.roster, room)
        try:
            return await companion.facts.finder.ask(PRESET, circle.scope, {"messages": listed})
        except NagoriError as error:
            message = _("The digest has no topics or highlights: {cause}")
            companion.events.fault(NagoriError(message.format(cause=error)))
            return ""


def _start_of(day: Day, history: History) -> datetime | None:
    """`None` if no digest is owed."""
    posted = (it for it in reversed(history.changes) if it.by == PRESET)
    last = next((it for it in posted if it.slot not in history.undone), None)
    if last is None:
        # Switching it on in the morning must not post yesterday's.
        was_on = any(change.at < day.end for change in history.changes[:1])
        return day.start if was_on or day.day == now().date() else None
    closed = max(step.day for step in last.steps if isinstance(step, Close))
    if closed >= day.day:
        return None
    # So that moving the time neither repeats nor skips a message.
    return datetime.fromisoformat(last.note) if day.day - closed == timedelta(1) else day.start


def _said(circle: Circle, start: datetime, end: datetime) -> list[Line]:
    lines: list[Line] = []
    for chat, transcript in circle.transcripts.items():
        backwards = transcript.read(range(len(transcript))[::-1])
        since = takewhile(lambda message: message.at > start, backwards)
        lines += usable(chat, [it for it in since if it.at <= end][::-1], circle.shut)
    return sorted(lines, key=lambda line: line.message.at)
