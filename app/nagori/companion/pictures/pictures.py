"""Pictures under way, and those that are kept. Light to import, since every chat asks."""

import asyncio
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nagori.companion.chats import Undo
from nagori.companion.events import CharactersChanged
from nagori.companion.jobs import explained
from nagori.companion.pictures import options
from nagori.domain.chat import Message, new_id, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.pictures import LONGEST_SCENE, Look, Order, Picture, prompt_for
from nagori.domain.progress import Progress, to_the_end
from nagori.store.chat import Chat
from nagori.store.pictures import RECORD, Album, Developed, read_look, read_picture, write_look

if TYPE_CHECKING:
    from nagori.companion.companion import Companion
    from nagori.companion.pictures.studio import Studio

MOST_WAITING = 8


@dataclass(frozen=True)
class PicturesChanged:
    character: str


@dataclass(frozen=True)
class EaselMoved:
    """Only its progress."""


@dataclass(eq=False)
class Easel:
    """A picture that is being made, or that could not be."""

    chat: Chat
    message: Message
    order: Order
    task: "asyncio.Task[Any] | None" = None
    is_waiting: bool = True
    done: float = 0
    """From 0 to 1, where the service tells."""
    error: NagoriError | None = None

    @property
    def sender(self) -> str:
        return sender_of(self.chat, self.message)

    @property
    def whose(self) -> set[str]:
        return {self.chat.character, self.sender, *self.message.witnesses}


def sender_of(chat: Chat, message: Message) -> str:
    """Whose look a picture has. In a group scene that is the speaker."""
    return message.actor or chat.character


class Pictures:
    def __init__(self, companion: "Companion") -> None:
        self._companion = companion
        self.easels: list[Easel] = []
        self._albums: dict[str, Album] = {}
        self._opening, self._painting = asyncio.Lock(), asyncio.Lock()
        companion.events.on(CharactersChanged, lambda _event: self._forget_deleted())

    @cached_property
    def studio(self) -> "Studio":
        from nagori.companion.pictures.studio import Studio

        return Studio(self._companion)

    @property
    def is_set_up(self) -> bool:
        return bool(self._companion.preferences.get(options.URL).strip())

    async def album(self, character: str) -> Album:
        async with self._opening:
            if character not in self._albums:
                album = Album(self._companion.home, character)
                for fault in (await asyncio.to_thread(album.read))[:1]:
                    self._companion.events.fault(fault)
                self._albums[character] = album
        return self._albums[character]

    def album_at_hand(self, character: str) -> Album | None:
        return self._albums.get(character)

    async def look(self, character: str) -> Look:
        return await asyncio.to_thread(read_look, self._companion.home, character)

    async def keep_look(self, character: str, look: Look) -> None:
        await asyncio.to_thread(write_look, self._companion.home, character, look)

    def _check(self, easel: Easel) -> None:
        order = easel.order
        easel.chat.require_kept()
        if not self.is_set_up:
            raise NagoriError(_("No picture service is set up."))
        if not order.scene.strip() and order.kind == "picture":
            raise NagoriError(_("Say what the picture shows."))
        if len(order.scene) > LONGEST_SCENE:
            message = _("A picture's prompt can hold at most {count} characters.")
            raise NagoriError(message.format(count=f"{LONGEST_SCENE:,}"))
        if sum(not it.error for it in self.easels) >= MOST_WAITING:
            raise NagoriError(_("Too many pictures are waiting. Let some finish first."))
        self.studio.check(easel.whose)

    def order(self, chat: Chat, message: Message, order: Order) -> Easel:
        """Start a picture for a message. It is made in the background, one at a time."""
        self._check(easel := Easel(chat, message, order))
        easel.task = self._companion.jobs.spawn(self._make(easel))
        # A task that is cancelled before it starts runs none of its own code.
        easel.task.add_done_callback(lambda _task: None if easel.error else self._take_down(easel))
        self.put_up(easel)
        return easel

    def put_up(self, easel: Easel) -> None:
        self.easels.append(easel)
        self._changed(easel.chat.character)

    def try_again(self, easel: Easel) -> None:
        if easel in self.easels:
            self.order(easel.chat, easel.message, easel.order)
            self._take_down(easel)

    def cancel(self, easel: Easel) -> None:
        if easel.task and easel in self.easels:
            easel.task.cancel()
        self._take_down(easel)

    async def cancel_all(self) -> None:
        tasks = [it.task for it in self.easels if it.task]
        for easel in tuple(self.easels):
            self.cancel(easel)
        if tasks:
            await asyncio.wait(tasks)

    async def _make(self, easel: Easel) -> None:
        try:
            async with self._painting:
                with self._companion.jobs.watched() as report:

                    def moved(done: float) -> None:
                        easel.is_waiting, easel.done = False, done
                        report(Progress(_("Making a picture"), int(done * 100), 100 * bool(done)))
                        self._companion.events.emit(EaselMoved())

                    moved(0)
                    prompt = prompt_for(easel.order, await self.look(easel.sender))
                    model = self.studio.service.model
                    made = await self.studio.paint(prompt, easel.order.shape, easel.whose, moved)
                # It has been paid for.
                await to_the_end(self._keep(easel, prompt, model, made))
        except Exception as error:
            easel.error = explained(error)
            self._changed(easel.chat.character)

    async def _keep(self, easel: Easel, prompt: str, model: str, made: Developed) -> None:
        chat, message, at = easel.chat, easel.message, now()
        picture = Picture(
            id=f"{at:%Y-%m-%d}-{new_id()[:8]}",
            at=at,
            chat=chat.id,
            message=message.id,
            is_on_greeting=message.parent is None and message.role == "assistant",
            sender=easel.sender,
            order=easel.order,
            prompt=prompt,
            model=model,
            file=f"picture.{made.suffix}",
            width=made.width,
            height=made.height,
        )
        album = await self.album(chat.character)
        await asyncio.to_thread(album.write, picture, made)
        album.hold(picture)
        self._take_down(easel)
        self._changed(chat.character)

    def under(self, chat: Chat, message: str) -> list[Picture]:
        """Of a message, once the character's album is at hand."""
        album = self.album_at_hand(chat.character)
        return [it for it in album.of(message) if it.shows_in(chat.id, chat.info)] if album else []

    async def throw_away(self, album: Album, picture: Picture) -> Undo:
        trashed = await asyncio.to_thread(self._companion.home.throw_away, album.folder(picture))
        album.drop(picture)
        self._changed(album.character)
        return partial(self.take_back, album.character, trashed)

    async def take_back(self, character: str, trashed: Path) -> None:
        if not self._companion.characters.get(character):
            raise NagoriError(_("Restore its character first."))
        album = await self.album(character)
        picture = await asyncio.to_thread(read_picture, trashed / RECORD)
        await asyncio.to_thread(self._companion.home.take_back, trashed)
        album.hold(picture)
        self._changed(character)

    def _take_down(self, easel: Easel) -> None:
        if easel in self.easels:
            self.easels.remove(easel)
            self._changed(easel.chat.character)

    def _forget_deleted(self) -> None:
        """A picture that came later would make the deleted character's folder again."""
        known = self._companion.characters.get
        for easel in [it for it in self.easels if not known(it.chat.character)]:
            self.cancel(easel)
        self._albums = {id: album for id, album in self._albums.items() if known(id)}

    def _changed(self, character: str) -> None:
        self._companion.events.emit(PicturesChanged(character))
