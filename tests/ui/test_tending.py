"""P1 to P6, End today and their prompts, in the window."""

import json

from PySide6.QtWidgets import QLineEdit, QTextEdit

from nagori.companion.options import LANGUAGE
from nagori.domain.i18n import _
from tests.support.driver import until, write_log
from tests.support.minding import events
from tests.support.scripted import Reply

SUMMARY = "The heron\nNoor fed the heron."


async def days(app):
    return (await app.companion.memories.of(app.navigator.chat.info.scope)).days


async def test_end_today_shows_what_it_did_and_can_be_undone(app, model):
    model.script += [events("fed the heron"), SUMMARY]
    await app.say("Hello.")
    await app.sees("1 event today.")
    await app.click("End today")
    await app.sees("Today has been ended.")
    await app.click("Details")
    assert "Noor fed the heron." in app.seen(app.dialog)
    await app.click("Undo")
    await app.sees("1 event today.")
    assert not await days(app)


async def test_a_run_shows_progress_and_cancelling_it_changes_nothing(app, model):
    model.script += [events("fed the heron"), Reply(SUMMARY, hold_after=3)]
    await app.say("Hello.")
    await app.click("P3 Daily")
    await app.sees("P3 · Daily")
    await app.click("Cancel")
    await until(lambda: not app.companion.jobs.running)
    assert not await days(app)


async def test_every_button_answers(app, model):
    await app.say("Hello.")
    for button, said in (
        ("P2 Archive", "No events to archive."),
        ("P4 Hot to warm", "Nothing has faded yet."),
        ("P5 Monthly", "No month is due."),
        ("P6 Repair", "are sound."),
        ("P1 Recall", "Nothing in memory bears on the last message."),
    ):
        await app.click(button)
        await app.sees(said)


async def test_an_imported_day_waits_to_be_caught_up(app, model, tmp_path):
    await app.companion.transfer.import_file(write_log(tmp_path / "log", ["I fed it.", "Good."]))
    await app.sees("Catch up 1 missed day")
    assert not model.requests
    model.script.append(SUMMARY)
    await app.click("Catch up 1 missed day")
    await until(lambda: "Catch up" not in app.seen())
    assert [summary.title for summary in (await days(app)).values()] == ["The heron"]


async def test_a_stale_summary_and_later_talk_are_shown_in_the_panel(app, model):
    model.script += ["Night!", SUMMARY, "Sleep well!", "Again\nNoor went to bed."]
    await app.say("Good night.")
    await app.click("End today")
    await app.sees("Today has been ended.")
    await app.companion.replies.regenerate(app.navigator.chat).result()
    await app.click("Rebuild 1 outdated summary")
    await app.sees("tokens in 1 request")
    assert len(model.requests) == 3
    await app.click("1 message to search for facts")
    await app.click("Rebuild")
    await until(lambda: "outdated summary" not in app.seen())
    assert [summary.title for summary in (await days(app)).values()] == ["Again"]
    await app.say("I cannot sleep.")
    await app.sees("You have talked since today was ended.")


async def test_the_shipped_prompts_are_named_in_the_windows_language(app):
    app.companion.preferences.set(LANGUAGE, "ja")
    await app.restart()
    await app.click(_("Memory prompts"))
    names = [row.text for row in app.dialog.list.rows]
    assert {"P1  回想", "P2  アーカイブ", "ホット記憶"} <= set(names)
    assert not any(name.isascii() for name in names)
    assert "ローカルの回想" in app.seen(app.dialog)


async def test_prompts_are_edited_and_restored(app, model):
    async def edit(row, box, text):
        await app.pick(app.dialog.list, row)
        app.named(box, QTextEdit).setPlainText(text)

    await app.click("Memory prompts")
    await edit("P3  Daily", "Prompt 1", "Sum up in verse.")
    app.named("Model", QLineEdit).setText("other")
    await edit("Tables", "Text", "My own way: {{tableData}}")
    await app.click("Save")
    await app.restart()
    await app.say("Hello.")
    assert "My own way: #0 Scene" in model.prompt()
    await app.click("P3 Daily")
    await until(lambda: len(model.requests) == 2)
    assert (model.requests[1]["model"], model.prompt()[:16]) == ("other", "Sum up in verse.")
    await app.click("Memory prompts")
    for row in ("P3  Daily", "Tables"):
        await app.pick(app.dialog.list, row)
        await app.click("Restore the original")
    await app.click("Save")
    await until(lambda: not app.dialog)
    stored = json.loads((app.home.root / "memory_presets.json").read_text("utf-8"))
    assert stored == {"presets": [], "injection_prompts": None}


async def test_a_trigger_word_set_in_the_editor_switches_the_preset(app):
    preset = app.companion.presets.get("compact")
    await app.click("Memory prompts")
    await app.pick(app.dialog.list, "Preset switching")
    app.dialog.list.switched.emit("switching")
    await until(lambda: app.named(f"Trigger words of {preset.name}", QLineEdit))
    app.named(f"Trigger words of {preset.name}", QLineEdit).setText("dragon，quest")
    await app.click("Save")
    await until(lambda: not app.dialog)
    await app.say("A quest!")
    await app.sees(f"Switched to the preset “{preset.name}”.")
