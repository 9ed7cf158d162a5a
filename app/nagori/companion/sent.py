"""What was sent for a reply: recorded with the turn, and read back on request."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import msgspec

from nagori.companion.reply import Reply
from nagori.companion.sources import Connection
from nagori.domain.errors import NagoriError
from nagori.domain.model import Request
from nagori.prompt.layout import Prompt
from nagori.prompt.lore import title_of
from nagori.prompt.pages import without_page_text
from nagori.prompt.screens import without_screen_text
from nagori.store.chat import Chat
from nagori.store.chat_log import transcript_when
from nagori.store.home import Home
from nagori.store.snapshots import SentEntry, SentPart, Snapshot, Snapshots

HEAD_START = 0.1
"""Seconds that a request has to itself before its record is made."""


@dataclass(frozen=True)
class SentPrompt:
    snapshot: Snapshot
    lines: list[SentPart]
    """The request in order, as it was then, whatever has been edited or swiped since."""

    @property
    def fired(self) -> list[tuple[str, str, str]]:
        """Each world entry's book, title and reason."""
        return [(entry.book, entry.title, entry.why) for entry in self.snapshot.fired]


@asynccontextmanager
async def recording(
    home: Home, reply: Reply, connection: Connection, prompt: Prompt, request: Request
) -> AsyncIterator[None]:
    """Record a request once it has gone out, and again if a refusal made it go out otherwise."""
    if reply.chat.is_fleeting:
        yield
        return
    source, recorded = connection.source, None

    def record() -> None:
        nonlocal recorded
        if (handling := connection.handling(request)) == recorded:
            return
        parts = msgspec.convert(prompt.parts, tuple[SentPart, ...], from_attributes=True)
        if reply.turn and (reply.turn.screens or reply.turn.pages):
            parts = tuple(
                msgspec.structs.replace(it, text=without_page_text(without_screen_text(it.text)))
                for it in parts
            )
        fired = tuple(SentEntry(each.book, title_of(each), each.why) for each in prompt.fired)
        facts = (reply.message.id, source.name, source.model, source.context, reply.records)
        snapshot = Snapshot(*facts, parts, fired, handling)
        chat = reply.known[0]
        Snapshots(home, chat.character).add(chat.id, snapshot)
        recorded = handling

    async def record_meanwhile() -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(ended.wait(), HEAD_START)
        try:
            await asyncio.to_thread(record)
            await ended.wait()
            await asyncio.to_thread(record)
        except NagoriError as error:
            # The record is not worth the reply.
            reply.events.fault(error)

    ended = asyncio.Event()
    recorder = asyncio.create_task(record_meanwhile())
    try:
        yield
    finally:
        ended.set()
        await recorder


async def read_sent(home: Home, chat: Chat, reply: str) -> SentPrompt | None:
    def read() -> SentPrompt | None:
        snapshots = Snapshots(home, chat.character)
        # A branch's first replies were made in another chat.
        is_shared = chat.info.branched_from or chat.info.scene
        for maker in [chat.id, *(snapshots.chats() if is_shared else ())]:
            log = chat.path.with_stem(maker)
            if log.exists() and (snapshot := snapshots.find(maker, reply)):
                transcript = transcript_when(log, snapshot.records)
                wanted = {part.position for part in snapshot.parts}
                positions = [at for at in range(len(transcript)) if at in wanted]
                messages = zip(positions, transcript.read(positions), strict=True)
                texts: dict[int | None, str] = {at: message.text for at, message in messages}
                lines = [
                    msgspec.structs.replace(part, text=texts.get(part.position, part.text))
                    for part in snapshot.parts
                ]
                return SentPrompt(snapshot, lines)
        return None

    return await asyncio.to_thread(read)
