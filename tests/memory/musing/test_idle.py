import asyncio

import pytest

from nagori.companion.musing import idle
from nagori.domain.chat import Scope
from nagori.memory.musing.options import DAILY_CAP, IDLE, IDLE_MINUTES
from nagori.memory.options import MEMORY
from tests.support.homes import tavern_log, until
from tests.support.minding import tended
from tests.support.scripted import Failure, Reply

PAUSE = 0.02


def answering(prompt):
    answers = {
        "lifetime biography": "[person] Sam keeps bees.",
        "three to five phrases": "The bees\nA sting\nHoney",
        "Write in your journal": "Sam told me of the bees today.",
    }
    return next((answer for cue, answer in answers.items() if cue in prompt), "I see.")


@pytest.fixture(autouse=True)
def quick(house, monkeypatch):
    monkeypatch.setattr(idle, "MINUTE", PAUSE)
    house.companion.preferences.set(IDLE_MINUTES, 1)
    house.companion.preferences.set(IDLE, True)
    house.model.default = answering


async def talk(house):
    chat = await house.start()
    for text in ("I keep bees.", "One stung me.", "The honey is good."):
        await house.say(text, chat=chat)
    await tended(house)
    return chat


async def rest(house):
    """Be away for one round of idle work, and say how many requests it made."""
    work, before = house.companion.musing.idle, len(house.model.requests)
    work.attend()
    await asyncio.sleep(3 * PAUSE)
    await until(lambda: not work.is_working)
    work.leave()
    return len(house.model.requests) - before


async def test_it_muses_once_and_dreams_when_the_day_is_over(house, muser, clock):
    chat = await talk(house)
    assert await rest(house) == 2
    assert await muser.echoes(chat) == ["The bees", "A sting", "Honey"]
    assert await muser.journal(chat) == ["Sam told me of the bees today."]
    assert muser.musing.spending.today == {"echoes": 105, "journal": 107}
    await house.restart()
    assert muser.musing.spending.today == {"echoes": 105, "journal": 107}
    assert await rest(house) == 0
    clock.pass_days(1)
    assert await rest(house) == 1
    assert await muser.biography(chat) == ["Sam keeps bees."]
    assert muser.musing.spending.today == {"biography": 104}


async def test_nothing_runs_unattended_or_switched_off(house):
    await talk(house)
    await asyncio.sleep(3 * PAUSE)
    assert len(house.model.requests) == 3
    for switch in (IDLE, MEMORY):
        house.companion.preferences.set(switch, False)
        assert await rest(house) == 0
        house.companion.preferences.set(switch, True)


async def test_the_cap_outlasts_a_restart_and_ends_with_the_day(house, muser, clock):
    house.companion.preferences.set(DAILY_CAP, 2000)
    await talk(house)
    house.model.script.append("The bees\n" + "buzz " * 1700)
    assert await rest(house) == 1
    assert muser.musing.idle.is_capped
    await house.restart()
    assert await rest(house) == 0
    clock.pass_days(1)
    assert await rest(house) == 2


async def test_it_gives_way_to_a_reply_and_counts_what_was_cut_off(house, muser):
    chat = await talk(house)
    house.model.script.append(Reply("The wasps\nand more", hold_after=10))
    muser.musing.idle.attend()
    await until(lambda: not house.model.script)
    reply, release = await house.hold(chat, "Yes, dear?", 4)
    await asyncio.sleep(3 * PAUSE)
    assert not muser.musing.idle.is_working
    assert (len(house.model.requests), await muser.echoes(chat)) == (5, [])
    assert 150 < muser.musing.spending.today["echoes"] < 400
    release.set()
    await reply.result()
    await until(lambda: "journal" in muser.musing.spending.today)
    assert await muser.echoes(chat) == ["The bees", "A sting", "Honey"]


async def test_a_failure_is_free_and_is_not_retried_until_the_next_reply(house, muser):
    chat = await talk(house)
    house.model.script += [Failure(401, "No credit.")] * 2
    assert await rest(house) == 2
    assert muser.musing.idle.fault
    assert (await rest(house), sum(muser.musing.spending.today.values())) == (0, 0)
    await house.say("Still there?", chat=chat)
    await tended(house)
    assert await rest(house) == 2


async def test_imports_moves_and_stale_lines_start_nothing(house, muser, clock, tmp_path):
    chat = await talk(house)
    await muser.dream(chat)
    await muser.move(chat)
    log = tavern_log(tmp_path / "old.jsonl", "I fly.", "Oh!", date=clock.now().isoformat())
    await house.companion.transfer.import_file(log, chat.character)
    clock.pass_days(1)
    assert await rest(house) == 0
    assert (await muser.musing.biography.estimate(Scope(chat.character)))[0] == 1
