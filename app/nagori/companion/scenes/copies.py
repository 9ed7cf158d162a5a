"""Each member's own copy of a scene's chats, which is all that its prompts and memory see."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nagori.companion.chats import copy_id
from nagori.companion.events import ChatChanged
from nagori.domain.actors import with_actors_named
from nagori.domain.chat import ChatInfo, Message, Scope
from nagori.domain.cues import without_cues
from nagori.domain.errors import NagoriError
from nagori.domain.tags import split_thoughts, without_tags
from nagori.store.cache import read_cached, write_cached
from nagori.store.characters import attachment_path, share_attachment
from nagori.store.chat import Chat
from nagori.store.files import FORMAT
from nagori.store.mirror import Mirror, withdraw

if TYPE_CHECKING:
    from nagori.companion.companion import Companion


def as_witnessed(message: Message, member: str, tags: Sequence[str]) -> Message | None:
    """Another's line is neither the user's nor the member's own, so it teaches and runs nothing."""
    if member not in message.witnesses:
        return None
    # The scene's chat counts what was spent.
    told = replace(message, usage=None, extra={})
    if message.actor == member:
        return told
    state = message.state and message.state.as_heard()
    if message.role == "user":
        return replace(told, state=state)
    aloud = without_tags(without_cues(split_thoughts(message.text)[1]), tags)
    public = ("id", "parent", "speaker", "at", "revision", "hidden", "off_record", "echoed")
    kept = {name: getattr(message, name) for name in (*public, "actor", "witnesses")}
    return Message(role="system", text=with_actors_named(aloud).strip(), state=state, **kept)


@dataclass
class Copies:
    companion: "Companion"
    _mirrors: dict[str, Mirror] = field(default_factory=dict)
    _marks: dict[str, dict[str, str]] = field(default_factory=dict)
    """By scene and chat, how each stood when its copies were last brought up to date."""
    _writing: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def of(self, chat_id: str, member: str) -> Chat | None:
        if not self.companion.characters.get(member):
            return None
        shelf, id = await self.companion.library.shelf(member), copy_id(chat_id, member)
        return await shelf.open(id) if id in shelf.summaries else None

    async def follow(self, chat: Chat, speaker: str = "") -> None:
        """Bring every copy up to date. `speaker` gets one even if it has witnessed nothing."""
        async with self._writing:
            if not chat.path.exists():
                return
            await chat.refresh()
            mark, faults = self._mark(chat.character, chat.stamp), []
            for member in self._members(chat.character):
                try:
                    await self._reflect(chat, member, is_needed=member == speaker)
                except NagoriError as error:
                    # One member's damaged log must not keep the others from hearing.
                    if member == speaker:
                        raise
                    faults.append(error)
            for fault in faults:
                self.companion.staging.tell(str(fault))
            await self._note(chat.character, chat.id, "" if faults else mark)

    async def withdraw(self, scene: str, chat_id: str) -> None:
        """For a chat that goes to the trash: what it taught ceases to count, until it is back."""
        async with self._writing:
            await self._note(scene, chat_id, "")
            for member in self._members(scene):
                if (copy := await self.of(chat_id, member)) is not None:
                    await withdraw(copy)
                    await self._announce(copy)

    async def catch_up(self) -> None:
        """Follow what a crash, an edit by hand or a member's time in the trash left behind."""
        for scene in self.companion.characters.scenes:
            shelf, marks = await self.companion.library.shelf(scene.id), self._marks_of(scene.id)
            for summary in list(shelf.summaries.values()):
                if marks.get(summary.id) != self._mark(scene.id, summary.stamp):
                    await self.follow(await shelf.open(summary.id))

    async def withdraw_orphans(self, member: str) -> None:
        """Of the chats and scenes that were deleted while this member was in the trash."""
        companion = self.companion
        shelf = await companion.library.shelf(member)
        for it in list(shelf.summaries.values()):
            is_copy = it.scene and it.id == copy_id(it.copy_of, member)
            if is_copy and not (companion.home.chats(it.scene) / f"{it.copy_of}.jsonl").exists():
                await withdraw(copy := await shelf.open(it.id))
                await self._announce(copy)

    def _members(self, scene: str) -> list[str]:
        characters = self.companion.characters
        return list(filter(characters.get, characters.cast_of(scene).ever))

    async def _reflect(self, chat: Chat, member: str, *, is_needed: bool) -> None:
        companion, copy = self.companion, await self.of(chat.id, member)
        if copy is None and not (is_needed or await _has_witnessed(chat, member)):
            return
        if copy is None:
            shelf = await companion.library.shelf(member)
            copy = await shelf.create(copy_id(chat.id, member), _info_for(chat, member), [])
        if (universe := chat.info.scope.universe) != copy.info.scope.universe:
            await companion.crossings.move(copy, universe)
        if (copy.info.extra, copy.info.persona) != (chat.info.extra, chat.info.persona):
            await copy.describe(extra=chat.info.extra, persona=chat.info.persona)
        telling = partial(self._tell, chat.character, member, companion.prompter.block_tags)
        mirror = self._mirrors.setdefault(copy.id, Mirror())
        if await mirror.reflect(chat, copy, telling, self._note_company):
            await self._announce(copy)

    async def _note_company(self, messages: list[Message]) -> None:
        for witnesses in dict.fromkeys(it.witnesses for it in messages if it.witnesses):
            await self.companion.privacy.note_company(witnesses)

    def _tell(self, scene: str, member: str, tags: list[str], message: Message) -> Message | None:
        """Blocks, since a prompt looks for attachments among its own character's assets."""
        told, home = as_witnessed(message, member, tags), self.companion.home
        for attachment in told.attachments if told else ():
            if attachment_path(home, scene, attachment).exists():
                share_attachment(home, scene, member, attachment)
        return told

    async def _announce(self, copy: Chat) -> None:
        (await self.companion.library.shelf(copy.character)).note(copy)
        self.companion.events.emit(ChatChanged(copy.character, copy.id))

    def _mark(self, scene: str, stamp: str) -> str:
        return " ".join([stamp, *sorted(self._members(scene))])

    def _marks_path(self, scene: str) -> Path:
        return self.companion.home.cache / "scenes" / scene

    def _marks_of(self, scene: str) -> dict[str, str]:
        if scene not in self._marks:
            self._marks[scene] = read_cached(self._marks_path(scene), dict[str, str]) or {}
        return self._marks[scene]

    async def _note(self, scene: str, chat_id: str, mark: str) -> None:
        if (marks := self._marks_of(scene)).get(chat_id) != mark:
            marks[chat_id] = mark
            await asyncio.to_thread(write_cached, self._marks_path(scene), dict(marks))


async def _has_witnessed(chat: Chat, member: str) -> bool:
    messages = chat.written_after("")
    return await asyncio.to_thread(lambda: any(member in it.witnesses for it in messages))


def _info_for(chat: Chat, member: str) -> ChatInfo:
    """It has no title, which could tell of what the member missed."""
    return ChatInfo(
        format=FORMAT,
        scope=Scope(member, chat.info.scope.universe),
        created=chat.info.created,
        archived=True,
        copy_of=chat.id,
        scene=chat.character,
        extra=chat.info.extra,
    )
