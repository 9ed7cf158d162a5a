"""What follows a reply: it is settled, learnt from and saved, and then the features act on it."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from nagori.companion.chats import Chats, overheard
from nagori.companion.events import Events
from nagori.companion.isolation import disarmed
from nagori.companion.jobs import Jobs, explained
from nagori.companion.prompting import Prompter, feature_fault
from nagori.companion.reply import Reply
from nagori.companion.sources import Sources
from nagori.companion.summaries import Summaries
from nagori.companion.titles import name_chat
from nagori.domain.chat import Message
from nagori.domain.cleaning import SUMMARY
from nagori.domain.errors import NagoriError
from nagori.domain.features import Feature, Turn
from nagori.domain.tags import find_tags
from nagori.prompt.arrivals import replied, with_state


@dataclass
class Keeper:
    chats: Chats
    prompter: Prompter
    summaries: Summaries
    sources: Sources
    jobs: Jobs
    events: Events

    async def keep(self, reply: Reply, begun: Message) -> None:
        if not reply.chat.info.scope.is_owners:
            text = disarmed(reply.message.text, self.prompter.block_tags, self.prompter.features)
            reply.message = replace(reply.message, text=text)
        for step in (self.settle, self._overhear, self._learn, self._clean):
            try:
                await step(reply, begun)
            except Exception as error:
                # Neither a card's script nor memory may cost the reply.
                self.events.fault(explained(error))
        try:
            await self.chats.put(reply.chat, reply.message)
        except NagoriError as error:
            reply.error = error
            reply.put_away(saved=False)
        else:
            reply.put_away(saved=True)

    async def settle(self, reply: Reply, begun: Message) -> None:
        plan = reply.plan
        assert plan
        stage = with_state(plan.stage, plan.state, globals=plan.globals)
        arrival = await asyncio.to_thread(replied, stage, reply.message, begun)
        reply.message = arrival.message
        chat, before = reply.chat, plan.stage.scene.globals
        await self.prompter.staging.keep_globals(chat.character, chat.id, before, arrival.globals)

    async def _overhear(self, reply: Reply, _begun: Message) -> None:
        reply.message = await overheard(*reply.known, reply.message)

    async def _learn(self, reply: Reply, begun: Message) -> None:
        assert reply.turn
        await self.chats.learning.from_reply(reply.turn, reply.message, begun)

    async def _clean(self, reply: Reply, _begun: Message) -> None:
        assert reply.sweep
        await reply.sweep.obey(reply.message.text)

    async def act(self, turn: Turn, reply: Reply) -> None:
        if turn.is_fleeting:
            return
        message, enabled = reply.message, self.prompter.taking_part(turn)
        chat = reply.known[0]
        for feature in enabled:
            for tag, body in find_tags(message.text, () if turn.has_web_text else feature.tags):
                await self._guarded(feature, partial(feature.on_tag, turn, message, tag, body))
            self.jobs.spawn(self._guarded(feature, partial(feature.after_reply, turn, message)))
        if turn.scope.is_owners and (source := self.sources.for_memory):
            self.jobs.spawn(name_chat(chat, self.chats, self.sources, source))
        # A reply that has just cleaned may have made room enough.
        has_cleaned = any(it.by == message.id for it in chat.upkeep.cleanings[-1:])
        summarising = next((it for it in enabled if it.id == SUMMARY), None)
        if summarising and reply.plan and not has_cleaned:
            follow = partial(self.summaries.follow, chat, reply.plan, message)
            await self._guarded(summarising, follow)

    async def _guarded(self, feature: Feature, hook: Callable[[], Awaitable[None]]) -> None:
        try:
            await hook()
        except Exception as error:
            self.events.fault(feature_fault(feature, error))
