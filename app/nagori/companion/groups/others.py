"""What the owner, or a person themselves, can do to the memories of people and groups."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from nagori.companion.groups.circles import Circle, circle_of
from nagori.companion.memories import Undoing
from nagori.domain.bots import DEEPEST
from nagori.domain.chat import Scope, new_id, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.memory import Add, Edit, Forget, Item, Origin, Step, Trash, Withhold
from nagori.memory.groups.filing import NAME, concerns, member_of, place_of, writer_of
from nagori.memory.groups.options import MOST_FACTS

if TYPE_CHECKING:
    from nagori.companion.companion import Companion


@dataclass
class Others:
    companion: "Companion"
    changing: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held from reading a memory to changing it, so that learning cannot undo a forgetting."""

    async def add(
        self, scope: Scope, member: str, name: str, text: str, category: str = "custom"
    ) -> Undoing:
        """It rests on no message, so it always counts."""
        async with self.changing:
            circle, today = await circle_of(self.companion, scope), now().date()
            from nagori.memory.facts.keeping import fact_item, typed
            from nagori.memory.groups.intake import making_room

            place, most = place_of(member), self.companion.preferences.get(MOST_FACTS)
            if (surplus := making_room(circle.memory.at(place), most, today)) is None:
                message = _("You have written the most facts allowed here ({count}).")
                raise NagoriError(message.format(count=most))
            extra = {NAME: circle.roster.enrol(member, name)} if member else {}
            item = fact_item(
                new_id(), typed(text, today), category, today, place=place, extra=extra
            )
            return await self.companion.memories.change(scope, Add(item), *surplus)

    async def edit(self, scope: Scope, item: Item, text: str, category: str, name: str) -> Undoing:
        """`name` is what the new text calls its member."""
        from nagori.memory.facts.keeping import typed

        extra = item.extra | {NAME: name} if member_of(item) else item.extra
        text = typed(text, now().date())
        # Pinned, so that the cap does not retire what the owner has put right.
        edit = Edit(item.id, text=text, category=category, extra=extra, pinned=True)
        return await self.companion.memories.change(scope, edit)

    async def forget(self, scope: Scope, items: Sequence[Item]) -> Undoing:
        """With the messages in which their member or the character said as much."""
        async with self.changing:
            circle = await circle_of(self.companion, scope)
            return await self._forget(circle, items, ())

    async def clear(self, scope: Scope, member: str) -> Undoing:
        """All that concerns a member, all that they said, and the answers to that."""
        async with self.changing:
            circle = await circle_of(self.companion, scope)
            items = [it for it in circle.memory.items.values() if concerns(it, member)]
            said = await asyncio.to_thread(lambda: list(_exchanges(circle, member)))
            return await self._forget(circle, items, said)

    async def _forget(
        self, circle: Circle, items: Sequence[Item], said: Sequence[Origin]
    ) -> Undoing:
        told = [origin for item in items for origin in item.origins]
        told += await self._repeats(circle, items)
        told = list(dict.fromkeys(told + await asyncio.to_thread(_answers, circle, told)))
        steps: list[Step] = [Trash(it.id, "forgotten") for it in items if it.trashed != "forgotten"]
        steps += [Withhold(it) for it in told if it.mark not in circle.shut.withheld]
        steps += [Forget(it) for it in said if it.message not in circle.shut.forgotten]
        memories = self.companion.memories
        unforget = await memories.change(circle.scope, *steps) if steps else None
        hidden = await self._set_hidden(circle.scope, [*told, *said], True)

        async def undo() -> None:
            if unforget:
                await unforget()
            await self._set_hidden(circle.scope, hidden, False)

        return undo

    async def _repeats(self, circle: Circle, items: Sequence[Item]) -> list[Origin]:
        from nagori.recall.lexicon import everyday_stems
        from nagori.recall.words import fold, runs_of, terms_of

        archive = await self.companion.memories.archive(circle.scope.character)
        tellers: dict[int, set[str]] = {}
        for item in items:
            words, name = (fold(it) for it in (item.words, str(item.extra.get(NAME, ""))))
            terms = set(terms_of(runs_of(words.replace(name, " ") if name else words)))
            terms -= everyday_stems()
            shared = Counter([it for term in terms for it in await archive.digests_with([term])])
            for digest in (it for it, count in shared.items() if 2 * count > len(terms)):
                tellers.setdefault(digest, {""}).add(member_of(item))
        return await asyncio.to_thread(lambda: list(_written_by(circle, tellers)))

    async def _set_hidden(
        self, scope: Scope, origins: Iterable[Origin], hidden: bool
    ) -> list[Origin]:
        """Returns those that it changed. No history reaches the older ones, so they are left."""
        changed, shelf = [], await self.companion.library.shelf(scope.character)
        chats = {
            id: await shelf.open(id) for id, it in [*shelf.summaries.items()] if it.scope == scope
        }
        for origin in origins:
            chat = chats.get(origin.chat)
            if chat is None or (at := chat.position(origin.message)) is None:
                continue
            if (not hidden or at >= len(chat) - DEEPEST) and chat[at].hidden != hidden:
                await self.companion.chats.set_hidden(chat, origin.message, hidden)
                changed.append(origin)
        return changed


def _exchanges(circle: Circle, member: str) -> Iterator[Origin]:
    for chat, transcript in circle.transcripts.items():
        writer = ""
        for message in transcript.read(range(len(transcript))):
            if (writer := writer_of(message) or writer) == member:
                yield Origin.of(chat, message)


def _answers(circle: Circle, told: Iterable[Origin]) -> list[Origin]:
    """An answer tends to repeat its message, in any words."""
    marks, answers = {int(origin.mark, 16) for origin in told}, list[Origin]()
    for chat, transcript in circle.transcripts.items():
        after = [at for at, it in enumerate(transcript.digests[:-1], 1) if it // 2 in marks]
        answers += [Origin.of(chat, it) for it in transcript.read(after) if it.role == "assistant"]
    return answers


def _written_by(circle: Circle, tellers: dict[int, set[str]]) -> Iterator[Origin]:
    """The messages with these digests whose writer is listed with them."""
    for chat, transcript in circle.transcripts.items():
        found = {at: tellers[it] for at, it in enumerate(transcript.digests) if it in tellers}
        for writers, message in zip(found.values(), transcript.read(found), strict=True):
            if writer_of(message) in writers:
                yield Origin.of(chat, message)
