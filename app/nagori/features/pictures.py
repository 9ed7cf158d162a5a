"""Pictures: tells the character which it has sent, and lets it send one by itself."""

import re
from collections.abc import Callable, Sequence
from typing import Protocol

from nagori.domain.chat import Message
from nagori.domain.features import Feature, Room, Turn
from nagori.domain.i18n import N_
from nagori.domain.pictures import Kind, Order, Picture, Shape, as_scene
from nagori.domain.pieces import Piece
from nagori.domain.tags import blocks_in, split_thoughts
from nagori.prompt.tokens import estimate_tokens

MOST_TOLD = 5
TOLD_CHARACTERS = 200

_KINDS: dict[str, Kind] = {"sendSelfie": "selfie", "sendPhoto": "picture"}
"""`<picture>` is HTML, and cards have their own uses for `<photo>`."""
_OFFER = (
    "You can send a picture. For one of yourself, end your reply with "
    "<sendSelfie>{looks}place, pose, expression</sendSelfie>. For anything else, end it with "
    "<sendPhoto>what it shows</sendPhoto>. Write inside the tag in English. Send one only when "
    "you are asked, or when the moment calls for it. Most replies have none."
)
_REMINDER = "The user asks for a picture. End your reply with <{tag}>what it shows</{tag}>."
_ASKS = re.compile(
    r"\b(?:send|show|take|see|draw)\b.{0,30}\b(?:selfie|photo|picture|pic)\b"
    r"|(?:发|發|传|傳|拍|来|來|看|要).{0,12}(?:自拍|照片|图片|圖片)|(?:自撮り|写真).{0,6}(?:送|見せ|撮っ)",
    re.IGNORECASE,
)
_OF_ITSELF = re.compile(r"selfie|of you(?:rself)?\b|自拍|你的照片|自撮り", re.IGNORECASE)
_SPENT = "You cannot send any more pictures today."


class Sender(Protocol):
    @property
    def has_some_left(self) -> bool: ...

    def can_show(self, turn: Turn) -> bool: ...

    async def has_look(self, turn: Turn) -> bool: ...

    async def send(self, turn: Turn, reply: Message, order: Order) -> None: ...

    async def seen(self, turn: Turn) -> Sequence[tuple[int, Picture]]: ...


class KnowsPictures(Feature):
    id = "pictures"
    title = N_("Knows its pictures")
    help = N_("Tells the character which pictures the chat has, by their prompts.")

    def __init__(self, sender: Callable[[], Sender]) -> None:
        self._sender = sender

    async def notes(self, turn: Turn, room: Room) -> Sequence[Piece]:
        seen = [
            (at, picture)
            for at, picture in await self._sender().seen(turn)
            if at >= room.first_visible and at not in room.unseen
        ][-MOST_TOLD:]
        messages = turn.history.read(at for at, _picture in seen)
        lines = [
            _line(turn, at, picture, message)
            for (at, picture), message in zip(seen, messages, strict=True)
            if not message.hidden
        ]
        while lines:
            text = "\n".join(["Pictures in this chat, which the user has seen:", *lines])
            if estimate_tokens(text) <= room.tokens:
                return [Piece(text=text, origin=self.id, segment="below", order=60)]
            del lines[0]
        return ()


def _line(turn: Turn, position: int, picture: Picture, message: Message) -> str:
    is_own = picture.sender == turn.character.id and message.role == "assistant"
    who = "You" if is_own else message.speaker
    verb = "sent" if message.role == "assistant" or message.actor else "asked for"
    ago = turn.length - position
    when = "just now" if ago <= 2 else f"{ago} messages ago"
    scene = as_scene(picture.order.scene)[:TOLD_CHARACTERS]
    return f"- {who} {verb} a {picture.order.kind} {when}" + f": {scene}" * bool(scene)


class SendsPictures(Feature):
    id = "selfies"
    title = N_("Sends pictures by itself")
    help = N_("The character may send a picture or a selfie with a reply, up to a cap each day.")
    on_by_default = False
    tags = tuple(_KINDS)

    def __init__(self, sender: Callable[[], Sender]) -> None:
        self._sender = sender

    async def pieces(self, turn: Turn) -> Sequence[Piece]:
        turn.shared[self.id] = turn.mode == "chat" and self._sender().can_show(turn)
        if not turn.shared[self.id]:
            return ()
        looks = "" if await self._sender().has_look(turn) else "your hair, eyes and clothes, "
        text = _OFFER.format(looks=looks) if self._sender().has_some_left else _SPENT
        return [Piece(text=text, origin=self.id, segment="above", order=72)]

    async def notes(self, turn: Turn, room: Room) -> Sequence[Piece]:
        """A small model has forgotten the offer by the end of its prompt."""
        if turn.shared.get(self.id) and self._sender().has_some_left and (asked := _asked(turn)):
            text = _REMINDER.format(tag="sendSelfie" if asked.kind == "selfie" else "sendPhoto")
            if estimate_tokens(text) <= room.tokens:
                return [Piece(text=text, origin=self.id, segment="below", order=190)]
        return ()

    async def after_reply(self, turn: Turn, reply: Message) -> None:
        if turn.shared.get(self.id) and (order := order_in(reply) or _asked(turn)):
            await self._sender().send(turn, reply, order)


def _asked(turn: Turn) -> Order | None:
    """What the user seems to have asked a small model for. A large one speaks for itself."""
    for message in turn.latest(1) if turn.compact else ():
        if message.role == "user" and _ASKS.search(words := as_scene(message.text)):
            if _OF_ITSELF.search(words):
                return Order(kind="selfie", scene="", shape="tall")
            return Order(kind="picture", scene=words, shape="wide")
    return None


def order_in(reply: Message) -> Order | None:
    """The first only. Small models forget to close a tag, which counts if the reply is whole."""
    for block in blocks_in(split_thoughts(reply.text)[1], _KINDS):
        kind, scene = _KINDS[block.tag], as_scene(block.body)
        if (block.is_closed or reply.ending == "stop") and (scene or kind == "selfie"):
            shape: Shape = "tall" if kind == "selfie" else "wide"
            return Order(kind=kind, scene=scene, shape=shape, is_unasked=True)
    return None
