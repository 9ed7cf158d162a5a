import csv
import io
import json
import shutil
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from nagori.companion.imported import Outcome
from nagori.domain.chat import Scope, now
from nagori.domain.memory import Add, Item
from nagori.formats import accompany_folder
from nagori.memory import places
from nagori.memory.files.projection import files_of
from nagori.memory.table_edit import new_row
from tests.support.homes import texts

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
