import time
from datetime import datetime, timedelta

import pytest

from nagori.memory.groups.digest import Day
from nagori.store.catalogues import speak
from tests.support.groups import ANA, BO, EVE
from tests.support.scripted import Failure


@pytest.fixture
def server(server):
    server.set(gathered=500)
    return server


async def posts_at(server, clock, *moment):
    clock.moment = datetime(2025, 1, *moment)
    await server.rounds.go_round()
    return len(server.posts)


async def test_code_counts_checks_and_quotes(server, model, clock):
    server.set(digest_messages=10)
    for number in range(11):
        await server.say(BO, f"Seedling {number} is up.")
    await server.say(EVE, "I will regret this.")
    await server.say(ANA, "@everyone the greenhouse is finished!")
    await server.command(EVE, "forgetme yes")
    model.script.append(
        "[topic] greenhouse\n[topic] elections\n[topic] Bo\n[highlight] 10, 99\nBo: 500 messages"
    )
    await posts_at(server, clock, 6, 22)
    assert len(model.requests[-1]["messages"][-1]["content"].splitlines()) == 10
    assert server.posts == [
        "Digest of 2025-01-06: 12 messages\n\nTopics\n• greenhouse\n\n"
        "Active members\n• Bo (11)\n• Ana (1)\n\n"
        "Highlights\n• Ana: ＠everyone the greenhouse is finished!"
    ]


async def test_once_a_day_through_restarts_sleep_and_failures(server, house, model, clock):
    await server.say(ANA, "Monday")
    assert await posts_at(server, clock, 6, 21, 59) == 0
    assert await posts_at(server, clock, 6, 22) == 1
    await server.say(BO, "Late on Monday")
    await house.restart(cache=False)
    server.join(house.companion)
    server.set(digest_time="23:00")
    assert await posts_at(server, clock, 6, 23, 5) == 1

    server.is_down = True
    assert await posts_at(server, clock, 8, 7) == 1
    server.is_down = False
    model.script.append(Failure(400, "No."))
    assert await posts_at(server, clock, 8, 7, 5) == 1
    assert await posts_at(server, clock, 8, 7, 11) == 2
    assert server.posts[1] == "Digest of 2025-01-07: 1 message\n\nActive members\n• Bo (1)"
    assert len(house.faults) == 2

    asked = len(model.requests)
    assert await posts_at(server, clock, 8, 23, 30) == 2
    assert len(model.requests) == asked
    await server.say(ANA, "Thursday")
    server.set(digest=False)
    assert await posts_at(server, clock, 9, 23, 30) == 2


async def test_switching_on_does_not_post_yesterdays(server, clock):
    await server.say(ANA, "Monday")
    assert await posts_at(server, clock, 7, 9) == 0


async def test_it_is_in_the_users_language(server, clock):
    await server.say(ANA, "你好")
    speak("zh_CN")
    try:
        await posts_at(server, clock, 6, 22)
    finally:
        speak("en")
    assert "活跃成员\n• Ana (1)" in server.posts[0]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be set here")
@pytest.mark.parametrize("at", ["00:00", "01:30", "02:30", "22:00"])
@pytest.mark.parametrize("first", ["2025-03-07T12:00Z", "2025-10-31T12:00Z"])
def test_changing_the_clocks_neither_skips_a_day_nor_repeats_one(at, first, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        moments = [datetime.fromisoformat(first) + timedelta(minutes=10 * it) for it in range(576)]
        days = [Day.last(moment.astimezone(), at) for moment in moments]
    time.tzset()
    assert all(day.end <= moment for day, moment in zip(days, moments, strict=True))
    ended = sorted({it.day for it in days})
    assert ended == [ended[0] + timedelta(it) for it in range(5)]
