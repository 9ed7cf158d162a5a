from PySide6.QtWidgets import QApplication, QLineEdit

from nagori.ui.actions import ACTIONS
from tests.support.agent import native
from tests.support.driver import until
from tests.support.editing import open_project


async def fill(app, name, text):
    (await until(lambda: app.named(name, QLineEdit))).setFocus()
    await app.type(text)


async def test_a_hand_off_from_one_chat_to_another_ai_and_back(app, model, tmp_path):
    await open_project(app, tmp_path, {"a.py": "x = 1\n"})
    model.script = [native("record_handoff", done=["fix totals"], next=["add tax"]), "Recorded."]
    await app.click("Hand-off…")
    await app.click("Record a hand-off")
    await app.sees("Next 1 · Unverified 1")
    await app.replied()
    await app.navigator.new_chat()
    await app.sees("This chat opens from it.")
    assert "add tax" in app.seen() and not len(app.navigator.chat)

    await app.click("Hand-off")
    await fill(app, "Add a next step", "round it")
    await app.press("Return")
    await app.sees("Next 2")
    await app.click("Copy for another AI")
    await app.sees("Copied.")
    assert "next:add tax; round it|unverified:fix totals}" in QApplication.clipboard().text()

    await app.click("Review an answer…")
    review = await until(lambda: hasattr(app.dialog, "box") and app.dialog)
    answer = (
        "Sure:\n```\n::PROGRESS{date:2999-01-01|done:add tax|next:%s|unverified:fix totals}\n```"
    )
    review.box.setPlainText(answer % "none")
    await app.sees("“round it” was dropped or reworded.")
    assert not app.named("Accept").isEnabled()
    review.box.setPlainText(answer % "round it")
    await app.sees("For you to decide")
    await app.click("Accept")
    await app.sees("Confirmed by you")
    await app.click("Undo")
    await until(lambda: "Confirmed by you" not in app.seen())

    await app.click("Hand-off menu")
    await app.menu("Close and archive")
    await app.click("Start empty")
    await app.sees("Nothing is recorded yet.")
    await app.click("Closed")
    await app.sees("round it")


async def test_a_boundary_shows_what_it_catches_and_then_catches_it(app, model, tmp_path):
    await open_project(app, tmp_path, {"a.py": "x = 1\n"})
    ACTIONS["boundaries"].start(app.navigator)
    await app.click("Add a boundary…")
    await app.click("Save")
    await app.sees("from 1 to 300 characters")
    await fill(app, "Never…", "Never force-push")
    await app.sees("Refused: Force-pushing (git push -f")
    await fill(app, "Try a command", "git push")
    await app.sees("Not caught")
    await app.click("Save")
    await app.sees("In force here")
    await app.click("Close")
    await app.sees("Boundaries 1")
    model.script = [native("run_command", command="git push -f"), "I may not."]
    app.box.setFocus()
    await app.say("Publish it.")
    await app.sees("git push -f · not allowed")
