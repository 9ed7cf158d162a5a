"""Bringing the chats in line with a client's history, so that its last message can be answered."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from itertools import islice, takewhile
from operator import is_not
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from nagori.companion.chats import overheard, title_from
from nagori.companion.conversations.matching import (
    Fit,
    Index,
    Line,
    Node,
    fingerprint_of,
    path_up,
    rewordings,
    split_notes,
)
from nagori.companion.reply import Reply
from nagori.domain.chat import Attachment, ChatInfo, Message, Scope, Swipes, new_id, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.tags import THOUGHT_TAGS, blocks_in, split_thoughts, without_tags
from nagori.prompt.arrivals import typed
from nagori.prompt.views import BOOKKEEPING
from nagori.store.chat import Chat
from nagori.store.files import FORMAT

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

PREFIX = "api-"
"""Of a conversation's chat id, so that the others need not be opened."""
SECOND_THOUGHTS = timedelta(hours=1)
"""An opening that is sent again later than this is a new conversation."""
MOST_DISCARDED = 12
"""Going back over more messages than this makes a branch, so they stay in memory."""
MOST_COMPARED = 8
UNFINISHED = ("stopped", "interrupted")


class BusyError(NagoriError):
    def __init__(self) -> None:
        super().__init__(_("This chat is still replying. Wait for it, or stop it."))


class Begun(NamedTuple):
    reply: Reply
    notes: Sequence[Line] = ()
    """Lines that are no part of the chat: the client's own notes, and a prefill."""


class Conversations:
    def __init__(self, companion: "Companion") -> None:
        self._companion = companion
        self._indexes: defaultdict[Scope, Index] = defaultdict(Index)
        self._stamps: dict[str, str] = {}
        self._continued: set[str] = set()
        """Chats whose last reply has grown since it was indexed."""
        self._filing = asyncio.Lock()

    def spoken(self, message: Message, *, streaming: bool = False) -> str:
        """What a client is given of a message: no tags, cues or reasoning."""
        text = self._companion.replies.shown(message, streaming=streaming)
        if message.role != "assistant":
            return text
        if streaming:
            return without_tags(text, (*BOOKKEEPING, *THOUGHT_TAGS), streaming=True).strip()
        return without_tags(split_thoughts(text)[1], BOOKKEEPING).strip()

    async def answer(self, scope: Scope, lines: Sequence[Line]) -> Begun:
        """Store what is new in `lines`, and start the reply to the last that is the user's."""
        async with self._filing:
            index = await self._index(scope)
            found = await self._find(index, scope, lines)
            if found and _ends_in_last_reply(*found, lines):
                return Begun(self._continue(found[0]))
            end = max(at for at, it in enumerate(lines) if it.role == "user" and not it.is_blank)
            if notes := list(lines[end + 1 :]):
                found = await self._find(index, scope, lines := lines[: end + 1])
            if found and (split := split_notes(found[1], lines))[1]:
                lines, notes = split[0], split[1] + notes
                found = await self._find(index, scope, lines)
            if (
                found
                and found[1].at == len(lines) - 1
                and not await self._is_same(*found, lines[-1])
            ):
                found = await self._find(index, scope, lines[:-1])
            if found:
                chat, last = await self._go_on(index, *found, lines)
            else:
                chat, last = await self._begin(scope, [], lines)
            return Begun(self._reply_to(chat, last), notes)

    def _continue(self, chat: Chat) -> Reply:
        self._require_idle(chat)
        self._continued.add(chat.id)
        return self._companion.replies.go_on(chat)

    async def say(self, chat: Chat, line: Line) -> Reply:
        """Add one message to the end of any chat, and start the reply to it."""
        async with self._filing:
            self._require_idle(chat)
            last = chat.find(chat.tip or "")
            # It is being sent again, since its reply failed.
            if last and last.fingerprint == line.fingerprint and not line.images:
                return self._reply_to(chat, last.id)
            return self._reply_to(chat, await self._add(chat, chat.tip, [line]))

    def _reply_to(self, chat: Chat, message_id: str) -> Reply:
        replies, position = self._companion.replies, chat.position(message_id)
        if position is None or position + 1 == len(chat):
            return replies.answer(chat)
        return replies.regenerate(chat, chat.id_at(position + 1))

    def _require_idle(self, chat: Chat) -> None:
        if chat.id in self._companion.replies.live:
            raise BusyError

    async def _index(self, scope: Scope) -> Index:
        """Only what was written since the last request is read."""
        live = (it.task for it in self._companion.replies.live.values())
        if stopping := [task for task in live if task and task.cancelling()]:
            await asyncio.wait(stopping)
        shelf, index = await self._companion.library.shelf(scope.character), self._indexes[scope]
        own = {
            id: it
            for id, it in shelf.summaries.items()
            if id.startswith(PREFIX) and it.scope == scope
        }
        grown = (self._continued & own.keys()) - self._companion.replies.live.keys()
        self._continued -= grown
        for stale in (index.chats.keys() - own.keys()) | grown:
            index.drop(stale)
        changed = [
            it for id, it in own.items() if id not in index.chats or self._stamps[id] != it.stamp
        ]
        for summary in sorted(changed, key=lambda it: it.last_at):
            await self._read(index, await shelf.open(summary.id))
        return index

    async def _read(self, index: Index, chat: Chat) -> None:
        newest, stamp = next(reversed(index.chats.get(chat.id, {})), ""), chat.stamp
        if newest and not chat.find(newest):
            index.drop(chat.id)
            newest = ""
        written = chat.written_after(newest)
        nodes = await asyncio.to_thread(
            lambda: [(it.parent, self._node(chat, it)) for it in written]
        )
        known, self._stamps[chat.id] = index.chats[chat.id], stamp
        for parent, node in nodes:
            node.parent = known.get(parent or "")
            index.add(node)

    def _node(self, chat: Chat, message: Message) -> Node:
        fingerprint = message.fingerprint or fingerprint_of(message.role, self.spoken(message))
        is_loose = _is_changed(message) or (
            message.ending in UNFINISHED and not message.fingerprint
        )
        return Node(
            chat.id, message.id, None, message.role, fingerprint, bool(message.ending), is_loose
        )

    async def _find(
        self, index: Index, scope: Scope, lines: Sequence[Line]
    ) -> tuple[Chat, Fit] | None:
        """Among equal fits, the one that discards least."""
        fits, ranked = await asyncio.to_thread(index.best_fits, lines), []
        for fit in sorted(fits, key=lambda it: not index.is_open(it.node))[:MOST_COMPARED]:
            chat = await self._companion.library.open(scope.character, fit.node.chat)
            is_free = chat.id not in self._companion.replies.live
            rank = (index.is_open(fit.node), chat.is_on_path(fit.node.id), is_free)
            ranked.append((rank, chat, fit))
        return max(ranked, key=lambda it: it[0])[1:] if ranked else None

    async def _go_on(
        self, index: Index, chat: Chat, fit: Fit, lines: Sequence[Line]
    ) -> tuple[Chat, str]:
        """The chat to answer in, with the id of the message to answer."""
        node, rest = self._last_shared(index, chat, fit, lines)
        is_known = fit.has_reply or node.is_reply
        if is_known:
            self._require_idle(chat)
        if not await self._may_stay(chat, node, is_known=is_known, is_again=not rest):
            # An opening said anew is another message, with its own time.
            if not (rest or is_known):
                return await self._begin(chat.info.scope, _path(chat, node.parent), lines[-1:])
            return await self._begin(chat.info.scope, _path(chat, node), rest)
        for line, edited in rewordings(fit, lines):
            await self._reword(index, chat, edited, line)
        if chat.info.archived:
            await self._companion.chats.set_archived(chat, False)
        return chat, await self._add(chat, node.id, rest)

    def _last_shared(
        self, index: Index, chat: Chat, fit: Fit, lines: Sequence[Line]
    ) -> tuple[Node, Sequence[Line]]:
        """Past those that the client has other words for, so that these are not stored anew."""
        node, rest = fit.node, lines[fit.at + 1 :]
        while len(rest) > 1:
            later = takewhile(partial(is_not, node), reversed(index.chats[chat.id].values()))
            loose = [it for it in later if it.parent is node and it.is_loose]
            if not (same := [it for it in loose if self._may_be(chat.find(it.id), rest[0])]):
                break
            node, rest = same[0], rest[1:]
        return node, rest

    def _may_be(self, message: Message | None, line: Line) -> bool:
        if message is None or message.role != line.role:
            return False
        return _is_changed(message) or self.spoken(message).startswith(line.text.strip())

    async def _is_same(self, chat: Chat, fit: Fit, line: Line) -> bool:
        """The same words are another message with another picture, or once they are deleted."""
        message = None if fit.node.id in chat.deleted else chat.find(fit.node.id)
        pictures = [it.file for it in await self._pictures(chat.character, line)]
        return message is not None and [it.file for it in message.attachments] == pictures

    async def _may_stay(self, chat: Chat, node: Node, *, is_known: bool, is_again: bool) -> bool:
        """Whether the chat can go on from `node`, with whatever follows it swiped away."""
        if not chat.is_on_path(node.id):
            swipes = chat.alternatives(len(chat) - 1) if len(chat) and node.is_reply else []
            if node.id not in swipes:
                return False
            last = chat.id_at(len(chat) - 1)
            await self._companion.chats.swipe(
                chat, last, swipes.index(node.id) - swipes.index(last)
            )
        kept = (chat.position(it.id) for it in path_up(node))
        start = next((position + 1 for position in kept if position is not None), 0)
        later = list(chat.transcript().read(islice(range(start, len(chat)), MOST_DISCARDED + 1)))
        # What the user added in the window is not the client's to discard.
        if len(later) > MOST_DISCARDED or any(
            it.role == "user" and not it.fingerprint for it in later
        ):
            return False
        if is_again and later and later[0].role == "user":
            return False
        if is_known or chat.id in self._companion.replies.live:
            return is_known
        is_fresh = is_again and bool(later) and now() - later[0].at < SECOND_THOUGHTS
        return not later or (len(later) == 1 and (is_fresh or later[0].ending in UNFINISHED))

    async def _reword(self, index: Index, chat: Chat, node: Node, line: Line) -> None:
        chats, old = self._companion.chats, chat.find(node.id)
        # What the user changed in the window stays as they left it.
        if old is None or chat.position(old.id) is None or _is_changed(old):
            return
        tags = self._companion.prompter.block_tags if old.role == "assistant" else ()
        unseen = "".join(f"\n<{it.tag}>{it.body}</{it.tag}>" for it in blocks_in(old.text, tags))
        await chats.edit(chat, old.id, line.text.strip() + unseen)
        await chats.put(chat, replace(chat.find(old.id) or old, fingerprint=line.fingerprint))
        index.reword(node, line.fingerprint)

    async def _begin(
        self, scope: Scope, shared: list[Message], lines: Sequence[Line]
    ) -> tuple[Chat, str]:
        """A new chat. The `shared` messages keep their ids, and so are remembered only once."""
        earlier = [await self._message(scope, it) for it in lines[:-1] if not it.is_blank]
        for at, message in enumerate(earlier):
            before = earlier[at - 1 : at] if at else shared[-1:]
            earlier[at] = replace(message, parent=before[0].id if before else None)
        said = [*shared, *earlier]
        title = next((title_from(it) for it in said if it.role == "user"), "")
        info = ChatInfo(format=FORMAT, scope=scope, created=now(), title=title)
        chat = await self._companion.chats.create(
            PREFIX + new_id(), info, [Swipes((it,)) for it in said]
        )
        return chat, await self._add(chat, chat.tip, lines[-1:])

    async def _add(self, chat: Chat, parent: str | None, lines: Sequence[Line]) -> str:
        """Put `lines` after a message, in place of what follows it. Returns the last id."""
        companion = self._companion
        for line in (it for it in lines if not it.is_blank):
            message = replace(await self._message(chat.info.scope, line), parent=parent)
            above = chat.position(parent or "")
            position = len(chat) if above is None else above + 1
            if line is lines[-1]:
                stage = await companion.staging.stage(chat, position)
                arrival = await asyncio.to_thread(typed, stage, message)
                await companion.globals.change(stage.scene.globals, arrival.globals)
                message = arrival.message
            await companion.chats.put(chat, await overheard(chat, position, message))
            if not chat.info.title:
                await companion.chats.rename(chat, title_from(message))
            parent = message.id
        return parent or ""

    async def _message(self, scope: Scope, line: Line) -> Message:
        companion = self._companion
        speaker = (
            companion.personas.with_character(scope.character)
            if line.role == "user"
            else companion.characters[scope.character]
        )
        return Message(
            id=new_id(),
            role=line.role,
            speaker=speaker.name,
            at=now(),
            text=line.text.strip(),
            fingerprint=line.fingerprint,
            off_record=companion.chats.is_off_record(),
            attachments=await self._pictures(scope.character, line),
        )

    async def _pictures(self, character: str, line: Line) -> tuple[Attachment, ...]:
        add = self._companion.attachments.add_image
        return tuple([await add(character, _("Picture"), image) for image in line.images])


def _ends_in_last_reply(chat: Chat, fit: Fit, lines: Sequence[Line]) -> bool:
    """Whether the client's history ends as the chat does, in a reply that was made here."""
    last = chat.find(fit.node.id) if fit.at == len(lines) - 1 and fit.node.id == chat.tip else None
    return last is not None and last.role == "assistant" and not last.fingerprint


def _is_changed(message: Message) -> bool:
    """Edited or erased in the window, and so no longer to be known by its words."""
    return not message.fingerprint and (message.revision > 0 or message.hidden)


def _path(chat: Chat, node: Node | None) -> list[Message]:
    """From the first message to `node`, without those that the user deleted."""
    deleted, path = set(chat.deleted), list[Message]()
    for each in reversed(list(path_up(node))):
        if each.id not in deleted and (message := chat.find(each.id)):
            path.append(replace(message, parent=path[-1].id if path else None))
    return path
