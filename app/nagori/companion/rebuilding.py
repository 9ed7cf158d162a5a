"""Rebuild: all the model work that waits for the user's word, and what it would cost."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from nagori.companion.fact_finder import PRESET as FACTS
from nagori.companion.sitting import Outcome
from nagori.domain.chat import Scope
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _, ngettext
from nagori.domain.memory import Change
from nagori.domain.progress import Progress, Report
from nagori.memory.macros import spell_messages
from nagori.memory.musing.biography import AUTHOR as BIOGRAPHY
from nagori.memory.options import MEMORY
from nagori.memory.tending.backlog import Backlog
from nagori.memory.tending.periods import day_of, is_cold, month_of
from nagori.prompt.tokens import estimate_tokens

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

ANSWER_TOKENS = 150
"""What a summary, or the facts of one batch of messages, usually come to."""


@dataclass(frozen=True)
class Task:
    title: str
    requests: int
    """None where code does it alone."""
    tokens: int
    """Sent and answered."""
    run: Callable[[], Awaitable[Outcome]]


@dataclass
class Rebuilding:
    """Every step is stored as it ends, so what is cancelled goes on from there next time."""

    companion: "Companion"

    async def tasks(self, scope: Scope) -> list[Task]:
        """What there is to do, in its order. No model is asked."""
        if not self.companion.preferences.get(MEMORY):
            raise NagoriError(_("Memory is switched off."))
        with self.companion.jobs.watched() as report:
            report(Progress(_("Estimating")))
            backlog = await self.companion.tending.backlog(scope)
            found = (
                await self._stale(scope, backlog, report),
                await self._missed(scope, backlog, report),
                await self._biography(scope),
                await self._facts(scope),
            )
        return [task for task in found if task]

    async def run(self, tasks: Iterable[Task]) -> Outcome:
        said: list[str] = []
        changes: list[Change] = []
        for task in tasks:
            try:
                outcome = await task.run()
            except NagoriError as error:
                outcome = Outcome(str(error), has_failed=True)
            said.append(outcome.said)
            changes += outcome.changes
            if outcome.has_failed:
                return Outcome("\n".join(said), tuple(changes), has_failed=True)
        return Outcome("\n".join(said) or _("There is nothing to rebuild."), tuple(changes))

    async def _stale(self, scope: Scope, backlog: Backlog, report: Report) -> Task | None:
        if not (count := len(backlog.stale_days + backlog.stale_months)):
            return None
        costs = await self._days(scope, backlog, backlog.stale_days, report)
        costs += await self._months(backlog, backlog.stale_months, backlog.stale_days)
        title = ngettext("{count} outdated summary", "{count} outdated summaries", count)
        tending = self.companion.tending
        return _task(title, count, costs, lambda: tending.rebuild(scope))

    async def _missed(self, scope: Scope, backlog: Backlog, report: Report) -> Task | None:
        if not (days := sorted({*backlog.missed} - {*backlog.stale_days})):
            return None
        months = {day.replace(day=1) for day in days if is_cold(day, backlog.today)}
        costs = await self._days(scope, backlog, days, report)
        costs += await self._months(backlog, months - backlog.memory.months.keys(), days)
        title = ngettext("{count} day to sum up", "{count} days to sum up", count := len(days))
        tending = self.companion.tending
        return _task(title, count, costs, lambda: tending.catch_up(scope, days))

    async def _biography(self, scope: Scope) -> Task | None:
        biography = self.companion.musing.biography
        requests, tokens = await biography.estimate(scope)
        title = _("Outdated lines of the biography")
        task = Task(title, requests, tokens, lambda: biography.rebuild(scope))
        # A line whose whole day has left takes no request, and is only retired.
        can_dream = self.companion.asking.has_model(BIOGRAPHY)
        return task if can_dream and await biography.is_outdated(scope) else None

    async def _facts(self, scope: Scope) -> Task | None:
        facts = self.companion.facts
        if not self.companion.asking.has_model(FACTS):
            return None
        count, sizes = await facts.finder.sizes(scope)

        async def find() -> Outcome:
            result = await facts.find(scope)
            return Outcome(result.said, result.changes)

        title = ngettext(
            "{count} message to search for facts", "{count} messages to search for facts", count
        )
        costs = self._costs(FACTS, sizes)
        return _task(title, count, costs, find) if count else None

    async def _days(
        self, scope: Scope, backlog: Backlog, days: Sequence[date], report: Report
    ) -> list[int]:
        archive, memory = await self.companion.memories.archive(scope.character), backlog.memory
        sizes = []
        for done, day in enumerate(days if self.companion.asking.has_model("P3") else ()):
            report(Progress(_("Estimating"), done, len(days)))
            said = await archive.said_on(day, scope, memory)
            period = await asyncio.to_thread(day_of, memory, day, said)
            talk = await asyncio.to_thread(spell_messages, [it for _chat, it in period.said])
            text = "\n".join([talk, *(note.words for note in period.notes)]).strip()
            sizes += [await asyncio.to_thread(estimate_tokens, text)] if text else []
        return self._costs("P3", sizes)

    async def _months(
        self, backlog: Backlog, months: Iterable[date], new_days: Sequence[date]
    ) -> list[int]:
        def size(month: date) -> int:
            notes = month_of(backlog.memory, month).notes
            to_come = sum(day.replace(day=1) == month for day in new_days)
            return sum(estimate_tokens(note.words) for note in notes) + ANSWER_TOKENS * to_come

        sizes = await asyncio.to_thread(lambda: list(filter(None, map(size, months))))
        return self._costs("P5", sizes)

    def _costs(self, preset_id: str, sizes: Iterable[int]) -> list[int]:
        asking = self.companion.asking
        if not asking.has_model(preset_id):
            return []
        prompts = (entry.content for entry in asking.presets[preset_id].prompts if entry.enabled)
        frame, context = sum(map(estimate_tokens, prompts)), asking.context(preset_id)
        return [min(frame + size + ANSWER_TOKENS, context) for size in sizes]


def _task(title: str, count: int, costs: list[int], run: Callable[[], Awaitable[Outcome]]) -> Task:
    return Task(title.format(count=f"{count:,}"), len(costs), sum(costs), run)


def cost_of(tasks: Sequence[Task]) -> str:
    requests, tokens = sum(it.requests for it in tasks), sum(it.tokens for it in tasks)
    if not requests:
        return _("No model is asked")
    said = ngettext(
        "About {tokens} tokens in {count} request",
        "About {tokens} tokens in {count} requests",
        requests,
    )
    tokens = round(tokens, 2 - len(str(tokens)))
    return said.format(tokens=f"{tokens:,}", count=f"{requests:,}")
