"""How long a call to `nagori mcp` takes, against running `nagori recall` for each.

python benchmarks/mcp_speed.py [MESSAGES]
"""

import asyncio
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

from nagori.cli.owner import hosting
from nagori.companion.companion import Companion
from nagori.domain.chat import Scope
from nagori.store.home import Home

CALLS, FACTS = 20, 500
NAGORI = [sys.executable, "-m", "nagori"]
chance = random.Random(1)
WORDS = ["".join(chance.choices("aeioubdgklmnprst", k=6)) for _word in range(5000)]


def words(count):
    return " ".join(chance.choices(WORDS, k=count))


def run(home, *arguments):
    began, env = time.perf_counter(), os.environ | {"NAGORI_HOME": str(home.root)}
    subprocess.run([*NAGORI, *arguments], env=env, check=True, capture_output=True)
    return 1000 * (time.perf_counter() - began)


def fill(home, messages):
    lines = [{"user_name": "Sam", "character_name": "Mira"}]
    for at in range(messages):
        who = {"name": "Mira" if at % 2 else "Sam", "is_user": not at % 2}
        lines.append(who | {"mes": words(20), "send_date": 1_700_000_000_000 + 600_000 * at})
    (log := home.root.with_name("log.jsonl")).write_text("\n".join(map(json.dumps, lines)))
    run(home, "import", str(log), "--character", "Mira")


async def measure(client, state, baseline):
    for tool, arguments in (
        ("recall", lambda: {"query": words(4)}),
        ("remember", lambda: {"text": words(8)}),
        ("read_handoff", dict),
    ):
        times = []
        for _call in range(CALLS):
            began = time.perf_counter()
            assert not (await client.call_tool(tool, arguments())).is_error
            times.append(1000 * (time.perf_counter() - began))
        ms = statistics.median(times)
        print(f"{state:7}{tool:13}{ms:6.0f} ms {ms / baseline:6.3f}×  first {times[0]:.0f} ms")


async def compare(home, baseline):
    env = os.environ | {"NAGORI_HOME": str(home.root)}
    server = StdioServerParameters(command=NAGORI[0], args=[*NAGORI[1:], "mcp"], env=env)
    async with Client(server) as client:
        lock, companion = home.claim(), Companion(home)
        await companion.open()
        for _fact in range(FACTS):
            await companion.facts.add(Scope(companion.characters.named("Mira").id), words(8))
        async with hosting(companion):
            await measure(client, "open", baseline)
        await companion.close()
        lock.release()
        await measure(client, "closed", baseline)


def main(messages=20_000):
    with tempfile.TemporaryDirectory() as folder:
        fill(home := Home(Path(folder, "home")), int(messages))
        baseline = min(run(home, "recall", "--character", "Mira", words(4)) for _try in range(3))
        print(f"nagori recall: {baseline:.0f} ms")
        asyncio.run(compare(home, baseline))


if __name__ == "__main__":
    main(*sys.argv[1:])
