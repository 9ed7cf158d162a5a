"""Keeping one log in step with another, of which it may hold only a part.

The copy has the whole tree, so that swipes and deletions mean the same in both. Where it may not
hold a message, it has a deleted blank with that id.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from nagori.domain.chat import Message, now
from nagori.store.chat import Chat
from nagori.store.chat_log import Delete, Record, Restore, Select, read_messages
from nagori.store.tree import LOST, ROOT

Telling = Callable[[Message], Message | None]
"""A message as the copy has it, or `None` if it may not."""

BATCH = 2000
"""Records a write. Taking in more at once would hold up the window."""

WITHDRAWN = "withdrawn"
"""The id of a deleted alternative to the first message. Choosing it empties the kept path."""


@dataclass(frozen=True)
class _Shape:
    """A tree at one moment, for a thread to read."""

    path: Path
    offsets: dict[str, int]
    deleted: set[str]
    chosen: dict[str, str]
    """By parent, where there is a choice. The root is the empty id."""

    @classmethod
    def of(cls, chat: Chat) -> "_Shape":
        tree, ids = chat.tree, chat.tree.ids
        offsets = dict(zip(ids[1:], tree.offsets[1:], strict=True))
        chosen = {ids[node]: ids[tree.follows[node]] for node in (ROOT, *tree.forks)}
        return cls(chat.path, offsets, {ids[node] for node in tree.deleted}, chosen)

    def read(self, ids: list[str]) -> dict[str, Message]:
        held = [id for id in ids if self.offsets.get(id, LOST) != LOST]
        messages = read_messages(self.path, [self.offsets[id] for id in held])
        return dict(zip(held, messages, strict=True))


@dataclass
class Mirror:
    """It remembers which lines it has compared, so that a turn reads only the new ones."""

    _trees: tuple[object, ...] = ()
    _compared: dict[str, int] = field(default_factory=dict)
    _untold: frozenset[str] = frozenset()

    async def reflect(
        self,
        chat: Chat,
        copy: Chat,
        telling: Telling,
        before: Callable[[list[Message]], Awaitable[None]],
    ) -> bool:
        """Append to `copy` whatever it lacks, and say whether there was any."""
        trees = (chat.tree.identity, copy.tree.identity)
        shape, known = _Shape.of(chat), self if trees == self._trees else Mirror()
        records, untold = await asyncio.to_thread(known._lacking, shape, _Shape.of(copy), telling)
        await before([it for it in records if isinstance(it, Message)])
        for start in range(0, len(records), BATCH):
            await copy.take(records[start : start + BATCH])
        self._trees, self._compared, self._untold = trees, shape.offsets, untold
        return bool(records)

    def _lacking(
        self, chat: _Shape, copy: _Shape, telling: Telling
    ) -> tuple[list[Record], frozenset[str]]:
        changed = [id for id, offset in chat.offsets.items() if self._compared.get(id) != offset]
        held, untold, written = copy.read(changed), set(self._untold), []
        for id, message in chat.read(changed).items():
            told = telling(message)
            (untold.discard if told else untold.add)(id)
            if (told := told or _blank(message)) != held.get(id):
                written.append(told)
        return [*written, *_moves(chat, copy, written, untold)], frozenset(untold)


def _moves(
    chat: _Shape, copy: _Shape, written: list[Message], untold: set[str]
) -> Iterator[Record]:
    """What gives the copy the chat's kept path, once `written` is in it."""
    # A new message is chosen over its siblings as it is written.
    disturbed = {message.parent or "" for message in written}
    for parent, chosen in chat.chosen.items():
        if chosen and (copy.chosen.get(parent) != chosen or parent in disturbed):
            yield Select(chosen)
    deleted = chat.deleted | untold | (copy.offsets.keys() - chat.offsets.keys())
    yield from map(Delete, sorted(deleted - copy.deleted))
    yield from map(Restore, sorted(copy.deleted - deleted))


def _blank(like: Message) -> Message:
    return Message(id=like.id, parent=like.parent, role="system", speaker="", at=like.at, text="")


async def withdraw(copy: Chat) -> None:
    """Leave the copy with no kept messages, until it next reflects its chat."""
    if len(copy):
        blank = Message(id=WITHDRAWN, role="system", speaker="", at=now(), text="")
        await copy.take([blank, Delete(WITHDRAWN), Select(WITHDRAWN)])
