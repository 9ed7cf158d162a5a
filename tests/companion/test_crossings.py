import asyncio
import random

import pytest
from msgspec.structs import replace

from nagori.companion.events import JobsChanged
from nagori.domain.chat import Scope
from nagori.domain.errors import NagoriError
from nagori.domain.memory import Add, Define, Edit, Item, Table, Trash
from nagori.memory import places
from nagori.memory.options import CATCH_UP
from tests.support.homes import texts
from tests.support.minding import clock, edit, events, insert, memory_of, rows, tended  # noqa: F401

SUMMARY = "The dragon\nSam told of Quillon, the dragon."


def owning(thing):
    return edit(insert(5, "Sam", "", thing))


async def things(house, chat, universe):
    memory = await house.companion.memories.of(Scope(chat.character, universe))
    return sorted(row.cells["name"] for row in memory.rows("inventory"))


async def universe(house, chat, name="Isekai"):
    return await house.companion.universes.create(chat.character, name)


async def test_a_moved_chat_takes_its_words_rows_and_facts_and_leaves_no_ghost(house):
    chat = await house.say("My dragon is called Quillon.", owning("moonblade"))
    await house.companion.facts.remember(chat, chat[0])
    await house.say("I keep bees.", owning("smoker"))
    await house.companion.crossings.move(chat, await universe(house, chat))
    await house.restart(cache=False)
    left = await house.prompt_for("What is my dragon called?")
    there = await house.prompt_for("What is my dragon called?", universe="Isekai")
    assert "smoker" in left and "Quillon" not in left and "moonblade" not in left
    assert "Quillon" in there and "moonblade" in there and "smoker" not in there
    assert [fact.pinned for fact in (await memory_of(house, chat)).facts] == [True]


async def test_what_the_user_did_to_its_memories_goes_along(house):
    chat = await house.say("Loot!", edit(*(insert(5, "Sam", "", it) for it in ("axe", "rope"))))
    await house.say("My PIN hint is the old pier.", owning("map"), chat)
    axe, rope, _map = (await memory_of(house, chat)).rows("inventory")
    steps = (Edit(axe.id, cells={"name": "fine axe"}), Trash(rope.id))
    await house.companion.memories.change(chat.info.scope, *steps)
    await house.companion.facts.forget_message(chat, chat[2])
    await house.companion.crossings.move(chat, await universe(house, chat))
    assert await things(house, chat, "Isekai") == ["fine axe"]
    assert "old pier" not in await house.prompt_for("What of the pier hint?", universe="Isekai")


async def test_a_swipe_after_the_move_brings_back_what_the_other_reply_taught(house):
    chat = await house.say("Loot!", owning("axe"))
    house.model.script.append(owning("bow"))
    await house.replies.regenerate(chat).result()
    await house.companion.crossings.move(chat, await universe(house, chat))
    await house.chats.swipe(chat, chat.id_at(1), -1)
    assert (await things(house, chat, "Isekai"), await things(house, chat, "main")) == (["axe"], [])


async def test_rows_bring_the_tables_that_they_need(house):
    chat = await house.start()
    was = (await memory_of(house, chat)).tables
    spells = Table(key="spells", number=10, name="Spells", columns={"name": "Name"})
    await house.companion.memories.change(chat.info.scope, Define((*was, spells), was))
    await house.say("I learn a spell.", edit(insert(10, "Frostbite")), chat)
    await house.companion.crossings.move(chat, await universe(house, chat))
    assert await rows(house, chat, 10, 0) == ["Frostbite"]


async def test_summaries_that_it_fed_are_stale_and_wait_for_rebuild(house, clock):  # noqa: F811
    house.companion.preferences.set(CATCH_UP, True)
    chat = await house.say("My dragon is called Quillon.", events("met Quillon"))
    other = await house.say("I keep bees.")
    house.model.script.append(SUMMARY)
    await house.companion.tending.end_today(chat.info.scope)
    undo = await house.companion.crossings.move(chat, await universe(house, chat))
    clock.pass_days(1)
    asked = len(house.model.requests)
    assert "Quillon" not in await house.prompt_for("What about the dragon?")
    await house.say("Hello.", chat=chat)
    await tended(house)
    assert len(house.model.requests) == asked + 2
    assert (await house.companion.tending.backlog(other.info.scope)).stale_days
    await undo()
    assert "Quillon" in next(iter((await memory_of(house, other)).days.values())).text


async def test_a_crash_before_the_chat_follows_leaves_all_as_it_was(house, monkeypatch):
    chat = await house.say("Loot!", owning("axe"))

    async def die(*arguments):
        raise NagoriError("The disk is full.")

    with monkeypatch.context() as patch, pytest.raises(NagoriError):
        patch.setattr(house.chats, "set_universe", die)
        await house.companion.crossings.move(chat, await universe(house, chat))
    assert (await things(house, chat, "main"), await things(house, chat, "Isekai")) == (["axe"], [])
    await house.companion.crossings.move(chat, "Isekai")
    assert (await things(house, chat, "main"), await things(house, chat, "Isekai")) == ([], ["axe"])


async def test_a_copied_memory_has_all_so_far_and_then_lives_apart(house):
    crossings, memories = house.companion.crossings, house.companion.memories
    other = await house.say("My sister Ana is allergic to sesame.", owning("epipen"))
    note = Item(place=places.FOREVER, day=other[0].at.date(), text="Sam is left-handed.")
    await memories.change(other.info.scope, Add(note))
    chat = await house.say("Loot!", owning("axe"))
    await house.say("The king dies.", owning("crown"), chat)
    await house.chats.branch(chat, chat.id_at(3))
    made = await crossings.branch(chat, chat.id_at(1), "What if", with_memory=True)
    assert texts(made) == texts(chat)[:2]
    await house.companion.delete_chat(other, keep_memory=False)
    await house.say("More loot!", owning("bow"), made)
    assert await things(house, chat, "What if") == ["axe", "bow", "epipen"]
    assert await things(house, chat, "main") == ["axe", "crown"]
    prompt = await house.prompt_for("What is Ana allergic to? And the king?", universe="What if")
    assert "sesame" in prompt and "left-handed" in prompt and "king dies" not in prompt


async def test_a_chat_that_joins_its_own_copy_can_still_take_things_back(house):
    other, chat = await house.say("Loot!", owning("axe")), await house.say("Hello.")
    await house.companion.crossings.branch(chat, chat.id_at(1), "Copy", with_memory=True)
    undo = await house.companion.crossings.move(other, "Copy")
    restore = await house.chats.delete_message(other, other.id_at(1))
    assert await things(house, chat, "Copy") == []
    await restore()
    await undo()
    assert await things(house, chat, "Copy") == await things(house, chat, "main") == ["axe"]


async def test_an_empty_universe_has_no_rows_but_keeps_forgetting(house):
    chat = await house.say("My PIN hint is the old pier.")
    await house.say("I keep bees in the orchard.", owning("smoker"), chat)
    await house.companion.facts.forget_message(chat, chat[0])
    await house.companion.crossings.branch(chat, chat.id_at(3), "Fresh", with_memory=False)
    prompt = await house.prompt_for("The bees in the orchard, and the old hint?", universe="Fresh")
    assert "keep bees" in prompt and "pier" not in prompt
    assert await things(house, chat, "Fresh") == []


async def test_a_cancelled_copy_leaves_no_universe(house):
    chats = [await house.say(f"Day {number}.") for number in range(4)]
    branching = house.companion.crossings.branch(chats[0], chats[0].id_at(1), "X", with_memory=True)
    task, jobs = asyncio.create_task(branching), house.companion.jobs
    house.companion.events.on(
        JobsChanged, lambda _event: any(it.progress.done for it in jobs.running) and task.cancel()
    )
    with pytest.raises(asyncio.CancelledError):
        await task
    assert list(await house.companion.universes.names(chats[0].character)) == ["main"]
    assert len(list(house.home.chats(chats[0].character).glob("*.jsonl"))) == 4


@pytest.mark.parametrize("seed", range(4))
async def test_each_universe_holds_just_what_its_chats_keep(house, seed):
    dice, companion = random.Random(seed), house.companion
    chats = [await house.start() for _each in range(3)]
    names = ["main", await universe(house, chats[0], "B"), await universe(house, chats[0], "C")]
    kept, undos = {chat.id: {} for chat in chats}, {chat.id: [] for chat in chats}
    for step in range(30):
        chat, deed = dice.choice(chats), dice.choice("tttmmmedu")
        own, scope = kept[chat.id], chat.info.scope
        if deed == "t" or not own:
            await house.say(f"Step {step}.", owning(f"thing {step}"), chat)
            added = (await companion.memories.history(scope)).first_of_reply[chat.tip]
            own[next(added.added()).id] = f"thing {step}"
            undos[chat.id] = []
        elif deed == "m":
            await companion.crossings.move(chat, dice.choice(sorted({*names} - {scope.universe})))
        elif deed in "ed":
            id, before = dice.choice(sorted(own)), dict(own)
            done = Edit(id, cells={"name": f"edit {step}"}) if deed == "e" else Trash(id)
            await companion.memories.change(scope, done)
            undos[chat.id].append(((await companion.memories.history(scope)).changes[-1], before))
            own.update({id: f"edit {step}"}) if deed == "e" else own.pop(id)
        elif undos[chat.id]:
            change, kept[chat.id] = undos[chat.id].pop()
            await companion.memories.undo(scope, change)
        for name in names:
            there = [it for it in chats if it.info.scope.universe == name]
            assert await things(house, chat, name) == sorted(
                thing for it in there for thing in kept[it.id].values()
            )


async def test_names_change_and_memory_stays(house):
    chat, universes = (
        await house.say("Loot!", owning("axe"), universe="a"),
        house.companion.universes,
    )
    character = chat.character
    await universes.rename(character, "a", "  異世界  ")
    await house.restart()
    universes = house.companion.universes
    assert await universes.names(character) == {"main": "Main universe", "a": "異世界"}
    assert await universes.find(character, "異世界") == await universes.find(character, "A") == "a"
    again = await universes.create(character, "a")
    assert await things(house, chat, again) == []
    assert await universes.find(character, "a") == again
    for taken in ("異世界", "MAIN", "main universe"):
        with pytest.raises(NagoriError, match="already"):
            await universes.create(character, taken)
    for unfit in (" ", "x" * 81):
        with pytest.raises(NagoriError, match="at most 80"):
            await universes.create(character, unfit)


async def test_a_deleted_universe_comes_back_only_by_undo(house):
    chat, universes = (
        await house.say("Loot!", owning("axe"), universe="a"),
        house.companion.universes,
    )
    note = Item(place=places.FOREVER, day=chat[0].at.date(), text="Sam is a thief.")
    await house.companion.memories.change(chat.info.scope, Add(note))
    undo = await universes.delete(chat.character, "a")
    assert list(await universes.names(chat.character)) == ["main"]
    anew = replace(chat.info.scope, universe=await universes.free_id(chat.character, "a"))
    assert not (await house.companion.memories.of(anew)).items
    await undo()
    assert await things(house, chat, "a") == ["axe"]


async def test_unreadable_names_are_reported_and_not_written_over(house):
    chat = await house.say("Hello.", universe="a")
    (path := house.home.characters / chat.character / "universes.json").write_text("{oops")
    assert "a" in await house.companion.universes.names(chat.character)
    with pytest.raises(NagoriError, match="Could not read"):
        await house.companion.universes.create(chat.character, "b")
    assert path.read_text() == "{oops" and "universes.json" in house.faults[0]
