"""Puts the three kinds of musing and idle work together. Each is made when it is first used."""

import asyncio
import importlib
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from nagori.companion.events import Events
from nagori.companion.jobs import Jobs
from nagori.companion.library import Library
from nagori.companion.musing.idle import Idle
from nagori.companion.musing.spending import Errand, Spending
from nagori.companion.sitting import Sittings
from nagori.store.chat import Chat
from nagori.store.home import Home

if TYPE_CHECKING:
    from nagori.companion.musing.biography import Biography
    from nagori.companion.musing.echoes import Echoes
    from nagori.companion.musing.journal import Journal
    from nagori.companion.musing.muse import Muse


class Musing:
    def __init__(
        self,
        home: Home,
        sittings: Sittings,
        library: Library,
        jobs: Jobs,
        events: Events,
        is_busy: Callable[[], bool],
    ) -> None:
        self._sittings, self._jobs, asking = sittings, jobs, sittings.asking
        self.spending = Spending(home, asking.staging.preferences, events)
        self.idle = Idle(self.spending, library, asking, jobs, events, is_busy, self._run)

    async def loaded(self) -> "Musing":
        """The word lists take long enough to load that the window would stutter."""
        await asyncio.to_thread(importlib.import_module, "nagori.memory.musing.dreaming")
        return self

    @cached_property
    def _muse(self) -> "Muse":
        from nagori.companion.musing.muse import Muse

        return Muse(self._sittings, self._jobs)

    @cached_property
    def echoes(self) -> "Echoes":
        from nagori.companion.musing.echoes import Echoes

        return Echoes(self._muse)

    @cached_property
    def journal(self) -> "Journal":
        from nagori.companion.musing.journal import Journal

        return Journal(self._muse)

    @cached_property
    def biography(self) -> "Biography":
        from nagori.companion.musing.biography import Biography

        return Biography(self._muse)

    async def _run(self, errand: Errand, chat: Chat) -> bool:
        await self.loaded()
        if errand.kind == "biography":
            return await self.biography.dream_idly(chat.info.scope, errand.day, self.spending)
        if errand.kind == "journal":
            await self.journal.write(chat, errand.day, self.spending)
        else:
            await self.echoes.refresh(chat, self.spending)
        return True
