"""Dreaming: each day is one bounded request and one line of the ledger, so it can stop anywhere."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

from nagori.companion.asking import DeclinedError
from nagori.companion.musing.muse import Brief, Muse
from nagori.companion.musing.spending import Spending
from nagori.companion.sitting import Outcome
from nagori.domain.chat import Scope, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _, ngettext
from nagori.domain.memory import Add, Change, Dream, Item, Trash
from nagori.domain.progress import Progress
from nagori.memory import places
from nagori.memory.musing.biography import AUTHOR, dreamt_on, stale_lines
from nagori.memory.musing.dreaming import MOST_SHOWN_TOKENS, Dreamer, dreams_in, undreamt
from nagori.memory.musing.material import Material, lines_of
from nagori.memory.state import Memory
from nagori.prompt.tokens import estimate_tokens

BRIEF = Brief(AUTHOR, 6000, 600)
USUAL_ANSWER = 100
USUAL_TURN = 130
"""Tokens of a message and its reply as a dream is shown them, for the estimate."""


@dataclass
class Biography:
    muse: Muse

    async def undreamt(self, scope: Scope, *, afresh: bool = False) -> list[date]:
        """`afresh` treats every day as new, as for a better model."""
        memories = self.muse.memories
        memory = await memories.of(scope)
        changes = () if afresh else memory.changes
        heard = await (await memories.archive(scope.character)).heard(scope, memory)
        return await asyncio.to_thread(lambda: undreamt(memory, heard, dreams_in(changes)))

    async def cost(self, scope: Scope, days: Sequence[date]) -> tuple[int, int]:
        """The requests and about the tokens that dreaming these days takes. It reads no message."""
        asking, memories = self.muse.asking, self.muse.memories
        if not (days and asking.has_model(AUTHOR)):
            return 0, 0
        memory = await memories.of(scope)
        heard = await (await memories.archive(scope.character)).heard(scope, memory)
        prompts = (it.content for it in asking.presets[AUTHOR].prompts if it.enabled)
        lines = (line.words for line in memory.at(places.BIOGRAPHY)[-100:])
        fixed = sum(map(estimate_tokens, prompts)) + USUAL_ANSWER
        fixed += min(MOST_SHOWN_TOKENS, sum(map(estimate_tokens, lines)))
        turns = [heard.get(day, (1, 0))[0] for day in days if day in heard or day in memory.days]
        most = min(BRIEF.tokens, asking.context(AUTHOR))
        costs = (min(most, fixed + USUAL_TURN * count) for count in turns)
        return len(turns), sum(costs)

    async def estimate(self, scope: Scope) -> tuple[int, int]:
        """The requests and about the tokens that `rebuild` takes."""
        return await self.cost(scope, list(await self._stale(scope)))

    async def is_outdated(self, scope: Scope) -> bool:
        return bool(await self._stale(scope))

    async def _stale(self, scope: Scope) -> dict[date, list[Item]]:
        return await asyncio.to_thread(_stale_by_day, await self.muse.memories.of(scope))

    async def rebuild(self, scope: Scope) -> Outcome:
        """Dream the days of the stale lines again, from what is left of those days."""
        if not (stale := await self._stale(scope)):
            return Outcome("")
        return await self._dream_all(scope, list(stale), _("Rebuilding the biography"), stale)

    async def dream(self, scope: Scope, *, afresh: bool = False) -> Outcome:
        if not (days := await self.undreamt(scope, afresh=afresh)):
            return Outcome(_("Every day has been dreamt."))
        redone = dict.fromkeys(days if afresh else (), ())
        return await self._dream_all(scope, days, _("Dreaming"), redone)

    async def dream_idly(self, scope: Scope, day: date, spending: Spending) -> bool:
        """Whether it is done with the day. One that is still going on has to wait."""
        if day >= now().date() and day not in (await self.muse.memories.of(scope)).closed:
            return False
        async with self.muse.working(BRIEF, scope, _("Dreaming")):
            await self._dream(scope, day, spending=spending)
        return True

    async def _dream_all(
        self, scope: Scope, days: Sequence[date], label: str, redone: Mapping[date, Sequence[Item]]
    ) -> Outcome:
        """`redone` has the days to dream whole, each with the stale lines that it then retires."""
        changes: list[Change] = []
        faults: list[str] = []
        async with self.muse.working(BRIEF, scope, label) as report:
            for done, day in enumerate(days):
                report(Progress(label, done, len(days) * (len(days) > 1)))
                try:
                    changes += await self._dream(scope, day, redone.get(day))
                except DeclinedError as error:
                    faults = [str(error)]
                except NagoriError as error:
                    faults = [str(error)]
                    break
        said = [_told(changes)] if changes or not faults else []
        return Outcome("\n".join([*said, *faults]), tuple(changes), bool(faults))

    async def _dream(
        self,
        scope: Scope,
        day: date,
        stale: Sequence[Item] | None = None,
        spending: Spending | None = None,
    ) -> Sequence[Change]:
        muse, memories = self.muse, self.muse.memories
        memory, archive = await memories.of(scope), await memories.archive(scope.character)
        heard = await archive.heard(scope, memory)
        dreams = await asyncio.to_thread(dreams_in, memory.changes if stale is None else ())
        dream, earlier = Dream(day, *heard.get(day, ())), dreams.get(day)
        said, summary = await archive.said_on(day, scope, memory), memory.days.get(day)
        if earlier:
            # What was dreamt is not paid for twice, nor is a stale line rebuilt on the quiet.
            later = [it for it in said if int(it[1].at.timestamp()) > earlier.last]
            if dream.last > earlier.last:
                said, summary = later, None
            elif spending or dream.heard <= earlier.heard:
                return ()
        material = Material(said if dream.heard else (), muse.sittings.names(scope), summary)
        added = await self._lines(scope, day, material, spending)
        # Their chat may have come back, or the user vouched for them, while the model wrote.
        lines = stale_lines(await memories.of(scope)) if stale else ()
        still = {line.id for line in lines if not line.pinned}
        retired = (Trash(line.id, "outdated") for line in stale or () if line.id in still)
        return (await muse.keep(scope, Change(by=AUTHOR, steps=(*retired, *added, dream)))).changes

    async def _lines(
        self, scope: Scope, day: date, material: Material, spending: Spending | None
    ) -> list[Add]:
        if not (material.said or material.summary):
            return []
        dreamer, memories = Dreamer(day, material), self.muse.memories
        fillers = {
            "biography": partial(dreamer.spell, await memories.of(scope)),
            "messages": partial(material.spell, numbered=True),
        }
        answer = await self.muse.ask(BRIEF, scope, material, fillers, day, spending)
        # The user may have changed a line while the model wrote.
        memory = await memories.of(scope)

        def plan() -> list[Add]:
            lines = lines_of(answer.text, is_cut=answer.is_cut)
            return dreamer.steps(lines, memory, is_doubted=answer.is_doubted)

        return await asyncio.to_thread(plan)


def _stale_by_day(memory: Memory) -> dict[date, list[Item]]:
    """A pin waits for the user, since no dream may rewrite or retire it."""
    stale: dict[date, list[Item]] = {}
    lines = [line for line in stale_lines(memory) if not line.pinned]
    days = dreamt_on(memory) if lines else {}
    for line in lines:
        stale.setdefault(days.get(line.id, line.day), []).append(line)
    return dict(sorted(stale.items()))


def _told(changes: Sequence[Change]) -> str:
    count = sum(1 for change in changes for _line in change.added())
    days = ngettext("Dreamt {count} day.", "Dreamt {count} days.", len(changes))
    lines = ngettext(
        "{count} line of the biography is new.", "{count} lines of the biography are new.", count
    )
    return f"{days.format(count=len(changes))} {lines.format(count=count)}"
