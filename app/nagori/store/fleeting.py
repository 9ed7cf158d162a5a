"""An off-the-record chat. Its log is in memory, and ends with it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from nagori.domain.chat import ChatInfo, Message, Swipes
from nagori.store.chat import Chat
from nagori.store.chat_log import LogTranscript, Replay, log_of
from nagori.store.partial import PartialReply

NOWHERE = Path(os.devnull)
"""No folder can be made under it, so a write that was overlooked fails."""


def _messages_at(log: bytearray, offsets: Iterable[int]) -> Iterator[Message]:
    for offset in offsets:
        yield msgspec.json.decode(log[offset : log.index(b"\n", offset)], type=Message)


@dataclass(frozen=True)
class _HeldTranscript(LogTranscript):
    log: bytearray = field(default_factory=bytearray, compare=False)

    def read(self, positions: Iterable[int]) -> Iterator[Message]:
        return _messages_at(self.log, (self.offsets[position] for position in positions))


class FleetingChat(Chat):
    def __init__(self, chat_id: str, info: ChatInfo, lines: Iterable[Swipes]) -> None:
        self._log = bytearray(log_of(info, lines))
        super().__init__(NOWHERE / info.scope.character / "chats" / f"{chat_id}.jsonl", NOWHERE)

    @property
    def exists(self) -> bool:
        return True

    def _stamp_now(self) -> str:
        return str(len(self._log))

    def _load(self) -> tuple[Replay, str]:
        replay = Replay()
        replay.take(bytes(self._log))
        return replay, self._stamp_now()

    def _read(self, offsets: Iterable[int]) -> Iterator[Message]:
        return _messages_at(self._log, offsets)

    async def _write(self, data: bytes) -> None:
        self._log += data

    def transcript(self) -> LogTranscript:
        tree = self._tree
        return _HeldTranscript(self.path, tree.kept_offsets[:], tree.kept_digests[:], log=self._log)

    def begin_reply(self, outline: Message) -> PartialReply | None:
        return None
