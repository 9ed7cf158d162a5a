"""The tables and the hot layer, through whole turns."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from nagori.domain.memory import Add, Item
from nagori.memory import places
from nagori.memory.fold import Fold
from nagori.memory.hot import choose_hot
from nagori.memory.options import MEMORY, STRICT
from nagori.memory.state import Memory
from nagori.memory.templates import TEMPLATES, template
from nagori.prompt.tokens import estimate_tokens
from nagori.store.documents import Document
from tests.support.minding import edit, events, insert, memory_of, rows, tended
from tests.support.scripted import text_of


async def test_five_rerolls_of_a_wound_cost_health_once(house):
    chat = await house.say("I draw my sword.", edit(insert(2, "Ysolde", "", "", "100")))
    await house.say("I strike.", edit('updateRow(2, 0, {3: "90"})'), chat)
    for health in range(85, 80, -1):
        house.model.script.append(edit(f'updateRow(2, 0, {{3: "{health}"}})'))
        await house.replies.regenerate(chat).result()
        assert "0,Ysolde,,,100" in house.model.prompt()
    assert await rows(house, chat, 2, 3) == ["81"]
    await house.chats.swipe(chat, chat.tip, -5)
    assert await rows(house, chat, 2, 3) == ["90"]


async def test_a_new_chat_has_the_tables_and_another_universe_has_not(house):
    await house.say("Hello.", edit(insert(5, "Sam", 'brass, "old"', "compass")))
    assert '0,Sam,"brass, ""old""",compass,' in await house.prompt_for("Hi again.")
    assert "compass" not in await house.prompt_for("Hi again.", universe="isekai")
    assert "compass" not in await house.prompt_for("Hi again.", name="Other")


async def test_a_refused_call_is_told_to_the_model_next_turn_only(house):
    chat = await house.say("Hello.", edit(insert(8, "first snow"), "deleteRow(33, 0)"))
    assert "deleteRow(33, 0) → There is no such table." in await house.prompt_for("So?", chat=chat)
    assert "no such table" not in await house.prompt_for("And?", chat=chat)
    assert await rows(house, chat, 8, 0) == ["first snow"]


async def test_an_edit_leaves_the_start_of_the_prompt_as_it_was(house):
    chat = await house.say("Hello.", events("fed the heron"))
    first = house.model.requests[-1]["messages"]
    await house.say("More.", chat=chat)
    second = house.model.requests[-1]["messages"]
    stable = [text_of(it) for it in first].index("Hello.")
    assert second[:stable] == first[:stable]
    assert "fed the heron" in "".join(map(text_of, second[-3:]))


async def test_undo_outlasts_editing_the_reply_and_a_restart(house):
    chat = await house.say("Hello.", events("fed the heron"))
    memories, scope = house.companion.memories, chat.info.scope
    await memories.undo(scope, *(await memories.history(scope)).of_reply.values())
    await house.chats.edit(chat, chat.tip, events("fed the heron").replace("Noted", "Done"))
    await house.restart(cache=False)
    assert await rows(house, chat, 4) == []


async def test_strict_role_play_recalls_notes_but_no_messages(house, clock):
    noted = events("the vault lies under the mill")
    chat = await house.say("The vault opens to the word heliotrope.", noted)
    await house.companion.tending.run("P2", chat.info.scope)
    house.companion.preferences.set(STRICT, True)
    search = '<memorySearch>searchKeyword("vault")</memorySearch>'
    chat = await house.say("Where is the vault?", search)
    for prompt in (house.model.prompt(), await house.prompt_for("Well?", chat=chat)):
        assert "under the mill" in prompt
        assert "heliotrope" not in prompt


async def test_the_chat_models_search_is_answered_next_turn(house):
    await house.say("My bicycle is called Pegasus.")
    chat = await house.say(
        "Hm.", 'Let me think.<memorySearch>searchKeyword("bicycle")</memorySearch>'
    )
    assert house.replies.shown(chat[1]) == "Let me think."
    assert "called Pegasus" in await house.prompt_for("Go on.", chat=chat)


async def test_with_memory_off_nothing_is_shown_or_learned(house):
    await house.say("My bicycle is called Pegasus.", events("named the bicycle"))
    house.companion.preferences.set(MEMORY, False)
    chat = await house.say("What is my bicycle called?", events("asked again"))
    assert "Pegasus" not in house.model.prompt()
    assert "named the" not in house.model.prompt()
    assert await rows(house, chat, 4, 1) == ["named the bicycle"]


async def test_a_secret_in_a_cell_never_reaches_the_ledger(house):
    await house.say("Hi.", events("gave the card 4111 1111 1111 1111"))
    [ledger] = house.home.characters.glob("*/memory/ledger/*")
    assert "gave the card" in ledger.read_text("utf-8")
    assert "4111 1111" not in ledger.read_text("utf-8")


@pytest.mark.parametrize("language", ["en", "zh_CN", "zh_TW", "ja"])
def test_every_template_has_the_tables_that_archiving_needs(language):
    for name in TEMPLATES:
        keys = [table.key for table in template(name, language)]
        assert len(set(keys)) == len(keys) >= 10
        assert (keys[4], keys[6], keys[9]) == (places.EVENTS, places.DIGEST, places.DAYS)


def test_the_hundred_strongest_are_hot_and_a_pin_never_fades(clock):
    def aged(days, **fields):
        return Add(Item(place=places.FOREVER, day=clock.today - timedelta(days), **fields))

    steps = [aged(days, text=f"day {days}") for days in range(150)]
    steps += [aged(900, text="pin", pinned=True), aged(900, text="heavy", weight=20)]
    steps += [aged(900, text="recalled", last_recalled=clock.today)]
    sections = choose_hot(Memory(Fold()).after(*steps), clock.today, 10_000, with_task_rows=False)
    hot = {item.text for section in sections for item in section}
    assert hot == {"pin", "heavy", "recalled", *(f"day {days}" for days in range(98))}


async def test_recall_refreshes_a_memory_until_its_reply_is_swiped_away(house, clock):
    chat, born = await house.start(), clock.today
    item = Item(place=places.RETIRED_FOREVER, day=born, text="Sam's kite is shaped like a carp")
    await house.companion.memories.change(chat.info.scope, Add(item))
    clock.pass_days(40)
    await house.say("What shape is my kite?", chat=chat)
    assert (await memory_of(house, chat)).items[item.id].last_recalled == clock.today
    await house.chats.delete_message(chat, chat.tip)
    assert (await memory_of(house, chat)).items[item.id].last_recalled is None


@pytest.mark.parametrize("context", [2048, 8192, 200_000])
async def test_a_full_memory_keeps_to_its_share_of_any_context(house, clock, context):
    house.companion.sources.choose(house.source(context=context))
    chat = await house.start()
    wordy = "was once told at very great length about matter number {} and what came of it " * 6
    facts = [
        Item(place=places.FOREVER, day=clock.today, text=wordy.format(*[n] * 6)) for n in range(300)
    ]
    await house.companion.memories.change(chat.info.scope, *map(Add, facts))
    await house.say("Hello.", chat=chat)
    hot = [line for line in house.model.prompt().splitlines() if line.startswith("- was once")]
    assert 0 < estimate_tokens("\n".join(hot)) <= min(10_000, context // 8)


async def test_edited_inj_entries_take_their_places_and_odd_macros_raise_nothing(house, clock):
    presets = house.companion.memory_presets
    entries = (
        {
            "id": "a",
            "depth": 0,
            "content": "Below {{current_date}} {{lastUserMessage}} {char} {{date}",
        },
        {"id": "b", "content": 'Above {{ "a": 1 }} {{tableData}}'},
        {"id": "c", "autoMode": "file", "content": "For the editor"},
    )
    await presets.save_all(replace(presets.book, injection_prompts=entries))
    await house.restart()
    prompt = await house.prompt_for("Ahoy.")
    parts = ('Above {{ "a": 1 }} #0', "\nAhoy.", "Below 2025-01-06 Ahoy. {char} {{date}")
    assert sorted(parts, key=prompt.index) == list(parts)
    assert "For the editor" not in prompt
    assert not house.faults


async def test_a_world_entry_follows_a_cell_and_the_swipe_that_set_it(house):
    test = {"table": "2", "row": "Mira", "column": "Affection", "operator": ">", "value": "80"}
    entry = {"uid": 0, "content": "She blushes easily now.", "condition": {"tests": [test]}}
    await house.companion.books.save(
        Document(name="B", everywhere=True, data={"entries": {"0": entry}})
    )
    chat = await house.say("Flowers!", edit(insert(2, "Mira", "", "", "85 (fond)")))
    await tended(house)
    assert "She blushes" in await house.prompt_for("Hello.")
    await house.replies.regenerate(chat).result()
    assert "She blushes" not in house.model.prompt()
    assert "She blushes" not in await house.prompt_for("Hello.")
