import random
import shutil
import subprocess
from datetime import date

import pytest
from msgspec.structs import replace

from nagori.domain.errors import NagoriError
from nagori.domain.memory import Add, Define, Edit, Move, Restore, Trash
from nagori.memory import places
from nagori.memory.differences import difference
from nagori.memory.versions import Past
from nagori.store import annals
from nagori.store.annals import annals_of, erase_from_history
from tests.support.brains import fact
from tests.support.erasure import holders
from tests.support.minding import events, rows


def texts(memory):
    return sorted(it.text for it in memory.live.values())


@pytest.fixture
async def mind(house, clock):
    """Three days, none of which the window saw."""
    chat = await house.say("Picnic!", events("A picnic"))
    scope, memories = chat.info.scope, house.companion.memories
    await memories.change(scope, Add(fact("Lives in Osaka", id="city")))
    clock.pass_days(1)
    await memories.change(scope, Add(fact("Lives in Kyoto", id="new", replaces=("city",))))
    clock.pass_days(1)
    await memories.change(scope, Add(fact("Hates natto", id="natto")))
    return chat, scope, house.companion.backups.history


async def test_each_day_shows_what_it_changed(mind, house):
    _chat, scope, history = mind
    days = await history.days(scope)
    assert [it.at.astimezone().date() for it in days] == [date(2025, 1, it) for it in (8, 7, 6)]
    second = await history.between(scope, days[2], days[1])
    assert second.lines == {"Facts": ["-Lives in Osaka", "+Lives in Kyoto"]}
    assert (await history.between(scope, None, days[2])).added == 2
    await house.companion.memories.change(scope, Edit("natto", pinned=True))
    later = await history.days(scope)
    assert len(later) == 3
    assert (await history.between(scope, days[0], later[0])).lines == {
        "Facts": ["-Hates natto", "+Hates natto  [Pinned]"]
    }


async def test_a_rollback_is_one_change_that_can_be_undone(mind, house):
    chat, scope, history = mind
    memories, days = house.companion.memories, await history.days(scope)
    await house.chats.delete_message(chat, chat[-1].id)
    before, count = await memories.of(scope), len((await memories.history(scope)).changes)
    assert await rows(house, chat, 4) == []
    undo = await history.roll_back(scope, days[2])
    assert texts(await memories.of(scope)) == ["", "Lives in Osaka"]
    assert await rows(house, chat, 4, 1) == ["A picnic"]
    assert [it.by for it in (await memories.history(scope)).changes[count:]] == ["rollback"]
    assert await history.roll_back(scope, days[2]) is None
    await undo()
    assert (await memories.of(scope)).items == before.items


async def test_whatever_was_done_since_any_day_comes_back_exactly(house, clock):
    scope, dice = (await house.start()).info.scope, random.Random(7)
    memories, history, pasts = house.companion.memories, house.companion.backups.history, []
    for day in range(8):
        for step in range(6):
            memory = await memories.of(scope)
            id, first = dice.choice([*memory.items, "none"]), memory.tables[0]
            steps = (
                Add(fact(f"fact {day} {step}", replaces=dice.choice([(), (id,)]))),
                Edit(id, text=f"edit {day} {step}", cells={dice.choice("ab"): "x"}),
                dice.choice([Trash(id), Restore(id), Move(id, places.NOTES)]),
                Define((replace(first, name=f"t{day}"), *memory.tables[1:]), memory.tables),
            )
            undo = await memories.change(scope, dice.choice(steps) if step else steps[0])
            if step and dice.random() < 0.2:
                await undo()
        pasts.insert(0, await memories.of(scope))
        if day % 3 == 0:
            await history.record_all()
        clock.pass_days(1)
    for day, was in dice.sample(list(zip(await history.days(scope), pasts, strict=True)), 8):
        await history.roll_back(scope, day)
        memory = await memories.of(scope)
        assert (texts(memory), memory.tables) == (texts(was), was.tables)
        assert not difference(Past.of(memory), Past.of(was), memory).lines


async def test_other_universes_and_unchanged_characters_are_left_alone(mind, house):
    _chat, scope, history = mind
    other = (await house.start(universe="dream")).info.scope
    await house.companion.memories.change(other, Add(fact("Can fly")))
    assert [len(await history.days(it)) for it in (scope, other)] == [3, 1]
    await history.roll_back(scope, None)
    assert texts(await house.companion.memories.of(other)) == ["Can fly"]
    await history.record_all()
    await house.restart()
    await house.companion.library.close()
    await house.companion.backups.history.record_all()
    assert not house.companion.library._minds


@pytest.mark.parametrize("loose", [0, 1000])
async def test_erased_memories_leave_every_commit_and_object(mind, house, monkeypatch, loose):
    _chat, scope, history = mind
    monkeypatch.setattr(annals, "MOST_LOOSE", loose)
    folder = house.home.characters / scope.character
    await history.days(scope)
    before = await history.days(scope)
    assert any("history" in it for it in holders(house.home, "Osaka"))
    for _again in range(2):
        erase_from_history(folder, {"city"})
        assert not any("history" in it for it in holders(house.home, "Osaka"))
    with annals_of(folder) as opened:
        assert [it.at for it in opened.versions()] == [it.at for it in before]
    assert any("history" in it for it in holders(house.home, "Kyoto"))


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
async def test_git_itself_reads_the_history_and_may_pack_it(mind, house):
    _chat, scope, history = mind
    folder = house.home.characters / scope.character

    def git(*arguments):
        command = ["git", "--git-dir", folder / "history", *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    days = await history.days(scope)
    assert '+{"id":"natto"' in git("log", "-p", "-1")
    git("gc")
    assert await history.days(scope) == days
    erase_from_history(folder, {"natto"})
    assert "natto" not in git("log", "-p", "--all") + git("fsck", "--strict", "--unreachable")


async def test_a_damaged_history_says_what_to_do_and_costs_no_backup(mind, house):
    _chat, scope, history = mind
    await history.days(scope)
    root = house.home.characters / scope.character / "history"
    for path in root.glob("objects/*/*"):
        path.unlink()
        path.write_bytes(b"rubbish")
    with pytest.raises(NagoriError, match="Delete that folder"):
        await history.days(scope)
    await house.companion.backups.look()
    assert (house.home.root / "backups" / "points").exists()
    shutil.rmtree(root)
    assert len(await history.days(scope)) == 3


async def test_a_thing_to_avoid_does_not_read_as_a_wish(mind, house):
    _chat, scope, history = mind
    trait = replace(fact("Emoji in replies", id="emoji"), place=places.TRAITS, subtype="avoid")
    before = await history.days(scope)
    await house.companion.memories.change(scope, Add(trait))
    found = await history.between(scope, before[0], (await history.days(scope))[0])
    assert list(found.lines.values()) == [["+Avoid: Emoji in replies"]]
