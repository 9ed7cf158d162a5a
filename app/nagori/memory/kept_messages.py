"""The messages that one memory may quote, across all its chats."""

from collections.abc import Iterator
from dataclasses import dataclass

from nagori.domain.chat import Message, Recalled, Scope, Transcript
from nagori.domain.memory import Item
from nagori.memory.item_index import noon_of
from nagori.memory.state import Memory
from nagori.store.shelf import Shelf


@dataclass(frozen=True)
class KeptMessages:
    transcripts: dict[str, Transcript]
    """By chat, the latest first."""
    memory: Memory

    @classmethod
    async def of(cls, scope: Scope, memory: Memory, shelf: Shelf) -> "KeptMessages":
        chats = [it for it in shelf.summaries.values() if it.scope.circle == scope.circle]
        chats.sort(key=lambda it: it.last_at, reverse=True)
        return cls({it.id: (await shelf.open(it.id)).transcript() for it in chats}, memory)

    def positions(self) -> Iterator[tuple[str, list[int]]]:
        """By chat, newest first. None is forgotten, and one that branches share comes once."""
        passed = {int(origin.mark, 16) for origin in self.memory.withheld}
        for chat, transcript in self.transcripts.items():
            marks = [digest // 2 for digest in transcript.digests]
            yield chat, [at for at in reversed(range(len(marks))) if marks[at] not in passed]
            passed.update(marks)

    def items(self) -> list[Item]:
        return sorted(self.memory.live.values(), key=lambda item: item.day, reverse=True)


def item_line(item: Item, matched: tuple[str, ...]) -> Recalled:
    at = noon_of(item.day)
    return Recalled("", "", "", at, item.words, matched=matched, item=item.id, place=item.place)


def message_line(chat: str, message: Message, text: str, matched: tuple[str, ...]) -> Recalled:
    return Recalled(chat, message.id, message.speaker, message.at, text, message.revision, matched)
