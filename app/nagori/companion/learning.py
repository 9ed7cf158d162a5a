"""What a reply teaches. It is recorded just before the reply, and counts once that is kept."""

import asyncio
from dataclasses import dataclass

from msgspec.structs import replace

from nagori.companion.memories import Memories
from nagori.companion.preferences import Preferences
from nagori.domain.chat import Message, Scope, new_id, now
from nagori.domain.diary import DIARY
from nagori.domain.features import Turn
from nagori.domain.memory import Change, Origin, Touch
from nagori.memory import traits
from nagori.memory.discretion import discreet, secrets_among
from nagori.memory.musing import journal
from nagori.memory.musing.options import JOURNAL
from nagori.memory.options import MEMORY, TABLES, TRAITS
from nagori.memory.proposals import proposals_in_reply, steps_for
from nagori.memory.state import Memory
from nagori.memory.table_edit import TAG


@dataclass
class Learning:
    memories: Memories
    preferences: Preferences

    async def from_reply(self, turn: Turn, reply: Message, begun: Message) -> None:
        """`begun` is the reply as it stood before it was continued, or else has no text."""
        # A web page could have dictated what it proposes.
        if reply.off_record or turn.is_fleeting or turn.has_web_text:
            return
        if begun.text:
            await self.from_rewording(turn.chat, turn.scope, reply, begun)
        elif proposals_in_reply(reply.text) and self.preferences.get(MEMORY):
            await self._learn(turn.chat, turn.scope, reply, await self.memories.seen(turn))
        lines = turn.recollection.lines if turn.recollection else ()
        if recalled := tuple(line.item for line in lines if line.item and line.place != DIARY):
            sources = (Origin.of(turn.chat, reply),)
            touch = Change(by="recall", sources=sources, steps=(Touch(recalled),))
            await self.memories.commit(turn.scope, touch)

    async def from_rewording(self, chat: str, scope: Scope, new: Message, old: Message) -> None:
        """The new wording takes the old one's place among the changes."""
        if (
            new.role != "assistant"
            or new.off_record
            or not (proposals := proposals_in_reply(new.text))
        ):
            return
        history, origin = await self.memories.history(scope), Origin.of(chat, new)
        if origin.mark in history.of_reply:
            return
        if proposals != proposals_in_reply(old.text):
            slot = first.slot if (first := history.first_of_reply.get(new.id)) else ""
            if slot or self.preferences.get(MEMORY):
                await self._learn(
                    chat, scope, new, await self.memories.of(scope, before=slot), slot
                )
        elif taught := history.of_reply.get(Origin.of(chat, old).mark):
            again = replace(
                taught, id=new_id(), at=now(), sources=(origin,), instead_of=taught.slot
            )
            await self.memories.commit(scope, again)

    async def _learn(
        self, chat: str, scope: Scope, reply: Message, seen: Memory, slot: str = ""
    ) -> None:
        switches = {} if slot else {TAG: TABLES, journal.TAG: JOURNAL, traits.TAG: TRAITS}
        off = {tag for tag, switch in switches.items() if not self.preferences.get(switch)}
        proposals = [it for it in proposals_in_reply(reply.text) if it.tag not in off]
        day, seen = reply.at.date(), seen.within(scope.project)
        steps, refused = await asyncio.to_thread(steps_for, proposals, seen, reply.id, day)
        if steps or refused:
            change = Change(
                by="reply",
                sources=(Origin.of(chat, reply),),
                steps=tuple(steps),
                refused=tuple(refused),
                instead_of=slot,
            )
            change = await asyncio.to_thread(lambda: discreet(change, seen, secrets_among([reply])))
            await self.memories.commit(scope, change)
