"""P2 to P6, End today and catching up."""

import asyncio
import json
import shutil
from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from nagori.companion.options import SOURCE
from nagori.domain.errors import NagoriError
from nagori.domain.memory import Add, Edit, Item, Trash, Withhold
from nagori.domain.memory_presets import ModelChoice, PresetBook
from nagori.memory import places
from nagori.memory.answers import numbers_in, titled, without_thoughts
from nagori.memory.options import CATCH_UP
from nagori.memory.tending.days import is_marked_done
from nagori.prompt.tokens import estimate_tokens
from tests.support.homes import tavern_log, until
from tests.support.minding import edit, events, insert, memory_of, rows, set_preset, tended
from tests.support.scripted import Failure, Reply, ScriptedModel

SUMMARY = "The heron\nSam fed the heron and mended the gate."
A_DAY = edit(
    insert(0, "Year 3 of the Ox", "dusk", "the pond"),
    insert(3, "Sam", "mend the gate (done)"),
    insert(3, "Sam", "get the roof done"),
    insert(3, "Sam", "buy nails"),
    insert(4, "Sam", "fed the heron", "Year 3 of the Ox"),
    insert(6, "dusk", "the pond", "a quiet evening"),
    insert(7, "Year 3 of the Ox", "hates leeks"),
)


async def lived_day(house):
    chat = await house.say("I fed the heron.", A_DAY)
    return await house.say("I have the nails.", edit("deleteRow(3, 2)"), chat)


def words_in(items):
    return sorted(item.words for item in items)


async def test_end_today_does_its_nine_steps_as_one_change(house, clock):
    chat = await lived_day(house)
    house.model.script.append(f"<think>Hm.</think>{SUMMARY}")
    outcome = await house.companion.tending.end_today(chat.info.scope)
    memory = await memory_of(house, chat)
    assert all(said in house.model.prompt() for said in ("a quiet evening", "I have the nails."))
    assert memory.days[clock.today].words == "The heron · Sam fed the heron and mended the gate."
    assert [len(await rows(house, chat, number)) for number in (0, 4, 6, 7, 9)] == [0, 0, 0, 1, 1]
    assert await rows(house, chat, 3, 1) == ["get the roof done"]
    done = ["Sam · buy nails", "Sam · mend the gate (done)"]
    assert words_in(memory.at(places.APPOINTMENTS)) == done
    assert len(memory.under("warm/2025/01/06_details/")) == 3
    [change] = outcome.changes
    await house.companion.memories.undo(chat.info.scope, change)
    assert await rows(house, chat, 4, 1) == ["fed the heron"]
    assert not (await memory_of(house, chat)).days


@pytest.mark.parametrize("model_is", ["working", "failing", "missing", "babbling"])
async def test_a_second_press_changes_nothing(house, clock, model_is):
    chat = await lived_day(house)
    answers = {"failing": Failure(400, "No credit."), "babbling": "NONE"}
    house.model.default = answers.get(model_is, SUMMARY)
    if model_is == "missing":
        house.companion.preferences.set(SOURCE, "")
    presses = (house.companion.tending.end_today(chat.info.scope) for _press in range(2))
    first, second = await asyncio.gather(*presses)
    await house.restart(cache=False)
    third = await house.companion.tending.end_today(chat.info.scope)
    assert [len(it.changes) for it in (first, second, third)] == [1, 0, 0]
    assert first.has_failed == (model_is in answers)
    assert "fed the heron" in (await memory_of(house, chat)).days[clock.today].text
    assert len(await rows(house, chat, 9)) == 1


async def test_end_today_cut_off_halfway_leaves_nothing_and_can_be_done_again(house, clock):
    chat = await lived_day(house)
    before = words_in((await memory_of(house, chat)).live.values())
    house.model.script += [Reply(SUMMARY, hold_after=4), SUMMARY]
    ending = house.companion.jobs.spawn(house.companion.tending.end_today(chat.info.scope))
    await until(lambda: len(house.model.script) == 1)
    assert [job.progress.label for job in house.companion.jobs.running] == ["Ending the day"]
    ending.cancel()
    await house.restart()
    assert words_in((await memory_of(house, chat)).live.values()) == before
    await house.companion.tending.end_today(chat.info.scope)
    await house.companion.close()
    [ledger] = house.home.characters.glob("*/memory/ledger/*")
    # Killed in the middle of the line, so before any readable file could follow it.
    shutil.rmtree(ledger.parents[1] / "main")
    ledger.write_bytes(ledger.read_bytes()[:-200])
    await house.open()
    assert words_in((await memory_of(house, chat)).live.values()) == before
    house.model.script.append(SUMMARY)
    await house.companion.tending.end_today(chat.info.scope)
    assert len(await rows(house, chat, 9)) == len((await memory_of(house, chat)).days) == 1


async def test_more_talk_after_the_end_adds_to_the_summary_even_without_a_model(house, clock):
    chat = await lived_day(house)
    house.model.script.append(SUMMARY)
    await house.companion.tending.end_today(chat.info.scope)
    await house.say("One more thing.", events("saw a comet"), chat)
    house.companion.preferences.set(SOURCE, "")
    await house.companion.tending.end_today(chat.info.scope)
    summary = (await memory_of(house, chat)).days[clock.today]
    assert summary.text == "Sam fed the heron and mended the gate.\nSam: saw a comet"
    assert len(await rows(house, chat, 9)) == 1


async def test_a_summary_is_withheld_when_its_source_goes_and_is_rebuilt_on_request(house, clock):
    chat, day = await house.say("Hello.", events("robbed the bank")), clock.today
    house.model.script += ["Crime\nSam robbed the bank.", events("baked bread")]
    await house.companion.tending.end_today(chat.info.scope)
    await house.replies.regenerate(chat).result()
    clock.pass_days(1)
    assert "robbed" not in await house.prompt_for("What happened at the bank?")
    house.model.script.append("Baking\nSam baked bread.")
    await house.companion.tending.run("P3", chat.info.scope, day)
    assert "robbed" not in house.model.prompt()
    assert (await memory_of(house, chat)).days[day].title == "Baking"
    await house.chats.swipe(chat, chat.tip, -1)
    assert (await memory_of(house, chat)).days[day].title == "Crime"


async def test_forgetting_a_message_withholds_the_summary_that_read_it(house, clock):
    chat = await house.say("I once failed my driving test.")
    house.model.script.append("Driving\nSam once failed a driving test.")
    await house.companion.tending.end_today(chat.info.scope)
    quote = (await memory_of(house, chat)).days[clock.today].quotes[0]
    await house.companion.memories.change(chat.info.scope, Withhold(quote))
    assert not (await memory_of(house, chat)).days
    assert not await rows(house, chat, 9)


async def test_p2_runs_past_fifty_events_and_its_model_sees_them(house, clock):
    chat = await house.say("Hello.", events(*(f"chore {n}" for n in range(50))))
    await tended(house)
    assert len(await rows(house, chat, 4)) == 50
    house.model.script += [events("the last straw"), "- Sam did chores."]
    await house.say("More.", chat=chat)
    await tended(house)
    assert all(f"chore {n}" in house.model.prompt() for n in range(50))
    assert await rows(house, chat, 4, 1) == ["the last straw"]
    await house.replies.regenerate(chat).result()
    assert await rows(house, chat, 6, 2) == ["Sam did chores."]
    await house.chats.delete_message(chat, chat.id_at(1))
    assert not (await memory_of(house, chat)).live


async def test_a_failing_p2_still_archives_and_says_why(house, clock):
    house.model.script += [events(*(f"chore {n}" for n in range(60))), Failure(400, "No credit.")]
    chat = await house.say("Hello.")
    await tended(house)
    assert len((await memory_of(house, chat)).under("warm/")) == 60
    assert ["No credit." in fault for fault in house.faults] == [True]


async def test_rows_age_by_the_day_they_were_written_whatever_the_story_says(house, clock):
    lasting = (insert(8, f"moment {n}", "1066") for n in range(150))
    chat = await house.say("Hello.", edit(insert(7, "1066-10-14", "hates leeks"), *lasting))
    await house.say("More.", edit(*(insert(8, f"moment {n}") for n in range(150, 203))), chat)
    for days, left in ((3, 1), (1, 0)):
        clock.pass_days(days)
        await house.say("Hello again.", chat=chat)
        await tended(house)
        assert len(await rows(house, chat, 7)) == left
    memory = await memory_of(house, chat)
    assert words_in(memory.at(places.FOREVER)) == [f"moment {n} · 1066" for n in range(3)]
    assert "- 1066-10-14 · hates leeks (2025-01-06)" in await house.prompt_for("Hm.")


async def test_missed_days_are_caught_up_each_under_its_own_date(house, clock):
    for deed in ("sowed", "watered", "picked"):
        chat = await house.say(f"I {deed} beans.", events(f"{deed} beans"))
        clock.pass_days(2)
    tending, scope = house.companion.tending, chat.info.scope
    house.model.default = lambda prompt: "Beans\n" + prompt.partition("Messages:")[2]
    house.model.script += [house.model.default, Failure(400, "No credit.")]
    assert (await tending.catch_up(scope)).has_failed
    assert await tending.missed(scope) == [date(2025, 1, 10)]
    await tending.catch_up(scope)
    days = (await memory_of(house, chat)).days
    assert [day.day for day in days] == [6, 8, 10]
    assert ["watered" in it.text for it in days.values()] == [False, True, False]
    assert not await tending.missed(scope)


async def test_end_today_after_midnight_ends_the_evening_too(house, clock):
    chat = await house.say("Late again.", events("watched the eclipse"))
    clock.pass_days(1)
    house.model.default = SUMMARY
    await house.companion.tending.end_today(chat.info.scope)
    assert list((await memory_of(house, chat)).days) == [date(2025, 1, 6)]


async def test_catching_up_by_itself_is_a_choice_and_leaves_imports_alone(house, clock, tmp_path):
    log = tavern_log(tmp_path / "log", "Old news.", "Indeed.", date="2025-01-03T12:00:00Z")
    await house.companion.transfer.import_file(log)
    house.model.default = SUMMARY
    for is_chosen, summed in ((False, []), (False, []), (True, [6, 7])):
        house.companion.preferences.set(CATCH_UP, is_chosen)
        chat = await house.say("Good morning.")
        await tended(house)
        assert [day.day for day in (await memory_of(house, chat)).days] == summed
        clock.pass_days(1)


async def test_p4_retires_by_its_rules_and_its_model_but_never_pins_or_the_profile(house, clock):
    def aged(days, text, place=places.FOREVER, **fields):
        return Item(place=place, day=clock.today - timedelta(days), text=text, **fields)

    chat = await house.start()
    items = [
        *(aged(60, "weak", weight=0.5), aged(60, "pinned", weight=0.5, pinned=True)),
        *(aged(49, "had a cold", weight=0.5), aged(40, "loves otters")),
        aged(900, "name", places.PROFILE, weight=0.1),
        aged(1, "done", places.APPOINTMENTS, extra={"completed_at": "2025-01-05"}),
        *(
            aged(n // 90, f"{n}", places.about_user(clock.today - timedelta(n // 90)))
            for n in range(450)
        ),
    ]
    await house.companion.memories.change(chat.info.scope, *map(Add, items))
    house.model.script.append("Of the 2 memories one is over.\nMove: 1, 99")
    await house.companion.tending.run("P4", chat.info.scope)
    memory = await memory_of(house, chat)
    assert words_in(memory.at(places.RETIRED_FOREVER)) == ["had a cold", "weak"]
    assert words_in(memory.at(places.RETIRED_APPOINTMENTS)) == ["done"]
    assert {int(it.text) for it in memory.under(places.ABOUT_USER)} == set(range(180))
    assert len(memory.live) == len(items)


async def test_a_month_goes_cold_once_all_of_it_is_thirty_days_old(house, clock):
    chat, tending = await house.say("Hello.", events("fed the heron")), house.companion.tending
    house.model.script += [SUMMARY, "January\nA month of herons."]
    await tending.end_today(chat.info.scope)
    clock.pass_days(55)
    assert not (await tending.run("P5", chat.info.scope)).changes
    clock.pass_days(1)
    await tending.end_today(chat.info.scope)
    memory = await memory_of(house, chat)
    assert "mended the gate" in house.model.prompt()
    assert memory.months[date(2025, 1, 1)].title == "January"
    assert (len(memory.under("warm/")), len(memory.under("cold/2025/01/"))) == (0, 3)
    assert not (await tending.run("P5", chat.info.scope)).changes
    await house.chats.delete_message(chat, chat.tip)
    assert not (await memory_of(house, chat)).live


async def test_p6_mends_rows_and_a_damaged_index_without_a_model(house, clock):
    calls = (insert(5, "Sam", "", "Rope"), insert(5, "Sam", "", "rope"), insert(5, "Jun"))
    chat = await house.say("My bicycle is called Pegasus.", edit(*calls))
    await house.restart()
    await set_preset(house, "P6", enabled=False)
    tending, scope = house.companion.tending, chat.info.scope
    jun = (await memory_of(house, chat)).rows("inventory")[2]
    await house.companion.memories.change(scope, Edit(jun.id, cells={"owner": " "}))
    await house.companion.memories.archive(scope.character)
    for segment in house.home.cache.rglob("*.segment"):
        with segment.open("r+b") as file:
            file.write(b"garbage!")
    said = (await tending.run("P6", scope)).said
    assert "index was damaged" in said
    assert await rows(house, chat, 5, 2) == ["Rope"]
    assert "are sound" in (await tending.run("P6", scope)).said
    assert "Pegasus" in await house.prompt_for("What is my bicycle called?")


async def test_an_instruction_may_search_first_and_is_one_change(house, clock):
    chat, tending = (
        await house.say("Hi.", edit(insert(5, "Sam", "", "kazoo"))),
        house.companion.tending,
    )
    search = '<memorySearch>searchKeyword("kazoo")</memorySearch>'
    house.model.script += [search, edit("deleteRow(5, 0)", "deleteRow(77, 0)", prose="It is gone.")]
    outcome = await tending.instruct(chat.info.scope, "Drop the {{user}} kazoo.")
    assert "Drop the {{user}} kazoo." in house.model.prompt()
    assert "1 found" in house.model.prompt()
    [change] = outcome.changes
    assert (outcome.said, len(change.refused), type(*change.steps)) == ("It is gone.", 1, Trash)
    assert "Nothing in memory was changed" in (await tending.instruct(chat.info.scope, "Do.")).said
    house.companion.preferences.set(SOURCE, "")
    with pytest.raises(NagoriError, match="needs a model"):
        await tending.instruct(chat.info.scope, "Do.")


async def test_a_preset_has_its_own_source_and_model_and_no_stand_in(house, clock):
    chat = await house.say("Hello.")
    choice = ModelChoice(use_custom=True, source="own", model="tiny", temperature=0.1)
    await set_preset(house, "P3", api_config=choice)
    assert (
        "“own”, which does not exist"
        in (await house.companion.tending.run("P3", chat.info.scope)).said
    )
    with ScriptedModel() as own:
        own.default = SUMMARY
        house.companion.sources.update(replace(house.source("own"), url=own.url))
        await house.companion.tending.run("P3", chat.info.scope)
    assert [(it["model"], it["temperature"]) for it in own.requests] == [("tiny", 0.1)]
    assert len(house.model.requests) == 1


async def test_a_long_day_is_fitted_to_a_small_context(house, clock, tmp_path):
    lines = [f"Line {n}: " + "words and more words " * 40 for n in range(600)]
    log = tavern_log(tmp_path / "log", *lines, date=clock.moment.astimezone().isoformat())
    await house.companion.transfer.import_file(log)
    house.companion.sources.choose(house.source(context=2048))
    house.model.default = SUMMARY
    await house.companion.tending.run("P3", (await house.start()).info.scope)
    assert 500 < estimate_tokens(house.model.prompt()) < 1536
    assert "Line 599" in house.model.prompt()


async def test_an_answer_that_copies_the_messages_is_no_summary(house, clock):
    chat = await house.say(" ".join(f"Thought number {n}." for n in range(60)), events("mused"))
    house.model.script.append(lambda prompt: prompt)
    assert (await house.companion.tending.run("P3", chat.info.scope)).has_failed
    assert (await memory_of(house, chat)).days[clock.today].text == "Sam: mused"


async def test_imported_prompts_work_through_their_calls(house, clock, samples):
    book = json.loads((samples / "always-accompany/memory-presets.json").read_text("utf-8"))
    presets = tuple(each | {"enabled": each["id"] != "P1"} for each in book["presets"])
    await house.companion.memory_presets.replace_all(PresetBook(presets=presets))
    chat, tending = await house.say("Hello.", events("fed the heron")), house.companion.tending
    digest = edit(insert(6, "noon", "pond", "birds"), "deleteRow(4, 0)")
    page = (
        'createFile("warm/2025/01/06_summary.json", {title: "Pond", summary: "Sam\'s heron ate."})'
    )
    house.model.script += [f"{edit(insert(8, 'a thought'))}</thinking>{digest}"]
    house.model.script += [f"<memoryArchive>{page}</memoryArchive>Done!"]
    await tending.run("P2", chat.info.scope)
    assert "fed the heron" in house.model.prompt()
    await tending.run("P3", chat.info.scope)
    live = ["Pond · Sam's heron ate.", "Sam · fed the heron", "noon · pond · birds"]
    assert words_in((await memory_of(house, chat)).live.values()) == live
    for preset_id in ("P4", "P5", "P6"):
        assert not (await tending.run(preset_id, chat.info.scope)).has_failed
    await house.chats.delete_message(chat, chat.tip)
    assert not (await memory_of(house, chat)).live


@pytest.mark.parametrize(
    ("answer", "read"),
    [
        ("**Title:** Rain\n\nIt rained.", ("Rain", "It rained.")),
        ("# 雨の日\n要約：雨だった。", ("雨の日", "雨だった。")),
        ("<thinking>a</thinking>It rained all day.", ("", "It rained all day.")),
        ("first I think</think>It rained.<think>and never stop", ("", "It rained.")),
    ],
)
def test_a_summary_is_told_from_its_title_and_its_reasoning(answer, read):
    assert titled(without_thoughts(answer)) == read


def test_only_listed_numbers_are_a_choice():
    assert numbers_in("I looked at 12 of them.\n移动：3、8") == [3, 8]
    assert numbers_in("Keep all 3 of them, since 2 are new.") == []


DONE = ["mend it (done)", "Done", "call Ann — finished.", "Done: the gate", "[complete] essay"]
DONE += [
    "✅ call mum",
    "call mum ✔️",
    "milk, eggs (done)",
    "报告（已完成）",
    "已完成：报告",
    "宿題：完了",
]
OPEN = ["Complete: chapter 3 by Friday", "完成：报告", "buy milk ✓, eggs, call mum", "get it done"]
OPEN += [
    "milk, eggs ✓",
    "✓ milk, eggs",
    "milk (done), eggs",
    "Done: milk. To do: eggs",
    "作业：未完成",
]
OPEN += ["☐ eggs ☑", "(not done)", "完成作业"]


@pytest.mark.parametrize("task", DONE + OPEN)
def test_a_task_is_finished_only_if_all_of_it_is_marked_so(task):
    assert is_marked_done(["Sam", task, ""]) == (task in DONE)
