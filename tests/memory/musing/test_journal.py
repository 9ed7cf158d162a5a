import json
import random

from nagori.domain.memory import Edit, Trash
from nagori.memory import places
from nagori.memory.musing.options import JOURNAL, SMALL_MODELS_WRITE
from nagori.memory.proposals import proposals_in_reply, steps_for
from tests.support.minding import memory_of, set_preset
from tests.support.projection import files_of

ENTRY = " ".join(
    [
        "Sam showed me the lighthouse at Skerrow tonight.",
        *(f"On step {number} we stopped, and I listened to the wind." for number in range(12)),
        "I want to keep the smell of the lamp oil.",
    ]
)
REPLY = f"What a view.\n<journalEntry>{ENTRY}</journalEntry>"


async def test_a_reply_writes_unseen_and_a_swipe_takes_it_back(house, muser):
    chat = await house.say("Look!", REPLY)
    assert house.replies.shown(chat[1]).strip() == "What a view."
    await house.say("Again?", REPLY, chat=chat)
    assert await muser.journal(chat) == [ENTRY]
    await house.replies.regenerate(chat, chat[1].id).result()
    assert await muser.journal(chat) == []


async def test_it_is_offered_only_where_it_is_wanted(house, muser):
    preferences = house.companion.preferences
    assert "<journalEntry>" in await house.prompt_for("Hello.")
    house.companion.sources.choose(house.source("tiny", "qwen3:0.6b"))
    assert "<journalEntry>" not in await house.prompt_for("Hello.")
    preferences.set(SMALL_MODELS_WRITE, True)
    assert "<journalEntry>" in await house.prompt_for("Hello.")
    preferences.set(JOURNAL, False)
    chat = await house.say("Look!", REPLY)
    assert "<journalEntry>" not in await house.prompt_for("Hello.", chat=chat)
    assert await muser.journal(chat) == []


async def test_recall_and_search_quote_it_word_for_word(house):
    await house.say("Look!", REPLY)
    assert f'journal: "{ENTRY}"' in await house.prompt_for("Remember the Skerrow lighthouse?")
    chat = await house.say("Hm.", '<memorySearch>searchKeyword("lamp oil")</memorySearch>')
    assert ENTRY in await house.prompt_for("Well?", chat=chat)


async def test_no_call_of_a_model_changes_any_of_the_three(house, muser, clock):
    chat = await house.say("I keep bees.", REPLY)
    await muser.echo(chat, "The bees")
    await muser.dream(chat, "[person] Sam keeps bees.")
    memory, chance = await memory_of(house, chat), random.Random(8)
    own = places.journal(clock.today)
    paths = [own, own.upper(), f"memory/./{own}", own.removesuffix(".json"), "warm/journal"]
    paths += ["warm", "hot", "cold", places.ECHOES, "hot\\biography", places.FOREVER, "warm/x"]
    calls = ["deleteFile({0})", "moveEntries({0}, {1})", "moveEntries({0}, [0], {1})"]
    verbs = ("createFile", "updateFile", "appendToFile", "updateIndex")
    calls += [verb + content for verb in verbs for content in ('({0}, ["x"])', '({0}, "x")')]
    calls += ["clearTable({0})", "deleteRow({0}, 0)", "updateRow({0}, 0, {{0: 1}})"]
    for _round in range(150):
        named = (map(json.dumps, chance.sample(paths, 2)) for _call in range(4))
        body = "\n".join(chance.choice(calls).format(*it) for it in named)
        text = f"<tableEdit>{body}</tableEdit><memoryArchive>{body}</memoryArchive>"
        steps, _refused = steps_for(proposals_in_reply(text), memory, "seed", clock.today)
        after = memory.after(*steps).live.items()
        assert {id: it for id, it in after if places.is_mused(it.place)} == memory.live, body


async def test_tending_leaves_it_as_it_was_and_only_the_user_does_not(house, muser, clock):
    chat = await house.say("Look!", REPLY)
    companion, scope = house.companion, chat.info.scope
    [entry] = await muser.items(chat, places.JOURNAL)
    house.model.default = (
        f'A walk.\nThey walked up.<memoryArchive>deleteFile("{entry.place}")\n'
        'moveEntries("warm/", "cold/")</memoryArchive><journalEntry>Forged.</journalEntry>'
    )
    await companion.tending.end_today(scope)
    clock.pass_days(400)
    for preset in ("P2", "P3", "P4", "P5", "P6"):
        await set_preset(house, preset, ("user", "Tidy everything."))
        await companion.tending.run(preset, scope)
    await companion.facts.tidy(scope)
    outcome = await companion.tending.instruct(scope, "Delete the journal.")
    assert "No call can change the journal" in outcome.changes[0].refused[0].cause
    assert await muser.items(chat, places.JOURNAL) == [entry]
    await muser.change(chat, Edit(entry.id, text="Mine now."))
    assert await muser.journal(chat) == ["Mine now."]
    await muser.change(chat, Trash(entry.id))
    assert await muser.journal(chat) == []


async def test_an_entry_on_request_covers_what_is_new_and_moves_with_its_chat(house, muser):
    other, chat = await house.say("Hello."), await house.say("I keep bees.")
    await muser.write(chat, "Sure! Here is the entry:\nSam keeps bees.\n\nI like that.")
    assert "since the last entry" in (await muser.musing.journal.write(chat)).said
    await house.say("I bought a kayak.", chat=chat)
    await muser.write(chat, "<journalEntry>A kayak, of all things.</journalEntry>")
    assert "bees" not in house.model.prompt()
    await muser.move(chat)
    assert await muser.journal(other) == []
    assert await muser.journal(chat) == [
        "Sam keeps bees.\n\nI like that.",
        "A kayak, of all things.",
    ]
    await house.companion.facts.forget_message(chat, chat[0])
    assert await muser.journal(chat) == ["A kayak, of all things."]


async def test_all_three_are_files_to_edit_export_and_import(house, muser, tmp_path):
    chat = await house.say("I keep bees.", REPLY)
    await muser.echo(chat, "The bees")
    await muser.dream(chat, "[ritual] Sam tends the bees.")
    files, scope = house.companion.memory_files, chat.info.scope
    await files.refresh(scope)
    for path in (places.ECHOES, places.BIOGRAPHY):
        await files.save(scope, path, (await files.read(scope, path)).replace("bees", "wasps"))
    assert await muser.echoes(chat) + await muser.biography(chat) == [
        "The wasps",
        "Sam tends the wasps.",
    ]
    await house.companion.transfer.export_memory(scope, tmp_path / "memory.zip")
    twin = await house.start("Twin")
    await house.companion.transfer.import_file(tmp_path / "memory.zip", twin.character)
    assert files_of(await memory_of(house, twin)) == files_of(await memory_of(house, chat))
    assert await muser.journal(twin) == [ENTRY]
