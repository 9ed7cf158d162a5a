"""How many replies others may have, so that they cannot run up the owner's bill."""

import time
from collections import deque
from collections.abc import Callable

HOUR, DAY = 3600, 86_400


class Allowance:
    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._spent: deque[tuple[float, str]] = deque()
        self._told: dict[str, float] = {}

    def take(self, person: str, *, hourly: int, daily: int) -> bool:
        now = self._clock()
        while self._spent and self._spent[0][0] <= now - DAY:
            self._spent.popleft()
        own = sum(who == person and at > now - HOUR for at, who in self._spent)
        if has_left := own < hourly and len(self._spent) < daily:
            self._spent.append((now, person))
        return has_left

    def should_tell(self, person: str) -> bool:
        """Once an hour, or refusals would themselves be a flood."""
        now = self._clock()
        self._told = {who: at for who, at in self._told.items() if at > now - HOUR}
        is_news = person not in self._told
        self._told.setdefault(person, now)
        return is_news
