"""What runs by the clock, as the security centre lists it."""

from functools import partial

from nagori.companion.companion import Companion
from nagori.companion.security.grant import Grant, switched
from nagori.domain.i18n import N_
from nagori.domain.schedules import NUDGES


async def active(companion: Companion) -> list[Grant]:
    grants = switched(companion, NUDGES)
    if companion.home.schedules.exists():
        schedules = companion.schedules
        await schedules.load()
        for job in filter(lambda job: job.is_active, schedules.listed()):
            pause = partial(schedules.pause, job)
            grants.append(Grant(schedules.when(job), job.text[:200], pause, N_("Pause")))
    return grants
