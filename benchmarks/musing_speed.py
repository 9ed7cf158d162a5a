"""What years of echoes, journal and biography add to a turn, as ratios to the same chat without.

python benchmarks/musing_speed.py [DAYS]
"""

import asyncio
import statistics
import sys
import tempfile
from datetime import timedelta
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.memory_speed import TURNS, until_request
from nagori.domain.chat import now
from nagori.domain.memory import Add, Change, Item, Origin
from nagori.memory import places
from nagori.memory.facts.options import AUTOMATIC
from tests.support.homes import Household, tavern_log
from tests.support.scripted import ScriptedModel

MESSAGES, REFRESHES, ECHOES = 20, 2, 4
"""Of each day, which also has a journal entry and a line of the biography."""

RANDOM = Random(0)
WORDS = ["".join(RANDOM.choices("bcdfgklmnprstaeiou", k=6)) for _word in range(8000)]


def said(count):
    return " ".join(RANDOM.choices(WORDS, k=count))


def musings(chat, days):
    origins = [Origin.of(chat.id, it) for it in chat.transcript().read(range(len(chat)))]
    last = ()
    for number in range(days):
        day = now().date() - timedelta(days - number)
        talk = tuple(origins[number * MESSAGES : (number + 1) * MESSAGES])
        for _refresh in range(REFRESHES):
            echoes = [
                Item(place=places.ECHOES, day=day, text=said(3), quotes=talk[:2], replaces=last)
                for _echo in range(ECHOES)
            ]
            last = tuple(echo.id for echo in echoes)
            yield Change(by="echoes", sources=talk, steps=tuple(map(Add, echoes)))
        entry = Item(place=places.journal(day), day=day, text=said(60), quotes=talk)
        yield Change(by="journal", sources=talk[-1:], steps=(Add(entry),))
        line = Item(place=places.BIOGRAPHY, day=day, text=said(10), quotes=talk[:3])
        yield Change(by="biography", steps=(Add(line),))


async def main(days):
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model:
        house = Household(Path(folder) / "home", model)
        await house.open()
        companion = house.companion
        companion.sources.choose(house.source(context=32_000))
        companion.preferences.set(AUTOMATIC, False)
        chat = await house.start()
        log = tavern_log(Path(folder) / "log.jsonl", *(said(12) for _ in range(days * MESSAGES)))
        old = await companion.library.find((await companion.transfer.import_file(log, "Mira")).id)

        async def median():
            def send():
                return house.replies.send(chat, "What did we do about the garden?")

            return statistics.median([await until_request(house, send) for _ in range(TURNS)])

        without = await median()
        await companion.memories.commit(chat.info.scope, *musings(old, days))
        full = await median()
        await companion.close()
    print(f"ms to the request: {without:.0f} without, {full:.0f} with, {full / without:.1f}×")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 1095))
