"""The pictures that a character sends by itself, within the day's cap, and those it knows of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nagori.companion.pictures.options import A_DAY, TALLY
from nagori.companion.pictures.pictures import Easel
from nagori.domain.chat import Message, now
from nagori.domain.errors import NagoriError
from nagori.domain.features import Turn
from nagori.domain.i18n import _
from nagori.domain.pictures import Order, Picture
from nagori.store.chat import Chat

if TYPE_CHECKING:
    from nagori.companion.companion import Companion


@dataclass
class Sending:
    companion: "Companion"

    @property
    def sent_today(self) -> int:
        day, _space, count = self.companion.preferences.get(TALLY).partition(" ")
        return int(count[:9]) if day == f"{now():%F}" and count.isdecimal() else 0

    @property
    def has_some_left(self) -> bool:
        return self.sent_today < self.companion.preferences.get(A_DAY)

    def can_show(self, turn: Turn) -> bool:
        """Only the window shows pictures, so one for a bot would be paid for and never seen."""
        pictures = self.companion.pictures
        if not pictures.is_set_up or turn.chat in self.companion.prompter.venues:
            return False
        try:
            pictures.studio.check({turn.character.id})
        except NagoriError:
            return False
        return True

    async def has_look(self, turn: Turn) -> bool:
        return bool((await self.companion.pictures.look(turn.character.id)).appearance)

    async def send(self, turn: Turn, reply: Message, order: Order) -> None:
        pictures = self.companion.pictures
        _known, chat = await self._chats(turn)
        await pictures.album(chat.character)
        begun = [it.order for it in pictures.easels if it.message.id == reply.id]
        if order in (*begun, *(it.order for it in pictures.under(chat, reply.id))):
            return
        if not order.is_unasked:
            held = _("The reply came without a picture. You can have one drawn.")
        elif turn.is_wary:
            held = _("It waits for you, since more than your words led to this reply.")
        elif not self.has_some_left:
            held = _("It waits for you, since the day's pictures have all been sent.")
        else:
            pictures.order(chat, reply, order)
            # Counted when asked for: one that fails or is cancelled may still have been paid for.
            self.companion.preferences.set(TALLY, f"{now():%F} {self.sent_today + 1}")
            return
        pictures.put_up(Easel(chat, reply, order, error=NagoriError(held)))

    async def seen(self, turn: Turn) -> Sequence[tuple[int, Picture]]:
        """The pictures of the messages before the reply, each after its message's position."""
        known, chat = await self._chats(turn)
        album = await self.companion.pictures.album(chat.character)
        placed = ((known.position(message), message) for message in album.messages)
        kept = sorted((at, id) for at, id in placed if at is not None and at < turn.length)
        return [(at, it) for at, id in kept for it in self.companion.pictures.under(chat, id)]

    async def _chats(self, turn: Turn) -> tuple[Chat, Chat]:
        """As the character knows it, and as it is shown. They differ in a group scene."""
        known = await self.companion.library.open(turn.scope.character, turn.chat)
        return known, await self.companion.scenes.shown_chat(known) if known.info.scene else known
