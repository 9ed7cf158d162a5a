"""Messages that were sent while their chat was replying, until their turn comes."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from msgspec.structs import replace

from nagori.companion.desk import Desk, Draft
from nagori.companion.jobs import Jobs
from nagori.companion.replies import Replies
from nagori.store.chat import Chat

Send = Callable[[Chat, Draft], Awaitable[None]]


@dataclass
class Outbox:
    """They wait in the chat's draft, so that a crash loses none."""

    desk: Desk
    replies: Replies
    jobs: Jobs
    _watched: set[str] = field(default_factory=set)
    _leaving: set[str] = field(default_factory=set)

    def holds(self, chat_id: str) -> bool:
        """Whether the user has the next word in this chat."""
        return chat_id in self._leaving or self.desk.draft(chat_id).queued is not None

    def add(self, chat: Chat, message: Draft, send: Send) -> None:
        """It joins any that is waiting already, so that one reply answers both."""
        held = self.desk.draft(chat.id)
        queued = held.queued.then(message) if held.queued else message
        self.desk.keep_draft(chat.id, replace(held, queued=queued))
        if chat.id not in self._watched:
            self._watched.add(chat.id)
            self.jobs.spawn(self._see_off(chat, send))

    def take_back(self, chat_id: str) -> None:
        self.desk.keep_draft(chat_id, self.desk.draft(chat_id).unqueued())

    async def _see_off(self, chat: Chat, send: Send) -> None:
        try:
            while await self._ends_well(chat.id) and (held := self.desk.draft(chat.id)).queued:
                self._leaving.add(chat.id)
                self.desk.keep_draft(chat.id, replace(held, queued=None))
                await send(chat, held.queued)
                self._leaving.discard(chat.id)
        finally:
            self._watched.discard(chat.id)
            self._leaving.discard(chat.id)
            self.take_back(chat.id)

    async def _ends_well(self, chat_id: str) -> bool:
        """One who stops a reply, or sees it fail, may no longer mean what they wrote."""
        while (reply := self.replies.live.get(chat_id)) and reply.task:
            await asyncio.wait([reply.task])
            if reply.error or reply.task.cancelling():
                return False
        return True
