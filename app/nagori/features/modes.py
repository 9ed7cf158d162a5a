"""Sub-modes, flows, loops and delegation in a turn. A plain chat loads none of their workings."""

from collections.abc import Callable, Sequence
from typing import Protocol

from nagori.domain.features import Feature, Tool, Turn
from nagori.domain.i18n import N_
from nagori.domain.modes import STEERING
from nagori.domain.pieces import Piece
from nagori.domain.settings import Setting

ROUNDS = Setting(
    "loops.rounds",
    N_("Most rounds"),
    50,
    N_("Each round is another request to the model."),
    bounds=(1, 1000),
)
MINUTES = Setting(
    "loops.minutes",
    N_("Most minutes"),
    30,
    N_("Time spent waiting for you does not count."),
    bounds=(1, 1440),
)
TOKENS = Setting(
    "loops.thousand_tokens",
    N_("Most tokens, in thousands"),
    1000,
    N_("Sent and received, by the character and by delegates."),
    bounds=(1, 50_000),
)
CAPS = (ROUNDS, MINUTES, TOKENS)


class Steerer(Protocol):
    def tools(self, turn: Turn) -> Sequence[Tool]: ...
    def pieces(self, turn: Turn) -> Sequence[Piece]: ...


class Delegator(Protocol):
    def tools(self, turn: Turn) -> Sequence[Tool]: ...


class Steering(Feature):
    """It has no switch: the chat's mode is one."""

    id, title = STEERING, N_("Modes")

    def __init__(self, steerer: Callable[[], Steerer]) -> None:
        self._steerer = steerer

    async def offered(self, turn: Turn) -> Sequence[Tool]:
        return () if turn.mode == "chat" else self._steerer().tools(turn)

    async def pieces(self, turn: Turn) -> Sequence[Piece]:
        return () if turn.mode == "chat" else self._steerer().pieces(turn)


class Delegating(Feature):
    id, title = "delegation", N_("Delegate tasks")
    help = N_("In code and work mode, lets the character hand a task to another sub-mode or model.")

    def __init__(self, delegator: Callable[[], Delegator]) -> None:
        self._delegator = delegator

    async def offered(self, turn: Turn) -> Sequence[Tool]:
        return () if turn.mode == "chat" else self._delegator().tools(turn)
