"""The bots, and what the owner has set for each."""

from typing import Annotated

from msgspec import Meta, Struct

from nagori.domain.chat import MAIN_UNIVERSE
from nagori.domain.i18n import N_
from nagori.domain.settings import Setting

PLATFORMS = {"discord": "Discord", "telegram": "Telegram"}

RUNNING = {
    "discord": Setting("bots.discord", N_("The Discord bot"), False),
    "telegram": Setting("bots.telegram", N_("The Telegram bot"), False),
}
"""Whether each starts with Nagori."""

DEEPEST, MOST_REPLIES = 500, 100_000


class Channel(Struct, frozen=True):
    name: str = ""
    my_memory: bool = False
    """What the owner says to the bot here is answered from the owner's memory."""


class BotSetup(Struct, frozen=True, kw_only=True):
    owner: str = ""
    """The owner's id on the platform."""
    character: str = ""
    universe: str = MAIN_UNIVERSE
    """Of the owner's messages. Everyone else's are in the main one."""
    depth: Annotated[int, Meta(ge=1, le=DEEPEST)] = 30
    channels: dict[str, Channel] = {}
    """The allowed ones, by id."""
    strangers: bool = False
    """Others may send direct messages."""
    hourly: Annotated[int, Meta(ge=1, le=MOST_REPLIES)] = 20
    """Replies to any one other person."""
    daily: Annotated[int, Meta(ge=1, le=MOST_REPLIES)] = 300
    """Replies to all others together."""
    proxy: str = ""


def token_name(platform: str) -> str:
    """In the key store."""
    return f"bot/{platform}"
