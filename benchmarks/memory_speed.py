"""What a memory of many years adds to a turn, as ratios to an empty one.

python benchmarks/memory_speed.py [DAYS]
"""

import asyncio
import statistics
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[1]))

from nagori.domain.chat import now
from nagori.domain.memory import Add, Change, Item
from nagori.memory import places
from nagori.memory.facts.options import AUTOMATIC
from nagori.memory.tending.periods import basis_of
from tests.support.homes import Household
from tests.support.minding import events, tended
from tests.support.scripted import ScriptedModel

TURNS = 7
EVENTS, FACTS = 15, 2
"""Of each day, which also has a summary."""


def life(days):
    random = Random(0)
    words = ["".join(random.choices("bcdfgklmnprstaeiou", k=6)) for _word in range(8000)]

    def said(count):
        return " ".join(random.choices(words, k=count))

    for day in (now().date() - timedelta(ago) for ago in range(days, 0, -1)):
        place = places.day_details(day, places.EVENTS)
        rows = [
            Item(place=place, day=day, table=places.EVENTS, cells={"event": said(12)})
            for _row in range(EVENTS)
        ]
        facts = [Item(place=places.FOREVER, day=day, text=said(9)) for _fact in range(FACTS)]
        summary = Item(place=places.day_summary(day), day=day, text=said(90), basis=basis_of(rows))
        yield from (Change(by="user", steps=(Add(item),)) for item in (*rows, *facts, summary))


async def until_request(house, start):
    """Milliseconds from `start` until the model has the request."""
    arrived = []
    house.model.script.append(lambda _prompt: arrived.append(time.perf_counter()) or events("a"))
    began = time.perf_counter()
    await (await start()).result()
    await tended(house)
    # The pause in which a person reads, and the files are written.
    await asyncio.sleep(1.5)
    return 1000 * (arrived[0] - began)


async def measure(days):
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model:
        house = Household(Path(folder), model)
        await house.open()
        house.companion.sources.choose(house.source(context=128_000))
        house.companion.preferences.set(AUTOMATIC, False)
        chat = await house.start()
        await house.companion.memories.commit(chat.info.scope, *life(days))
        await house.say("Hello.", chat=chat)
        await house.restart()
        chat = await house.companion.library.find(chat.id)

        async def send():
            return await house.replies.send(chat, "What did we do about the garden?")

        async def swipe():
            return house.replies.regenerate(chat)

        times = {"First send after a start": await until_request(house, send)}
        for name, start in (("Send", send), ("Another reply", swipe)):
            times[name] = statistics.median(
                [await until_request(house, start) for _ in range(TURNS)]
            )
        await house.companion.close()
        return times


async def main(days):
    await measure(0)
    empty, full = await measure(0), await measure(days)
    print(f"| ms to the request | Empty | {days * (EVENTS + FACTS + 1):,} memories | Ratio |")
    print("|---|--:|--:|--:|")
    for name in empty:
        print(
            f"| {name} | {empty[name]:.0f} | {full[name]:.0f} | {full[name] / empty[name]:.1f}× |"
        )


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 1095))
