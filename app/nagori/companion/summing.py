"""Summing up: a run of events (P2), a day (P3) and a month (P5)."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from msgspec.structs import replace

from nagori.companion.asking import DeclinedError, Filler
from nagori.companion.sitting import Draft, Minutes, Sittings
from nagori.domain.chat import Scope
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.memory import Add, Item, Step
from nagori.memory import places
from nagori.memory.answers import (
    is_copied,
    lines_in,
    says_nothing,
    summary_in,
    unwrapped,
    without_day,
)
from nagori.memory.excerpt import excerpt
from nagori.memory.macros import HISTORY_MESSAGES, spell_messages
from nagori.memory.refusals import is_refusal
from nagori.memory.table_edit import LONGEST_CELL, new_row
from nagori.memory.tending.backlog import Backlog
from nagori.memory.tending.days import filed, main_column
from nagori.memory.tending.fitting import fitted, listed
from nagori.memory.tending.periods import Period, Said, basis_of, day_of, month_of

MOST_DIGEST_ROWS = 8
LONGEST_SUMMARY = 4000
SHORTEST_SUMMARY = 10


@dataclass
class Summing:
    """Serves one operation. Once a model has failed it is not asked again, and code goes on."""

    sittings: Sittings
    scope: Scope
    today: date
    fault: NagoriError | None = None
    declined: list[str] = field(default_factory=list)
    """What the model would not work on. It is still asked about the rest."""
    _shown: list[Said] = field(default_factory=list)

    async def said_on(self, day: date, draft: Draft) -> list[Said]:
        archive = await self.sittings.memories.archive(self.scope.character)
        return await archive.said_on(day, self.scope, draft.memory)

    async def backlog(self) -> Backlog:
        memories = self.sittings.memories
        memory, archive = (
            await memories.of(self.scope),
            await memories.archive(self.scope.character),
        )
        backlog = Backlog(memory, await archive.heard(self.scope, memory), self.today)
        await asyncio.to_thread(lambda: backlog.missed)
        return backlog

    def has_model(self, preset_id: str) -> bool:
        return not self.fault and self.sittings.asking.has_model(preset_id)

    async def ask(
        self,
        preset_id: str,
        draft: Draft,
        day: date,
        fillers: Mapping[str, Filler] | None = None,
        said: Sequence[Said] | None = None,
        period: str = "",
    ) -> Minutes | None:
        if not self.has_model(preset_id):
            return None
        reads_chat = self.sittings.asking.uses(preset_id, "chat_history")
        if said is None:
            said = await self.said_on(day, draft) if reads_chat else ()
        self._shown = list(said[-HISTORY_MESSAGES:]) if reads_chat else []
        seen = (self.scope, draft.memory, day, [message for _chat, message in said])
        try:
            macros = {"period": period}
            minutes = await self.sittings.hold(preset_id, *seen, macros=macros, fillers=fillers)
            if minutes and not minutes.draft.steps and is_refusal(minutes.prose):
                raise DeclinedError
        except DeclinedError:
            self.declined.append(period or preset_id)
            return None
        except NagoriError as error:
            self.fault = error
            return None
        draft.refused += minutes.draft.refused if minutes else ()
        return minutes

    async def digest(self, draft: Draft, events: Sequence[Item]) -> None:
        """The model sees the events while they are in their table. Code then files them."""
        minutes = await self.ask("P2", draft, self.today, {"events": self._listing(events)})
        ids, basis = {event.id for event in events}, basis_of(events)
        steps: list[Step] = []
        if minutes:
            steps = minutes.steps_sparing(lambda item: item.id in ids or _is_detail(item))
            table, day = draft.memory.table(places.DIGEST), max(event.day for event in events)
            if table and not steps and self._is_prose("P2", minutes):
                column = main_column(table.columns, "outline")
                lines = lines_in(unwrapped(minutes.prose))[: -1 if minutes.is_cut else None]
                lines = [it for line in lines if (it := without_day(line, day))]
                cells = ({column: line[:LONGEST_CELL]} for line in lines[:MOST_DIGEST_ROWS])
                steps = [Add(new_row(table, each, day)) for each in cells]
        await draft.take(lambda _memory: [*_resting_on(basis, steps), *filed(events)])

    async def day(self, draft: Draft, day: date) -> bool:
        """Whether there was anything new to sum up."""
        said = await self.said_on(day, draft)
        return await self._sum_up(
            "P3", draft, await asyncio.to_thread(day_of, draft.memory, day, said)
        )

    async def month(self, draft: Draft, month: date) -> bool:
        return await self._sum_up(
            "P5", draft, await asyncio.to_thread(month_of, draft.memory, month)
        )

    async def _sum_up(self, preset_id: str, draft: Draft, period: Period) -> bool:
        if await asyncio.to_thread(period.is_summed_up, has_model=self.has_model(preset_id)):
            return False

        def messages(tokens: int) -> str:
            lines = fitted([spell_messages([message]) for _chat, message in period.said], tokens)
            self._shown += map(period.said.__getitem__, lines)
            return "\n".join(filter(None, lines.values()))

        steps: list[Step] = []
        if period.sources or period.said:
            fillers = {"events": self._listing(period.sources), "messages": messages}
            minutes = await self.ask(
                preset_id, draft, period.day, fillers, period.said, period.name
            )
            steps = self._written(preset_id, period, minutes) if minutes else []
        # With no notes to go by, a stale summary waits for a model that answers.
        waits = period.said and not period.sources and self.sittings.asking.has_model(preset_id)
        if not (steps or waits or period.is_summed_up(has_model=False)):
            steps = await asyncio.to_thread(period.from_notes)
        return bool(await draft.take(lambda _memory: steps))

    def _written(self, preset_id: str, period: Period, minutes: Minutes) -> list[Step]:
        """The summary may come as prose, or as a file that the model wrote."""
        before, sources = minutes.before.items, basis_of(period.sources)
        in_file = [
            item
            for item in minutes.draft.memory.live.values()
            if period.is_at(item.place) and item.words
            if item.id not in before or item.mark != before[item.id].mark
        ]
        title, text, extra = summary_in(minutes.prose)
        is_summary = len(title + text) >= SHORTEST_SUMMARY and not says_nothing(text)
        if in_file:
            title, text, extra = in_file[-1].title, in_file[-1].text, in_file[-1].extra
        if is_refusal(text):
            self.declined.append(period.name)
            return []
        if not (in_file or (is_summary and self._is_prose(preset_id, minutes))):
            self.fault = NagoriError(_("Its answer held no summary."))
            return []
        others = minutes.steps_sparing(
            lambda item: item.id in sources or period.is_at(item.place) or _is_detail(item)
        )
        text = text if len(text) <= LONGEST_SUMMARY else excerpt(text, (), LONGEST_SUMMARY)
        return [*_resting_on(sources, others), *period.summed_up(title, text, self._shown, extra)]

    def _is_prose(self, preset_id: str, minutes: Minutes) -> bool:
        """Prompts that show nothing to sum up work through calls, and their prose is a remark."""
        is_shown = any(self.sittings.asking.uses(preset_id, it) for it in ("events", "messages"))
        prose = minutes.prose[:LONGEST_SUMMARY]
        is_void = says_nothing(prose) or is_refusal(prose) or is_copied(prose, minutes.prompt)
        return is_shown and not is_void

    def _listing(self, items: Sequence[Item]) -> Filler:
        names = self.sittings.names(self.scope)
        return lambda tokens: listed([names.filled(f"{it.day} {it.words}") for it in items], tokens)


def _is_detail(item: Item) -> bool:
    """Code files the events themselves, so a model's copies of them would be doubles."""
    return "_details/" in item.place


def _resting_on(basis: dict[str, str], steps: Sequence[Step]) -> list[Step]:
    """What a model added is withheld again when that which it was shown is taken back."""
    return [Add(replace(it.item, basis=basis)) if isinstance(it, Add) else it for it in steps]
