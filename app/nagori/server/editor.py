"""The routes for a code editor. None of them approves anything, or opens a folder."""

import asyncio
import json
import os
import re
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated
from weakref import WeakKeyDictionary

from fastapi import APIRouter
from msgspec.structs import replace
from pydantic import BaseModel, Field
from starlette.responses import StreamingResponse
from starlette.types import Receive, Send
from starlette.types import Scope as Connection

from nagori.companion.companion import Companion
from nagori.companion.events import ChatWanted, FolderWanted
from nagori.companion.reply import Reply
from nagori.companion.tokens import Token
from nagori.domain.chat import Scope
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.server.access import Served, needs
from nagori.server.editor_context import OpenFile, attached, is_withheld
from nagori.server.editor_news import News, news_of
from nagori.server.mcp.answering import character_called, universe_called
from nagori.server.refusals import RefusalError
from nagori.store.chat import Chat

router = APIRouter(prefix="/v1/editor", tags=["editor"])

Editor = Annotated[Token, needs("editor")]
Name = Annotated[str, Field(max_length=200)]
FolderPath = Annotated[str, Field(max_length=4096, pattern=r"^[^\x00-\x1f]*$")]

_begun: WeakKeyDictionary[Companion, dict[tuple[str, str], Scope]] = WeakKeyDictionary()
"""By token and chat. An editor reaches no chat but those that it began."""


class Question(BaseModel):
    question: Annotated[str, Field(pattern=r"\S", max_length=100_000)]
    chat: Annotated[Name, Field(description="Go on with it if possible, or else begin one.")] = ""
    character: Name = ""
    universe: Name = ""
    folder: Annotated[FolderPath, Field(description="Counts if it is open in Nagori.")] = ""
    file: OpenFile | None = None


class Wish(BaseModel):
    folder: Annotated[FolderPath, Field(min_length=1)]


class _Replying(StreamingResponse):
    """Stops the reply when the editor hangs up, even before its first byte."""

    def __init__(self, companion: Companion, reply: Reply, opening: News) -> None:
        self._reply, self._live = reply, companion.replies.live

        async def events() -> AsyncIterator[str]:
            yield f"data: {json.dumps(opening)}\n\n"
            async for news in news_of(companion, reply):
                yield f"data: {json.dumps(news)}\n\n"

        super().__init__(events(), media_type="text/event-stream")

    async def __call__(self, scope: Connection, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            if self._reply.task and self._live.get(self._reply.chat.id) is self._reply:
                self._reply.task.cancel()


@router.get("")
async def editor_status(companion: Served, _token: Editor) -> dict[str, bool]:
    """Tries the token, and says whether a window is there to approve things."""
    return {"window": companion.approvals.attended}


@router.post("/ask", response_class=StreamingResponse)
async def editor_ask(companion: Served, token: Editor, asked: Question) -> StreamingResponse:
    """Server-sent events, each with a `type`: `chat`, then any of `text`, `tool`, `waiting` and
    `settled`, then `done` or `error`. Hanging up stops the reply.
    """
    character = await character_called(companion, asked.character)
    universe = await universe_called(companion, character, asked.universe)
    scope = Scope(character.id, universe, project=await _opened(companion, asked.folder))
    is_left_out = asked.file is not None and await is_withheld(companion, scope, asked.file.path)
    chat = await _continued(companion, token, asked.chat, scope)
    if chat is None:
        chat = await companion.chats.start(character, universe, scope.project)
    _begun.setdefault(companion, {})[token.id, chat.id] = chat.info.scope
    if chat.id in companion.replies.live:
        raise RefusalError(409, "busy", _("This chat is still replying. Wait for it, or stop it."))
    files = await attached(companion, chat, asked.file) if asked.file and not is_left_out else []
    await companion.chats.say(chat, asked.question, files)
    opening: News = {
        "type": "chat",
        "chat": chat.id,
        "character": character.name,
        "project": scope.project,
        "attached": [it.name for it in files],
        "withheld": is_left_out,
    }
    reply = companion.replies.answer(chat)
    companion.callers.attend(reply, token.name)
    return _Replying(companion, reply, opening)


@router.post("/folders", status_code=202)
async def editor_request_folder(companion: Served, token: Editor, wish: Wish) -> None:
    """Ask the owner, in the window, whether to open a folder as a project."""
    _require_window(companion)
    companion.events.emit(FolderWanted(wish.folder, token.name))


@router.post("/chats/{chat}/show", status_code=202)
async def editor_show_chat(companion: Served, token: Editor, chat: str) -> None:
    """Bring the window forward, with a chat that this token began."""
    _require_window(companion)
    if not (scope := _begun.get(companion, {}).get((token.id, chat))):
        message = _("There is no chat with the id {id}.").format(id=chat[:200])
        raise RefusalError(404, "not_found", message)
    companion.events.emit(ChatWanted(scope.character, chat))


def _require_window(companion: Companion) -> None:
    if not companion.approvals.attended:
        raise RefusalError(409, "no_window", _("This needs Nagori's window, which is not open."))


async def _opened(companion: Companion, folder: str) -> str | None:
    """The owner's project that this is, if any. Nothing above or inside one counts."""
    # On Windows, merely resolving another computer's path would contact it.
    is_local = Path(folder).is_absolute() and not re.match(r"[/\\]{2}", folder)
    wanted = await asyncio.to_thread(os.path.realpath, folder) if is_local else folder
    projects = companion.desk.layout.projects
    return next((it for it in projects if os.path.normcase(it) == os.path.normcase(wanted)), None)


async def _continued(companion: Companion, token: Token, chat_id: str, scope: Scope) -> Chat | None:
    """A chat that began before its folder was opened moves into the project."""
    begun = _begun.get(companion, {}).get((token.id, chat_id))
    if begun not in (scope, replace(scope, project=None)):
        return None
    try:
        chat = await companion.library.open(scope.character, chat_id)
    except NagoriError:
        return None
    # The owner may have moved it since.
    if chat.info.scope != begun:
        return None
    if scope.project and begun != scope and chat.id not in companion.replies.live:
        await companion.chats.set_project(chat, scope.project)
    return chat
