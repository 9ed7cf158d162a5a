import json

from nagori.companion.imported import Outcome
from nagori.domain.scenes import Member
from nagori.prompt.story import metadata_of, note_in
from tests.support.homes import texts
from tests.support.scenes import group, group_log

LINES = (("Ann", "Ann.png", "Ahoy."), ("Sam", "", "Where to?"), ("Ann", "Ann1.png", "North."))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8-sig")
    return path


def card(name, description=""):
    data = {"name": name, "description": description, "first_mes": "Hi."}
    return {"spec": "chara_card_v2", "spec_version": "2.0", "data": data}


async def imported(house, *paths):
    await house.companion.transfer.import_paths(paths, outcome := Outcome())
    return outcome


async def test_a_folders_groups_become_scenes_that_their_members_remember(house, tmp_path):
    user, note = tmp_path / "default-user", {"note_prompt": "Stormy."}
    write(user / "characters/Ann.json", card("Ann"))
    write(user / "characters/Ann1.json", card("Ann", "The other."))
    fields = {"activation_strategy": 1, "disabled_members": ["Ann1.png"], "chat_metadata": note}
    write(user / "groups/1.json", group(["Ann.png", "Ann1.png", "Lost.png"], ["Trip"], **fields))
    write(user / "group chats/Trip.jsonl", group_log(*LINES))
    outcome = await imported(house, user)
    first, twin, scene, log = outcome.imported
    assert not outcome.faults and "Lost" in scene.warnings[0]
    cast = house.companion.characters[scene.id].cast
    assert (cast.order, cast.members) == ("turn", (Member(first.id), Member(twin.id, "muted")))
    copy = await house.companion.scenes.copies.of(log.id, twin.id)
    assert [copy[at].role for at in range(3)] == ["system", "user", "assistant"]
    assert note_in(metadata_of(copy.info.extra)).prompt == "Stormy."
    assert not any(it.is_new for it in (await imported(house, user)).imported)


async def test_a_group_and_a_group_chat_can_be_dropped_alone(house, tmp_path):
    crew = write(tmp_path / "17.json", group(["Ann.png", "Bea.png"], ["1"]))
    assert "Import the cards" in (await imported(house, crew)).faults[0]
    header = {"chat_metadata": {}, "user_name": "unused", "character_name": "unused"}
    lines = group_log(*LINES[:2], ("Bea", "Bea.png", "North."), header=header)
    await imported(house, write(tmp_path / "Trip.jsonl", lines))
    characters = house.companion.characters
    assert [it.name for it in characters.listed] == ["Ann", "Ann, Bea", "Bea"]
    [scene] = (await imported(house, crew)).imported
    assert characters[scene.id].cast.current == tuple(it.id for it in characters.all)


async def test_an_export_comes_back_with_who_heard_what(troupe, house, tmp_path):
    await troupe.place("Bea", "away")
    await troupe.say("Ann, a secret.{{setvar::word::kumquat}}")
    await troupe.place("Bea", "here")
    await troupe.say("Bea, hello.", "Hello.")
    await troupe.say("Ann, hello.", "Hi.")
    await house.companion.transfer.export_chat(troupe.chat, path := tmp_path / "Inn.jsonl")
    await house.companion.delete_chat(troupe.chat, keep_memory=False)
    [log] = (await imported(house, path)).imported
    copy = await house.companion.scenes.copies.of(log.id, troupe.ids["Bea"])
    assert log.character == troupe.scene.id and texts(copy)[:2] == ["Bea, hello.", "Hello."]
    assert "kumquat" not in copy.path.read_text("utf-8")
    anns = await house.companion.scenes.copies.of(log.id, troupe.ids["Ann"])
    assert (await house.companion.staging.stage(anns)).state.variables == {"word": "kumquat"}


async def test_a_group_chat_named_before_its_cards_finds_them(house, tmp_path):
    log = write(tmp_path / "Trip.jsonl", group_log(*LINES[:2], ("Bea", "Bea.png", "North.")))
    cards = [write(tmp_path / f"{name}.json", card(name, "Real.")) for name in ("Ann", "Bea")]
    await imported(house, log, *cards)
    assert [it.card.description for it in house.companion.characters.all] == ["Real.", "Real."]
