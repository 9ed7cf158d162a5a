import asyncio
import json
from datetime import datetime, timedelta

import pytest

from nagori.companion.rebuilding import ANSWER_TOKENS, cost_of
from nagori.domain.chat import Scope
from nagori.prompt.tokens import estimate_tokens
from tests.support.homes import until
from tests.support.scripted import Failure, Reply

DAYS = 12
CITIES = ["Lisbon", "Osaka", "Tartu", "Quito", "Hobart", "Leeds"]


@pytest.fixture
async def scope(house, tmp_path):
    """Of an imported log that spans the end of one month and the start of the next."""
    records = [{"user_name": "Sam", "character_name": "Mira"}]
    for day in range(DAYS):
        for number, city in enumerate(CITIES):
            at = (datetime(2023, 5, 25, 12, number) + timedelta(day)).astimezone().isoformat()
            said = f"I visited the market in {city} and bought {day + 2} pears for my aunt."
            records.append({"name": "Sam", "is_user": True, "mes": said, "send_date": at})
            records.append({"name": "Mira", "is_user": False, "mes": "Lovely!", "send_date": at})
    (path := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    await house.companion.transfer.import_file(path, to="Mira")
    house.model.default = answer
    return Scope(house.companion.characters.find("Mira").id)


def answer(prompt):
    if "Lovely" in prompt or "Shopping" in prompt:
        return "Shopping\nSam went round six markets for fruit."
    return "[event] Sam visited the market in Lisbon"


async def test_the_estimate_asks_nothing_and_is_near_what_is_then_sent(house, scope):
    rebuilding = house.companion.rebuilding
    tasks = await rebuilding.tasks(scope)
    assert [task.title for task in tasks] == [
        "12 days to sum up",
        "72 messages to search for facts",
    ]
    assert not house.model.requests
    assert not (await rebuilding.run(tasks)).has_failed
    requests, tokens = sum(it.requests for it in tasks), sum(it.tokens for it in tasks)
    sent = sum(estimate_tokens(house.model.prompt(at)) for at in range(len(house.model.requests)))
    assert requests == len(house.model.requests) == DAYS + 2 + 6
    assert tokens - requests * ANSWER_TOKENS == pytest.approx(sent, rel=0.3)
    memory = await house.companion.memories.of(scope)
    assert (len(memory.days), len(memory.months), bool(memory.facts)) == (DAYS, 2, True)
    assert await rebuilding.tasks(scope) == []
    assert cost_of([]) == "No model is asked"


async def test_it_goes_on_after_a_cancel_a_restart_and_a_failure(house, scope):
    house.model.script += [answer] * 5 + [Reply("Shopping", hold_after=2)]
    rebuilding = house.companion.rebuilding
    running = asyncio.create_task(rebuilding.run(await rebuilding.tasks(scope)))
    await until(lambda: not house.model.script)
    running.cancel()
    await asyncio.wait([running])
    await house.restart()
    rebuilding = house.companion.rebuilding
    tasks = await rebuilding.tasks(scope)
    assert tasks[0].title == "7 days to sum up"
    house.model.script += [answer, Failure(401, "Bad key.")]
    failed = await rebuilding.run(tasks)
    assert failed.has_failed and "Bad key" in failed.said
    assert not (await house.companion.memories.of(scope)).read
    await rebuilding.run(await rebuilding.tasks(scope))
    assert len((await house.companion.memories.of(scope)).days) == DAYS
    assert await rebuilding.tasks(scope) == []
