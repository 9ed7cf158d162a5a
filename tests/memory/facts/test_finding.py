"""Facts as they are found after replies and on request, through the real companion."""

import asyncio
from datetime import date, timedelta

import pytest

from nagori.companion import fact_finder
from nagori.companion.options import MEMORY_SOURCE
from nagori.domain.chat import now
from nagori.domain.errors import NagoriError
from nagori.memory.facts.options import AUTOMATIC, INTERVAL, MOST_AT_ONCE
from nagori.memory.options import MEMORY
from tests.support.homes import tavern_log, until
from tests.support.scripted import Failure, Reply

OSLO, BERGEN, LIMA = (f"Sam lives in {town}" for town in ("Oslo", "Bergen", "Lima"))


def shown(model):
    return model.requests[-1]["messages"][-1]["content"]


async def imported(house, tmp_path, *said, date="2023-05-08T23:56:00-07:00"):
    lines = [line for text in said for line in (text, "I see.")]
    log = tavern_log(tmp_path / "old.jsonl", *lines, date=date)
    result = await house.companion.transfer.import_file(log, to="Mira")
    return await house.companion.library.find(result.id)


async def test_a_batch_is_searched_once_and_only_what_was_said_is_kept(noting, house):
    noting.set(INTERVAL, 3)
    chat = await noting.say("I live in Oslo.", reply="You must be a fisherman.")
    await noting.say("Thanks!", chat=chat)
    assert not noting.model.requests and await noting.facts.unread(chat) == 2
    proposed = [
        f"[profile:home] {OSLO}",
        "[profile] Sam is a fisherman",
        "[relation] Ana keeps bees",
    ]
    other = await noting.say(
        "My sister Ana keeps bees. My PIN is 4821.", "Here you are:", *proposed
    )
    assert (
        shown(noting.model)
        == "Sam: I live in Oslo.\nSam: My sister Ana keeps bees. My PIN is ••••."
    )
    facts = {
        it.text: [each.message for each in it.origins] for it in (await noting.memory(chat)).facts
    }
    assert facts == {OSLO: [chat[0].id], "Ana keeps bees": [other[0].id]}
    assert await noting.facts.unread(chat.info.scope) == 0
    await house.restart(cache=False)
    assert (await noting.facts.find(chat.info.scope)).said == "No new facts."
    assert len(noting.model.requests) == 1
    assert OSLO in await house.prompt_for("Good morning.")


async def test_an_edit_takes_a_fact_back_and_is_searched_in_its_turn(noting, house):
    chat = await noting.say("I live in Oslo.", f"[profile] {OSLO}")
    await noting.say("I keep bees.", "[topic] Sam keeps bees", chat=chat)
    await house.chats.edit(chat, chat[0].id, "I live in Lima.")
    assert await noting.known(chat) == ["Sam keeps bees"]
    await noting.say("Good night.", f"[profile] {LIMA}", chat=chat)
    assert await noting.known(chat) == ["Sam keeps bees", LIMA]


async def test_a_deleted_fact_does_not_return_when_a_typo_is_mended(noting, house):
    chat = await noting.say("I keep bees. Teh end.", "[topic] Sam keeps bees")
    await noting.facts.forget(chat.info.scope, (await noting.memory(chat)).facts)
    await house.chats.edit(chat, chat[0].id, "I keep bees. The end.")
    await noting.say("Good night.", "[topic] The user keeps bees.", chat=chat)
    assert not noting.model.script and not await noting.known(chat)


async def test_an_answer_rests_on_its_question_too(noting, house):
    chat = await noting.say("Hello!", reply="I dreamt of Rome. What is your dog called?")
    await noting.say("Pickle.", "[relation] Sam's dog is called Pickle", chat=chat)
    assert shown(noting.model) == "(What is your dog called?)\nSam: Pickle."
    assert await noting.known(chat) == ["Sam's dog is called Pickle"]
    await house.replies.regenerate(chat, chat[1].id).result()
    assert not await noting.known(chat)
    await house.chats.swipe(chat, chat[1].id, -1)
    assert await noting.known(chat) == ["Sam's dog is called Pickle"]


async def test_a_duplicate_counts_while_either_message_does(noting, house):
    first = await noting.say("I like green tea.", "[preference] Sam likes green tea")
    second = await noting.say("I love green tea!", "[preference] The user loves green tea.")
    [item] = (await noting.memory(first)).facts
    assert len(item.origins) == 2
    await house.companion.delete_chat(first, keep_memory=False)
    assert await noting.known(second) == ["The user loves green tea."]
    await house.companion.delete_chat(second, keep_memory=False)
    assert not await noting.known(second)


async def test_corrections_win_and_can_be_taken_back_in_any_order(noting, house):
    chat = await noting.say("I live in Oslo.", f"[profile] {OSLO}")
    await noting.say("I live in Bergen now.", f"[profile] {BERGEN}", chat=chat)
    await noting.say("I live in Lima now.", f"[profile] {LIMA}", chat=chat)
    assert await noting.known(chat) == [LIMA]
    assert len((await noting.memory(chat)).replaced_by) == 2
    await house.chats.delete_message(chat, chat[2].id)
    assert await noting.known(chat) == [LIMA]
    undo = await house.chats.delete_message(chat, chat[3].id)
    assert await noting.known(chat) == [OSLO]
    [oslo] = (await noting.memory(chat)).facts
    await undo()
    await noting.facts.restore(chat.info.scope, [oslo])
    assert await noting.known(chat) == [LIMA, OSLO]


async def test_moving_back_supersedes_again_whatever_order_the_model_writes_in(noting):
    chat = await noting.say("I live in Oslo.", f"[profile] {OSLO}")
    noting.set(INTERVAL, 2)
    await noting.say("I live in Bergen now.", chat=chat)
    await noting.say("Now I live in Oslo.", f"[profile] {OSLO}", f"[profile] {BERGEN}", chat=chat)
    assert await noting.known(chat) == [OSLO]


async def test_an_import_waits_to_be_asked_and_its_dates_are_its_own(noting, house, tmp_path):
    old = await imported(house, tmp_path, "I live in Oslo.", "I fell off a ladder yesterday.")
    await noting.say("I live in Lima.", f"[profile] {LIMA}", chat=old)
    assert shown(noting.model) == "Sam: I live in Lima."
    assert await noting.facts.unread(old) == 2
    noting.model.script = [f"[profile] {OSLO}\n[event] Sam fell off a ladder"]
    result = await noting.facts.find(old)
    assert result.said == "Found 2 new facts."
    assert await noting.known(old) == ["Sam fell off a ladder (on 2023-05-07)", LIMA]
    assert min(it.day for it in (await noting.memory(old)).facts) == date(2023, 5, 8)
    await result.undo()
    assert await noting.known(old) == [LIMA]


def days_ago(monkeypatch, days):
    monkeypatch.setattr("nagori.companion.chats.now", lambda: now() - timedelta(days))
    monkeypatch.setattr(fact_finder, "now", lambda: now() - timedelta(days))


async def test_last_words_are_searched_however_long_the_user_stays_away(noting, monkeypatch):
    noting.set(INTERVAL, 5)
    days_ago(monkeypatch, 30)
    await noting.say("I live in Oslo.")
    assert not noting.model.requests
    days_ago(monkeypatch, 0)
    assert await noting.known(await noting.say("Hello!", f"[profile] {OSLO}")) == [OSLO]


async def test_many_days_without_searching_are_a_backlog(noting, monkeypatch):
    noting.set(AUTOMATIC, False)
    for days in (50, 40, 30, 20):
        days_ago(monkeypatch, days)
        await noting.say(f"I own {days} spoons.")
    days_ago(monkeypatch, 0)
    noting.set(AUTOMATIC, True)
    await noting.say("Hello!")
    assert shown(noting.model).splitlines() == [f"Sam: I own {it} spoons." for it in (40, 30, 20)]


async def test_todays_import_is_not_searched_by_itself_either(noting, house, tmp_path):
    await imported(house, tmp_path, "I live in Oslo.", date=now().isoformat())
    await noting.say("Hello!")
    assert not noting.model.requests


@pytest.mark.parametrize(
    ("said", "proposed", "kept"),
    [
        ("I have an exam tomorrow.", "Sam has an exam tomorrow", "Sam has an exam on {0}"),
        ("I'm getting married tomorrow.", "Sam marries tomorrow", "Sam marries on {0}"),
        ("我明天要考试", "Sam明天要考试", "Sam{0.year}年{0.month}月{0.day}日要考试"),
        (
            "明日は試験がある",
            "Samは明日試験がある",
            "Samは{0.year}年{0.month}月{0.day}日試験がある",
        ),
    ],
    ids=["en", "no-past-tense", "zh", "ja"],
)
async def test_a_plan_has_its_date_and_an_end(noting, said, proposed, kept):
    chat = await noting.say(said, f"[profile] {proposed}")
    [item], tomorrow = (await noting.memory(chat)).facts, chat[0].at.date() + timedelta(1)
    assert (item.text, item.until, item.category) == (kept.format(tomorrow), tomorrow, "event")


async def test_a_cancelled_search_keeps_its_batches_and_goes_on_from_there(noting, house, tmp_path):
    old = await imported(house, tmp_path, *(f"I own {count} spoons." for count in range(2, 17)))
    noting.model.script = ["[topic] Sam owns 2 spoons", Reply("[topic]", hold_after=3)]
    search = asyncio.create_task(noting.facts.find(old))
    await until(lambda: len(noting.model.requests) == 2)
    [job] = house.companion.jobs.running
    assert (job.progress.done, job.progress.total) == (12, 15)
    job.task.cancel()
    await asyncio.wait([search])
    assert await noting.known(old) == ["Sam owns 2 spoons"] and await noting.facts.unread(old) == 3
    await noting.facts.find(old)
    assert shown(noting.model).count("spoons") == 3 and await noting.facts.unread(old) == 0


async def test_a_failure_costs_no_reply_is_told_once_and_loses_nothing(noting, house):
    noting.model.script = [Failure(400, "Out of order."), Failure(400, "Out of order.")]
    chat = await noting.say("I live in Oslo.")
    await noting.say("I keep bees.", chat=chat)
    assert len(chat) == 4 and len(house.faults) == 1 and "Out of order" in house.faults[0]
    await noting.say("I play oboe.", f"[profile] {OSLO}", chat=chat)
    assert await noting.known(chat) == [OSLO]


async def test_half_a_line_is_no_fact(noting):
    noting.model.script = [Reply("[topic] Sam keeps bees\n[topic] Sam eats meat", finish="length")]
    chat = await noting.say("I keep bees. I eat meat substitutes.")
    assert await noting.known(chat) == ["Sam keeps bees"]


async def test_a_search_on_a_local_model_gives_way_to_a_reply(noting, house):
    noting.model.script = [Reply("[profile] Never finished", hold_after=3), f"[profile] {OSLO}"]
    chat = await house.say("I live in Oslo.")
    await until(lambda: noting.model.requests)
    await house.chats.say(chat, "Hello?")
    reply, release = await house.hold(chat, "Here I am.", 4)
    assert len(noting.model.requests) == 1
    release.set()
    await reply.result()
    await noting.settle()
    assert await noting.known(chat) == [OSLO]


async def test_a_message_forgotten_during_its_search_teaches_nothing(noting, house):
    noting.model.script = [held := Reply(f"[profile] {OSLO}", hold_after=3)]
    chat = await house.say("I live in Oslo.")
    await until(lambda: noting.model.requests)
    await noting.facts.forget_message(chat, chat[0])
    held.release.set()
    await noting.settle()
    assert not any(
        list(it.added()) for it in (await house.companion.memories.history(chat.info.scope)).changes
    )


async def test_fewer_are_searched_on_request_and_at_a_pause(noting, monkeypatch):
    noting.set(INTERVAL, 10)
    chat = await noting.say("Remember that I keep bees.", "[topic] Sam keeps bees")
    assert await noting.known(chat) == ["Sam keeps bees"]
    monkeypatch.setattr(fact_finder, "PAUSE_SECONDS", 0.01)
    await noting.say("I live in Oslo.", f"[profile] {OSLO}", chat=chat)
    await until(lambda: not noting.model.script)
    await noting.settle()
    assert OSLO in await noting.known(chat)


@pytest.mark.parametrize("has_own_source", [True, False])
async def test_a_command_leaves_its_facts_behind_if_memory_has_a_source(
    noting, house, has_own_source
):
    noting.set(INTERVAL, 10)
    chat = await noting.say("I live in Oslo.", f"[profile] {OSLO}")
    noting.set(MEMORY_SOURCE, "notes" * has_own_source)
    await house.restart()
    assert await noting.known(chat) == [OSLO] * has_own_source


@pytest.mark.parametrize("switch", [MEMORY, AUTOMATIC], ids=["memory", "automatic"])
async def test_nothing_is_searched_while_it_is_switched_off(noting, switch):
    noting.set(switch, False)
    chat = await noting.say("I live in Oslo.")
    assert not noting.model.requests
    if switch is MEMORY:
        with pytest.raises(NagoriError, match="switched off"):
            await noting.facts.find(chat)


async def test_one_search_keeps_no_more_than_its_cap(noting):
    noting.set(MOST_AT_ONCE, 1)
    proposed = ["[topic] Sam is a spy", "[topic] Sam keeps bees", f"[profile] {OSLO}"]
    chat = await noting.say("I keep bees. I live in Oslo.", *proposed)
    assert await noting.known(chat) == ["Sam keeps bees"]


async def test_a_fact_may_use_the_name_that_the_user_gave(noting):
    chat = await noting.say("My name is Jun.", "[profile] The user's name is Jun")
    await noting.say("I keep bees.", "[topic] Jun keeps bees", chat=chat)
    assert "Jun keeps bees" in await noting.known(chat)
