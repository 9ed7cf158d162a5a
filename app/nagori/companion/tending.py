"""P2 to P6, End today and the user's instructions.

Each piece of work is one line of the ledger, written at its end. So one that is cancelled or
killed leaves nothing behind, and one that is repeated finds nothing to do.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta

from nagori.companion.chores import Chores
from nagori.companion.jobs import Jobs
from nagori.companion.memory_files import MemoryFiles
from nagori.companion.sitting import Outcome, Sittings
from nagori.companion.summing import Summing
from nagori.domain.chat import Message, Scope, now
from nagori.domain.errors import NagoriError
from nagori.domain.features import Turn
from nagori.domain.i18n import _
from nagori.domain.memory import Origin
from nagori.domain.progress import Progress
from nagori.memory import places
from nagori.memory.options import CATCH_UP, MOST_EVENTS
from nagori.memory.tending.backlog import Backlog
from nagori.memory.tending.days import trimming
from nagori.memory.tending.periods import WARM_DAYS
from nagori.store.shelf import ChatSummary

LONGEST_INSTRUCTION = 4000
FRESH_EVENTS = 10
"""So many of the last reply's events stay in the table: a swipe would spoil their digest."""


@dataclass
class Tending:
    sittings: Sittings
    files: MemoryFiles
    jobs: Jobs
    _locks: defaultdict[object, asyncio.Lock] = field(
        default_factory=lambda: defaultdict(asyncio.Lock)
    )
    _caught_up: set[tuple[Scope, date]] = field(default_factory=set)

    @asynccontextmanager
    async def _chores(self, scope: Scope, label: str) -> AsyncIterator[Chores]:
        with self.jobs.watched() as report:
            report(Progress(label))
            async with self._locks[scope.character, scope.circle]:
                yield Chores(Summing(self.sittings, scope, now().date()), report, label)

    async def run(self, preset_id: str, scope: Scope, day: date | None = None) -> Outcome:
        """One of P2 to P6. A `day` makes P3 sum up that day, and P5 its month."""
        label = f"{preset_id} · {self.sittings.asking.presets.name_of(preset_id)}"
        async with self._chores(scope, label) as chores:
            match preset_id:
                case "P2":
                    await chores.archive_events()
                case "P3":
                    await chores.sum_up_day(day or chores.today)
                case "P4":
                    await chores.retire()
                case "P5":
                    await (chores.sum_up_month(day) if day else chores.cool_months())
                case "P6":
                    await chores.repair(await self.files.repair(scope))
            return chores.outcome()

    async def instruct(self, scope: Scope, text: str) -> Outcome:
        if not text.strip() or len(text) > LONGEST_INSTRUCTION:
            raise NagoriError(_("Write an instruction of at most 4,000 characters."))
        async with self._chores(scope, _("Following your instruction")) as chores:
            await chores.follow(text.strip())
            return chores.outcome()

    async def end_today(self, scope: Scope) -> Outcome:
        """Yesterday is ended too if it is still open, since evenings run past midnight."""
        async with self._chores(scope, _("Ending the day")) as chores:
            yesterday = chores.today - timedelta(1)
            await chores.end_days([*{yesterday} & {*await self.missed(scope)}, chores.today])
            return chores.outcome()

    async def backlog(self, scope: Scope) -> Backlog:
        return await Summing(self.sittings, scope, now().date()).backlog()

    async def missed(self, scope: Scope) -> list[date]:
        return (await self.backlog(scope)).missed

    async def catch_up(self, scope: Scope, among: Sequence[date] | None = None) -> Outcome:
        """Ends the missed days `among` these. Without any, it also rebuilds what is stale."""
        async with self._chores(scope, _("Catching up")) as chores:
            backlog = await self.backlog(scope)
            days = [day for day in backlog.missed if among is None or day in among]
            rebuilds = among is None and bool(
                backlog.stale_months or {*backlog.stale_days} - {*days}
            )
            if days or not rebuilds:
                await chores.end_days(days)
            if rebuilds:
                await chores.rebuild()
            return chores.outcome()

    async def rebuild(self, scope: Scope) -> Outcome:
        async with self._chores(scope, _("Rebuilding summaries")) as chores:
            await chores.rebuild()
            return chores.outcome()

    async def after_reply(self, turn: Turn, reply: Message) -> None:
        """The work that needs no button."""
        scope, memories, today = turn.scope, self.sittings.memories, now().date()
        if self._locks[scope.character, scope.circle].locked():
            return
        if turn.settings.get(CATCH_UP) and (scope, today) not in self._caught_up:
            self._caught_up.add((scope, today))
            if days := await self._lived_here(scope, today):
                self._complain(await self.catch_up(scope, days))
        memory = await memories.of(scope)
        if len(events := memory.rows(places.EVENTS)) > turn.settings.get(MOST_EVENTS):
            fresh = {row.id for row in events if Origin.of(turn.chat, reply) in row.origins}
            async with self._chores(scope, _("Archiving today's events")) as chores:
                await chores.archive_events(
                    fresh if len(fresh) <= FRESH_EVENTS else set(), turn.settings.get(MOST_EVENTS)
                )
            self._complain(chores.outcome())
        elif steps := await asyncio.to_thread(trimming, memory, today):
            await memories.change(scope, *steps, by="P2")

    async def _lived_here(self, scope: Scope, today: date) -> list[date]:
        """The recent missed days with a reply made here. An import or a move starts no work.

        Nor does a stale summary, since the user may yet swipe back.
        """
        archive, days = await self.sittings.memories.archive(scope.character), []
        memory = (backlog := await self.backlog(scope)).memory
        chats = (await self.sittings.memories.shelf(scope.character)).summaries
        for day in sorted({*backlog.missed} - {*backlog.stale_days}):
            is_recent = (today - day).days <= WARM_DAYS
            said = await archive.said_on(day, scope, memory) if is_recent else ()
            days += [day] * any(_is_made_here(it, chats.get(chat)) for chat, it in said)
        return days

    def _complain(self, outcome: Outcome) -> None:
        if outcome.has_failed:
            raise NagoriError(outcome.said)


def _is_made_here(message: Message, chat: ChatSummary | None) -> bool:
    was_brought = (
        chat is None
        or (chat.copy_of and not chat.scene)
        or (chat.moved and message.at < chat.moved)
    )
    return bool(message.ending) and not was_brought
