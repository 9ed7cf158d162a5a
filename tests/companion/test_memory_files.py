import asyncio
import json
import shutil
from datetime import date

import pytest

from nagori.companion import memory_files
from nagori.domain.chat import Scope
from nagori.domain.errors import NagoriError
from nagori.domain.memory import Add, Item
from nagori.memory import places
from nagori.memory.facts.options import AUTOMATIC
from tests.support.homes import until

DAY = date(2026, 3, 2)


class Desk:
    """One memory's folder, as someone with an editor sees it."""

    def __init__(self, house, scope):
        self.house, self.scope = house, scope
        self.root = self.files.folder(scope)
        self.forever = self.root / places.FOREVER

    @property
    def files(self):
        return self.house.companion.memory_files

    async def learn(self, *texts, place=places.FOREVER):
        steps = (Add(Item(place=place, day=DAY, text=text)) for text in texts)
        return await self.house.companion.memories.change(self.scope, *steps)

    async def known(self, place=places.FOREVER):
        return [it.text for it in (await self.house.companion.memories.of(self.scope)).at(place)]

    def written(self):
        return [entry["event"] for entry in json.loads(self.forever.read_bytes())["entries"]]

    def retype(self, old, new, encoding="utf-8", newline="\n"):
        text = self.forever.read_text("utf-8")
        self.forever.write_text(text.replace(old, new), encoding, newline=newline)

    def trashed(self):
        return [path.read_text("utf-8") for path in self.house.home.root.glob("trash/**/*.json")]


@pytest.fixture
async def desk(house, monkeypatch):
    monkeypatch.setattr(memory_files, "BEAT_SECONDS", 0.02)
    house.companion.preferences.set(AUTOMATIC, False)
    desk = Desk(house, (await house.start()).info.scope)
    await desk.learn("the fern", "the map")
    await house.restart()
    return desk


async def test_the_files_follow_a_reply_and_its_swipe(house, desk):
    call = "<memoryArchive>appendToFile('hot/forever.json', ['the kite'])</memoryArchive>"
    chat = await house.say("Look.", f"Oh!{call}")
    await until(lambda: "the kite" in desk.written())
    house.model.script.append("Nothing.")
    await house.replies.regenerate(chat).result()
    await house.restart()
    assert desk.written() == ["the fern", "the map"]
    assert not house.faults


async def test_only_changed_files_are_written_and_emptied_ones_go(house, desk):
    stamps = {path: path.stat().st_mtime_ns for path in desk.root.rglob("*.json")}
    await house.restart(cache=False)
    undo = await desk.learn("A day", place=places.day_summary(DAY))
    await desk.files.refresh(desk.scope)
    changed = [path.name for path, stamp in stamps.items() if path.stat().st_mtime_ns != stamp]
    assert changed == ["warm_monthly_index.json"]
    await undo()
    await house.restart()
    assert not (desk.root / "warm" / "2026").exists()
    assert not desk.trashed()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("cache", [True, False])
async def test_an_edit_made_while_closed_reaches_the_first_prompt(house, desk, encoding, cache):
    await house.companion.close()
    desk.retype("the fern", "蕨 the bracken", encoding, "\r\n")
    await house.restart(cache=cache)
    assert "蕨 the bracken" in await house.prompt_for("Hello.")
    changes = (await house.companion.memories.history(desk.scope)).changes
    [edit] = [change for change in changes if change.by == "file"]
    assert (edit.note, len(edit.steps)) == (places.FOREVER, 1)
    await house.companion.memories.undo(desk.scope, edit)
    await house.restart()
    assert desk.written() == await desk.known() == ["the fern", "the map"]


async def test_an_edit_made_while_running_is_noticed(house, desk):
    await desk.known()
    desk.retype("the map", "the atlas")
    await until(lambda: house.faults == ["Your edit of hot/forever.json is now part of memory."])
    assert await desk.known() == ["the fern", "the atlas"]


async def test_an_entry_that_is_cut_and_pasted_has_moved(house, desk):
    document = json.loads(desk.forever.read_bytes())
    (desk.root / "cold").mkdir()
    (desk.root / "cold" / "old.json").write_text(json.dumps([document["entries"].pop()]))
    desk.forever.write_text(json.dumps(document))
    assert (await desk.known(), await desk.known("cold/old.json")) == (["the fern"], ["the map"])


@pytest.mark.parametrize("cache", [True, False])
async def test_files_that_lag_behind_the_ledger_bring_nothing_back(house, desk, cache):
    behind = shutil.copytree(desk.root, house.home.root.parent / "behind")
    memory = await house.companion.memories.of(desk.scope)
    await house.companion.facts.forget(desk.scope, memory.at(places.FOREVER)[:1])
    await desk.learn("the kite")
    await house.companion.close()
    shutil.copytree(behind, desk.root, dirs_exist_ok=True)
    await house.restart(cache=cache)
    assert await desk.known() == ["the map", "the kite"]
    await house.restart()
    assert desk.written() == ["the map", "the kite"]


async def test_a_deleted_file_comes_back_and_says_so(house, desk):
    desk.forever.unlink()
    assert await desk.known() == ["the fern", "the map"]
    await until(desk.forever.exists)
    assert "hot/forever.json was missing" in house.faults[0]


@pytest.mark.parametrize("cache", [True, False])
async def test_a_lost_ledger_does_not_cost_the_files_too(house, desk, cache):
    await house.companion.close()
    shutil.rmtree(desk.root.parent / "ledger")
    await house.restart(cache=cache)
    assert await desk.known() == ["the fern", "the map"]
    desk.retype("the map", "the atlas")
    await desk.files.refresh(desk.scope)
    assert await desk.known() == ["the fern", "the atlas"]


async def test_a_broken_file_is_explained_and_left_until_it_is_fixed(house, desk):
    desk.retype('"the map",', '"the atlas"')
    broken = desk.forever.read_bytes()
    await desk.learn("the kite")
    await house.restart()
    assert await desk.known() == ["the fern", "the map", "the kite"]
    assert "forever.json cannot be read" in house.faults[-1]
    assert "Line 11" in desk.files.broken(desk.scope)[places.FOREVER]
    with pytest.raises(NagoriError, match="Line 1 "):
        await desk.files.save(desk.scope, places.FOREVER, "{")
    assert desk.forever.read_bytes() == broken
    desk.retype('"the atlas"', '"the atlas",')
    await desk.files.refresh(desk.scope)
    assert desk.written() == ["the fern", "the atlas", "the kite"]


async def test_repair_mends_punctuation_and_leaves_a_cut_file_to_its_owner(house, desk):
    assert await desk.files.repair(desk.scope) == []
    desk.retype('"the map",', '"the atlas"')
    (desk.root / "tables.json").write_text('{"tables": [{"id"')
    (desk.root / "hot" / "warm_monthly_index.json").write_text("")
    lines = await desk.files.repair(desk.scope)
    assert ["was mended" in line for line in lines] == [True, True, False]
    assert desk.written() == ["the fern", "the atlas"]
    await desk.files.set_aside(desk.scope, "tables.json")
    assert '{"tables": [{"id"' in desk.trashed()
    assert len(json.loads((desk.root / "tables.json").read_bytes())["tables"]) == 10


async def test_a_folder_that_cannot_be_written_is_told_of_once_and_costs_no_reply(house, desk):
    (desk.root / "cold").write_text("in the way")
    await desk.learn("old", place="cold/old.json")
    await desk.learn("the kite")
    await until(lambda: "the kite" in desk.written())
    await house.say("Hello.")
    await desk.learn("the key")
    await until(lambda: "the key" in desk.written())
    assert ["Could not save" in fault for fault in house.faults] == [True]


async def test_audiences_and_universes_have_folders_of_their_own(house, desk):
    for circle in (("main", "person:7"), ("../ledger", "owner")):
        await Desk(house, Scope(desk.scope.character, *circle)).learn(str(circle))
    await house.restart()
    assert desk.written() == ["the fern", "the map"]
    assert len(list(desk.root.parent.glob("*/hot/forever.json"))) == 3


async def test_a_deleted_character_takes_current_files_along_and_leaves_no_folder(house, desk):
    await desk.learn("the kite")
    undo = await house.companion.delete_character(desk.scope.character)
    await asyncio.sleep(0.1)
    assert not desk.root.parent.parent.exists()
    await undo()
    assert "the kite" in desk.written()
    await desk.learn("the key")
    await until(lambda: "the key" in desk.written())


async def test_saving_again_from_an_editor_that_does_not_reload_replaces_the_last_save(desk):
    opened = desk.forever.read_text("utf-8")
    for typed, known in (('"the kyte",', ["the kyte"]), ('"the kite",', ["the kite"]), ("", [])):
        desk.forever.write_text(opened.replace('"entries": [', f'"entries": [{typed}'), "utf-8")
        await desk.files.refresh(desk.scope)
        assert desk.written() == ["the fern", "the map", *known]
