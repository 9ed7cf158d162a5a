"""Facts: has them found after replies, and has a new user's character ask for the first ones."""

from collections.abc import Awaitable, Callable

from nagori.domain.chat import Message
from nagori.domain.features import Feature, Turn
from nagori.memory.facts.options import AUTOMATIC, INTERVAL, MOST_AT_ONCE, MOST_KEPT
from nagori.memory.options import MEMORY


class FactFinding(Feature):
    id, title, help, switch = "facts", AUTOMATIC.title, AUTOMATIC.help, AUTOMATIC
    needs = (MEMORY,)
    settings = (INTERVAL, MOST_AT_ONCE, MOST_KEPT)

    def __init__(self, follow: Callable[[Turn], Awaitable[None]]) -> None:
        self._follow = follow

    async def after_reply(self, turn: Turn, reply: Message) -> None:
        await self._follow(turn)
