"""Having the character write a journal entry about one chat, outside a reply."""

import asyncio
from dataclasses import dataclass
from datetime import date
from itertools import takewhile

from msgspec.structs import replace

from nagori.companion.musing.muse import Answer, Brief, Muse
from nagori.companion.musing.spending import Spending
from nagori.companion.sitting import Outcome
from nagori.domain.i18n import _
from nagori.domain.memory import Add, Change, Origin
from nagori.domain.tags import blocks_in
from nagori.memory.answers import is_copied, prose_in, says_nothing, unwrapped
from nagori.memory.musing.journal import TAG, entry, is_new, written_at
from nagori.memory.musing.material import Material
from nagori.store.chat import Chat

BRIEF = Brief("journal", 4000, 500)
FEWEST_MESSAGES = 3
"""Of the user's, for an entry that nobody asked for."""
SHORTEST_ENTRY = 10
HEARD_SHARE = 0.25
"""An entry has thoughts of its own, so less of it need come from the talk."""


@dataclass
class Journal:
    muse: Muse

    async def write(
        self, chat: Chat, day: date | None = None, spending: Spending | None = None
    ) -> Outcome:
        """About what was said since the last entry, on this day or else on the chat's last."""
        muse, scope = self.muse, chat.info.scope
        async with muse.working(BRIEF, scope, _("Writing in the journal")):
            talk = await muse.talk(chat, day)
            covered = await asyncio.to_thread(written_at, await muse.memories.of(scope))
            said = list(takewhile(lambda it: it[1].id not in covered, reversed(talk)))[::-1]
            said = [it for it in said if it[1].at.date() == said[-1][1].at.date()]
            told = sum(message.role == "user" for _chat, message in said)
            if told < (FEWEST_MESSAGES if spending else 1):
                return Outcome(_("Nothing has been said in this chat since the last entry."))
            material, day = Material(said, muse.sittings.names(scope)), said[-1][1].at.date()
            fillers = {"messages": material.spell}
            answer = await muse.ask(BRIEF, scope, material, fillers, day, spending)
            item = entry(await asyncio.to_thread(_entry_in, answer, material), day)
            if len(item.text) < SHORTEST_ENTRY or not is_new(item, await muse.memories.of(scope)):
                return Outcome(_("The model wrote nothing that could be kept."))
            steps = (Add(replace(item, quotes=material.quotes(material.shown))),)
            change = Change(by=BRIEF.preset, sources=(Origin.of(*said[-1]),), steps=steps)
            return await muse.keep(scope, change, _("A journal entry was written."))


def _entry_in(answer: Answer, material: Material) -> str:
    tagged = next((block.body for block in blocks_in(answer.text, [TAG])), "")
    text = unwrapped(tagged or prose_in(answer.text))
    if answer.is_cut:
        text = text[: max(map(text.rfind, ".!?。！？")) + 1]
    is_dialogue = any(map(material.is_quoted, text.splitlines()))
    is_unfounded = answer.is_doubted and not material.bears_out(text, HEARD_SHARE)
    is_void = says_nothing(text) or is_dialogue or is_unfounded or is_copied(text, answer.prompt)
    return "" if is_void else text
