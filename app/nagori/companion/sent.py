"""What was sent for a reply: recorded with the turn, and read back on request."""

import asyncio
from dataclasses import dataclass

from nagori.domain.chat import Message
from nagori.domain.model import Source
from nagori.prompt.layout import Prompt
from nagori.store.chat import Chat
from nagori.store.chat_log import transcript_when
from nagori.store.home import Home
from nagori.store.snapshots import SentPart, Snapshot, Snapshots


@dataclass(frozen=True)
class Sent:
    snapshot: Snapshot
    history: list[Message]
    """The messages as they were then, whatever has been edited or swiped since."""


async def record_sent(home: Home, chat: Chat, reply: str, source: Source, prompt: Prompt) -> None:
    parts = tuple(
        SentPart(part.segment, part.origin, part.role, part.tokens, part.text, part.per_turn)
        for part in prompt.parts
    )
    history = (prompt.history.start, prompt.history.stop)
    snapshot = Snapshot(reply, source.name, source.model, source.context, parts, chat.size, history)
    await asyncio.to_thread(Snapshots(home, chat.character).add, chat.id, snapshot)


async def read_sent(home: Home, chat: Chat, reply: str) -> Sent | None:
    def read() -> Sent | None:
        snapshot = Snapshots(home, chat.character).find(chat.id, reply)
        if snapshot is None:
            return None
        transcript = transcript_when(chat.path, snapshot.log_size)
        messages = transcript.read(range(len(transcript))[slice(*snapshot.history)])
        return Sent(snapshot, [message for message in messages if not message.hidden])

    return await asyncio.to_thread(read)
