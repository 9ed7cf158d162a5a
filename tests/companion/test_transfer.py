import asyncio
import itertools
import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from nagori.companion.companion import Companion
from nagori.companion.events import JobsChanged
from nagori.companion.imported import Outcome
from nagori.companion.options import world_from
from nagori.domain.errors import NagoriError
from nagori.domain.people import Card, Persona
from nagori.store.home import Home
from tests.support.homes import texts
from tests.support.tavern import (
    PACKING,
    PRESET,
    RISU_LORE,
    RISU_SCRIPT,
    asset,
    book,
    card,
    charx,
    install,
    picture,
    risum,
    save,
)

JOY = picture("yellow")
SCRIPT = {"scriptName": "Dashes", "findRegex": "/—/g"}
BACKUP = {"personas": {"a.png": "Sam"}, "persona_descriptions": {}}


async def bring(companion, *paths, **options):
    await companion.transfer.import_paths(paths, outcome := Outcome(), **options)
    return outcome


def stored(home):
    files = (path for path in home.root.rglob("*") if path.is_file() and "cache" not in path.parts)
    return {str(path.relative_to(home.root)): path.read_bytes() for path in files}


async def chats_of(companion, character):
    shelf = await companion.library.shelf(character.id)
    return [texts(await shelf.open(each.id))[0] for each in shelf.listed()]


@pytest.mark.parametrize("level", [0, 1, 2])
async def test_a_whole_tavern_comes_in_with_its_links(house, tmp_path, level):
    user, it = install(tmp_path / "tavern"), house.companion
    outcome = await bring(it, [user, *user.parents][level])
    keeper, sailor = sorted(it.characters.all, key=lambda each: each.card.description)
    assert await chats_of(it, keeper) == ["How are the bees?"]
    assert await chats_of(it, sailor) == ["How was the sea?"]
    assert it.presets.used(house.source()).name == "Gentle"
    assert it.globals.all == {"season": "spring"}
    assert {k: v.read_bytes() for k, v in it.characters.expressions(keeper.id).items()} == {
        "joy": JOY
    }
    assert list(it.characters.expressions(sailor.id)) == ["anger"]
    assert {each.name: each.everywhere for each in it.books.all} == {
        "Hives": False,
        "Weather": True,
    }
    assert (keeper.links.books, sailor.links.books) == ((), (it.books.named("Hives").id,))
    assert [(each.name, each.everywhere) for each in it.scripts.all] == [("SillyTavern", True)]
    assert (it.personas.current.name, it.personas.current.position) == ("Sam", 4)
    world = world_from(it.preferences)
    assert (world.depth, world.recursive, world.character_strategy) == (7, False, 2)
    assert not outcome.faults and "Themes (1)" in outcome.skipped
    await it.flush()
    assert not any(b"hunter2" in content for content in stored(house.home).values())


async def test_a_second_import_changes_nothing_even_after_edits(house, tmp_path):
    user, it = install(tmp_path), house.companion
    await bring(it, user)
    await it.books.save(replace(it.books.named("Hives"), name="Mine", data=book("Edited.")))
    await it.personas.save(replace(it.personas.current, description="Edited."))
    await it.characters.save(Card(name="Renamed"), it.characters.all[0].id)
    await house.restart()
    before = stored(house.home)
    outcome = await bring(house.companion, user)
    await house.companion.flush()
    assert stored(house.home) == before
    assert not any(each.is_new for each in outcome.imported)


async def test_twins_orphans_and_broken_cards_keep_their_chats_apart(house, tmp_path):
    user, it = install(tmp_path), house.companion
    save(user / "characters/Mira1.png", (user / "characters/Mira.png").read_bytes())
    for name in ("Gone", "Broken"):
        save(user / f"chats/{name}/a.jsonl", {"name": name, "mes": f"I am {name}."})
    save(user / "characters/Broken.png", picture())
    for _time in range(2):
        outcome = await bring(it, user)
        chats = sorted([await chats_of(it, each) for each in it.characters.all])
        assert chats == [["How are the bees?"], ["How was the sea?"], ["I am Gone."]]
        assert "Broken.png" in outcome.faults[0] and "1 chat with Broken" in outcome.skipped[-1]


@pytest.mark.parametrize("document", [card(first_mes="年"), book(), PRESET, SCRIPT, BACKUP])
async def test_a_copy_saved_again_is_the_same_file(house, tmp_path, document):
    text = json.dumps(document, sort_keys=True, indent=1).replace("\n", "\r\n")
    paths = (save(tmp_path / "a.json", document), save(tmp_path / "a (1).txt", "\ufeff" + text))
    first, second = (await bring(house.companion, *paths)).imported
    assert (first.is_new, second.is_new, second.id) == (True, False, first.id)


async def test_a_chat_without_names_or_dates_goes_to_the_open_character_once(house, tmp_path):
    mira, path = (await house.start()).character, tmp_path / "chat.json"
    for saved, is_new in ((1.6e9, True), (1.7e9, False)):
        os.utime(save(path, {"data_visible": [["Hi.", "Hello."]]}), (saved, saved))
        [imported] = (await bring(house.companion, path, otherwise=mira)).imported
        assert (imported.character, imported.is_new) == (mira, is_new)


async def test_a_lone_book_is_off_and_never_takes_anothers_name(house, tmp_path):
    await bring(house.companion, save(tmp_path / "1/Lore", book()))
    [second] = (await bring(house.companion, save(tmp_path / "2/Lore", book("New.")))).imported
    books = [(each.name, each.everywhere) for each in house.companion.books.all]
    assert books == [("Lore", False), ("Lore (2)", False)]
    assert "is taken" in second.warnings[0]


async def test_no_name_becomes_a_path(house, tmp_path):
    cited = [asset("emotion", "../../joy", "embeded://../../../out.png") | {"ext": "../x"}]
    path = save(tmp_path / "in", charx(card("../a:b", assets=cited), {"../../../out.png": JOY}))
    imported = await house.companion.transfer.import_file(path)
    [(name, file)] = house.companion.characters.expressions(imported.id).items()
    assert (name, file.parent) == ("../../joy", house.home.assets(imported.id))
    assert (imported.id.isalnum(), file.stem.isalnum(), file.suffix) == (True, True, ".png")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["home", "in"]


async def test_a_module_waits_for_its_table_and_then_joins_the_same_character(house, tmp_path):
    module = risum(regex=[RISU_SCRIPT], lorebook=[RISU_LORE], trigger=[{"type": "start"}])
    path, it = save(tmp_path / "in", charx(card(), {"module.risum": module})), house.companion
    outcome = await bring(it, path)
    assert outcome.locked == [path] and "left out" in outcome.imported[0].warnings[0]
    await it.characters.save(Card(name="Mira", description="Edited."), outcome.imported[0].id)
    await it.transfer.use_table(save(tmp_path / "map", PACKING))
    assert "triggers are kept but not run" in (await it.transfer.import_file(path)).warnings[0]
    assert not (await it.transfer.import_file(path)).is_new
    [mira] = it.characters.all
    data = (await it.characters.document(mira.id))["data"]
    assert (data["description"], len(data["extensions"]["regex_scripts"])) == ("Edited.", 1)
    assert data["character_book"]["entries"][0]["keys"] == ["bee", "hive"]


def heavy(path):
    return save(path, charx(card(), {f"{n}.bin": os.urandom(2_000_000) for n in range(20)}, 0))


@pytest.mark.parametrize("stage", ["Reading", "Saving"])
async def test_a_cancel_leaves_no_half_of_a_card(house, tmp_path, stage):
    it, outcome = house.companion, Outcome()
    paths = [save(tmp_path / "lore", book()), heavy(tmp_path / "big")]

    def cancel(event):
        for job in it.jobs.running:
            if outcome.imported and job.progress.label.startswith(stage):
                job.task.cancel()

    it.events.on(JobsChanged, cancel)
    with pytest.raises(asyncio.CancelledError):
        await asyncio.create_task(it.transfer.import_paths(paths, outcome))
    assert ([each.kind for each in outcome.imported], outcome.is_whole) == (["worldbook"], False)
    assert not list(house.home.characters.glob("*")) and not it.jobs.running


async def test_a_damaged_asset_or_a_full_disk_leaves_nothing(house, tmp_path, monkeypatch):
    whole = charx(card(), {"a": b"first file", "b": b"second file"}, 0)
    outcome = await bring(
        house.companion, save(tmp_path / "in", whole.replace(b"second", b"sec0nd"))
    )
    assert outcome.faults == ["Cannot import in. The file b inside it is damaged or cut short."]
    await house.companion.flush()
    calls = itertools.count()

    def fsync(handle):
        if next(calls):
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(NagoriError, match="No space left"):
        patch.setattr(os, "fsync", fsync)
        await house.companion.transfer.import_file(save(tmp_path / "in", whole))
    assert not list(house.home.characters.glob("*"))


@pytest.mark.parametrize("container", ["png", "json", "charx"])
async def test_an_export_has_the_edits_and_is_known_again(house, tmp_path, container):
    it, out = house.companion, tmp_path / "out"
    await bring(it, install(tmp_path / "tavern"))
    mira = next(each for each in it.characters.all if each.card.description == "Keeps bees.")
    await it.characters.save(replace(mira.card, scenario="Edited."), mira.id, picture("green"))
    await it.transfer.export_card(mira.id, container, out)
    assert not (await it.transfer.import_file(out)).is_new
    other = Companion(Home(tmp_path / "other"))
    copy = other.characters[(await other.transfer.import_file(out)).id]
    exported = await other.characters.document(copy.id)
    stored = await it.characters.document(mira.id)
    assert exported["data"]["character_book"]["name"] == stored["data"]["extensions"]["world"]
    assert exported["data"] | {"character_book": None} == stored["data"] | {"character_book": None}
    assert (copy.card.scenario, copy.portrait.read_bytes()) == ("Edited.", picture("green"))
    assert other.characters.expressions(copy.id)["joy"].read_bytes() == JOY
    await other.close()


async def test_exports_of_what_was_made_here_are_known_again(house, tmp_path):
    it = house.companion
    await it.personas.save(Persona("own", "Sam", "A baker."))
    files = [
        await it.transfer.card_json((await it.characters.default()).id),
        await it.transfer.document_json("presets", it.presets.all[0]),
        it.transfer.personas_json(),
    ]
    outcome = await bring(it, *(save(tmp_path / str(n), each) for n, each in enumerate(files)))
    assert [each.is_new for each in outcome.imported] == [False] * 3
    await it.transfer.export_chat(chat := await house.say("Hello."), tmp_path / "log")
    assert (await it.transfer.import_file(tmp_path / "log")).id == chat.id


TEXT = st.text(max_size=8)
ODD = st.dictionaries(st.sampled_from(["x", "年"]), TEXT | st.lists(st.integers(0, 9), max_size=2))


@settings(max_examples=25, deadline=None)
@given(TEXT, ODD, st.sampled_from([0, 2, 3, 4, 9]))
def test_export_then_import_changes_no_document_or_persona(tmp_path_factory, text, odd, position):
    folder = tmp_path_factory.mktemp("trip")
    details = {"a.png": {"description": text, "position": position, **odd}}
    files = {
        "presets": PRESET | {"wi_format": text, "extensions": odd} | odd,
        "worldbooks": book(text, **odd) | odd,
        "regex": [SCRIPT | {"replaceString": text} | odd, SCRIPT],
        "personas": BACKUP | {"persona_descriptions": details},
    }

    async def trip(name, files):
        it = Companion(Home(folder / name))
        outcome = await bring(it, *(save(folder / kind, each) for kind, each in files.items()))
        assert not outcome.faults
        kinds = {each.kind: each.all[0] for each in (it.presets.stored, it.books, it.scripts)}
        written = {kind: await it.transfer.document_json(kind, kinds[kind]) for kind in kinds}
        await it.close()
        return written | {"personas": it.transfer.personas_json()}, (kinds, it.personas.all)

    written, before = asyncio.run(trip("first", files))
    assert asyncio.run(trip("second", written)) == (written, before)
    assert json.loads(written["presets"]).items() >= odd.items()
    assert json.loads(written["worldbooks"])["entries"]["0"].items() >= odd.items()
    assert json.loads(written["regex"])[0].items() >= odd.items()
    assert json.loads(written["personas"])["persona_descriptions"]["a.png"].items() >= odd.items()
