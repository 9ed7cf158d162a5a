"""A reply in the making, as the events that an editor shows."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from pathlib import Path

from nagori.companion.approvals import Waiting
from nagori.companion.companion import Companion
from nagori.companion.events import ApprovalsChanged, ReplyChanged
from nagori.companion.reply import Reply
from nagori.domain.chat import Scope
from nagori.domain.errors import NagoriError
from nagori.domain.tags import without_tags
from nagori.domain.tools import Ask
from nagori.prompt.views import BOOKKEEPING
from nagori.server.editor_context import is_withheld
from nagori.workspace.contents import content_at
from nagori.workspace.diffs import with_hunks
from nagori.workspace.folder import Folder
from nagori.workspace.text_files import decoded

News = dict[str, object]

PAUSE_SECONDS = 0.03
"""Pieces that come faster are sent together."""


async def news_of(companion: Companion, reply: Reply) -> AsyncIterator[News]:
    stirred, told = asyncio.Event(), _Told(companion, reply)
    stops = [
        companion.events.on(kind, lambda _event: stirred.set())
        for kind in (ReplyChanged, ApprovalsChanged)
    ]
    try:
        while True:
            stirred.clear()
            is_live = companion.replies.live.get(reply.chat.id) is reply
            for news in [*told.text(is_live), *told.tools(), *await told.approvals()]:
                yield news
            if not is_live:
                break
            await asyncio.sleep(PAUSE_SECONDS)
            await stirred.wait()
    finally:
        for stop in stops:
            stop()
    if reply.error:
        yield {"type": "error", "error": {"message": str(reply.error)}}
    else:
        yield {"type": "done", "stopped": reply.message.ending in (None, "stopped")}


class _Told:
    """What the editor knows so far. Each method gives what is new."""

    def __init__(self, companion: Companion, reply: Reply) -> None:
        self._companion, self._reply = companion, reply
        self._text = ""
        self._tools: dict[int, News] = {}
        self._waiting: Waiting | None = None

    def text(self, is_live: bool) -> Iterator[News]:
        shown = self._companion.replies.shown(self._reply.message, streaming=is_live)
        old, self._text = self._text, without_tags(shown, BOOKKEEPING, streaming=is_live).strip()
        if not self._text.startswith(old):
            yield {"type": "text", "text": self._text, "replaces": True}
        elif self._text != old:
            yield {"type": "text", "text": self._text[len(old) :]}

    def tools(self) -> Iterator[News]:
        for at, use in enumerate(self._reply.message.tool_uses):
            title = use.title or use.tool
            news: News = {"type": "tool", "index": at, "title": title, "outcome": use.outcome}
            if news != self._tools.get(at):
                self._tools[at] = news
                yield news

    async def approvals(self) -> list[News]:
        chat = self._reply.chat
        old, self._waiting = self._waiting, self._companion.approvals.waiting.get(chat.id)
        if self._waiting is old:
            return []
        news: list[News] = [{"type": "settled"}] if old else []
        if self._waiting:
            ask = self._waiting.ask
            edit = await _edit_in(self._companion, chat.info.scope, ask)
            news.append({"type": "waiting", "title": ask.title, "edit": edit})
        return news


async def _edit_in(companion: Companion, scope: Scope, ask: Ask) -> dict[str, str] | None:
    """One to a file that the agent could not read unasked is shown only in the window."""
    if not scope.project or ask.kind != "write" or await is_withheld(companion, scope, ask.path):
        return None
    folder = Folder(Path(scope.project))

    def read() -> dict[str, str] | None:
        if companion.projects.is_guarded(folder, path := folder.locate(ask.path)):
            return None
        before = decoded(content.data, ask.path).text if (content := content_at(path)) else ""
        after = with_hunks(before, ask.hunks, range(len(ask.hunks)))
        return {"name": ask.path, "before": before, "after": after}

    with suppress(NagoriError, OSError):
        return await asyncio.to_thread(read)
    return None
