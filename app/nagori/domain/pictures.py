"""Pictures that are made for a message, and how their prompts are put together."""

import re
from typing import Literal

from msgspec import Struct

from nagori.domain.chat import ChatInfo, Zoned

Kind = Literal["selfie", "picture"]
Shape = Literal["square", "tall", "wide"]

LONGEST_SCENE = 4000
LONGEST_OWN_SCENE = 600
"""For one that a model wrote. With a look, it still fits the strictest service."""

_MARKUP = re.compile(r"<[^<>]{0,200}>|[<>*]")


class Look(Struct, frozen=True):
    """What stays the same in a character's pictures."""

    appearance: str = ""
    """For selfies only."""
    style: str = ""


class Order(Struct, frozen=True, kw_only=True):
    """A picture that someone asked for."""

    kind: Kind
    scene: str
    shape: Shape
    is_unasked: bool = False
    """The character sent it by itself."""


class Picture(Struct, frozen=True, kw_only=True):
    id: str
    at: Zoned
    chat: str
    message: str
    """Each swipe has an id of its own, and a branch shares those before it."""
    is_on_greeting: bool = False
    sender: str
    """The id of the character whose look it has."""
    order: Order
    prompt: str
    """All that the service was sent."""
    model: str = ""
    file: str
    width: int
    height: int

    def shows_in(self, chat: str, info: ChatInfo) -> bool:
        """A greeting has one id in all chats, and must not bring its pictures into each."""
        return not self.is_on_greeting or self.chat in (chat, info.branched_from)


def prompt_for(order: Order, look: Look) -> str:
    """Stable Diffusion weighs the first words most, so the look goes before the scene."""
    subject = ("a selfie", look.appearance) if order.kind == "selfie" else ()
    parts = (part.strip().rstrip(",.，。") for part in (*subject, order.scene, look.style))
    return ", ".join(filter(None, parts))


def as_scene(text: str) -> str:
    """A model's words as a scene. In the WebUI, `<lora:…>` would load a file by name."""
    return " ".join(_MARKUP.sub(" ", text[: 10 * LONGEST_OWN_SCENE]).split())[:LONGEST_OWN_SCENE]
