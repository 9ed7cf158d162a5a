"""The two who answer a chat client: a character, and the bare model."""

import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from nagori.companion.companion import Companion
from nagori.companion.conversations.matching import Line
from nagori.companion.options import sampling_from
from nagori.domain.chat import Scope, new_id
from nagori.domain.model import Ending, Finished, PromptMessage, Request, TextDelta, Usage
from nagori.prompt.tokens import estimate_tokens


@dataclass
class Answer:
    """Its other fields are known once its pieces have been read."""

    companion: Companion
    lines: Sequence[Line]
    instructions: str
    id: str = field(default_factory=lambda: f"chatcmpl-{new_id()}")
    created: int = field(default_factory=lambda: int(time.time()))
    chat: str = ""
    ending: Ending | None = None
    usage: Usage | None = None

    @property
    def finish_reason(self) -> str:
        return {"length": "length", "refused": "content_filter"}.get(self.ending or "", "stop")

    def spent(self, text: str) -> Usage:
        """An estimate, if the service gave no count."""
        asked = (self.instructions, *(line.text for line in self.lines))
        return self.usage or Usage(sum(map(estimate_tokens, asked)), estimate_tokens(text))

    async def in_character(self, scope: Scope, caller: str) -> AsyncGenerator[str]:
        callers = self.companion.callers
        reply = await self.companion.conversations.answer(scope, self.lines)
        callers.attend(reply, caller, self.instructions)
        self.chat = reply.chat.id
        async with aclosing(callers.hear(reply)) as pieces:
            async for piece in pieces:
                yield piece
        self.ending, self.usage = reply.message.ending, reply.message.usage

    async def plainly(self) -> AsyncGenerator[str]:
        """With no character and no memory. Nothing is stored."""
        sources = self.companion.sources
        connection = await sources.connect(sources.for_memory or sources.for_replies)
        messages = [PromptMessage("system", self.instructions)] * bool(self.instructions)
        messages += [PromptMessage(it.role, it.text, images=it.images) for it in self.lines]
        request = Request(tuple(messages), sampling_from(self.companion.preferences))
        async with connection.stream(request) as events:
            async for event in events:
                if isinstance(event, TextDelta):
                    yield event.text
                elif isinstance(event, Finished):
                    self.ending, self.usage = event.ending, event.usage
