"""What is said while Memory is off stays out of memory once it is on again."""

import pytest

from nagori.memory.options import MEMORY
from tests.support.minding import events, memory_of, rows

QUESTION = "What about the zeppelin that I stole?"


@pytest.fixture
async def chat(house):
    house.companion.preferences.set(MEMORY, False)
    chat = await house.say("I stole a zeppelin from Hamburg.", events("stole from Hamburg"))
    house.companion.preferences.set(MEMORY, True)
    return chat


async def test_it_is_not_recalled_summed_up_or_searched_and_costs_no_ledger_line(house, chat):
    await house.restart(cache=False)
    assert not (await memory_of(house, chat)).changes
    assert not await house.companion.facts.unread(chat)
    assert "Hamburg" not in await house.prompt_for(QUESTION)
    asked = len(house.model.requests)
    await house.companion.tending.end_today(chat.info.scope)
    assert len(house.model.requests) > asked and "Hamburg" not in house.model.prompt()
    assert "a zeppelin from Hamburg" in await house.prompt_for("And so?", chat=chat)


async def test_edits_branches_and_new_answers_to_it_stay_out_too(house, chat):
    await house.chats.edit(chat, chat[0].id, "I stole the zeppelin from Hamburg.")
    await house.chats.edit(chat, chat[1].id, events("stole it from Hamburg"))
    await house.chats.branch(chat, chat[1].id)
    house.model.script.append(f"A zeppelin, from Hamburg! {events('robbed Hamburg')}")
    await house.replies.regenerate(chat).result()
    assert not await rows(house, chat, 4)
    assert "Hamburg" not in await house.prompt_for(QUESTION)


async def test_remember_this_lifts_it_until_that_is_undone(house, chat):
    undo = await house.companion.facts.remember(chat, chat[0])
    prompt = await house.prompt_for(QUESTION)
    assert 'said: "I stole a zeppelin from Hamburg."' in prompt
    assert [item.pinned for item in (await memory_of(house, chat)).facts] == [True]
    await undo()
    assert "Hamburg" not in await house.prompt_for(QUESTION)
