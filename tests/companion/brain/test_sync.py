import random
import shutil
from datetime import date

import pytest
from dulwich import porcelain
from dulwich.repo import Repo
from msgspec.structs import replace

from nagori.companion.brain.belongings import Belongings
from nagori.companion.brain.carried import all_carried
from nagori.domain.errors import NagoriError
from nagori.domain.memory import Define, Edit, Move, Restore, Table
from nagori.domain.people import Card
from nagori.formats.brain.check import check_folder
from nagori.memory import places, traits
from tests.support.brains import DAY, sync
from tests.support.minding import edit, events

NOTE = "---\nname: tea\ndescription: What Sam drinks\nmetadata:\n  type: user\n---\nOolong.\n"
HANDOFF = """---
type: handoff
opened: 2026-03-01T18:00:00+00:00
---
::PROGRESS{date:2026-03-02|done:none|next:paint|unverified:none}
::BOUNDARY{never:burn it|scope:global}
"""


def head(folder):
    with Repo(folder) as repo:
        return repo.head()


def errors(computer):
    return [str(it) for it in check_folder(computer.folder) if it.is_error]


def rewrite(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


async def swipe(computer, chat):
    computer.model.script.append("Hm.")
    await computer.replies.regenerate(chat).result()


async def test_additions_edits_and_deletions_travel_both_ways(pair):
    desk, laptop = pair
    cat, _tea = await desk.learn("Sam has a cat"), await desk.learn("Sam likes tea")
    job = await laptop.learn("Sam is a vet")
    await sync(desk, laptop, desk)
    assert await desk.words() == await laptop.words() and len(await desk.words()) == 3
    await laptop.reword(cat, "Sam has two cats")
    await desk.delete(job)
    await sync(desk, laptop, desk)
    assert await desk.words() == await laptop.words() == ["Sam has two cats", "Sam likes tea"]
    assert (await laptop.memory()).items[job].trashed == "deleted"
    await laptop.do(Restore(job))
    await sync(laptop, desk)
    assert "Sam is a vet" in await desk.words()
    assert not errors(desk) and not await desk.conflicts()


async def test_a_sync_with_no_news_makes_no_commit_and_git_finds_the_folder_clean(pair):
    desk, laptop = pair
    await laptop.companion.characters.save(
        Card(name="ミラ", scenario="Rain"), laptop.scope.character
    )
    await desk.learn("Sam is a vet", place=places.PROFILE)
    await sync(desk, laptop, desk)
    before = head(desk.folder)
    await sync(laptop, desk, laptop)
    assert head(desk.folder) == head(laptop.folder) == before
    status = porcelain.status(laptop.folder)
    assert not (any(status.staged.values()) or status.unstaged or status.untracked)


async def test_a_swipe_takes_a_memory_back_in_both_homes_and_swiping_back_returns_it(pair):
    desk, laptop = pair
    chat = await desk.say("I adopted a dog", events("adopted a dog"))
    await sync(desk, laptop)
    [row] = (await laptop.memory()).live
    await laptop.do(Edit(row, pinned=True))
    await sync(laptop, desk)
    await swipe(desk, chat)
    assert await desk.words() == []
    await sync(desk, laptop, desk)
    assert await desk.words() == await laptop.words() == []
    assert not any(b"dog" in it.read_bytes() for it in laptop.folder.rglob("*.md"))
    await desk.chats.swipe(chat, chat[len(chat) - 1].id, -1)
    await sync(desk, laptop)
    assert await laptop.words() == ["Sam · adopted a dog"]


async def test_a_swiped_update_is_taken_back_though_another_cell_came_from_elsewhere(pair):
    desk, laptop = pair
    chat = await desk.say("Hi", events("planted a fern"))
    await desk.say("No", edit('updateRow(4, 0, {1: "planted an oak"})'), chat)
    await sync(desk, laptop)
    [row] = (await laptop.memory()).live
    await laptop.do(Edit(row, cells={"who": "Ana"}))
    await sync(laptop, desk)
    await swipe(desk, chat)
    await sync(desk, laptop)
    assert await desk.words() == await laptop.words() == ["Ana · planted a fern"]


async def test_an_edit_elsewhere_does_not_outlive_the_swipe_but_can_be_claimed(pair):
    desk, laptop = pair
    chat = await desk.say("I adopted a dog", events("adopted a dog"))
    await sync(desk, laptop)
    [row] = (await laptop.memory()).live
    await laptop.do(Edit(row, cells={"event": "adopted a beagle"}))
    await swipe(desk, chat)
    await sync(laptop, desk, laptop)
    assert await desk.words() == await laptop.words() == []
    [conflict] = await laptop.conflicts()
    assert (conflict.current, conflict.other) == ("", "Sam · adopted a beagle")
    await laptop.brains.settle(laptop.scope, conflict.id, "other")
    await desk.sync()
    assert await desk.words() == ["Sam · adopted a beagle"] and not await desk.conflicts()


async def test_a_swiped_memory_stays_gone_when_the_record_of_the_last_sync_is_lost(pair):
    desk, laptop = pair
    chat = await desk.say("I adopted a dog", events("adopted a dog"))
    await sync(desk, laptop)
    await swipe(desk, chat)
    next(desk.home.root.rglob("*.agreed.json")).unlink()
    await sync(desk, laptop)
    assert await desk.words() == await laptop.words() == []


async def test_a_trait_is_confirmed_elsewhere_only_while_its_sightings_are_kept(pair):
    desk, laptop = pair
    for _sighting in range(3):
        chat = await desk.say("Shorter", "Yes.\n<userTrait>seen: likes short answers</userTrait>")

    async def standing():
        await sync(desk, laptop)
        [trait] = (await laptop.memory()).at(traits.PLACE)
        return traits.standing_of(trait, date.today())

    assert await standing() == "confirmed"
    assert "T:likes short answers" in (laptop.folder / "soul" / "soul.md").read_text("utf-8")
    await swipe(desk, chat)
    assert await standing() == "tentative"


async def test_a_correction_that_is_undone_brings_the_old_fact_back_everywhere(pair):
    desk, laptop = pair
    oslo = await desk.learn("Sam lives in Oslo")
    await sync(desk, laptop)
    await laptop.learn("Sam lives in Bergen", replaces=(oslo,))
    await sync(laptop, desk)
    assert await desk.words() == ["Sam lives in Bergen"]
    assert not (await desk.memory()).items[oslo].trashed
    await laptop.companion.memories.undo(laptop.scope, (await laptop.memory()).changes[-1])
    await sync(laptop, desk, laptop)
    assert await desk.words() == await laptop.words() == ["Sam lives in Oslo"]


@pytest.mark.parametrize(
    ("choice", "left"),
    [("current", ["mocha"]), ("other", ["latte"]), ("both", ["latte", "mocha"])],
)
async def test_a_conflict_keeps_both_sides_until_it_is_settled(pair, choice, left):
    desk, laptop = pair
    drink = await desk.learn("tea")
    await sync(desk, laptop)
    await desk.reword(drink, "latte")
    await laptop.reword(drink, "mocha")
    await sync(desk, laptop, desk)
    [conflict] = await desk.conflicts()
    assert (conflict.current, conflict.other) == ("mocha", "latte")
    assert await laptop.conflicts() == [conflict] and not errors(desk)
    await desk.brains.settle(desk.scope, conflict.id, choice)
    await laptop.sync()
    assert await desk.words() == await laptop.words() == left
    assert not await laptop.conflicts()


async def test_another_ais_edits_in_the_folder_reach_both_homes(pair):
    desk, laptop = pair
    for text in ("Sam has a cat", "Sam rows", "Sam sings"):
        await desk.learn(text)
    await sync(desk, laptop)
    rewrite(desk.file_saying("a cat"), "a cat", "a tabby")
    desk.file_saying("rows").unlink()
    copy = desk.folder / "memory" / "a.md"
    rewrite(shutil.copy(desk.file_saying("sings"), copy), "sings", "dances")
    (desk.folder / "memory" / "tea.md").write_text(NOTE)
    (desk.folder / "CLAUDE.md").write_text("My own words")
    await sync(desk, laptop)
    expected = ["Sam dances", "Sam has a tabby", "Sam sings", "What Sam drinks · Oolong."]
    assert await desk.words() == await laptop.words() == expected
    assert (laptop.folder / "CLAUDE.md").read_text() == "My own words"
    rewrite(laptop.folder / "memory" / "tea.md", "Oolong", "Sencha")
    ids = set((await desk.memory()).items)
    await sync(laptop, desk)
    assert "What Sam drinks · Sencha." in await desk.words()
    assert set((await desk.memory()).items) == ids and not errors(desk)
    assert not desk.model.requests


async def test_edits_to_the_souls_travel(pair):
    desk, laptop = pair
    await desk.learn("Sam is a vet", place=places.PROFILE)
    town = await desk.learn("Sam lives in Oslo", place=places.PROFILE)
    await desk.companion.characters.save(Card(name="Mira", description="Dry"), desk.scope.character)
    await sync(desk, laptop)
    soul = laptop.folder / "soul" / "soul.md"
    rewrite(soul, "is a vet", "is a nurse")
    added = "\n::GENE{style|conf:confirmed}\n  T:brief_replies\n"
    added += "::BOUNDARY{never:shout|scope:global}\n"
    soul.write_text(soul.read_text("utf-8") + added, "utf-8")
    rewrite(laptop.folder / "soul" / "agent.md", "Dry", "Warm")
    await desk.delete(town)
    await sync(desk, laptop, desk, laptop)
    assert await desk.words() == await laptop.words() == ["Sam is a nurse", "brief replies"]
    assert desk.companion.characters[desk.scope.character].card.description == "Warm"
    assert "Oslo" not in soul.read_text("utf-8") and "T:brief_replies" in soul.read_text("utf-8")
    rewrite(soul, "::BOUNDARY{never:shout|scope:global}", "")
    await sync(laptop, desk)
    for each in pair:
        [boundary] = await each.companion.handoffs.boundaries.holding(each.scope)
        assert boundary.never == "shout"
    assert not await desk.conflicts()


async def test_a_fact_corrected_in_its_file_and_in_the_soul_stays_one_fact(pair):
    desk, _laptop = pair
    job = await desk.learn("Sam is a vet", place=places.PROFILE)
    await desk.sync()
    for path in (desk.file_saying("a vet"), desk.folder / "soul" / "soul.md"):
        rewrite(path, "a vet", "a nurse")
    await desk.sync()
    assert {id: it.text for id, it in (await desk.memory()).live.items()} == {job: "Sam is a nurse"}


async def test_a_note_in_the_listing_is_kept_and_a_copied_file_brings_nothing_back(pair):
    desk, _laptop = pair
    cat = await desk.learn("Sam has a cat")
    await desk.sync()
    shutil.copy(desk.file_saying("a cat"), desk.folder / "memory" / "z.md")
    rewrite(desk.folder / "memory" / "MEMORY.md", "# Memories", "Sam rows")
    await desk.delete(cat)
    await sync(desk, desk)
    assert await desk.words() == ["Sam rows"]


async def test_a_hand_off_travels_and_a_lifted_boundary_stays_lifted(pair):
    desk, laptop = pair
    await desk.sync()
    (desk.folder / "handoff").mkdir()
    (desk.folder / "handoff" / "CURRENT.md").write_text(HANDOFF)
    await sync(desk, laptop)
    rewrite(laptop.folder / "handoff" / "CURRENT.md", "next:paint", "next:paint; varnish")
    await sync(laptop, desk, laptop)
    for each in pair:
        page = (await each.companion.handoffs.carried.pages(each.scope))["handoff/CURRENT.md"]
        assert "next:paint; varnish" in page and "never:burn it" in page
    before = head(laptop.folder)
    await sync(desk, laptop)
    assert head(laptop.folder) == before and not await desk.conflicts()
    boundaries = desk.companion.handoffs.boundaries
    await boundaries.remove([it.id for it in await boundaries.all()])
    rewrite(laptop.folder / "handoff" / "CURRENT.md", "varnish", "varnish; sell")
    await sync(laptop, desk, laptop, desk)
    assert not await boundaries.all()


async def test_linking_two_different_cards_overwrites_neither(pair):
    for each, about in zip(pair, ("Dry", "Warm"), strict=True):
        await each.companion.characters.save(
            Card(name=about, description=about), each.scope.character
        )
    await sync(*pair, *pair)
    cards = [each.companion.characters[each.scope.character].card for each in pair]
    assert [(it.name, it.description) for it in cards] == [("Dry", "Dry"), ("Warm", "Warm")]


async def test_a_file_that_is_broken_is_no_deletion_and_its_words_are_kept(pair):
    desk, _laptop = pair
    await desk.learn("Sam has a cat")
    await desk.sync()
    rewrite(path := desk.file_saying("a cat"), "day: 2025-03-01", "day: soon")
    result = await desk.sync()
    assert await desk.words() == ["Sam has a cat"]
    assert "nagori.day" in result.warnings[0] and "day: 2025-03-01" in path.read_text()
    [conflict] = await desk.conflicts()
    assert "day: soon" in conflict.other


async def test_an_export_can_go_on_as_a_synced_folder(pair):
    desk, laptop = pair
    await desk.learn("Sam has a cat")
    await desk.brains.export(desk.scope, desk.folder)
    (desk.folder / ".gitignore").write_text("CLAUDE.md\n")
    await sync(desk, laptop)
    assert await desk.words() == await laptop.words() == ["Sam has a cat"]


async def test_a_folder_that_is_gone_deletes_nothing(computers):
    desk, _laptop = computers
    await desk.learn("Sam has a cat")
    await desk.link()
    await desk.sync()
    desk.folder.rename(desk.folder.with_name("elsewhere"))
    await desk.sync()
    assert await desk.words() == ["Sam has a cat"] and desk.file_saying("a cat")


@pytest.mark.parametrize("loss", ["folder", "file", "soul", "pushed"])
async def test_a_lost_folder_or_an_emptied_file_is_put_back(pair, loss, tmp_path):
    desk, laptop = pair
    await desk.learn("Sam is a vet", place=places.PROFILE)
    await sync(desk, laptop)
    if loss == "pushed":
        with porcelain.clone(str(tmp_path / "remote.git"), clone := tmp_path / "clone") as repo:
            porcelain.remove(repo, list(clone.glob("memory/*")))
            porcelain.commit(
                repo, "Tidy", author=b"Sam <sam@example.org>", committer=b"Sam <sam@example.org>"
            )
            porcelain.push(repo)
    elif loss == "folder":
        shutil.rmtree(desk.folder / "memory")
    else:
        (desk.file_saying("a vet") if loss == "file" else desk.folder / "soul/soul.md").write_text(
            ""
        )
    assert "put back" in (await desk.sync()).warnings[0]
    await laptop.sync()
    assert await desk.words() == await laptop.words() == ["Sam is a vet"]
    assert desk.file_saying("a vet") and not errors(desk)


async def test_a_fact_that_both_homes_learned_is_kept_once(pair):
    desk, laptop = pair
    await desk.learn("Sam is a vet")
    await laptop.learn("Sam is a vet.")
    await sync(desk, laptop, desk)
    assert await desk.words() == await laptop.words() == ["Sam is a vet"]


async def test_an_edit_of_a_redacted_memory_comes_home_without_the_redaction(pair):
    desk, laptop = pair
    id = await desk.learn("Sam uses sk-learn in /root/project2/app")
    await sync(desk, laptop)
    await laptop.reword(id, edited := f"{(await laptop.words())[0]} daily")
    await sync(laptop, desk, laptop)
    assert await desk.words() == ["Sam uses sk-learn in /root/project2/app daily"]
    assert await laptop.words() == [edited] and "project2" not in edited


async def test_tables_that_each_home_added_are_joined(pair):
    for each, key in zip(pair, ("books", "films"), strict=True):
        was = (await each.memory()).tables
        table = Table(key=key, number=10, name=key, columns={"title": "Title"})
        await each.do(Define((*was, table), was))
        await each.learn("", place=places.of_table(key), table=key, cells={"title": key})
    await sync(*pair, *pair)
    one, other = [(await each.memory()).sheets for each in pair]
    assert one == other and sorted(it.rows for it in one[10:]) == [(("books",),), (("films",),)]
    assert not await pair[0].conflicts()


async def test_a_day_that_both_homes_summed_up_keeps_both_summaries(pair):
    for each, text in zip(pair, ("Morning", "Evening"), strict=True):
        await each.learn(text, place=places.day_summary(DAY))
    await sync(*pair, *pair)
    for each in pair:
        assert await each.words() == ["Evening", "Morning"]
        assert [it.text for it in (await each.memory()).at(places.day_summary(DAY))] == ["Evening"]


async def test_a_folder_of_other_files_or_of_another_memory_is_refused(computers, tmp_path):
    desk, _laptop = computers
    with pytest.raises(NagoriError, match="holds other files"):
        await desk.brains.link(desk.scope, tmp_path, "")
    await desk.link()
    with pytest.raises(NagoriError, match="Another memory"):
        await desk.brains.link(replace(desk.scope, universe="space"), desk.folder, "")


@pytest.mark.parametrize(
    "seed", [1, 2, *(pytest.param(it, marks=pytest.mark.slow) for it in range(3, 40))]
)
async def test_two_homes_converge_and_no_wording_is_lost(pair, seed):
    chance = random.Random(seed)
    written, outlived = set(), set()
    """Every wording, and those that somebody who saw them replaced or removed."""
    for step in range(45):
        home, text = chance.choice(pair), f"wording {step}."
        live = sorted((await home.memory()).live.values(), key=lambda it: it.text)
        files = sorted(home.folder.glob("memory/wording*.md"))
        deed = chance.choice(
            ["add", "edit", "edit", "delete", "pin", "move", "file", "sync", "sync"]
        )
        item = chance.choice(live) if live else None
        if deed == "sync":
            await home.sync()
        elif deed == "add" or not item:
            await home.learn(text, id=f"item{step}")
            written.add(text)
        elif deed == "edit":
            await home.reword(item.id, text)
            written.add(text), outlived.add(item.text)
        elif deed == "delete":
            await home.delete(item.id)
            outlived.add(item.text)
        elif deed == "pin":
            await home.do(Edit(item.id, pinned=not item.pinned))
        elif deed == "move":
            await home.do(Move(item.id, chance.choice([places.PROFILE, places.RETIRED_FOREVER])))
        elif files:
            old = (path := chance.choice(files)).read_text().splitlines()[-1]
            rewrite(path, old, text)
            written.add(text), outlived.add(old)
    await sync(*pair, *pair)
    one, other = [all_carried(await each.memory(), date.today()) for each in pair]
    assert one == other and head(pair[0].folder) == head(pair[1].folder)
    kept = {it.text for it in one.values()}
    kept |= {it.other.split(" · ")[0] for it in await pair[0].conflicts()}
    assert written - outlived <= kept
    assert not errors(pair[0])


async def test_a_card_edited_during_a_sync_keeps_the_edit_and_sends_it_next_time(pair, monkeypatch):
    desk, _laptop = pair
    characters, id = desk.companion.characters, desk.scope.character
    await characters.save(Card(name="Mira", description="Dry"), id)
    await desk.sync()
    rewrite(page := desk.folder / "soul" / "agent.md", "Dry", "Warm")
    gather = Belongings.of

    async def gather_then_edit(*whose):
        own = await gather(*whose)
        await characters.save(replace(own.card, name="Mirabel", personality="Patient"), id)
        return own

    with monkeypatch.context() as patch:
        patch.setattr(Belongings, "of", gather_then_edit)
        await desk.sync()
    await desk.sync()
    card = characters[id].card
    assert (card.name, card.description, card.personality) == ("Mirabel", "Warm", "Patient")
    assert "Patient" in page.read_text("utf-8")
