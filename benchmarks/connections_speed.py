"""Phrase search, pattern search and the graph, as ratios to reading and masking every message.

python benchmarks/connections_speed.py FOLDER [MESSAGES]
"""

import asyncio
import json
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from nagori.companion.transfer import Outcome
from nagori.domain.chat import Scope
from nagori.memory.connections import Connector
from nagori.memory.kept_messages import KeptMessages
from nagori.memory.pattern_search import find_matches, pattern_in
from nagori.recall.entries import said_in
from tests.support.homes import Household
from tests.support.scripted import ScriptedModel


def write_chat(folder, count, path):
    """The messages of every `chat.jsonl` under a folder, over and over."""
    chats = [it.read_bytes().splitlines()[1:] for it in sorted(folder.rglob("chat.jsonl"))]
    lines = islice(cycle(json.loads(line) for chat in chats for line in chat), count)
    said = (it | {"name": "Noor" if it["is_user"] else "Wren"} for it in lines)
    head = {"user_name": "Noor", "character_name": "Wren"}
    path.write_text("\n".join(map(json.dumps, [head, *said])), "utf-8")


async def timed(times, name, work):
    began = time.perf_counter()
    result = await work
    times[name] = 1000 * (time.perf_counter() - began)
    return result


async def measure(companion, scope):
    library, memory, times = companion.library, await companion.memories.of(scope), {}
    shelf, archive = await library.shelf(scope.character), await library.archive(scope.character)
    kept, connector = await KeptMessages.of(scope, memory, shelf), Connector()

    def read_all():
        return sum(
            len(said_in(m)) for it in kept.transcripts.values() for m in it.read(range(len(it)))
        )

    await timed(times, "Read and mask every message", asyncio.to_thread(read_all))
    # None is found, so none stops early.
    for question in ('"friend game great"', '"of the the"', "/gr[ae]y kites?/"):
        pattern = pattern_in(question)
        await timed(times, f"`{question}`", find_matches(pattern, scope, memory, shelf, archive))
    for name in ("Graph, first time", "Graph, again"):
        connections = await timed(times, name, asyncio.to_thread(connector.connect, kept, ()))
    strongest = connections.graph.nodes[0].key
    await timed(times, "Centre on a node", asyncio.to_thread(connections.view, strongest))
    return times


async def main(folder, count):
    with tempfile.TemporaryDirectory() as home, ScriptedModel() as model:
        house = Household(Path(home), model)
        await house.open()
        write_chat(folder, count, path := Path(home, "long.jsonl"))
        await house.companion.transfer.import_paths([path], Outcome(), to="Wren")
        scope = Scope(house.companion.characters.named("Wren").id)
        times = await measure(house.companion, scope)
        await house.companion.close()
    print(f"| {count:,} messages | ms | Ratio |\n|---|--:|--:|")
    for name, ms in times.items():
        print(f"| {name} | {ms:,.0f} | {ms / next(iter(times.values())):.2f}× |")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 100_000))
