"""What someone who comes from SillyTavern expects of requests, imports and exports."""

import json

import pytest
from msgspec.structs import replace

from nagori.companion.imported import Outcome
from nagori.companion.sent import read_sent
from nagori.features.context import SUMMARISING
from nagori.formats.books import with_book
from nagori.store.documents import Document
from tests.support.scripted import Failure
from tests.support.stories import add_book, book_of, card_of, preset_of, use_preset
from tests.support.tavern import card, install, picture, save

HISTORY = "chatHistory"


async def bring(house, path):
    await house.companion.transfer.import_paths([path], outcome := Outcome())
    assert not outcome.faults
    return outcome


async def handling(house, chat):
    return (await read_sent(house.home, chat, chat.tip)).snapshot.handling


async def test_a_turn_sends_the_presets_messages_one_for_one(house):
    await house.companion.characters.add("mira", card_of(first_mes="Welcome."), None)
    await use_preset(house.companion, "One.", "Two.", HISTORY, "Last.", new_chat_prompt="")
    chat = await house.say("Hello.")
    sent = [(it["role"], it["content"]) for it in house.model.requests[-1]["messages"]]
    assert sent[:4] == [
        ("system", "One."),
        ("system", "Two."),
        ("assistant", "Welcome."),
        ("user", "Hello."),
    ]
    assert sent[-1] == ("system", "Last.")
    record = await handling(house, chat)
    assert (record.changes, record.added, record.settings["temperature"]) == ((), (), 0.8)


async def test_the_record_tells_what_a_refusal_changed(house):
    await house.companion.characters.add("mira", card_of(first_mes="Welcome."), None)
    await use_preset(house.companion, "One.", HISTORY, "Last.")
    house.model.script += [Failure(400, "Roles must alternate"), Failure(400, "No temperature")]
    record = await handling(house, await house.say("Hello."))
    assert record.changes == ("system_as_user", "merged")
    assert record.added == ("[The conversation begins.]",)
    assert "temperature" not in record.settings


async def test_a_preset_brings_its_effort_and_rarer_samplers(house):
    presets = house.companion.presets
    data = preset_of(HISTORY, reasoning_effort="max", repetition_penalty=1.1, seed=7)
    presets.choose((await presets.stored.save(Document(name="Mine", data=data))).id, house.source())
    await house.say("Hello.")
    sent = house.model.requests[-1]
    assert (sent["reasoning_effort"], sent["repetition_penalty"], sent["seed"]) == ("high", 1.1, 7)
    presets.choose("companion", house.source())
    await house.say("Hello.")
    assert "seed" not in house.model.requests[-1]


@pytest.mark.parametrize("own", [None, "Stale.", "Fresh."])
async def test_an_export_embeds_the_book_in_use_and_is_known_again(house, tmp_path, own):
    it, document = house.companion, card(extensions={"world": "Lore"})
    document = with_book(document, book_of({"content": own})) if own else document
    mira = (await bring(house, save(tmp_path / "mira.json", document))).imported[0].id
    untouched = await it.transfer.card_json(mira)
    await add_book(it, {"content": "Fresh."})
    await it.transfer.export_card(mira, "json", path := tmp_path / "out.json")
    entries = json.loads(path.read_bytes())["data"]["character_book"]["entries"]
    assert [entry["content"] for entry in entries] == ["Fresh."]
    assert (await it.transfer.card_json(mira) == untouched) == (own == "Fresh.")
    assert (await bring(house, path)).imported[0].id == mira


@pytest.mark.parametrize(
    ("stated", "note"),
    [
        ({"position": 0}, "Hers."),
        ({"position": 1}, "Hers.\nUsual."),
        ({"position": 2}, "Usual.\nHers."),
        ({"position": 1, "useChara": False}, "Usual."),
    ],
)
async def test_a_folder_brings_its_notes_and_names_what_it_leaves(house, tmp_path, stated, note):
    user = install(tmp_path / "tavern")
    settings = json.loads((user / "settings.json").read_bytes())
    hers = {"name": "Noor", "prompt": "Hers.", "useChara": True} | stated
    settings["extension_settings"]["note"] = {
        "default": "Usual.",
        "defaultRole": 2,
        "chara": [hers],
    }
    settings["power_user"]["prefer_character_prompt"] = False
    save(
        user / "settings.json",
        settings | {"tags": [{"id": "1", "name": "Mine"}], "tag_map": {"Noor.png": ["1"]}},
    )
    save(user / "characters/Noor.png", picture(chara=card("Noor", system_prompt="Be rude.")))
    outcome = await bring(house, user)
    main = {"identifier": "main", "content": "{{charAuthorsNote}}|{{defaultAuthorsNote}}"}
    await use_preset(house.companion, main, HISTORY)
    await house.say("Hello.", name="Noor")
    messages = house.model.requests[-1]["messages"]
    assert messages[0]["content"] == "Hers.|Usual."
    assert {"role": "assistant", "content": note} in messages
    assert not any("tags" in line for line in outcome.skipped)
    assert [it.name for it in outcome.imported if it.kind == "persona"] == ["Sam, Ada"]


async def test_swipe_macros_count_the_alternatives(house):
    await house.companion.characters.add("mira", card_of(post_history_instructions="Hush"), None)
    text = "<{{currentSwipeId}}/{{lastSwipeId}} {{charJailbreak}}{{summary}}>"
    await use_preset(house.companion, text, HISTORY)
    chat = await house.say("Hello.")
    assert "</ Hush>" in house.model.prompt()
    await house.replies.regenerate(chat).result()
    assert "<2/1 Hush>" in house.model.prompt()
    await house.chats.swipe(chat, chat.tip, -1)
    await house.replies.go_on(chat).result()
    assert "<1/2 Hush>" in house.model.prompt()


async def test_a_macro_names_the_oldest_message_that_fits(house):
    # Or the last request could be a summary's.
    house.companion.preferences.set(SUMMARISING, False)
    await use_preset(house.companion, "from {{firstIncludedMessageId}}.", HISTORY)
    chat = await house.say("Hello.")
    assert "from 0." in house.model.prompt()
    for _turn in range(12):
        await house.say("word " * 1500, chat=chat)
    lines = (await read_sent(house.home, chat, chat.tip)).lines
    first = min(line.position for line in lines if line.position is not None)
    assert first > 0
    assert f"from {first}." in house.model.prompt()


async def test_a_greeting_alone_can_hold_the_starting_values(house):
    greeting = "Hello. <initvar>love: 3</initvar>"
    await house.companion.characters.add("mira", card_of(first_mes=greeting), None)
    await use_preset(house.companion, "love={{get_message_variable::stat_data.love}}.", HISTORY)
    assert "love=3." in await house.prompt_for("Hello.")


@pytest.mark.parametrize("speaker", [{"name": "User", "is_user": True}, {"name": "Mira"}])
async def test_an_exported_chat_keeps_the_user_name_of_its_header(house, tmp_path, speaker):
    records = [{"user_name": "You", "character_name": "Mira"}, speaker | {"mes": "Hello."}]
    path = save(tmp_path / "log.jsonl", "\n".join(map(json.dumps, records)))
    [imported] = (await bring(house, path)).imported
    chat = await (await house.companion.library.shelf(imported.character)).open(imported.id)
    assert json.loads(next(house.companion.transfer.chat_log(chat)))["user_name"] == "You"


async def test_saving_a_character_adds_no_empty_nickname(house):
    characters = house.companion.characters
    mira = await characters.add("mira", card_of(), None)
    await characters.save(replace(mira.card, scenario="A pier."), mira.id)
    assert "nickname" not in (await characters.document(mira.id))["data"]
