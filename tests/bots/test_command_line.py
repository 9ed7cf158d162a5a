"""`nagori bot`, as the process that owns the home runs it for itself or for a guest."""

import asyncio
import json
from pathlib import Path

from nagori.bots.bots import bots_of
from nagori.cli.arguments import parser
from nagori.cli.running import run_command
from tests.support.platforms import OWNER, until
from tests.support.telegram import FakeTelegram


class Console:
    def __init__(self, companion, line):
        self.companion, self.line, self.text = companion, line, ""

    def out(self, text):
        self.text += text

    err = out

    async def read_line(self):
        return self.line

    async def run(self, words):
        self.text = ""
        flags = parser(Path()).parse_args(["bot", *words.split()])
        return await run_command(self.companion, flags, self)


async def test_a_bot_is_set_up_run_and_stopped_without_a_window(house):
    async with FakeTelegram() as telegram:
        console = Console(house.companion, f"{telegram.token}\r\n")
        telegram.bot = bot = (await bots_of(house.companion))["telegram"]
        await house.start("Mira", "dream")
        assert await console.run("set telegram --owner sam") == 1 and "a number" in console.text
        assert await console.run("set telegram --character Mira --universe nowhere") == 1
        settings = f"--owner {OWNER} --character mira --universe dream --depth 5 --strangers"
        channels = "--allow -501 --my-memory -502 --allow -503 --deny -503"
        assert await console.run(f"set telegram --token {settings} {channels}") == 0
        assert await console.run("show") == 0 and telegram.token not in console.text
        shown = json.loads(console.text)["telegram"]
        assert (shown["has_token"], shown["universe"], shown["depth"]) == (True, "dream", 5)
        sharing = {id: it["my_memory"] for id, it in shown["channels"].items()}
        assert sharing == {"-501": False, "-502": True}

        running = asyncio.create_task(console.run("run telegram"))
        await until(lambda: "t.me/mira_bot" in console.text)
        assert await telegram.ask("Hello\x1b[2J", 2002, name="Ana") == "I see."
        assert "Ana (2002) · Hello [2J" in console.text
        running.cancel()
        await asyncio.wait([running])
        assert bot.state == "stopped"

        assert await console.run("start telegram") == 0 and bot.state == "running"
        assert await console.run("stop telegram") == 0 and bot.state == "stopped"
        telegram.poll_refusals += [409, 409]
        for deed in ("run", "start"):
            assert await console.run(f"{deed} telegram") == 1 and "409" in house.faults.pop()
