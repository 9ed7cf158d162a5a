"""Backups while Nagori runs: the hourly round, and whatever the user asks for."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from nagori.companion.annals import MemoryHistory
from nagori.companion.jobs import explained
from nagori.companion.solo import Solo
from nagori.domain.chat import now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import N_, _
from nagori.domain.progress import Report, unreported
from nagori.domain.settings import Setting
from nagori.store.backups import keeping
from nagori.store.backups.depot import Depot, is_depot
from nagori.store.backups.register import read_register, registering, untold_damage

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

T = TypeVar("T")

AUTOMATIC = Setting(
    "backups.automatic",
    N_("Back up automatically"),
    True,
    N_("Each hour while Nagori is open, if anything changed. Older ones are thinned out."),
)
ROUND = timedelta(hours=1)
LOOK_SECONDS = 120


class Backups:
    def __init__(self, companion: "Companion") -> None:
        self._companion, self.home, self._solo = companion, companion.home, Solo()
        self.history = MemoryHistory(companion, self._solo)
        self._last_round: float | None = None
        self._told: set[str] = set()

    async def do(self, work: Callable[[Report], T], report: Report = unreported) -> T:
        """Anything that reads or changes backups, one at a time."""
        return await self._solo.run(work, report)

    async def save_zip(self, path: Path, report: Report) -> None:
        await self._companion.flush()
        await self.do(partial(keeping.save_zip, self.home, path), report)

    async def keep_up(self) -> None:
        """For as long as the window is open."""
        while True:
            if not self._companion.replies.live:
                try:
                    await self.look()
                except Exception as error:
                    # No fault may end the backups for the rest of the day.
                    self._tell([str(explained(error))])
            await asyncio.sleep(LOOK_SECONDS)

    async def look(self) -> None:
        """Do whatever is due."""
        is_on = self._companion.preferences.get(AUTOMATIC)
        if await self._is_due():
            self._last_round = time.monotonic()
            faults = list(map(str, await self.history.record_all()))
            self._tell(faults + (await self._round("auto", unreported) if is_on else []))
        elif is_on and await asyncio.to_thread(self._is_second_back):
            self._tell(await self.do(partial(self._to_second, "auto")), forgetting=False)

    async def _is_due(self) -> bool:
        if self._last_round is not None:
            return time.monotonic() - self._last_round > ROUND.total_seconds()
        points = await asyncio.to_thread(lambda: Depot.of(self.home).points)
        # A backup from the future means that the clock was set back, which must not stop them.
        return not (points and timedelta() <= now() - points[0].at < ROUND)

    async def back_up_now(self, report: Report) -> list[str]:
        """Returns what went wrong, if anything."""
        faults = list(map(str, await self.history.record_all()))
        return faults + await self._round("asked", report)

    async def _round(self, reason: str, report: Report) -> list[str]:
        # Settings that cannot be saved are no reason to leave the rest without a backup.
        with suppress(NagoriError):
            await self._companion.flush()
        return [
            *await self.do(partial(self._to, Depot.of(self.home).folder, reason), report),
            *await self.do(partial(self._to_second, reason), report),
        ]

    def _to(self, folder: Path, reason: str, report: Report) -> list[str]:
        try:
            warning = keeping.back_up(
                self.home, keeping.depot_at(self.home, folder), reason, report
            )
        except NagoriError as error:
            warning = _("The backup failed. {cause}").format(cause=error)
        return [warning] if warning else []

    def _is_second_back(self) -> bool:
        register = read_register(self.home)
        return register.is_missed and is_depot(Path(register.second))

    def _to_second(self, reason: str, report: Report) -> list[str]:
        with registering(self.home) as register:
            if not register.second:
                warning, register.is_damage_told = untold_damage(register), register.was_damaged
                return [warning] if warning else []
            was_told, folder = register.is_missed, Path(register.second)
            register.is_missed = not is_depot(folder)
        if not register.is_missed:
            return self._to(folder, reason, report)
        message = _("{folder} cannot be reached. Its backups will catch up when it is back.")
        return [] if was_told and reason == "auto" else [message.format(folder=folder.parent)]

    def _tell(self, faults: Sequence[str], *, forgetting: bool = True) -> None:
        """One that lasts is told once, not each hour."""
        for fault in faults:
            if fault not in self._told:
                self._companion.events.fault(NagoriError(fault))
        self._told = {*faults, *(() if forgetting else self._told)}
