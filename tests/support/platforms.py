"""What the stand-ins for Discord and Telegram share: a server on loopback, and what it was sent."""

import asyncio
import itertools
from dataclasses import dataclass
from functools import cache

import httpx
import pytest
from aiohttp import web
from msgspec.structs import replace

from nagori.bots.bots import _made, bots_of

OWNER = 1001
BOT = 9000

# Loading the certificates takes longer than most of these tests.
_ssl_context = cache(httpx.create_ssl_context)


@dataclass
class Posted:
    id: int
    channel: int
    text: str
    body: dict


async def until(condition):
    async with asyncio.timeout(20):
        while not (value := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.003)
    return value


class FakePlatform:
    """`async with` it, `await start_bot(companion)`, then `await ask("Hello", author=OWNER)`.

    The real library talks to it. A message without a `channel` is direct.
    """

    platform = token = ""
    channels = ()
    """The ids of two channels that the bot is in."""

    def __init__(self):
        self.posted, self.typing, self.files = [], [], {}
        self.refusals = []
        """Statuses to answer the next posts with."""
        self.connections = 0
        self.bot = None
        self.ids = itertools.count(5000)
        self.patch = pytest.MonkeyPatch()

    async def __aenter__(self):
        app = web.Application()
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, shutdown_timeout=0.01, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.origin = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.stand_in()
        self.patch.setattr(httpx, "create_ssl_context", _ssl_context)
        self.patch.setattr("nagori.bots.bot.FIRST_PAUSE", 0.01)
        return self

    async def __aexit__(self, *exception):
        # Even one that a restart brought back, or it would go on to the real platform.
        for bots in list(_made.values()):
            await bots[self.platform].stop()
        await self._runner.cleanup()
        self.patch.undo()

    async def start_bot(self, companion, **setup):
        """With `OWNER` as its owner. `setup` holds fields of `BotSetup`."""
        self.bot = bot = (await bots_of(companion))[self.platform]
        await bot.change(lambda it: replace(it, **{"owner": str(OWNER)} | setup))
        await bot.keep_token(self.token)
        await bot.switch_on()
        assert await bot.settled() == "running", bot.cause
        return bot

    async def ask(self, text, author=OWNER, channel=None, **more):
        """Speak to the bot, and return its whole answer."""
        before = len(self.posted)
        await self.say(text, author, channel, mention=channel is not None, **more)
        await until(lambda: len(self.posted) > before)
        await until(lambda: not (self.bot and self.bot.talk.queues.is_busy))
        return "\n".join(it.text for it in self.posted[before:])

    async def settle(self):
        """Wait until the bot has dealt with all that was said so far."""
        await self.say("marker", 7, 424242, mention=True)
        lines = self.bot.log
        await until(lambda: any(it.author == "7" and it.kind == "passed" for it in lines.lines))
        for line in [it for it in lines.lines if it.author == "7"]:
            lines.lines.remove(line)
        await until(lambda: not self.bot.talk.queues.is_busy)
