import asyncio
import json
import zipfile
from datetime import UTC, date, datetime

import pytest

from nagori.companion.events import ChatChanged
from nagori.companion.imported import Outcome
from nagori.domain.chat import Scope, now
from tests.diary.exports import MAY_2023, chatgpt, claude
from tests.support.homes import texts

SAID = ["[Picture]\n\nI adopted a greyhound.", "Lovely.", "She is called Biscuit.", "A fine name."]


async def bring(house, *paths):
    await house.companion.transfer.import_paths(paths, outcome := Outcome(), to="Mira")
    return outcome


async def chats(house):
    shelf = await house.companion.library.shelf(house.companion.characters.named("Mira").id)
    return [await shelf.open(it.id) for it in shelf.listed()]


def saved(path, value, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(value if isinstance(value, str) else json.dumps(value), encoding)
    return path


async def test_split_exports_give_the_branch_in_view_once_and_ask_no_model(house, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
        archive.writestr("user.json", "{}")
        archive.writestr("conversations-000.json", json.dumps([chatgpt()]))
        archive.writestr("conversations-001.json", json.dumps([claude()]))
    assert (await bring(house, path)).faults == []
    again = await bring(house, path, saved(tmp_path / "copy.txt", [chatgpt()], "utf-16"))
    assert [it.is_new for it in again.imported] == [False] * 3
    oboe, dog = await chats(house)
    assert (texts(dog), dog[0].at.timestamp(), dog.info.title) == (SAID, MAY_2023, "Greyhound")
    assert texts(oboe) == ["I play the oboe.\n\n[File: a.pdf]", "Since when?"]
    assert (oboe[1].at, oboe[1].reasoning) == (datetime(2024, 2, 29, 12, 2, tzinfo=UTC), "Be kind.")
    [found] = await house.companion.memories.search(["oboe"], Scope(dog.character), now(), limit=1)
    assert found.line.chat == oboe.id
    await house.companion.jobs.finish(1)
    assert house.model.requests == []


async def test_a_later_export_adds_only_what_was_said_since(house, tmp_path):
    await bring(house, saved(tmp_path / "old.json", [chatgpt(current="a1")]))
    await bring(house, saved(tmp_path / "new.json", [chatgpt()]))
    assert list(map(texts, await chats(house))) == [SAID]


async def test_what_is_damaged_costs_no_other_conversation(house, tmp_path):
    looped = chatgpt("c2")
    looped["mapping"]["root"]["parent"] = "a2"
    text = json.dumps([chatgpt(), 7, looped, claude()])[:-40]
    outcome = await bring(house, saved(tmp_path / "conversations.json", text))
    assert len(await chats(house)) == 2
    assert "conversation 2 of" in outcome.faults[0]
    assert "cut short" in outcome.faults[1]


async def test_a_cancelled_import_keeps_what_came_and_is_finished_by_the_next(house, tmp_path):
    # Padded, so that conversations lie across the pieces that are read.
    many = [chatgpt(str(it)) | {"padding": "é" * 30_000} for it in range(20)]
    task = asyncio.create_task(bring(house, path := saved(tmp_path / "c.json", many)))
    stop = house.companion.events.on(ChatChanged, lambda _event: task.cancel())
    with pytest.raises(asyncio.CancelledError):
        await task
    stop()
    assert 0 < len(await chats(house)) < 20
    assert (await bring(house, path)).faults == []
    assert len(await chats(house)) == 20


async def test_a_vault_comes_in_once_and_follows_its_changed_notes(house, tmp_path):
    vault, diary = tmp_path / "vault", house.companion.diary
    saved(vault / ".obsidian/app.json", {})
    saved(vault / "Templates/day.md", "{{date}}")
    saved(vault / "Ideas.md", "---\ntype: project\n---\nA kiln.")
    saved(vault / "01-02-2024.md", "Either way.")
    (vault / "old.txt").write_bytes("日记".encode("gbk"))
    note = saved(vault / "Daily/2024-03-25.md", "Rain.")
    first = await bring(house, vault)
    assert first.dating == ["Dated by when the file was last saved: 2", "Dated by file name: 1"]
    assert "“01-02-2024” could have" in first.imported[0].warnings[0]
    assert ["old.txt" in it and "UTF-8" in it for it in first.faults] == [True]
    assert not (await bring(house, vault)).imported[0].is_new
    await bring(house, saved(note, "Rain, then sun."))
    assert sorted(it.text for it in diary.listed()) == ["A kiln.", "Either way.", "Rain, then sun."]
    assert [it.title for it in await house.companion.trash.listed()] == ["2024-03-25 · Rain."]
    assert diary.sharing.readers == ()
    await first.undo_memories()
    assert diary.entries == {}


async def test_day_one_entries_keep_the_day_of_where_they_were_written(house, tmp_path):
    text = "# Tokyo\n\nLanded\\. ![](dayone-moment://AB12)"
    entry = {"uuid": "A", "creationDate": "2024-03-24T20:00:00Z", "timeZone": "Asia/Tokyo"}
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
        archive.writestr("Journal.json", json.dumps({"entries": [entry | {"text": text}]}))
    await bring(house, path)
    [it] = house.companion.diary.listed()
    assert (it.day, it.title, it.text) == (date(2024, 3, 25), "Tokyo", "Landed.")
