"""Facts: has them found after replies, and has a new user's character ask for the first ones."""

from collections.abc import Awaitable, Callable, Sequence

from nagori.domain.chat import Message
from nagori.domain.features import Feature, Room, Turn
from nagori.domain.i18n import N_
from nagori.domain.pieces import Piece
from nagori.domain.settings import Setting
from nagori.memory.facts.options import AUTOMATIC, INTERVAL, MOST_AT_ONCE, MOST_KEPT
from nagori.memory.options import MEMORY

QUESTION_TOKENS = 60

GETTING_ACQUAINTED = Setting(
    "features.acquaintance",
    N_("Get to know me"),
    True,
    N_("At first, the character asks about you, one question at a time. Imported cards never do."),
)


class FactFinding(Feature):
    id, title, help, switch = "facts", AUTOMATIC.title, AUTOMATIC.help, AUTOMATIC
    needs = (MEMORY,)
    settings = (INTERVAL, MOST_AT_ONCE, MOST_KEPT)

    def __init__(self, follow: Callable[[Turn], Awaitable[None]]) -> None:
        self._follow = follow

    async def after_reply(self, turn: Turn, reply: Message) -> None:
        await self._follow(turn)


class Acquaintance(Feature):
    id, switch = "acquaintance", GETTING_ACQUAINTED
    title, help = GETTING_ACQUAINTED.title, GETTING_ACQUAINTED.help
    needs = (MEMORY,)

    def __init__(self, next_topic: Callable[[Turn], Awaitable[str]]) -> None:
        self._next_topic = next_topic

    async def notes(self, turn: Turn, room: Room) -> Sequence[Piece]:
        if room.tokens < QUESTION_TOKENS or not (topic := await self._next_topic(turn)):
            return ()
        text = (
            f"You are still getting to know {turn.persona.name}. Answer them first. Then, if the "
            f"moment suits, ask one light question, and only one: {topic}."
        )
        return [Piece(text=text, origin=self.id, segment="below", order=200)]
