"""Having a model read what has gathered in a group, or in one person's direct messages."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nagori.companion.groups.circles import Circle, circle_of
from nagori.domain.audiences import is_group
from nagori.domain.chat import Scope
from nagori.domain.i18n import _
from nagori.domain.memory import CATEGORIES, Change, Read
from nagori.domain.progress import Progress
from nagori.memory.facts.lines import proposals_in
from nagori.memory.groups import options
from nagori.memory.groups.intake import AUTHOR, changes_for
from nagori.memory.groups.lines import Line, in_batches, spell_batch, unread_in
from nagori.memory.options import MEMORY

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

PRESET = AUTHOR


@dataclass
class Learner:
    companion: "Companion"

    def categories(self, scope: Scope) -> set[str]:
        """Those that are learnt here just now."""
        get = self.companion.preferences.get
        if scope.is_owners or not (get(options.GROUP_CONTEXT) and get(MEMORY)):
            return set()
        if not is_group(scope.audience):
            return CATEGORIES.keys() - {"topic"} if get(options.DIRECT) else set()
        switches = {"topic": options.TOPICS, "relation": options.RELATIONS}
        return {it for it in CATEGORIES if get(switches.get(it, options.MEMBERS))}

    async def state_of(self, scope: Scope) -> object:
        """While this stays equal, `learn` has nothing new to find. It opens no chat."""
        companion, shelf = self.companion, await self.companion.library.shelf(scope.character)
        stamps = [it.stamp for it in shelf.summaries.values() if it.scope == scope]
        return (
            stamps,
            self.categories(scope),
            self._enough(scope),
            companion.asking.has_model(PRESET),
        )

    def _enough(self, scope: Scope) -> int:
        setting = options.GATHERED if is_group(scope.audience) else options.GATHERED_DIRECT
        return self.companion.preferences.get(setting)

    async def learn(self, scope: Scope) -> bool:
        """Whether enough had gathered to be read."""
        companion = self.companion
        if not (self.categories(scope) and companion.asking.has_model(PRESET)):
            return False
        circle = await circle_of(companion, scope)
        unread = await asyncio.to_thread(_unread, circle)
        if len(unread) < self._enough(scope):
            return False
        context = companion.asking.context(PRESET, scope.character)
        batches = await asyncio.to_thread(in_batches, unread, context)
        with companion.jobs.watched() as report:
            for done, batch in enumerate(batches):
                report(Progress(_("Learning group context"), done, len(batches)))
                await self._read(scope, batch)
        return True

    async def _read(self, scope: Scope, batch: Sequence[Line]) -> None:
        companion, before = self.companion, await circle_of(self.companion, scope)
        batch = [line for line in batch if not before.shut.hides(line.message)]
        if not (batch and self.categories(scope)):
            return
        shown = spell_batch(batch, before.roster, companion.asking.context(PRESET, scope.character))
        answer = await companion.facts.finder.ask(PRESET, scope, {"messages": shown})
        async with companion.others.changing:
            # A member may have had a message forgotten while the model wrote.
            circle = await circle_of(companion, scope)
            lines = [line for line in batch if not circle.shut.hides(line.message)]
            terms = (self.categories(scope), companion.preferences.get(options.MOST_FACTS))
            changes = await asyncio.to_thread(
                changes_for, proposals_in(answer), lines, before.roster, circle.memory, *terms
            )
            read = Change(by=AUTHOR, steps=(Read(tuple(line.origin.mark for line in batch)),))
            await companion.memories.commit(scope, *changes, read)


def _unread(circle: Circle) -> list[Line]:
    return [it for chat in circle.transcripts.items() for it in unread_in(*chat, circle.shut)]
