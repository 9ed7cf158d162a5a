"""P1's model, and switching presets."""

import json

import pytest

from nagori.domain.memory import Add, Item
from nagori.domain.memory_presets import PresetBook, SwitchEntry
from nagori.memory import places
from nagori.memory.options import PATIENCE
from nagori.prompt.tokens import estimate_tokens
from nagori.store.documents import Document
from tests.support.homes import until
from tests.support.minding import edit, insert, rows, set_preset
from tests.support.scripted import Failure, Reply

QUESTION = "What is my bicycle called?"
SEARCH = '<memorySearch>searchKeyword("otter")\nsearchRegex("ott.r")</memorySearch>'


@pytest.fixture
async def told(house):
    await house.say("My bicycle is called Pegasus.")
    await set_preset(house, "P1")
    house.model.requests.clear()
    return house


async def test_the_models_conclusion_takes_the_place_of_the_quotes(told):
    chat = await told.say(QUESTION, "<think>so</think>6 January: it is Pegasus.")
    assert 'said: "My bicycle is called Pegasus.' in told.model.prompt(0)
    assert "presetSwitch" not in told.model.prompt(0)
    assert "6 January: it is Pegasus." in told.model.prompt(1)
    assert "is called Pegasus" not in told.model.prompt(1)
    assert chat[1].recollection.note == "6 January: it is Pegasus."
    assert chat[1].recollection.lines[0].text == "My bicycle is called Pegasus."


@pytest.mark.parametrize("answer", ["NONE", "None.", "本轮无需检索。", "ok"])
async def test_a_model_that_finds_nothing_adds_nothing(told, answer):
    chat = await told.say(QUESTION, answer)
    assert "Pegasus" not in told.model.prompt(1)
    assert chat[1].recollection is None


async def test_three_rounds_stay_under_five_thousand_tokens_and_then_local_recall_is_used(
    told, clock
):
    told.companion.sources.choose(told.source(context=200_000))
    chat = await told.start()
    otters = (
        Item(place=places.FOREVER, day=clock.today, text=f"otter {n} 獺" * 60) for n in range(200)
    )
    await told.companion.memories.change(chat.info.scope, *map(Add, otters))
    await set_preset(
        told, "P1", ("system", "<memorySearch> {{hotMemory}}"), ("user", "{{chat_history}}")
    )
    told.model.script += [SEARCH] * 3
    await told.say(QUESTION, chat=chat)
    *rounds, _reply = told.model.requests
    assert len(rounds) == 3
    assert "200 found" in told.model.prompt(1)
    assert estimate_tokens(told.model.prompt(2)) + rounds[2]["max_tokens"] < 5000
    assert "is called Pegasus" in told.model.prompt(3)


@pytest.mark.parametrize("trouble", [Failure(400, "No credit."), Reply("slow", hold_after=1)])
async def test_a_failure_or_a_time_out_falls_back_to_local_recall(told, trouble):
    told.companion.preferences.set(PATIENCE, 1)
    chat = await told.say(QUESTION, trouble)
    assert "is called Pegasus" in told.model.prompt(1)
    assert chat[1].text == "I see."
    assert ["local recall was used" in fault for fault in told.faults] == [True]


async def test_cancelling_p1_leaves_the_reply_and_stopping_the_reply_ends_p1(told):
    jobs = told.companion.jobs
    for stops_reply, length in ((False, 2), (True, 1)):
        told.model.script.append(Reply("slow", hold_after=1))
        reply = await told.replies.send(chat := await told.start(), QUESTION)
        await until(lambda: jobs.running and not told.model.script)
        (reply.task if stops_reply else jobs.running[-1].task).cancel()
        await until(lambda: not (jobs.running or told.replies.live))
        assert len(chat) == length
    assert not told.faults


async def test_what_p1_writes_is_written_once_and_goes_with_its_message(told):
    written = edit(insert(7, "", "rides a lot"), prose="It is Pegasus.")
    chat = await told.say(QUESTION, written)
    told.model.script.append(written)
    await told.replies.regenerate(chat).result()
    assert await rows(told, chat, 7, 1) == ["rides a lot"]
    await told.chats.delete_message(chat, chat.id_at(0))
    assert await rows(told, chat, 7) == []


async def add_presets(house, *names):
    for name in names:
        data = {
            "prompts": [{"identifier": "main", "content": f"You are in {name} mode."}],
            "prompt_order": [
                {"character_id": 100001, "order": [{"identifier": "main", "enabled": True}]}
            ],
        }
        await house.companion.presets.stored.save(Document(name=name, data=data))


async def test_trigger_words_switch_this_turn_and_then_not_for_five(house):
    await add_presets(house, "Coding", "Cooking")
    entries = (
        SwitchEntry(preset_name="Coding", trigger_words=("C++", "bug", "代码")),
        SwitchEntry(preset_name="Cooking", trigger_words=("stew",)),
    )
    await set_preset(
        house, "P1", enabled=False, preset_switch_auto=True, preset_switch_entries=entries
    )
    assert "Coding mode" not in await house.prompt_for("A ladybug and a steward!")
    assert "Coding mode" in await house.prompt_for("帮我看看代码")
    for _turn in range(5):
        await house.restart()
        assert "Coding mode" in await house.prompt_for("And the stew?")
    assert "Cooking mode" in await house.prompt_for("And the STEW?")


async def test_an_imported_p1_runs_with_its_list_its_history_and_its_prefill(told, samples):
    book = json.loads((samples / "always-accompany/memory-presets.json").read_text("utf-8"))
    await told.companion.memory_presets.replace_all(PresetBook(presets=tuple(book["presets"])))
    await add_presets(told, "Coding")
    await told.say(QUESTION, "hm</thinking>无相关记忆 <presetSwitch>Coding</presetSw")
    sent = [(it["role"], it["content"]) for it in told.model.requests[0]["messages"]]
    assert f"just wrote: {QUESTION}" in sent[0][1]
    assert [role for role, _text in sent] == ["system", "system", "user", "assistant"]
    assert sent[1][1] == "- Coding: for programming questions"
    assert "Coding mode" in told.model.prompt(1)
    # It was not shown what local recall found, so it cannot rule that out.
    assert "is called Pegasus" in told.model.prompt(1)
