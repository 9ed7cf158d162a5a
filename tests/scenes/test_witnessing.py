import random

import pytest
from msgspec.structs import replace

from nagori.companion.erasing.wish import Wish
from nagori.companion.pictures.suggesting import suggest_scene
from nagori.companion.schedules.speaking import outline_for
from nagori.domain.chat import Occasion, now
from nagori.domain.errors import NagoriError
from nagori.memory.facts.batches import Shut, unread_in
from nagori.store.documents import Document
from tests.support.erasure import erased, holders
from tests.support.homes import message
from tests.support.minding import edit, insert, rows
from tests.support.scenes import NAMES, Troupe


async def recalled(troupe, name, query):
    scope = replace(troupe.chat.info.scope, character=troupe.ids[name])
    return str(await troupe.house.companion.memories.search([query], scope, now(), limit=10))


async def test_memory_tags_run_only_in_the_speakers_memory_and_follow_swipes(troupe, house):
    await troupe.say("Ann, loot!", edit(insert(5, "Sam", "", "moonblade")))
    ann, bea, first = await troupe.copy("Ann"), await troupe.copy("Bea"), troupe.chat.id_at(1)
    assert len(await rows(house, ann, 5)) == 1 and not await rows(house, bea, 5)
    assert await troupe.known("Bea") == ["Ann, loot!", "Noted."]
    assert (bea[1].role, bea[1].speaker) == ("system", "Ann")
    assert await troupe.round(house.replies.regenerate(troupe.chat)) == ["Ann"]
    assert not await rows(house, ann, 5)
    await house.chats.swipe(troupe.chat, troupe.chat.id_at(1), -1)
    assert ann.id_at(1) == first and "moonblade" in await house.prompt_for("Hi", name="Ann")
    assert "moonblade" not in await house.prompt_for("Hi", name="Bea")
    await house.chats.edit(troupe.chat, first, troupe.chat[1].text.replace("Noted.", "Shiny."))
    assert len(await rows(house, ann, 5)) == 1 and bea[1].text == "Shiny."


async def test_nothing_made_from_a_secret_reaches_one_who_was_away(troupe, house):
    companion, entry = house.companion, {"uid": 0, "key": ["kumquat"], "content": "Vault lore."}
    book = Document(id="b", name="B", everywhere=True, data={"entries": {"0": entry}})
    await companion.books.save(book)
    await troupe.place("Bea", "away")
    await troupe.say("Ann, kumquat{{setvar::word::kumquat}}", "Kumquat, yes.")
    assert "Vault lore." in house.model.prompt() and "kumquat" in troupe.chat.info.title
    await troupe.place("Bea", "here")
    house.model.script.append("A kumquat indeed.")
    await troupe.round(house.replies.regenerate(troupe.chat))
    await troupe.say("Bea, hello.")
    await house.chats.branch(troupe.chat, troupe.chat.id_at(3))
    assert "kumquat" not in house.model.prompt().lower() and "Vault" not in house.model.prompt()
    await house.restart()
    found = holders(house.home, "kumquat")
    assert [it for it in found if troupe.ids["Ann"] in it]
    assert not [it for it in found if troupe.ids["Bea"] in it]


@pytest.mark.parametrize("seed", range(2))
async def test_every_copy_is_what_its_member_witnessed(troupe, house, seed):
    chance, chats = random.Random(seed), house.chats
    for step in range(40):
        chat = troupe.chat
        at = chat[chance.randrange(len(chat))] if len(chat) else None
        heard = tuple(id for id in troupe.ids.values() if chance.random() < 0.6)
        match chance.choice("aaassdreweb") if at else "a":
            case "a":
                await chats.put(chat, message(f"m{step}", chat.tip, witnesses=heard))
            case "s":
                await chats.put(chat, message(f"m{step}", at.parent, witnesses=heard))
            case "d":
                await chats.delete_message(chat, at.id)
            case "r" if chat.deleted:
                await chats.restore_message(chat, chance.choice(chat.deleted))
            case "e":
                await chats.edit(chat, at.id, f"edit {step}")
            case "w":
                await chats.swipe(chat, at.id, chance.choice((-1, 1)))
            case "b":
                undo = await chats.delete(chat, keep_memory=False)
                assert not await troupe.known("Ann")
                await undo()
        kept = [chat[position] for position in range(len(chat))]
        for name in NAMES:
            witnessed = [it.text for it in kept if troupe.ids[name] in it.witnesses]
            assert await troupe.known(name) == witnessed


async def test_copies_catch_up_after_a_crash_and_are_otherwise_left_alone(troupe, house):
    await troupe.say("Hello.")
    await troupe.chat.put(replace(troupe.chat[0], text="Goodbye.", revision=1))
    await house.restart()
    assert await troupe.known("Bea") == ["Goodbye.", "I see."]
    before = (await troupe.copy("Bea")).path.read_bytes()
    await house.restart(cache=False)
    assert (await troupe.copy("Bea")).path.read_bytes() == before


async def test_deleting_and_restoring_a_chat_a_member_and_the_scene(troupe, house):
    companion = house.companion
    await troupe.say("I keep bees.")
    await companion.delete_chat(troupe.chat, keep_memory=True)
    assert "I keep bees" in await recalled(troupe, "Bea", "bees")
    assert [it.kind for it in await companion.trash.listed()] == ["chat"]
    bea_back = await companion.delete_character(troupe.ids["Bea"])
    assert await troupe.say("Everyone?") == ["Ann", "小雪"]
    scene_back = await companion.delete_character(troupe.scene.id)
    await bea_back()
    assert "I keep bees" not in await recalled(troupe, "Ann", "bees")
    assert "I keep bees" not in await recalled(troupe, "Bea", "bees")
    await scene_back()
    assert "I keep bees" in await recalled(troupe, "Bea", "bees")
    assert await troupe.known("Bea") == ["I keep bees.", "I see."]


async def test_what_a_chat_taught_moves_with_it_to_another_universe(troupe, house):
    await troupe.say("Ann, loot!", edit(insert(5, "Sam", "", "moonblade")))
    await house.companion.crossings.move(troupe.chat, "Isekai")
    assert "moonblade" not in await house.prompt_for("Hi", name="Ann")
    assert "moonblade" in await house.prompt_for("Hi", name="Ann", universe="Isekai")


@pytest.mark.parametrize("way", ["message", "a member's memory", "the trash"])
async def test_erasing_reaches_the_scene_and_every_copy(troupe, house, way):
    await troupe.say("Ann and Bea: a zebra.", edit(insert(5, "Sam", "", "zebra")), "A zebra!")
    wish = Wish(troupe.scene.id, messages=(troupe.chat.id_at(0),))
    if way == "a member's memory":
        wish = Wish(troupe.ids["小雪"], words="zebra")
    elif way == "the trash":
        await house.companion.delete_character(troupe.scene.id)
        [wish] = [it.wish for it in await house.companion.trash.listed()]
    await erased(house, wish)
    await house.restart()
    assert holders(house.home, "zebra") == []


async def test_a_witness_of_a_local_only_member_stays_local(troupe, house):
    privacy = house.companion.privacy
    await troupe.place("Bea", "away")
    await troupe.say("Ann?")
    await privacy.mark(troupe.ids["Ann"], local_only=True)
    assert [privacy.is_local_only(id) for id in troupe.ids.values()] == [True, False, True]
    assert privacy.is_local_only(troupe.scene.id)


async def test_only_the_window_and_the_chat_command_meet_a_scene(troupe, house):
    characters = house.companion.characters
    assert characters.find("Inn") is characters.find(troupe.scene.id) is None
    assert characters.named("inn", or_scene=True) == troupe.scene not in characters.all
    with pytest.raises(NagoriError, match="cannot work in a folder"):
        await house.chats.start(troupe.scene, project=str(house.home.root))


async def test_an_attachment_goes_to_those_who_were_there(troupe, house, tmp_path):
    (path := tmp_path / "map.txt").write_text("Dig under the elm.")
    attachment = await house.companion.attachments.add_text(troupe.scene.id, path)
    await troupe.place("Bea", "away")
    await house.chats.say(troupe.chat, "Look.", [attachment])
    await house.replies.answer(troupe.chat).result()
    assert "Dig under the elm." in house.model.prompt()
    assert not [it for it in holders(house.home, "the elm") if troupe.ids["Bea"] in it]


async def test_what_a_member_recalled_in_a_scene_is_erased_with_its_source(troupe, house):
    alone = await house.say("My ferret is called Zanzibar.", name="Ann")
    await troupe.say("Ann, what is my ferret called?")
    assert "Zanzibar" in troupe.chat.path.read_text("utf-8")
    assert "Zanzibar" not in (await troupe.copy("Bea")).path.read_text("utf-8")
    await erased(house, Wish(troupe.ids["Ann"], messages=(alone.id_at(0),)))
    assert holders(house.home, "Zanzibar") == []


async def test_facts_are_drawn_from_the_users_words_alone(troupe):
    await troupe.say("Ann, I live in Oslo.", "I live in Paris.")
    heard = unread_in({"copy": (await troupe.copy("Bea")).transcript()}, Shut(set(), set(), set()))
    assert [it.message.text for it in heard] == ["Ann, I live in Oslo."]


async def variables(troupe, name):
    return (await troupe.house.companion.staging.stage(await troupe.copy(name))).state.variables


async def test_the_users_variables_reach_those_who_hear_them_set(troupe, house):
    await troupe.say("Bea, hi.{{setvar::gold::5}}{{setvar::old::x}}")
    await troupe.place("Bea", "away")
    await troupe.say("Ann?{{setvar::word::kumquat}}{{setvar::place::inn}}")
    await troupe.place("Bea", "here")
    await troupe.say("Ann.{{setvar::place::inn}}{{deletevar::old}}")
    assert await variables(troupe, "Ann") == {"gold": "5", "word": "kumquat", "place": "inn"}
    assert await variables(troupe, "Bea") == {"gold": "5", "place": "inn"}
    await house.chats.edit(troupe.chat, troupe.chat.id_at(4), "Ann.{{setvar::gold::7}}")
    assert await variables(troupe, "Bea") == {"gold": "7", "place": "inn"}
    await house.chats.delete_message(troupe.chat, troupe.chat.id_at(4))
    assert await variables(troupe, "Bea") == {"gold": "5", "old": "x"}


async def test_the_openings_variables_outlast_a_long_silence(house):
    troupe = await Troupe(house).begin(first_mes="Dusk.{{setvar::hour::late}}")
    for step in range(110):
        heard = tuple(troupe.ids.values())
        await troupe.chat.put(message(f"m{step}", troupe.chat.tip, witnesses=heard, role="user"))
    await house.companion.scenes.copies.follow(troupe.chat)
    assert await variables(troupe, "Bea") == {"hour": "late"}


async def test_continuing_a_reply_tells_nothing_to_one_who_has_left_since(troupe, house):
    await troupe.say("Ann, what is it?", "Not while she listens.")
    await troupe.place("Bea", "away")
    house.model.script.append("A kumquat.")
    assert await troupe.round(house.replies.go_on(troupe.chat)) == ["Ann"]
    assert "kumquat" in str(await troupe.known("Ann"))
    assert "kumquat" not in str(await troupe.known("Bea"))


async def test_a_picture_is_worded_from_what_all_its_viewers_heard(troupe, house):
    await troupe.place("Bea", "away")
    await troupe.say("Ann, a kumquat.")
    await troupe.place("Bea", "here")
    await troupe.say("Ann, smile.")
    await suggest_scene(house.companion, troupe.chat, troupe.chat.tip, troupe.ids["Ann"], "selfie")
    assert "smile" in house.model.prompt() and "kumquat" not in house.model.prompt()


async def test_a_reminder_has_a_speaker_when_all_are_muted(troupe, house):
    for name in NAMES:
        await troupe.place(name, "muted")
    due = Occasion("reminder", "job", now())
    assert outline_for(house.companion, troupe.chat, "id", due).speaker == "Ann"


async def test_a_members_idle_work_knows_only_what_they_heard(troupe, house):
    await troupe.say("Bea, I keep bees.")
    await troupe.place("Bea", "away")
    await troupe.say("Ann, I grow kumquats.", "Kumquats!")
    await troupe.place("Bea", "here")
    await troupe.say("Bea, the hive swarmed.")
    musing, copy = await house.companion.musing.loaded(), await troupe.copy("Bea")
    for work in (musing.echoes.refresh, musing.journal.write):
        house.model.requests.clear()
        await work(copy)
        assert "bees" in house.model.prompt() and "umquat" not in house.model.prompt()
    await musing.biography.dream(copy.info.scope)
    assert "swarmed" in house.model.prompt() and "umquat" not in str(house.model.requests)
