"""Archiving: keeps the tables short without being asked."""

from collections.abc import Awaitable, Callable

from nagori.domain.chat import Message
from nagori.domain.features import Feature, Turn
from nagori.domain.i18n import N_
from nagori.memory.options import CATCH_UP, MEMORY, MOST_EVENTS


class Archiving(Feature):
    id = "archiving"
    title = N_("Automatic archiving")
    help = N_("Moves older rows from the tables to the hot and warm layers.")
    needs = (MEMORY,)
    settings = (MOST_EVENTS, CATCH_UP)

    def __init__(self, tend: Callable[[Turn, Message], Awaitable[None]]) -> None:
        self._tend = tend

    async def after_reply(self, turn: Turn, reply: Message) -> None:
        await self._tend(turn, reply)
