"""Refreshing the echoes from the end of one chat."""

import asyncio
from dataclasses import dataclass

from nagori.companion.musing.muse import Brief, Muse
from nagori.companion.musing.spending import Spending
from nagori.companion.sitting import Outcome
from nagori.domain.chat import now
from nagori.domain.i18n import _
from nagori.domain.memory import Change, Origin
from nagori.memory import places
from nagori.memory.musing.echoes import MOST, on_mind, spell_echoes
from nagori.memory.musing.echoing import AUTHOR, dismissed, phrases_in, renewal
from nagori.memory.musing.material import Material, lines_of
from nagori.store.chat import Chat

BRIEF = Brief(AUTHOR, 2500, 300)
MESSAGES = 20
MOST_LEFT_OUT = 10


@dataclass
class Echoes:
    muse: Muse

    async def refresh(self, chat: Chat, spending: Spending | None = None) -> Outcome:
        """As idle work, which has `spending`, it does not go over the same talk twice."""
        muse, scope, today = self.muse, chat.info.scope, now().date()
        async with muse.working(BRIEF, scope, _("Refreshing echoes")):
            said = (await muse.talk(chat))[-MESSAGES:]
            if not any(message.role == "user" for _chat, message in said):
                return Outcome(_("Nothing has been said in this chat yet."))
            memory, history = await muse.memories.of(scope), await muse.memories.history(scope)
            pins = [echo for echo in on_mind(memory, today) if echo.pinned]
            if len(pins) == MOST:
                return Outcome(_("All five echoes are pinned."))
            last = Origin.of(*said[-1])
            if spending and any(last in echo.origins for echo in memory.at(places.ECHOES)):
                return Outcome("")
            shut = await asyncio.to_thread(dismissed, memory, history, today)
            sound = [it for it in shut if it.id in memory.items and it.id not in memory.stale]
            listed = spell_echoes([*pins, *sound[-MOST_LEFT_OUT:]])
            material = Material(said, muse.sittings.names(scope))
            fillers = {
                "leaveOut": lambda _room: listed and f"Leave these out:\n{listed}",
                "messages": material.spell,
            }
            answer = await muse.ask(BRIEF, scope, material, fillers, today, spending)
            # The user may have pinned or dismissed one while the model wrote.
            memory = await muse.memories.of(scope)

            def plan() -> Change | None:
                lines = lines_of(answer.text, is_cut=answer.is_cut)
                phrases = phrases_in(lines, material, is_doubted=answer.is_doubted)
                return renewal(phrases, material, memory, dismissed(memory, history, today), today)

            change = await asyncio.to_thread(plan)
            return await muse.keep(scope, change) if change else Outcome(_("No new echoes."))
