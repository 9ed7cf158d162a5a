"""What a user does to facts by hand. No model is asked for any of it."""

from datetime import timedelta

import pytest

from nagori.domain.chat import now
from nagori.domain.errors import NagoriError

ALLERGY = "My sister Ana is allergic to sesame."
QUESTION = "What is Ana allergic to?"


async def memory_of(house, chat):
    return await house.companion.memories.of(chat.info.scope)


async def facts_of(house, chat):
    return [item.text for item in (await memory_of(house, chat)).facts]


async def recalls(house, chat, word="sesame"):
    found = await house.companion.memories.search([QUESTION], chat.info.scope, now(), limit=10)
    return any(word in each.line.text for each in found)


async def test_a_remembered_message_is_pinned_once_and_goes_with_its_message(house):
    chat = await house.say("I passed my driving test yesterday. My PIN is 4821.")
    facts = house.companion.facts
    undo = await facts.remember(chat, chat[0])
    await facts.remember(chat, chat[0])
    [item] = (await memory_of(house, chat)).facts
    assert item.text == f"User: I passed my driving test on {now().date() - timedelta(1)}."
    assert item.pinned and item.origins[0].message == chat[0].id
    assert len(house.model.requests) == 1
    await undo()
    assert not await facts_of(house, chat)
    await facts.remember(chat, chat[1])
    assert await facts_of(house, chat) == ["Mira: I see."]
    await house.chats.delete_message(chat, chat[1].id)
    assert not await facts_of(house, chat)


async def test_forgetting_a_message_takes_its_reply_and_what_both_taught(house):
    chat = await house.say(
        ALLERGY, 'Sesame, Ana.<tableEdit>insertRow(5, {0: "sesame"})</tableEdit>'
    )
    facts = house.companion.facts
    await facts.remember(chat, chat[0])
    undo = await facts.forget_message(chat, chat[0])
    assert not (await memory_of(house, chat)).live
    assert "sesame" not in (await house.prompt_for(QUESTION)).lower()
    await undo()
    assert len((await memory_of(house, chat)).live) == 2 and await recalls(house, chat)


async def test_remembering_lifts_a_forgetting_and_undo_puts_it_back(house):
    chat, facts = await house.say(ALLERGY), house.companion.facts
    await facts.forget_message(chat, chat[0])
    undo = await facts.remember(chat, chat[0])
    assert await facts_of(house, chat) == [f"User: {ALLERGY}"]
    await undo()
    assert not await recalls(house, chat)


async def test_a_forgotten_fact_leaves_recall_with_its_messages_until_it_is_restored(house):
    chat, facts = await house.say(ALLERGY, "No sesame for Ana, then."), house.companion.facts
    scope = chat.info.scope
    await facts.remember(chat, chat[0])
    items = (await memory_of(house, chat)).facts
    await facts.forget(scope, items)
    await house.restart(cache=False)
    assert not await recalls(house, chat)
    assert (await memory_of(house, chat)).items[items[0].id].trashed == "forgotten"
    undo = await house.companion.facts.restore(scope, items)
    memory = await memory_of(house, chat)
    assert [it.id for it in memory.facts] == [items[0].id] and not memory.withheld
    await undo()
    assert not await recalls(house, chat)


async def test_a_typed_fact_always_counts(house):
    chat = await house.say("Hello.")
    await house.companion.facts.add(chat.info.scope, "  Sam  plays the oboe ", "profile")
    await house.companion.delete_chat(chat, keep_memory=False)
    assert "Sam plays the oboe" in await house.prompt_for("Good morning.")


@pytest.mark.parametrize(
    ("text", "category", "cause"),
    [
        (" ", "custom", "no words"),
        ("x" * 2001, "custom", "2,000"),
        ("My password is hunter2", "custom", "never remembered"),
        ("Sam plays the oboe", "hobby", "no category called hobby"),
    ],
    ids=["empty", "long", "secret", "category"],
)
async def test_what_cannot_be_a_fact_is_refused_with_its_cause(house, text, category, cause):
    chat = await house.start()
    with pytest.raises(NagoriError, match=cause):
        await house.companion.facts.add(chat.info.scope, text, category)
    assert not (await memory_of(house, chat)).changes


async def burst(house, *replies):
    chat = await house.say("I keep bees.", "Bees, how nice.")
    for text in (ALLERGY, "anyway", "hows you"):
        await house.chats.say(chat, text)
    for reply in replies:
        house.model.script.append(reply)
        await house.replies.answer(chat).result()
    await house.say("Ana plays the oboe.", "Ana and her oboe!", chat)
    return chat


async def test_forgetting_a_message_of_a_burst_takes_every_reply_to_the_burst(house):
    chat = await burst(house, "Poor Ana, no sesame.", "Is Ana careful with sesame?")
    facts = house.companion.facts
    undo_second = await facts.forget_message(chat, chat[3])
    undo = await facts.forget_message(chat, chat[2])
    await undo_second()
    assert not await recalls(house, chat) and await recalls(house, chat, "her oboe")
    await undo()
    assert await recalls(house, chat, "careful with sesame")


async def test_forgetting_a_row_takes_the_burst_that_told_of_it(house):
    row = 'Noted.<tableEdit>insertRow(5, {0: "Ana sesame allergy"})</tableEdit>'
    chat = await burst(house, "Poor Ana, no sesame.", row, "Is Ana careful with sesame?")
    [item] = (await memory_of(house, chat)).live.values()
    await house.companion.facts.forget(chat.info.scope, [item])
    assert not await recalls(house, chat) and await recalls(house, chat, "her oboe")
    assert "I keep bees" in await house.prompt_for("Do you remember my bees?")
