"""What a bot has lately heard and said. It is held in memory only."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from nagori.domain.chat import new_id, now

MOST_LINES = 300


@dataclass(frozen=True)
class BotChanged:
    """Its state, its settings or its log did."""

    platform: str


@dataclass(frozen=True)
class Line:
    kind: Literal["heard", "said", "passed", "fault", "state"]
    text: str
    who: str = ""
    author: str = ""
    where: str = ""
    channel: str = ""
    """Its id, unless the message was direct."""
    is_owners: bool = False
    """It used the owner's memory."""
    about: tuple[str, ...] = ()
    """The ids of the messages that it quotes or answers."""
    at: datetime = field(default_factory=now)
    id: str = field(default_factory=new_id)


class Log:
    def __init__(self, changed: Callable[[], object]) -> None:
        self.lines: deque[Line] = deque(maxlen=MOST_LINES)
        self.followers: list[Callable[[Line], object]] = []
        self._changed = changed

    def add(self, line: Line) -> None:
        self.lines.append(line)
        for follow in self.followers:
            follow(line)
        self._changed()

    def forget(self, message_id: str) -> None:
        self.lines = deque((it for it in self.lines if message_id not in it.about), MOST_LINES)
        self._changed()
