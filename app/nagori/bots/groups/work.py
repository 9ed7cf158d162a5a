"""A running bot's rounds: learning from what has gathered, and posting the digests."""

import asyncio
import importlib
from collections.abc import Awaitable, Callable
from datetime import date, datetime, timedelta
from functools import partial

from nagori.bots.groups.commands import answer, without_pings
from nagori.bots.hook import Command, Poster
from nagori.companion.companion import Companion
from nagori.companion.groups.circles import scopes_on
from nagori.companion.jobs import explained
from nagori.domain.audiences import is_group
from nagori.domain.chat import Scope, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.memory.groups.options import DIGEST, DIGEST_TIME, GROUP_CONTEXT, MINUTES
from nagori.memory.options import MEMORY

BEAT_SECONDS = 20
"""The clock is read this often, since a long timer stands still while the computer sleeps."""


class Rounds:
    def __init__(self, companion: Companion, poster: Poster) -> None:
        self._companion, self._poster = companion, poster
        self._began = now()
        self._tried: dict[tuple[str, Scope], datetime] = {}
        self._counted: dict[Scope, object] = {}
        self._digested: dict[Scope, date] = {}
        self._failing: set[tuple[str, Scope]] = set()
        self._beating = asyncio.create_task(self._beat())

    @property
    def is_learning(self) -> bool:
        return all(map(self._companion.preferences.get, (GROUP_CONTEXT, MEMORY)))

    async def command(self, command: Command) -> str | None:
        return await answer(self._companion, command)

    async def close(self) -> None:
        self._beating.cancel()
        await asyncio.wait([self._beating])

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(BEAT_SECONDS)
            # A task of its own, so that the user's Cancel ends this round and not all of them.
            going = self._companion.jobs.spawn(self.go_round())
            try:
                await asyncio.wait([going])
            finally:
                going.cancel()

    async def go_round(self) -> None:
        if not self.is_learning:
            return
        for name in ("digests", "learning"):
            await asyncio.to_thread(importlib.import_module, f"nagori.companion.groups.{name}")
        groups = self._poster.groups()
        for channel, scope in groups.items():
            if self._is_due("digest", scope, None):
                await self._try("digest", scope, partial(self._digest, channel, scope))
        for scope in await scopes_on(self._companion, self._poster.platform):
            is_allowed = scope in groups.values() or not is_group(scope.audience)
            if is_allowed and self._is_due("learning", scope, self._began):
                await self._try("learning", scope, partial(self._learn, scope))

    def _is_due(self, job: str, scope: Scope, first: datetime | None) -> bool:
        last = self._tried.get((job, scope), first)
        pause = timedelta(minutes=self._companion.preferences.get(MINUTES))
        # A clock that was set back must not hold it up.
        return last is None or abs(now() - last) >= pause

    async def _try(self, job: str, scope: Scope, work: Callable[[], Awaitable[bool]]) -> None:
        """Work that says it did nothing is not paused. A failure is told once."""
        key, before = (job, scope), self._tried.get((job, scope))
        self._tried[key] = now()
        try:
            if not await work():
                self._tried.pop(key)
                self._tried |= {key: before} if before else {}
        except Exception as error:
            if key not in self._failing:
                self._failing.add(key)
                message = _("Group context failed, and will be tried again: {cause}")
                self._companion.events.fault(NagoriError(message.format(cause=explained(error))))
        else:
            self._failing.discard(key)

    async def _learn(self, scope: Scope) -> bool:
        from nagori.companion.groups.learning import Learner

        learner = Learner(self._companion)
        if self._counted.get(scope) == (state := await learner.state_of(scope)):
            return False
        has_read = await learner.learn(scope)
        self._counted[scope] = state
        return has_read

    async def _digest(self, channel: str, scope: Scope) -> bool:
        from nagori.companion.groups.digests import Digests
        from nagori.memory.groups.digest import Day

        async def send(text: str) -> None:
            await self._poster.post(channel, without_pings(text))

        get = self._companion.preferences.get
        day = Day.last(now(), get(DIGEST_TIME))
        if get(DIGEST) and self._digested.get(scope) != day.day:
            await Digests(self._companion).post(scope, day, send)
        self._digested[scope] = day.day
        return False
