"""Answers that take a while, and end when their caller hangs up."""

import asyncio
from collections.abc import Awaitable, Callable

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from nagori.companion.conversations.filing import BusyError
from nagori.domain.errors import NagoriError, PromptTooLongError
from nagori.server.refusals import RefusalError

Work = Callable[[Scope, Receive, Send], Awaitable[None]]


class Relay(Response):
    def __init__(self, work: Work) -> None:
        super().__init__()
        self._work = work

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def hanging_up() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        working = asyncio.ensure_future(self._work(scope, receive, send))
        tasks = (working, asyncio.ensure_future(hanging_up()))
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        if not working.cancelled():
            working.result()


def failure_of(error: NagoriError) -> RefusalError:
    """Of a reply. Nagori has tried again already, so OpenAI's clients are told not to."""
    if isinstance(error, BusyError):
        return RefusalError(409, "chat_busy", str(error))
    if isinstance(error, PromptTooLongError):
        return RefusalError(400, "context_length_exceeded", str(error), param="messages")
    return RefusalError(502, "reply_failed", str(error), headers={"x-should-retry": "false"})
