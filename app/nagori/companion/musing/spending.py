"""What idle work has spent today and has still to do. Both outlast a restart."""

import asyncio
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from msgspec import Struct

from nagori.companion.asking import Exchange
from nagori.companion.damage import read_or_set_aside
from nagori.companion.events import Events
from nagori.companion.preferences import Preferences
from nagori.domain.chat import now
from nagori.memory.musing.options import DAILY_CAP
from nagori.store.files import readable_json, replace_file
from nagori.store.home import Home


@dataclass(frozen=True)
class IdleChanged:
    """Idle work began or ended, or spent something."""


class OverCapError(Exception):
    """The request might pass today's cap, so it was not made."""


class Errand(Struct, frozen=True):
    """One kind of work, for a day on which a chat got a reply."""

    kind: str
    character: str
    universe: str
    chat: str
    day: date


class Book(Struct):
    day: date = date.min
    spent: dict[str, int] = {}
    """That day's tokens, by kind."""
    waiting: list[Errand] = []


class Spending:
    def __init__(self, home: Home, preferences: Preferences, events: Events) -> None:
        self._home, self._preferences, self._events = home, preferences, events
        self._path = home.root / "idle.json"
        self._writing = asyncio.Lock()

    @cached_property
    def book(self) -> Book:
        return read_or_set_aside(self._path, Book, self._home, self._events) or Book()

    @property
    def today(self) -> dict[str, int]:
        return self.book.spent if self.book.day == self._day else {}

    @property
    def _day(self) -> date:
        """A clock that is set back over midnight, or a flight west, brings no new allowance."""
        today = now().date()
        return self.book.day if self.book.day == today + timedelta(1) else today

    @property
    def cap(self) -> int:
        return self._preferences.get(DAILY_CAP)

    async def paid(self, kind: str, exchange: Exchange) -> str:
        """Its answer. The most that it can cost is on disk first, in case of a crash."""
        reserved = exchange.most_cost
        if sum(self.today.values()) + reserved > self.cap:
            raise OverCapError
        try:
            await self._add(kind, reserved)
            return await exchange.answer()
        finally:
            await self._add(kind, exchange.spent - reserved)

    async def _add(self, kind: str, tokens: int) -> None:
        spent = self.today
        self.book.spent = spent | {kind: max(0, spent.get(kind, 0) + tokens)}
        self.book.day = self._day
        self._events.emit(IdleChanged())
        await self.save()

    async def save(self) -> None:
        await asyncio.shield(self._write())

    async def _write(self) -> None:
        async with self._writing:
            await asyncio.to_thread(replace_file, self._path, readable_json(self.book))
