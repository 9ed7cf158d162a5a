"""Making scenes, and giving each reply in one its speaker."""

import asyncio
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nagori.companion.reply import Reply
from nagori.companion.scenes.copies import Copies
from nagori.domain.chat import Message
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.people import Card, Character
from nagori.domain.scenes import MOST_MEMBERS, Cast, Presence, calls_everyone, mentioned
from nagori.store.chat import Chat

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

LOOK_BACK = 100
"""Messages searched for who spoke last."""


class Scenes:
    def __init__(self, companion: "Companion") -> None:
        self._companion, self._characters = companion, companion.characters
        self.copies = Copies(companion)
        self._placing = asyncio.Lock()

    async def save(self, card: Card, cast: Cast, scene_id: str = "") -> Character:
        """The card gives its name, its setting as the scenario, and its opening as the greeting."""
        members = self._characters.each(cast.current)
        if not 0 < len(members) <= MOST_MEMBERS:
            message = _("A group scene needs from 1 to {most} members.")
            raise NagoriError(message.format(most=MOST_MEMBERS))
        name = card.name.strip() or ", ".join(member.name for member in members)
        return await self._characters.save_scene(replace(card, name=name), cast, scene_id)

    async def place(self, scene_id: str, member: str, presence: Presence) -> None:
        """It holds from the next message on."""
        async with self._placing:
            cast = self._characters.cast_of(scene_id).placing(member, presence)
            await self.save(self._characters[scene_id].card, cast, scene_id)

    async def shown_chat(self, chat: Chat) -> Chat:
        """For a member's copy, the scene's own chat; for any other, itself."""
        if not chat.info.scene:
            return chat
        shelf = await self._companion.library.shelf(chat.info.scene)
        if chat.info.copy_of not in shelf.summaries:
            raise NagoriError(_("That chat has been deleted."))
        return await shelf.open(chat.info.copy_of)

    async def known_chats(self, chat: Chat, message: Message) -> list[Chat]:
        """The chats through which a message reaches a memory."""
        if not self._characters[chat.character].is_scene:
            return [chat]
        copies = [await self.copies.of(chat.id, member) for member in message.witnesses]
        return [copy for copy in copies if copy is not None]

    def can_speak(self, chat: Chat) -> list[str]:
        cast = self._characters.cast_of(chat.character)
        return [member.id for member in self._characters.each(cast.speaking)]

    def is_still_heard(self, chat: Chat, message: Message) -> bool:
        """Whether all who heard it are still there."""
        return {*message.witnesses} <= {*self._characters.hearing_in(chat.character)}

    def in_front(self, chat: Chat) -> str:
        """The member who speaks, or spoke last, or else the first. Outside a scene, its own."""
        if not (members := self._characters.each(self._characters.cast_of(chat.character).current)):
            return chat.character
        if live := self._companion.replies.live.get(chat.id):
            return live.message.actor
        ids = [member.id for member in members]
        latest = chat.transcript().read(range(len(chat))[::-1][: LOOK_BACK * chat.exists])
        return next((it.actor for it in latest if it.actor in ids), ids[0])

    def waits(self, chat: Chat) -> bool:
        """Whether a message of the user's gets no reply until they pick a speaker."""
        return self._characters.cast_of(chat.character).order == "pick" or not self.can_speak(chat)

    def picked_in(self, text: str, chat: Chat) -> list[str]:
        """Those whom it calls on, for one who has only their voice to pick with."""
        return self._called(text, chat) or self.can_speak(chat) * calls_everyone(text)

    def speakers(self, chat: Chat) -> list[str]:
        """Who answer the end of the chat, in order. There is at least one."""
        if not (able := self.can_speak(chat)):
            raise NagoriError(_("Nobody here can speak. Unmute a member, or bring one back."))
        latest = list(chat.transcript().read(range(len(chat))[::-1][:LOOK_BACK]))
        asked = "\n".join(it.text for it in [*takewhile(_is_users, latest)][::-1])
        called, order = self._called(asked, chat), self._characters.cast_of(chat.character).order
        if asked and (order == "turn" or (not called and calls_everyone(asked))):
            return list(dict.fromkeys([*called, *able]))
        last = next((it.actor for it in latest if it.actor in able), able[-1])
        return called or [able[(able.index(last) + 1) % len(able)]]

    def after(self, reply: Reply) -> list[str]:
        """Who are still to speak. One whom a reply names may answer, once between the user's."""
        chat, waiting = reply.chat, list(reply.waiting or ())
        if self._characters.cast_of(chat.character).order == "mention":
            latest = chat.transcript().read(range(len(chat))[::-1][:LOOK_BACK])
            spoken = {it.actor for it in takewhile(lambda it: not _is_users(it), latest)}
            called = self._called(self._companion.replies.shown(reply.message), chat)
            waiting += [member for member in called if member not in spoken]
        return [member for member in dict.fromkeys(waiting) if member in self.can_speak(chat)]

    def _called(self, text: str, chat: Chat) -> list[str]:
        # Those who cannot answer count too, or "Ann Lee" would call Ann while she is away.
        members = self._characters.each(self._characters.cast_of(chat.character).current)
        names = {it.id: (it.name, it.card.nickname) for it in members}
        return [member for member in mentioned(text, names) if member in self.can_speak(chat)]

    def given(self, chat: Chat, outline: Message, actor: str, among: Sequence[str] = ()) -> Message:
        """The outline as this member's. With `among`, nobody else comes to hear it."""
        hearing = self._characters.hearing_in(chat.character)
        heard_by = [member for member in hearing if member in (among or hearing)]
        witnesses = tuple(dict.fromkeys([*heard_by, actor]))
        name = self._characters[actor].name
        return replace(outline, speaker=name, actor=actor, witnesses=witnesses)

    async def take_viewpoint(self, reply: Reply) -> None:
        """Have a reply made from its speaker's copy."""
        chat, actor = reply.chat, self._characters[reply.message.actor].id
        await self.copies.follow(chat, actor)
        if (copy := await self.copies.of(chat.id, actor)) is None:
            raise NagoriError(_("That chat has been deleted."))
        later = (copy.position(chat.id_at(at)) for at in range(reply.position, len(chat)))
        reply.viewpoint = copy, next((at for at in later if at is not None), len(copy))


def _is_users(message: Message) -> bool:
    return message.role == "user"
