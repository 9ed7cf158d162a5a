"""Idle work: after a pause in the talk, and within the day's cap.

Only a reply that was made here leaves errands. So an import, a chat that was moved or a stale
line never starts any.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from nagori.companion.asking import Asking, DeclinedError
from nagori.companion.events import ChatChanged, Events, ReplyChanged, SettingChanged
from nagori.companion.jobs import Jobs
from nagori.companion.library import Library
from nagori.companion.musing.spending import Errand, IdleChanged, OverCapError, Spending
from nagori.domain.chat import Message, Scope, now
from nagori.domain.errors import NagoriError
from nagori.memory.musing.options import BIOGRAPHY, DAILY_CAP, ECHOES, IDLE, IDLE_MINUTES, JOURNAL
from nagori.memory.options import MEMORY
from nagori.store.chat import Chat

KINDS = {"biography": BIOGRAPHY, "echoes": ECHOES, "journal": JOURNAL}
"""In the order of their claims on the cap. A day's dream would otherwise never get its turn."""
MINUTE = 60.0
"""In seconds."""
LAPSES = timedelta(30)

_WATCHED = {IDLE.key, MEMORY.key, IDLE_MINUTES.key, DAILY_CAP.key}
_WATCHED |= {switch.key for switch in KINDS.values()}


@dataclass
class Idle:
    spending: Spending
    library: Library
    asking: Asking
    jobs: Jobs
    events: Events
    is_busy: Callable[[], bool]
    run: Callable[[Errand, Chat], Awaitable[bool]]
    """Says whether the errand is done with."""
    fault: str = ""
    """Why the last round stopped. Nothing more is tried until the next reply."""
    _capped_on: date | None = None
    _timer: asyncio.TimerHandle | None = None
    _round: asyncio.Task[Any] | None = None
    _unlisten: list[Callable[[], None]] = field(default_factory=list)

    @property
    def is_on(self) -> bool:
        return all(map(self.asking.staging.preferences.get, (IDLE, MEMORY)))

    @property
    def is_capped(self) -> bool:
        return self._capped_on == now().date()

    @property
    def is_working(self) -> bool:
        return self._round is not None and not self._round.done()

    def attend(self) -> None:
        """Nothing runs until this is called, which only a face that stays open does."""
        if not self._unlisten:
            self._unlisten = [
                self.events.on(ReplyChanged, lambda _event: self._give_way()),
                self.events.on(ChatChanged, lambda _event: self._give_way()),
                self.events.on(SettingChanged, self._follow_setting),
            ]
            self._wait()

    def leave(self) -> None:
        while self._unlisten:
            self._unlisten.pop()()
        self._give_way()

    async def note(self, scope: Scope, chat: str, reply: Message) -> None:
        """A reply was made, so there is something to muse on."""
        if reply.off_record or not reply.ending:
            return
        self.fault, self._capped_on, book = "", None, self.spending.book
        errands = [
            Errand(kind, scope.character, scope.universe, chat, reply.at.date()) for kind in KINDS
        ]
        # Only the latest talk of a chat echoes.
        kept = [it for it in book.waiting if (it.kind, it.chat) != ("echoes", chat)]
        waiting = [it for it in kept if it not in errands and now().date() - it.day <= LAPSES]
        if [*waiting, *errands] != book.waiting:
            book.waiting = [*waiting, *errands]
            await self.spending.save()
        self._wait()

    def _follow_setting(self, event: SettingChanged) -> None:
        if event.key in _WATCHED:
            self.fault, self._capped_on = "", None
            self._give_way()

    def _give_way(self) -> None:
        if self._round:
            self._round.cancel()
        self._wait()

    def _wait(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
        if self._unlisten and self.is_on and not self.fault:
            seconds = MINUTE * self.asking.staging.preferences.get(IDLE_MINUTES)
            self._timer = asyncio.get_running_loop().call_later(seconds, self._begin)

    def _begin(self) -> None:
        self._timer = None
        if self.is_busy() or self.is_working or self.is_capped:
            self._wait()
        elif self.spending.book.waiting:
            self._round = self.jobs.spawn(self._work())
            self._round.add_done_callback(lambda _round: self.events.emit(IdleChanged()))

    async def _work(self) -> None:
        book, is_capped, failed = self.spending.book, False, set[str]()
        for errand in sorted(book.waiting, key=lambda it: (it.kind != "biography", it.day)):
            try:
                is_done = errand.kind not in failed and await self._do(errand)
            except OverCapError:
                is_done, is_capped = False, True
            except DeclinedError:
                is_done = True
            except NagoriError as error:
                # The others are still tried, since each kind can have a source of its own.
                is_done, self.fault = False, str(error)
                failed.add(errand.kind)
            if is_done:
                book.waiting = [it for it in book.waiting if it != errand]
                await self.spending.save()
        self._capped_on = now().date() if is_capped else None
        self._wait()

    async def _do(self, errand: Errand) -> bool:
        staging, switch = self.asking.staging, KINDS.get(errand.kind)
        is_wanted = (
            switch and staging.preferences.get(switch) and self.asking.has_model(errand.kind)
        )
        is_recent = now().date() - errand.day <= LAPSES
        if not (is_wanted and is_recent and staging.characters.get(errand.character)):
            return True
        shelf = await self.library.shelf(errand.character)
        chat = shelf.summaries.get(errand.chat)
        if chat is None or chat.scope.universe != errand.universe:
            return True
        return await self.run(errand, await shelf.open(errand.chat))
