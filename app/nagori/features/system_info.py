"""System info: tells the model the date, the time and how long the user was away."""

from collections.abc import Sequence
from datetime import timedelta

from nagori.domain.features import Feature, Room, Turn
from nagori.domain.i18n import N_
from nagori.domain.pieces import Piece
from nagori.prompt.clock import spell_date, spell_weekday

WORTH_MENTIONING = timedelta(minutes=30)

_UNITS = (
    ("year", timedelta(days=365)),
    ("month", timedelta(days=30)),
    ("day", timedelta(days=1)),
    ("hour", timedelta(hours=1)),
    ("minute", timedelta(minutes=1)),
)


class SystemInfo(Feature):
    id = "system-info"
    title = N_("Date and time")
    help = N_("Tells the character the date, the time and how long you were away.")
    leaves_no_trace = True

    async def notes(self, turn: Turn, room: Room) -> Sequence[Piece]:
        now = turn.now
        text = f"It is {spell_weekday(now)}, {spell_date(now)}, {now:%H:%M}."
        if turn.last_seen and (away := now - turn.last_seen) >= WORTH_MENTIONING:
            text += f" {turn.persona.name} last wrote to you {_spelled(away)} ago."
        return [Piece(text=text, origin=self.id, segment="below", order=10)]


def _spelled(span: timedelta) -> str:
    """In the largest unit that it holds twice, since "1 month" could hide 29 more days."""
    name, unit = next((name, unit) for name, unit in _UNITS if span >= 2 * unit)
    return f"{span // unit} {name}s"
