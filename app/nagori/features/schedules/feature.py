"""The features that let a reply make jobs, and that tell the model why it is speaking first."""

from collections.abc import Callable, Sequence
from typing import Protocol

from nagori.domain.chat import Message, Occasion
from nagori.domain.features import Feature, Room, Tool, Turn
from nagori.domain.i18n import N_, _
from nagori.domain.pieces import Piece
from nagori.features.schedules.asking import (
    expects_a_job,
    is_about_scheduling,
    is_managing,
    is_plain_request,
)

TAG = "scheduleTask"
LOOK_BACK = 3
"""Messages, so that an answer to "At what time?" still has the tools."""

_BY_TOOL = "To remind {user} later, or to do something later, call schedule_job. Words set nothing."
_BY_TAG = (
    "To remind {user} later, end your reply with: "
    '<scheduleTask>{{"text": "what to remind of", "when": "the time, in their words"}}'
    "</scheduleTask>"
)


class Clerk(Protocol):
    @property
    def tools(self) -> Sequence[Tool]: ...

    async def obey_tag(self, turn: Turn, reply: Message, body: str) -> None: ...

    async def make_up_for(self, turn: Turn, reply: Message, request: str) -> None:
        """The user asked for a reminder, and the model may only have promised it."""

    async def briefing(self, turn: Turn, occasion: Occasion) -> str: ...


def _asked(turn: Turn) -> list[str]:
    """The user's latest words, if they are about scheduling. A job never gets to make another."""
    if turn.occasion or turn.glance or turn.duty.delegate:
        return []
    said = [message.text for message in turn.latest(LOOK_BACK) if message.role == "user"]
    return said if any(map(is_about_scheduling, said)) else []


def _has_tools(turn: Turn, asked: Sequence[str]) -> bool:
    """A small model does better with one example of a tag."""
    return bool(asked) and (not turn.compact or is_managing(asked[-1]))


class Scheduling(Feature):
    id, title = "schedules", N_("Reminders by asking")
    help = N_("Lets the character schedule, list and cancel reminders and tasks when you ask.")
    tags = (TAG,)

    def __init__(self, clerk: Callable[[], Clerk]) -> None:
        self._clerk = clerk

    async def offered(self, turn: Turn) -> Sequence[Tool]:
        return self._clerk().tools if _has_tools(turn, _asked(turn)) else ()

    async def notes(self, turn: Turn, room: Room) -> Sequence[Piece]:
        if not (asked := _asked(turn)):
            return ()
        text = (_BY_TOOL if _has_tools(turn, asked) else _BY_TAG).format(user=turn.persona.name)
        return [Piece(text=text, origin=self.id, segment="below", order=20)]

    async def on_tag(self, turn: Turn, reply: Message, tag: str, body: str) -> None:
        begun = turn.history.read([turn.length] * turn.is_continuing)
        if not (turn.occasion or any(body in message.text for message in begun)):
            await self._clerk().obey_tag(turn, reply, body)

    async def after_reply(self, turn: Turn, reply: Message) -> None:
        if turn.occasion or turn.is_continuing:
            return
        for message in turn.latest(1):
            if message.role == "user" and (
                is_plain_request(message.text) or expects_a_job(message.text)
            ):
                await self._clerk().make_up_for(turn, reply, message.text)


class Occasions(Feature):
    """Its piece stands in for the user's message, and is stored in no chat."""

    id, title = "occasion", N_("Schedules")

    def __init__(self, clerk: Callable[[], Clerk]) -> None:
        self._clerk = clerk

    async def pieces(self, turn: Turn) -> Sequence[Piece]:
        if not turn.occasion or turn.duty.delegate:
            return ()
        text = await self._clerk().briefing(turn, turn.occasion)
        label = _(self.title)
        return [
            Piece(text=text, origin=self.id, label=label, segment="after", role="user", order=999)
        ]
