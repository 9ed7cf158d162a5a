"""The steps of one operation on a memory, and the account of what they did."""

import asyncio
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from datetime import date
from functools import partial

from nagori.companion.sitting import Draft, Outcome
from nagori.companion.summing import Summing
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _, ngettext
from nagori.domain.memory import Change, Close, Item, Move, Step
from nagori.domain.progress import Progress, Report
from nagori.domain.shortening import first_few
from nagori.memory import places
from nagori.memory.answers import numbers_in, says_nothing
from nagori.memory.hot import dated
from nagori.memory.state import Memory
from nagori.memory.tending.days import ending, trimming
from nagori.memory.tending.fitting import fitted
from nagori.memory.tending.periods import cooling, is_cold, months_to_cool
from nagori.memory.tending.repairs import repairs
from nagori.memory.tending.retiring import doubtful, faded, is_safe, retiring


@dataclass
class Chores:
    summing: Summing
    report: Report
    label: str
    _said: list[str] = field(default_factory=list)
    _changes: list[Change] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.today, self._scope = self.summing.today, self.summing.scope
        self._memories = self.summing.sittings.memories

    def outcome(self) -> Outcome:
        failure = _("The model failed, so the rest was done without it. {cause}")
        faults = [failure.format(cause=fault) for fault in filter(None, [self.summing.fault])]
        if declined := self.summing.declined:
            told = _("The model declined to work on {what}, so only what code can do was done.")
            faults.append(told.format(what=", ".join(first_few(declined, 5))))
        return Outcome("\n".join([*self._said, *faults]), tuple(self._changes), bool(faults))

    async def _draft(self) -> Draft:
        return Draft(await self._memories.of(self._scope))

    async def _record(self, draft: Draft, by: str, note: str = "") -> bool:
        if changes := draft.changes(by, note):
            await self._memories.commit(self._scope, *changes)
            self._changes += changes
        return bool(draft.steps)

    async def archive_events(self, spared: Set[str] = frozenset(), beyond: int = 0) -> None:
        draft = await self._draft()
        rows = draft.memory.rows(places.EVENTS)
        if events := [row for row in rows if row.id not in spared and len(rows) > beyond]:
            await self.summing.digest(draft, events)
        await draft.take(partial(trimming, today=self.today))
        await self._record(draft, "P2")
        told = ngettext("Archived {count} event.", "Archived {count} events.", len(events))
        self._said.append(told.format(count=len(events)) if events else _("No events to archive."))

    async def sum_up_day(self, day: date) -> None:
        await self.summing.day(draft := await self._draft(), day)
        await self._tell_of_summary(draft, "P3", f"{day}", day in draft.memory.days)

    async def sum_up_month(self, month: date) -> None:
        draft = await self._month(month := month.replace(day=1))
        await self._tell_of_summary(draft, "P5", f"{month:%Y-%m}", month in draft.memory.months)

    async def _tell_of_summary(self, draft: Draft, by: str, period: str, exists: bool) -> None:
        is_new = await self._record(draft, by, period)
        if not is_new and (self.summing.fault or self.summing.declined):
            return
        if not exists:
            told = _("There are no notes of {period}, and no messages that a model could sum up.")
        else:
            told = _("Summed up {period}.") if is_new else _("The summary of {period} is current.")
        self._said.append(told.format(period=period))

    async def _month(self, month: date) -> Draft:
        await self.summing.month(draft := await self._draft(), month)
        if is_cold(month, self.today):
            await draft.take(partial(cooling, month=month))
        return draft

    async def cool_months(self, *, only_lived: bool = False) -> None:
        """`only_lived` leaves out the months in which no day was ended, such as imported ones.

        It also leaves a stale summary for the user to ask for.
        """
        memory = (backlog := await self.summing.backlog()).memory
        lived = {day.replace(day=1) for day in memory.closed} - set(backlog.stale_months)
        due = await asyncio.to_thread(months_to_cool, memory, self.today)
        months, count = [month for month in due if month in lived or not only_lived], 0
        for done, month in enumerate(months):
            self.report(Progress(self.label, done, len(months) * (len(months) > 1)))
            count += await self._record(await self._month(month), "P5", f"{month:%Y-%m}")
        if count:
            told = ngettext("{count} month went cold.", "{count} months went cold.", count)
            self._said.append(told.format(count=count))
        elif not only_lived:
            self._said.append(_("No month is due. One goes cold 30 days after its end."))

    async def end_days(self, days: Sequence[date]) -> None:
        count = 0
        for done, day in enumerate(days):
            self.report(Progress(self.label, done, len(days) * (len(days) > 1)))
            count += await self._end(day)
            # Days that are left for later can still get a model's summary.
            if self.summing.fault and self.today not in days:
                break
        if count:
            told = ngettext("Ended {count} day.", "Ended {count} days.", count)
            self._said.append(told.format(count=count))
        elif not (self.summing.fault or self.summing.declined):
            self._said.append(await self._nothing_ended(is_today=self.today in days))
        await self.cool_months(only_lived=True)

    async def _nothing_ended(self, *, is_today: bool) -> str:
        if not is_today:
            return _("No day was missed.")
        if self.today in (await self._memories.of(self._scope)).closed:
            return _("Nothing has happened since the day was ended.")
        return _("Nothing has happened today, so there is no day to end.")

    async def _end(self, day: date) -> bool:
        """Whether the day was open, and is ended now."""
        backlog, draft = await self.summing.backlog(), await self._draft()
        is_summed = await self.summing.day(draft, day) and day in draft.memory.days
        has_news = is_summed or day in backlog.reopened or day in backlog.missed
        is_lived = backlog.count(day) > 0 or day in draft.memory.days
        is_open = has_news or (is_lived and day not in draft.memory.closed)
        # A day that a failing model left out of its summary stays among the missed ones.
        is_covered = is_summed or (day in draft.memory.days and day not in backlog.reopened)
        has_failed = bool(self.summing.fault) or f"{day}" in self.summing.declined
        await draft.take(partial(ending, day=day, today=self.today))
        await draft.take(partial(trimming, today=self.today))
        await draft.take(partial(self._retired, with_todays=False))
        if closes := is_open and (is_covered or not has_failed):
            await draft.take(lambda _memory: [Close(day, backlog.count(day))])
        await self._record(draft, "day", f"{day}")
        return closes

    async def rebuild(self) -> None:
        """The stale summaries. A month's is written from its days', so those come first."""
        backlog, count = await self.summing.backlog(), 0
        stale = [("P3", it) for it in backlog.stale_days]
        stale += [("P5", it) for it in backlog.stale_months]
        for done, (by, day) in enumerate(stale):
            if self.summing.fault:
                break
            self.report(Progress(self.label, done, len(stale) * (len(stale) > 1)))
            sum_up = self.summing.day if by == "P3" else self.summing.month
            await sum_up(draft := await self._draft(), day)
            count += await self._record(draft, by, f"{day}" if by == "P3" else f"{day:%Y-%m}")
        if count:
            told = ngettext("Rebuilt {count} summary.", "Rebuilt {count} summaries.", count)
            self._said.append(told.format(count=count))
        elif not stale:
            self._said.append(_("No summary is out of date."))

    def _retired(self, memory: Memory, *, with_todays: bool) -> list[Step]:
        return retiring(faded(memory, self.today, with_todays=with_todays))

    async def retire(self) -> None:
        draft = await self._draft()
        await draft.take(partial(self._retired, with_todays=True))
        candidates = await asyncio.to_thread(doubtful, draft.memory, self.today)
        shown: dict[int, Item] = {}

        def numbered(tokens: int) -> str:
            lines = fitted(
                [f"{at + 1}. {dated(it)[2:]}" for at, it in enumerate(candidates)], tokens
            )
            shown.update({at + 1: candidates[at] for at in lines})
            return "\n".join(lines.values())

        is_listed = self.summing.sittings.asking.uses("P4", "candidates")
        if candidates or not is_listed:
            minutes = await self.summing.ask("P4", draft, self.today, {"candidates": numbered})
            if minutes:
                chosen = filter(None, map(shown.get, dict.fromkeys(numbers_in(minutes.prose))))
                await draft.take(lambda _memory: minutes.steps_sparing(is_safe) + retiring(chosen))
        await self._record(draft, "P4")
        count = sum(isinstance(step, Move) for step in draft.steps)
        told = ngettext("{count} memory went warm.", "{count} memories went warm.", count)
        self._said.append(told.format(count=count) if count else _("Nothing has faded yet."))

    async def repair(self, found: Sequence[str]) -> None:
        """`found` is what the check of the files had to say."""
        archive, draft = await self._memories.archive(self._scope.character), await self._draft()
        said = list(found)
        if await archive.verify(self.report):
            said.append(_("The search index was damaged, and has been rebuilt."))
        await draft.take(repairs)
        is_filled = any(sheet.rows for sheet in draft.memory.sheets)
        if is_filled or not self.summing.sittings.asking.uses("P6", "tableData"):
            minutes = await self.summing.ask("P6", draft, self.today)
            if minutes and await draft.take(lambda _memory: minutes.steps_sparing(is_safe)):
                said += [] if says_nothing(minutes.prose) else [minutes.prose[:500]]
        if count := len(draft.steps):
            told = ngettext("Made {count} repair.", "Made {count} repairs.", count)
            said.append(told.format(count=count))
        await self._record(draft, "P6", "\n".join(said))
        self._said += said or [_("The files, the indexes and the tables are sound.")]

    async def follow(self, instruction: str) -> None:
        sittings, memory = self.summing.sittings, await self._memories.of(self._scope)
        macros = {"instruction": instruction}
        minutes = await sittings.hold("instruction", self._scope, memory, self.today, macros=macros)
        if minutes is None:
            raise NagoriError(_("An instruction needs a model. Choose a source first."))
        await self._record(minutes.draft, "instruction", f"{instruction}\n{minutes.prose}".strip())
        self._said.append(minutes.prose[:2000])
        # A small model often says that it has done what it has not.
        self._said += [] if minutes.draft.steps else [_("Nothing in memory was changed.")]
