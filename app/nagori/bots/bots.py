"""A companion's bots, made when they are first wanted."""

import asyncio

from nagori.bots.bot import Bot
from nagori.companion.companion import Companion
from nagori.domain.bots import PLATFORMS, RUNNING, BotSetup
from nagori.domain.errors import NagoriError
from nagori.store.bots import read_setups

_made: dict[Companion, dict[str, Bot]] = {}


async def bots_of(companion: Companion) -> dict[str, Bot]:
    """By platform. They stop when the companion closes."""
    if companion not in _made:
        setups = await asyncio.to_thread(read_setups, companion.home)
        bots = {it: Bot(companion, it, setups.get(it, BotSetup())) for it in PLATFORMS}
        if _made.setdefault(companion, bots) is bots:
            companion.faces.callback(_made.pop, companion)
            for bot in bots.values():
                companion.faces.push_async_callback(bot.stop)
    return _made[companion]


async def resume(companion: Companion) -> None:
    """Start those that were running when Nagori last closed."""
    for platform, bot in (await bots_of(companion)).items():
        if companion.preferences.get(RUNNING[platform]):
            try:
                await bot.start()
            except NagoriError as error:
                companion.events.fault(NagoriError(f"{bot.title}: {error}"))
