from datetime import date

import pytest
from msgspec.structs import replace

from nagori.companion.brain.carried import all_carried
from nagori.companion.imported import Outcome
from nagori.domain.chat import Scope, now
from nagori.domain.errors import NagoriError
from nagori.domain.memory import Add
from nagori.domain.people import Card, Persona
from nagori.formats.brain.check import check_folder
from nagori.formats.brain.folder import is_safe, read_folder
from nagori.formats.brain.guides import ENTRIES
from nagori.memory import places, traits
from tests.support.brains import DAY
from tests.support.minding import events

KEY = "xai-" + "a1B2" * 10


async def bring(computer, path, to="Mira"):
    await computer.companion.transfer.import_paths([path], outcome := Outcome(), to=to)
    return outcome


def lay(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


async def test_a_round_trip_keeps_everything_and_a_second_import_adds_nothing(computers):
    desk, laptop = computers
    card = Card(name="Wren", description="{{char}} is dry.\n\n## Part two\n::FACT{key:a|value:b}")
    await desk.companion.characters.save(card, desk.scope.character)
    await desk.companion.personas.save(Persona("sam", "Sam", "A night nurse."))
    await desk.say("Hi", events("repotted\nthe | fern"), name="Wren")
    await desk.learn("Sam is {a} vet | 獣医", place=places.PROFILE, pinned=True, weight=2.0)
    await desk.learn("CON", until=date(2030, 1, 1), last_recalled=date(2025, 4, 1))
    await desk.learn(
        "---\ntype: x", place=places.day_summary(DAY), title='A "day"', extra={"tags": ["a"]}
    )
    await desk.learn("Dear diary", place="warm/some/new_place.json")
    await desk.do(Add(traits.trait_item("pet names", DAY, when="at work", subtype=traits.AVOID)))
    assert await desk.brains.export(desk.scope, desk.folder) == 6
    assert not [it for it in check_folder(desk.folder) if it.is_error]
    files = read_folder(desk.folder)
    assert all(map(is_safe, files)) and set(ENTRIES.values()) <= files.keys()

    [imported] = (await bring(laptop, desk.folder, "")).imported
    there = await laptop.companion.memories.of(Scope(imported.character))
    assert all_carried(there, DAY) == all_carried(await desk.memory(), DAY)
    assert laptop.companion.characters[imported.character].card == card
    assert laptop.companion.personas.current.description == "A night nurse."
    for each in computers:
        assert not (await bring(each, desk.folder, "")).imported[0].is_new
    found = await laptop.companion.memories.search(
        ["diary"], Scope(imported.character), now(), limit=1
    )
    assert "Dear diary" in repr(found)


async def test_importing_ones_own_export_does_not_undo_a_swipe(computers):
    desk, _laptop = computers
    chat = await desk.say("Hi", events("adopted a dog"))
    await desk.brains.export(desk.scope, desk.folder)
    desk.model.script.append("Hm.")
    await desk.replies.regenerate(chat).result()
    [imported] = (await bring(desk, desk.folder)).imported
    assert await desk.words() == [] and "taken back" in imported.warnings[0]


async def test_an_export_replaces_an_older_one_but_never_an_edit(computers):
    desk, _laptop = computers
    cat = await desk.learn("Sam has a cat")
    await desk.brains.export(desk.scope, desk.folder)
    await desk.delete(cat)
    await desk.brains.export(desk.scope, desk.folder)
    assert [it.name for it in (desk.folder / "memory").iterdir()] == ["MEMORY.md"]
    lay(desk.folder, {"memory/new.md": "Sam rows"})
    with pytest.raises(NagoriError, match="would lose"):
        await desk.brains.export(desk.scope, desk.folder)


async def test_only_one_universe_is_exported(computers):
    desk, _laptop = computers
    await desk.learn("Sam has a cat")
    assert await desk.brains.export(replace(desk.scope, universe="space"), desk.folder) == 0


async def test_a_foreign_brain_gives_its_memories_but_never_its_keys_or_logs(computers, tmp_path):
    desk, _laptop = computers
    folder = lay(tmp_path / "theirs", {
        "index.md": '---\nokf_version: "0.2"\n---\n',
        "soul/soul.md": "---\ntype: profile\n---\n# Sam\n<!-- hint -->\n"
        "::FACT{key:home_town|value:Oslo|conf:confirmed|by:owner}\n::FACT{key:<key>|value:<value>}\n"
        "::GENE{style|conf:tentative}\n  T:short_answers|when:on_call\n  A:emoji⇒irritation\n",
        "memory/api.md": f"---\ntype: reference\n---\nThe staging key is {KEY} for now",
        "memory/broken.md": b"\xff\xfa\xfb",
        "env/hosts.md": "---\ntype: reference\n---\nroot login",
        "vault/notes.md": "sealed",
        "log/2026-01-01.md": "chatter",
    })  # fmt: skip
    outcome = await bring(desk, folder)
    key, *others = await desk.words()
    assert others == ["emoji ⇒ irritation", "home town: Oslo", "on call · short answers"]
    assert key.startswith("The staging key") and KEY[4:12] not in key
    assert "memory/api.md:4" in outcome.imported[0].warnings[0]
    assert len(outcome.skipped) == 3 and "broken.md" in outcome.faults[0]
    assert not desk.model.requests
    await outcome.undo_memories()
    assert await desk.words() == []


async def test_a_project_s_folder_gives_the_rules_in_its_claude_file(computers, tmp_path):
    desk, _laptop = computers
    rule = "- [Style](docs/style.md) must be followed"
    files = {"CLAUDE.md": f"- [More](more.md)\n{rule}\n", "README.md": "A shop", "src/a.md": "x"}
    await bring(desk, lay(tmp_path / "shop", files))
    assert await desk.words() == [rule]


async def test_version_one_comes_in_as_notes(computers, tmp_path):
    desk, _laptop = computers
    old = {
        ".ilang/soul.md": "# Soul\n<!-- Filled in later -->\n",
        ".ilang/memory.md": "## 2025-01-02\n::CORE{\n  ::DECIDED{use sqlite}\n}\n",
    }
    await bring(desk, lay(tmp_path / "old", old))
    assert await desk.words() == ["2025-01-02 · ::DECIDED{use sqlite}"]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r")])
async def test_claude_codes_memory_as_a_folder_or_file_by_file(computers, tmp_path, encoding, end):
    desk, laptop = computers
    texts = {
        "MEMORY.md": "- [Role](role.md) — job\n\n## Build\nRun make.\n```\n# not a heading\n```\n",
        "role.md": "---\ndescription: >\n  Sam's\n  job\nmetadata:\n  type: user\n---\nA vet.",
        "tests.md": "---\nname: tests\ndescription: Testing\ntype: feedback\n---\nNo mocks.\n",
    }
    saved = {name: it.replace("\n", end).encode(encoding) for name, it in texts.items()}
    folder = lay(tmp_path / "project" / "memory", saved)
    await bring(desk, folder.parent)
    for name in texts:
        await bring(laptop, folder / name)
    await bring(laptop, folder)
    expected = [
        "Build · Run make. ``` # not a heading ```",
        "Sam's job · A vet.",
        "Testing · No mocks.",
    ]
    assert await desk.words() == await laptop.words() == expected
    assert len((await desk.memory()).facts) == 2


async def test_the_sample_brain(computers, samples):
    desk, _laptop = computers
    assert check_folder(samples / "brain" / "tiny") == []
    [imported] = (await bring(desk, samples / "brain" / "tiny", "")).imported
    assert imported.name == "Wren"
    assert imported.counts == {"rows": 0, "entries": 7, "handoffs": 1, "boundaries": 2}
