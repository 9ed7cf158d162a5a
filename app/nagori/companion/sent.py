"""What was sent for a reply: recorded with the turn, and read back on request."""

import asyncio
from dataclasses import dataclass

from nagori.companion.reply import Reply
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


async def record_sent(home: Home, reply: Reply, source: Source, prompt: Prompt) -> None:
    parts = tuple(
        SentPart(part.segment, part.origin, part.role, part.tokens, part.text, part.per_turn)
        for part in prompt.parts
    )
    history = (prompt.history.start, prompt.history.stop)
    snapshot = Snapshot(
        reply.message.id, source.name, source.model, source.context, parts, reply.records, history
    )
    await asyncio.to_thread(Snapshots(home, reply.chat.character).add, reply.chat.id, snapshot)


async def read_sent(home: Home, chat: Chat, reply: str) -> Sent | None:
    def read() -> Sent | None:
        snapshots = Snapshots(home, chat.character)
        # A branch's first replies were made in another chat.
        for maker in [chat.id, *(snapshots.chats() if chat.info.branched_from else ())]:
            log = chat.path.with_stem(maker)
            if log.exists() and (snapshot := snapshots.find(maker, reply)):
                transcript = transcript_when(log, snapshot.records)
                messages = transcript.read(range(len(transcript))[slice(*snapshot.history)])
                return Sent(snapshot, [message for message in messages if not message.hidden])
        return None

    return await asyncio.to_thread(read)
