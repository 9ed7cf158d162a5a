from datetime import date, timedelta

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QTextEdit

from nagori.companion.options import LANGUAGE
from nagori.domain.memory import Add, Change, Item, Origin
from nagori.memory import places
from nagori.ui.memory.side import SECTIONS
from nagori.widgets.cards import CardView
from tests.support.driver import settle, until, write_log
from tests.support.scripted import Failure
from tests.ui.test_window import nameless

TODAY = date.today()
TASK = 'Noted.<tableEdit>insertRow(3, {0: "Noor", 1: "Buy rice"})</tableEdit>'


def fact(text, category="preference", days_ago=0, **fields):
    day = TODAY - timedelta(days_ago)
    return Item(place=places.of_fact(category), day=day, text=text, category=category, **fields)


async def keep(app, *items, source=None):
    chat = app.navigator.chat
    sources = () if source is None else (Origin.of(chat.id, chat[source]),)
    change = Change(by="user", sources=sources, steps=tuple(map(Add, items)))
    await app.companion.memories.commit(chat.info.scope, change)


async def shows(app, *texts):
    await until(lambda: [view.card.text for view in app.cards] == list(texts))


async def from_more(app, title):
    await app.click("More", app.page)
    await app.menu(title)


async def write(app, text):
    (await until(lambda: app.dialog and app.named("Text", QTextEdit))).setPlainText(text)


async def test_a_fact_is_added_recategorised_and_pinned_and_reaches_the_prompt(app, model):
    await app.browse("Facts")
    await app.sees("No facts here yet")
    assert "Hotaru · Main universe" in app.seen()
    await app.click("Add", app.page)
    await app.click("Save")
    await app.sees("Write something first.")
    await write(app, "Noor keeps <b>bees</b>.")
    await app.click("Save")
    await app.act_on("Noor keeps <b>bees</b>.", "Edit…")
    await app.choose(app.named("Category", QComboBox), "Profile")
    await app.click("Save")
    await app.act_on("Profile", "Pin")
    await until(lambda: app.named("Pinned"))
    [kept] = (await app.memory()).facts
    assert (kept.place, kept.pinned) == (places.PROFILE, True)
    await app.press("Ctrl+1")
    await app.say("Hello.")
    assert "Noor keeps <b>bees</b>." in model.prompt()


async def test_facts_show_their_strength_and_history_and_filter_by_category(app):
    old = fact("Ana eats fish.", "relation", 90)
    await keep(app, old, fact("Tea.", days_ago=10), fact("Ana is vegan.", replaces=(old.id,)))
    await app.browse("Facts")
    await shows(app, "Ana is vegan.", "Ana eats fish.", "Tea.")
    assert [(it.card.strength, it.card.look) for it in app.cards] == [
        (1, ""),
        (0, "struck"),
        (0.5, ""),
    ]
    await app.click("Relation")
    await app.act_on("Ana eats fish.", "Restore")
    await until(lambda: [it.card.look for it in app.cards] == [""])
    assert len((await app.memory()).facts) == 3


async def test_many_or_all_go_to_the_trash_and_come_back(app):
    await keep(app, *(fact(text) for text in ("C.", "B.", "A.")))
    await app.browse("Facts")
    await shows(app, "A.", "B.", "C.")
    await from_more(app, "Select")
    await app.press("Down", "Space")
    await app.click("Select", await app.card("C."))
    await app.sees("2 selected")
    await app.click("Delete")
    await shows(app, "B.")
    await app.click("Memory menu")
    await app.menu("Delete all memories…")
    await app.click("Cancel")
    await from_more(app, "Delete all…")
    await app.click("Delete")
    await shows(app)
    await app.click("Undo", list(app.navigator.toasts.shown)[-1])
    await shows(app, "B.")
    await app.browse("Trash")
    await app.act_on("C.", "Restore")
    await shows(app, "A.")


async def test_facts_are_found_on_request_and_forgotten_with_their_source(app, model):
    await app.say("My sister Ana is allergic to sesame.")
    model.script.append("[relation] My sister Ana is allergic to sesame.")
    await app.browse("Facts")
    await app.sees("1 message has not been searched for facts.")
    await app.click("Find facts now")
    await app.sees("Found 1 new fact.")
    await from_more(app, "Tidy up")
    await app.sees("There was nothing to tidy.")
    await app.act_on("sesame", "Forget it and its source")
    await shows(app)
    for question in ("sesame", "/sesame/"):
        app.page.box.setText(question)
        await app.sees("Nothing comes to mind")


async def test_a_task_follows_its_reply_and_can_be_finished_and_reopened(app, model):
    model.script.append(TASK)
    await app.say("Remind me of rice.")
    await app.browse("Tasks")
    await app.act_on("Buy rice", "Mark as done")
    await app.card("Finished")
    assert not (await app.memory()).rows("tasks")
    await app.act_on("Buy rice", "Reopen")
    await app.card("Mark as done")
    await app.act_on("Buy rice", "Source message")
    await app.click("Regenerate")
    await app.replied()
    await app.browse("Tasks")
    await app.sees("No tasks")
    await app.browse("Change history")
    assert "Not counted" in app.seen(await app.card("its message is no longer kept"))


async def test_the_history_undoes_and_redoes_and_opens_at_a_change(app):
    for number in range(30):
        await keep(app, fact(f"Fact {number}."))
    app.navigator.show_memory("changes", (await app.memory()).changes[2].id)
    await until(lambda: any(it.card.details for it in app.cards))
    await app.act_on("Added to Facts: Fact 2.", "Undo")
    await app.card("Undone")
    assert len((await app.memory()).facts) == 29
    await app.act_on("Added to Facts: Fact 2.", "Redo")
    await until(lambda: "Undone" not in app.seen())
    assert len((await app.memory()).facts) == 30


async def test_a_day_in_the_calendar_shows_what_was_said_and_gets_a_summary(app, model, tmp_path):
    await app.drop(write_log(tmp_path / "old.jsonl", ["I saw a heron.", "Where?"]))
    await app.sees("Where?")
    await app.browse("Facts")
    await app.sees("all searchable")
    calendar, day = app.page.together.calendar, date(2025, 6, 9)
    while calendar.can_turn(-1):
        calendar.turn(-1)
    points = (QPoint(x, y) for x in range(5, 400, 6) for y in range(5, 91, 13))
    at = next(point for point in points if calendar.day_at(point.toPointF()) == day)
    QTest.mouseClick(calendar, Qt.MouseButton.LeftButton, pos=at)
    await app.sees("9 June 2025 · Monday")
    await app.card("I saw a heron.")
    model.default = "Noor saw a heron."
    await app.act_on("There is no summary yet.", "Summarise")
    await app.card("Noor saw a heron.")
    await app.act_on("I saw a heron.", "Open")
    await until(lambda: "Where?" in app.texts)


async def test_a_stale_summary_is_marked_and_counts_again_once_it_is_rewritten(app):
    month = date(2024, 3, 1)
    place = places.month_summary(month)
    await keep(app, Item(place=place, day=month, text="A wet month.", basis={"gone": "0"}))
    await app.browse("Months")
    assert "Out of date" in app.seen(await app.card("March 2024"))
    await app.act_on("March 2024", "Open")
    assert app.named("Rebuild", within=await app.card("withheld"))
    await app.act_on("A wet month.", "Edit…")
    await write(app, "A dry month.")
    await app.click("Save")
    await shows(app, "A dry month.")
    assert (await app.memory()).months[month].text == "A dry month."


async def test_an_instruction_shows_what_it_did_and_survives_a_failure(app, model):
    model.script += [Failure(400, "No credit left."), TASK]
    await app.browse("Instruct")
    await app.send("Add a task to buy rice.")
    await app.sees("No credit left.")
    assert app.page.section.box.text == "Add a task to buy rice."
    await app.click("Send")
    await app.card("Added to Tasks and promises: Noor · Buy rice")
    assert "Noted." in app.seen()
    assert app.page.section.box.text == ""
    await app.act_on("Buy rice", "Undo")
    await app.card("Undone")
    assert not (await app.memory()).rows("tasks")


async def test_a_pattern_searches_memories_and_messages_and_a_bad_one_says_why(app):
    await app.say("My password is hunter22, and my colour is teal. " + "a" * 60 + "!")
    await keep(app, fact("Noor likes the color red."))
    await app.browse("Facts")
    app.page.box.setText("/COLOU?R/")
    await app.sees("2 results")
    assert [it.card.marked for it in app.cards] == [("color",), ("colour",)]
    for pattern, said in [
        ("/hunter\\d+/", "Nothing comes to mind"),
        ("/(colour/", "A bracket is never closed."),
        ("/(a|aa)+$/", "took too long"),
    ]:
        app.page.box.setText(pattern)
        await app.sees(said)
    app.page.box.setText("red")
    await app.act_on("Noor likes", "Show")
    await until(lambda: app.page.side.marked == "facts" and not app.page.box.text())


async def test_a_deleted_chat_is_let_go_with_what_it_taught(app, model):
    model.script.append(TASK)
    await app.say("Remind me of rice.")
    await app.click("Chat menu")
    await app.menu("Delete chat…")
    await app.click("Delete but remember")
    await until(lambda: "Noted." not in app.texts)
    await app.browse("Deleted chats")
    assert len((await app.memory()).rows("tasks")) == 1
    await app.act_on("Remind me of rice.", "Forget it")
    await app.sees("No deleted chats")
    assert not (await app.memory()).rows("tasks")


async def test_a_stale_month_is_rebuilt_from_its_days(app, model):
    day = date(2024, 3, 9)
    await keep(
        app,
        Item(place=places.gone_cold(places.day_summary(day)), day=day, text="Sun all day."),
        Item(place=places.month_summary(day), day=day, text="A wet month.", basis={"gone": "0"}),
    )
    model.default = "A sunny month."
    app.navigator.show_memory("cold", "2024-03-01")
    await app.act_on("A wet month.", "Rebuild")
    await app.card("A sunny month.")
    assert "Sun all day." in model.prompt()
    assert "Out of date" not in app.seen()


async def test_another_universe_has_a_memory_of_its_own(app):
    await keep(app, fact("Tea."))
    await app.browse("Facts")
    await shows(app, "Tea.")
    chat = await app.companion.chats.start(app.navigator.character, "isekai")
    await app.navigator.open_chat(chat.character, chat.id)
    await app.browse("Facts")
    await app.sees("No facts here yet")
    assert "Hotaru · isekai" in app.seen()


async def test_a_long_list_makes_few_widgets_and_keeps_its_place_and_an_edit(app):
    facts = [fact(f"Fact {number}.", days_ago=1) for number in range(3000)]
    await keep(app, *facts)
    app.navigator.show_memory("facts", facts[1500].id)
    top = (await app.card("Fact 1500.")).y()
    await app.act_on("Fact 1500.", "Edit…")
    await write(app, "Half typed")
    await keep(app, fact("Newer."), fact("Newest."))
    await until(lambda: "3,002" in [row.trailing for row in app.page.side.rows])
    await app.click("Save")
    assert (await app.card("Half typed")).y() == top
    assert len(app.page.findChildren(CardView)) < 30


async def test_memory_is_exported_from_the_tab_and_its_files_are_listed(app, tmp_path):
    await keep(app, fact("Noor likes tea."))
    await app.browse("Raw files")
    await until(lambda: "hot" in [row.text for row in app.page.section.files.list.rows])
    await app.click("Import and export")
    await app.menu("Export facts as CSV")
    await app.choose_file(tmp_path / "facts.csv")
    await until((tmp_path / "facts.csv").exists)
    assert "Noor likes tea." in (tmp_path / "facts.csv").read_text(encoding="utf-8")


async def test_a_ledger_that_cannot_be_read_is_explained(app):
    await keep(app, fact("Tea."))
    newer = app.home.memory(app.navigator.character.id) / "ledger" / "000002.jsonl"
    newer.write_text('{"format": 999}\n')
    await app.press("Ctrl+3")
    await app.sees("Memory cannot be read")
    newer.unlink()
    await app.click("Try again")
    await shows(app, "Tea.")


@pytest.mark.parametrize("language", ["en", "zh_CN", "ja"])
async def test_every_section_fits_a_small_screen_and_names_its_controls(app, model, language):
    model.script.append(TASK)
    await app.say("Remind me of rice.")
    await keep(app, fact("Tea."), source=1)
    app.companion.preferences.set(LANGUAGE, language)
    app.window.resize(1280, 690)
    await settle()
    await settle()
    for section in SECTIONS:
        app.navigator.show_memory(section)
        await until(lambda name=section: app.page.section and app.page.side.marked == name)
        needed = app.page.minimumSizeHint()
        assert needed.boundedTo(app.page.size()) == needed, section
        assert nameless(app.page) == []
    assert (app.window.width(), app.window.height()) == (1280, 690)


async def test_a_heading_of_the_side_list_is_no_section(app):
    await app.browse("Facts")
    await app.pick(app.page.side, "Tools")
    assert app.navigator.memory_section == "facts"
