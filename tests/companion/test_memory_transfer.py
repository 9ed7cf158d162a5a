import csv
import io
import json
import shutil
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from nagori.companion.imported import Outcome
from nagori.domain.chat import Scope, now
from nagori.domain.memory import Add, Edit, Item, Trash
from nagori.formats import accompany_folder
from nagori.memory import places
from nagori.memory.table_edit import new_row
from tests.support.homes import texts
from tests.support.minding import clock, edit, insert  # noqa: F401
from tests.support.projection import files_of

KEY = "not-a-real-key-123"
COLUMNS = ["角色", "事件简述", "日期", "地点", "情绪"]
FILES = {
    "tables.json": {
        "tables": [
            {"id": 0, "name": "当日临时记忆", "columns": COLUMNS, "rows": [["Jo", "baked rye"]]},
            {"id": 1, "name": "Bees", "columns": ["Hive", "Jars"], "rows": [["East", 3, "sweet"]]}
            | {"enabled": False, "colour": "gold"},
        ]
    },
    "_config.json": {"summary_ai": {"api_key": KEY}, "pending_tasks": [{"content": "Buy wax"}]},
    "hot/forever.json": {
        "entries": [
            "A bare one",
            {"event": "The swarm left", "date": "2025/6/1", "weight": "2", "sky": "grey"},
            {"content": "小周怕黄蜂", "type": "preference", "timestamp": "2025-06-02"},
        ]
    },
    "hot/forever.json.bak": {"entries": ["From a backup"]},
    "hot/remember_about_user/2025-06-03.json": [{"thing": "Jo whistles"}],
    "hot/warm_monthly_index.json": {"months": [{"year": 2025, "month": 6, "summary": "Honey"}]},
    "warm/2025/06/04_summary.json": {"summary": "We painted the hives turquoise."},
    "warm/2025/06/04_details/batch_001.json": {
        "_source_table": "当日临时记忆",
        "_columns": COLUMNS,
        "entries": [{"角色": "Jo", "事件简述": "刷了蜂箱", "content": "Jo · 刷了蜂箱"}],
    },
    "code/active/Plan.md": "# Plan\n\nWeigh the hives.",
    "code_tables.json": {"tables": [{"name": "Bugs", "columns": ["Bug"], "rows": [["leak"]]}]},
    "context_summary.json": {"summary": "So far, bees", "kept": [1]},
    "_vector/index.json": {"entries": ["disposable"]},
}
PRESETS = {
    "presets": [
        {
            "id": "P3",
            "prompts": [{"content": "Write a diary."}],
            "api_config": {"use_custom": True, "source": "main", "api_key": KEY, "max_tokens": 9},
        }
    ],
    "injection_prompts": [{"id": "INJ-1", "content": "{{tableData}}", "shade": 1}],
}


def said(role, content, **flags):
    name = "Jo" if role == "user" else "Wren"
    stamp = "2025-06-04T10:00:00.000Z"
    return {"name": name, "role": role, "content": content, "time_stamp": stamp, "extension": flags}


CHAT = {
    "username": "jo",
    "chatLog": [
        said("user", "Hidden", _hidden=True),
        said("char", "Deleted", _deleted=True),
        said("user", "Which paint?"),
        said("char", "Green."),
    ],
    "timeLines": [said("char", "Blue."), said("char", "Green.")],
    "timeLineIndex": 1,
}


def spelt(content):
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


def folder(root, files=FILES, encoding="utf-8"):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(spelt(content), encoding, newline="\r\n")
    return root


def zipped(path, files=FILES, inside=""):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(inside + name, spelt(content))
    return path


def older_export(path):
    files = {name: spelt(content) for name, content in FILES.items()}
    path.write_text(json.dumps({"_format": "beilu-memory-export", "files": files}))
    return path


async def bring(house, *paths, to="Wren"):
    await house.companion.transfer.import_paths(paths, outcome := Outcome(), to=to)
    return outcome


def scope_of(house, name="Wren"):
    return Scope(house.companion.characters.named(name).id)


async def memory_of(house, name="Wren"):
    return await house.companion.memories.of(scope_of(house, name))


def stored(house):
    return b"".join(path.read_bytes() for path in house.home.root.rglob("*") if path.is_file())


async def test_every_container_gives_the_same_memory_and_gives_it_once(house, tmp_path):
    sources = [
        folder(tmp_path / "any", encoding="utf-8-sig"),
        zipped(tmp_path / "a.bin"),
        zipped(tmp_path / "b.zip", inside="memory\\"),
        older_export(tmp_path / "c.txt"),
    ]
    assert not (await bring(house, sources[0])).faults
    memory = await memory_of(house)
    assert sorted(item.words for item in memory.live.values()) == [
        *("# Plan Weigh the hives.", "A bare one", "Buy wax", "East · 3 · sweet", "Honey"),
        *("Jo whistles", "Jo · baked rye", "Jo · 刷了蜂箱", "So far, bees", "The swarm left"),
        *("We painted the hives turquoise.", "leak", "小周怕黄蜂"),
    ]
    swarm = memory.at(places.FOREVER)[1]
    assert (swarm.day, swarm.weight, swarm.extra["sky"]) == (date(2025, 6, 1), 2, "grey")
    assert memory.rows(places.EVENTS)[0].cells["event"] == "baked rye"
    assert (memory.tables[1].enabled, memory.tables[1].extra) == (False, {"colour": "gold"})
    for number, source in enumerate(sources):
        assert [it.is_new for it in (await bring(house, source)).imported] == [False]
        await bring(house, source, to=f"Other {number}")
        assert files_of(await memory_of(house, f"Other {number}")) == files_of(memory)
    assert KEY.encode() not in stored(house)


async def test_an_import_is_searchable_asks_no_model_and_can_be_undone(house, tmp_path):
    outcome = await bring(house, folder(tmp_path / "memory"))
    [found] = await house.companion.memories.search(["turquoise"], scope_of(house), now(), limit=1)
    assert "turquoise" in str(found)
    await outcome.undo_memories()
    await house.restart()
    memory = await memory_of(house)
    assert (len(memory.items), len(memory.tables), house.model.requests) == (0, 10, [])


async def test_a_memory_in_use_keeps_its_tables_and_its_summaries(house, tmp_path):
    scope = (await house.start("Wren")).info.scope
    table, day = (await memory_of(house)).table(places.EVENTS), date(2025, 6, 4)
    own = Item(place=places.day_summary(day), day=day, text="Ours")
    await house.companion.memories.change(scope, Add(new_row(table, {"event": "x"}, day)), Add(own))
    await bring(house, folder(tmp_path / "memory"))
    memory = await memory_of(house)
    assert (memory.table(places.EVENTS), memory.days[day]) == (table, own)
    assert memory.sheets[4].rows[1] == ("Jo", "baked rye", "", "", "")
    assert (memory.tables[10].number, memory.tables[10].name) == (10, "Bees")
    assert any("turquoise" in item.text for item in memory.live.values())


async def test_what_their_app_has_since_moved_to_cold_is_not_doubled(house, tmp_path):
    await bring(house, root := folder(tmp_path / "memory"))
    shutil.move(root / "warm", root / "cold")
    assert not (await bring(house, root)).imported[0].is_new


async def test_broken_files_are_named_and_the_rest_comes_in(house, tmp_path):
    files = FILES | {"hot/forever.json": '{"entries":\n[', "warm/2025/06/05_summary.json": {}}
    files |= {"../../escape.json": ["Out"], "hot/CON.json": ["Device"]}
    outcome = await bring(house, zipped(tmp_path / "m.zip", files))
    assert [fault.split(". ")[0] for fault in outcome.faults] == [
        "Cannot import hot/forever.json",
        "Cannot import warm/2025/06/05_summary.json",
    ]
    assert "Line 2" in outcome.faults[0]
    memory = await memory_of(house)
    assert [it.text for it in memory.under("cold/imported/")] == ["Out", "Device"]
    assert memory.days


async def test_too_much_is_refused_before_it_is_unpacked(house, tmp_path, monkeypatch):
    monkeypatch.setattr(accompany_folder, "MAX_MEMORY_BYTES", 2**20)
    outcome = await bring(house, zipped(tmp_path / "m.zip", {"tables.json": " " * 2**21}))
    assert "more than 1 MB" in outcome.faults[0]
    assert not house.companion.characters.all


async def test_a_lone_file_of_a_memory_is_not_taken_for_a_world_book(house, tmp_path):
    outcome = await bring(house, folder(tmp_path / "m") / places.FOREVER)
    assert "whole folder" in outcome.faults[0]
    assert "--character" in (await bring(house, tmp_path / "m", to="")).faults[0]


@pytest.mark.parametrize("is_zipped", [False, True])
async def test_a_whole_data_folder_comes_in_by_character(house, tmp_path, is_zipped):
    chars = "data/users/jo/chars"
    book = {"worldbooks": {"Apiary": {"entries": {"0": {"key": ["bee"], "content": "Buzz"}}}}}
    files = {f"{chars}/Wren/memory/{name}": content for name, content in FILES.items()} | {
        f"{chars}/Wren/chardata.json": {
            "name": "Wren",
            "first_mes": "Hi.",
            "description": "Keeper",
        },
        f"{chars}/Wren/chats/a.json": CHAT,
        f"{chars}/_global/memory/_memory_presets.json": PRESETS,
        "data/users/jo/memory/Old/hot/forever.json": ["From the oldest layout"],
        "src/public/parts/plugins/beilu-worldbook/config_data.json": book,
    }
    source = zipped(tmp_path / "all.zip", files) if is_zipped else folder(tmp_path / "app", files)
    outcome = await bring(house, source, to="")
    assert not outcome.faults
    kinds = ["card", "chat", "memory", "memory", "memory_presets", "worldbook"]
    assert [it.kind for it in outcome.imported] == kinds
    assert [it.name for it in house.companion.characters.all] == ["Old", "Wren"]
    assert len((await memory_of(house, "Old")).live) == 1
    chat = await house.companion.library.find(outcome.imported[1].id)
    assert (texts(chat), chat[0].hidden) == (["Hidden", "Which paint?", "Green."], True)
    assert [it.text for it in list(chat.swipes())[-1].messages] == ["Blue.", "Green."]
    assert not any(it.is_new for it in (await bring(house, source, to="")).imported)


async def test_presets_bring_neither_source_nor_key_and_go_out_again(house, tmp_path):
    presets = house.companion.memory_presets
    before = presets.book
    outcome = await bring(house, folder(tmp_path, {"p.json": PRESETS}) / "p.json")
    assert len(outcome.imported[0].warnings) == 2
    choice = presets["P3"].api_config
    assert (choice.use_custom, choice.max_tokens) == (False, 9)
    assert KEY.encode() not in stored(house)
    (tmp_path / "out.json").write_bytes(exported := house.companion.transfer.memory_presets_json())
    assert json.loads(exported)["injection_prompts"] == PRESETS["injection_prompts"]
    assert not (await bring(house, tmp_path / "out.json")).imported[0].is_new
    await outcome.undo_memories()
    assert presets.book == before


async def test_an_exported_memory_imports_again_as_it_was(house, tmp_path):
    await bring(house, folder(tmp_path / "memory"))
    await house.companion.transfer.export_memory(scope_of(house), path := tmp_path / "out.zip")
    with ZipFile(path) as archive:
        assert archive.read("code/active/plan.md").decode() == FILES["code/active/Plan.md"]
        details = json.loads(archive.read("warm/2025/06/04_details/batch_001.json"))
        assert (details["_columns"], details["entries"][0]["事件简述"]) == (COLUMNS, "刷了蜂箱")
    assert not (await bring(house, path)).imported[0].is_new
    await bring(house, path, to="Twin")
    assert files_of(await memory_of(house, "Twin")) == files_of(await memory_of(house))


async def test_no_cell_of_a_csv_is_a_formula(house):
    scope = (await house.start("Wren")).info.scope
    table = (await memory_of(house)).table(places.EVENTS)
    cells = dict(zip(table.columns, ["=1+1", "+a", " -b", "＠c", '猫,"x"\ny'], strict=True))
    fact = Item(place=places.FOREVER, day=now().date(), text="=A1", category="topic")
    await house.companion.memories.change(scope, Add(new_row(table, cells, fact.day)), Add(fact))
    transfer = house.companion.transfer
    tables, facts = await transfer.tables_csv(scope, "4"), await transfer.facts_csv(scope)
    assert tables[:3] == facts[:3] == b"\xef\xbb\xbf"
    rows = list(csv.reader(io.StringIO((tables + facts).decode())))
    assert rows[1] == ["'=1+1", "'+a", "' -b", "'＠c", '猫,"x"\ny']
    assert rows[3][:2] == ["'=A1", "Topic"]


async def test_the_sample_install_comes_in_whole(house, samples):
    outcome = await bring(house, samples / "always-accompany", to="")
    assert not outcome.faults
    assert [sum(it.counts.values()) for it in outcome.imported] == [28, 9]
    memory = await memory_of(house, "Mira")
    assert memory.rows("relations")[0].cells["affection"] == "72"
    assert (len(memory.days), len(memory.months), len(memory.facts)) == (2, 1, 7)


async def test_a_folder_of_cards_is_no_memory_for_having_a_folder_called_hot(house, tmp_path):
    card = {"name": "Wren", "first_mes": "Hi."}
    outcome = await bring(house, folder(tmp_path / "cards", {"a.json": card, "hot/b.json": card}))
    assert [it.kind for it in outcome.imported] == ["card"]


async def test_a_misshapen_table_costs_no_other(house, tmp_path):
    tables = {"tables": [*FILES["tables.json"]["tables"], {"name": "No columns"}]}
    outcome = await bring(house, folder(tmp_path / "m", {"tables.json": tables}))
    assert ("left out" in outcome.faults[0], outcome.imported[0].counts["rows"]) == (True, 2)


async def test_a_memorys_own_folder_imports_and_names_no_character(house, tmp_path):
    await bring(house, folder(tmp_path / "memory"))
    await house.restart()
    own = house.companion.memory_files.folder(scope_of(house))
    assert "--character" in (await bring(house, own, to="")).faults[0]
    await bring(house, own, to="Twin")
    assert files_of(await memory_of(house, "Twin")) == files_of(await memory_of(house))


def daily(*event):
    tables = [
        {"name": "当日临时记忆", "columns": COLUMNS, "rows": [event]},
        {
            "name": "当天事件大总结",
            "columns": ["时间", "地点", "事件概述"],
            "rows": [["", "", "Baking"]],
        },
    ]
    return {
        "tables.json": {"tables": tables},
        "hot/forever.json": ["Calls the fern Admiral"],
        "warm/2024/02/20_details/batch_001.json": [{"event": "sailed"}],
    }


async def test_what_has_no_date_is_as_old_as_the_rest_of_its_import(house, tmp_path):
    await bring(house, folder(tmp_path / "m", daily("Jo", "baked rye", "2024-03-02")), to="Mira")
    tending, scope, day = house.companion.tending, scope_of(house, "Mira"), date(2024, 3, 2)
    assert "Nothing has happened today" in (await tending.end_today(scope)).said
    assert not house.model.requests
    assert await tending.missed(scope) == [day]
    house.model.script.append("Rye\nJo baked a rye loaf.")
    await tending.catch_up(scope)
    assert all(f"{day} {words}" in house.model.prompt(0) for words in ("Baking", "Jo · baked"))
    assert list((await memory_of(house, "Mira")).days) == [day]
    assert not await tending.missed(scope)
    assert "Admiral (2024-03-02 or before)" in await house.prompt_for("Hello.")


async def test_rows_of_no_known_day_go_into_no_diary(house, tmp_path):
    await bring(house, folder(tmp_path / "m", {"tables.json": daily("Jo", "dug")["tables.json"]}))
    await house.companion.tending.end_today(scope_of(house))
    memory = await memory_of(house)
    assert (len(memory.live), memory.days, house.model.requests) == (2, {}, [])


async def test_rows_keep_their_days_and_pins_through_an_export(house, tmp_path, clock):  # noqa: F811
    rows = (insert(1, "Ann"), insert(4, "Sam", "dug", "2001-01-01"), insert(7, "Year 402", "jazz"))
    scope = (await house.say("Hello.", edit(*rows))).info.scope
    memories = house.companion.memories
    await memories.change(scope, Edit(next(iter((await memories.of(scope)).live)), pinned=True))
    await house.companion.transfer.export_memory(scope, tmp_path / "m.zip")
    clock.pass_days(3)
    await bring(house, tmp_path / "m.zip")
    ours, theirs = [
        [(it.words, it.day, it.pinned) for it in memory.live.values()]
        for memory in (await memories.of(scope), await memory_of(house))
    ]
    assert (ours, len(ours)) == (theirs, 3)


async def test_an_export_brings_back_a_memory_that_was_deleted_whole(house, tmp_path):
    await bring(house, folder(tmp_path / "m"))
    memories, scope, export = house.companion.memories, scope_of(house), tmp_path / "m.zip"
    await house.companion.transfer.export_memory(scope, export)
    before = (await memory_of(house)).live
    await memories.change(scope, *map(Trash, before))
    [imported] = (await bring(house, export)).imported
    assert (imported.is_new, sum(imported.counts.values())) == (True, len(before))
    assert (await memory_of(house)).live == before
    await memories.change(scope, Trash(next(iter(before))))
    [imported] = (await bring(house, export)).imported
    assert imported.warnings == (
        "1 of its memories was deleted here. Restore it under Memory → Trash.",
    )
    assert len((await memory_of(house)).live) == len(before) - 1


THOUGHT = "<thinking>hmm quokka</thinking>Nice zither"
THINKING_CHATS = [
    {"chatLog": [said("char", THOUGHT)], "timeLines": [said("char", it) for it in ("A", THOUGHT)]},
    {"chatLog": [said("char", THOUGHT.removeprefix("<thinking>"))]},
    {"type": "risuChat", "data": {"message": [{"data": THOUGHT.replace("thinking", "Thoughts")}]}},
    {"messages": [{"msg": THOUGHT.replace("thinking", "think"), "retries": ["<think>a</think>B"]}]},
]


@pytest.mark.parametrize("document", THINKING_CHATS)
async def test_thinking_in_another_apps_chat_becomes_reasoning(house, tmp_path, document):
    (tmp_path / "chat.json").write_text(json.dumps(document))
    [imported] = (await bring(house, tmp_path / "chat.json")).imported
    [swipes] = (await house.companion.library.find(imported.id)).swipes()
    assert (swipes.kept.text, swipes.kept.reasoning) == ("Nice zither", "hmm quokka")
    assert not any("<" in message.text for message in swipes.messages)


async def test_thinking_that_stays_in_a_reply_is_not_recalled(house):
    scope = (await house.say("Listen.", THOUGHT)).info.scope
    found = await house.companion.memories.search(["zither quokka"], scope, now(), limit=5)
    assert [each.line.text for each in found if each.line.matched] == ["Nice zither"]
