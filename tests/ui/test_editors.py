"""Each editor is used in the window, and what it saved is looked for in the next request."""

import json

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QTextEdit, QWidget

from nagori.store.documents import Document
from nagori.ui.actions import ACTIONS
from tests.support.driver import settle, until
from tests.support.scripted import Reply


async def start(app, action):
    ACTIONS[action].start(app.navigator)
    return await until(lambda: app.dialog)


async def fill(app, name, text):
    app.named(name, QWidget).setFocus()
    await app.press("Ctrl+A")
    await app.type(text)


async def save(app):
    await app.click("Save")
    await until(lambda: not app.dialog)
    app.box.setFocus()


def centre_of(row_list, text):
    at = [row.text for row in row_list.rows].index(text)
    return row_list.visualRect(row_list.model().index(at)).center()


async def flip(row_list, text):
    await until(lambda: text in [row.text for row in row_list.rows])
    at = centre_of(row_list, text)
    at.setX(row_list.viewport().width() - 20)
    QTest.mouseClick(row_list.viewport(), Qt.MouseButton.LeftButton, pos=at)
    await settle()


async def test_a_preset_prompt_can_be_added_dragged_and_switched_off(app, model):
    editor = await start(app, "new-preset")
    await app.click("Add a prompt")
    await fill(app, "Text", "Speak like a sailor, {{char}}.")
    first, added = editor.list.rows[1].text, editor.list.rows[2]
    assert int(added.trailing) > 0
    view, left = editor.list.viewport(), Qt.MouseButton.LeftButton
    QTest.mousePress(view, left, pos=centre_of(editor.list, "New prompt"))
    QTest.mouseMove(view, centre_of(editor.list, first))
    QTest.mouseRelease(view, left, pos=centre_of(editor.list, "New prompt"))
    await save(app)
    await app.say("Ahoy.")
    assert model.prompt().startswith("Speak like a sailor, Hotaru.")

    editor = await start(app, "edit-preset")
    await flip(editor.list, "New prompt")
    await save(app)
    await app.restart()
    await app.say("Ahoy.")
    assert "sailor" not in model.prompt()
    assert app.panels.left.presets.rows[0].text == "Everyday companion (copy)"


async def test_edits_to_a_shipped_preset_can_be_undone(app, model):
    await start(app, "edit-preset")
    await fill(app, "Text", "Only rhymes.")
    await save(app)
    await app.say("One.")
    assert "Only rhymes." in model.prompt()
    await app.pick(app.panels.left.presets, "Everyday companion")
    await app.menu("Undo all edits")
    await app.say("Two.")
    assert "Only rhymes." not in model.prompt()


async def test_a_regex_script_is_previewed_and_changes_only_what_is_shown(app, model):
    model.script = ["The colour of the sea."]
    await app.say("What do you like?")
    editor = await start(app, "new-scripts")
    await app.click("Add a script")
    await fill(app, "Try it on", "A colour")
    await fill(app, "Find", "/(colou?r/")
    await until(lambda: editor._fault.isVisible())
    await fill(app, "Find", "/(colou?r)/g")
    await fill(app, "Replace with", "[$1]")
    await until(lambda: editor.outcome.text == "A [colour]")
    await save(app)
    await until(lambda: app.texts[-1] == "The [colour] of the sea.")
    await app.say("Go on.")
    assert "The colour of the sea." in model.prompt()
    await flip(app.panels.left.scripts, "My scripts")
    await until(lambda: "The colour of the sea." in app.texts)


async def test_a_runaway_script_is_named_and_the_message_still_shows(app, model):
    script = {"scriptName": "Greedy", "findRegex": "/^(a|aa|a?)+\\1$/", "placement": [2]}
    data = {"scripts": [script | {"markdownOnly": True}]}
    await app.companion.scripts.save(Document(name="Set", everywhere=True, data=data))
    model.script = ["a" * 60 + "!"]
    await app.say("Go.")
    await app.sees("Greedy")
    await until(lambda: app.texts[-1] == "a" * 60 + "!")


async def test_a_world_book_is_on_by_its_switch_or_by_a_link(app, model):
    entries = {"0": {"uid": 0, "key": ["ferry"], "content": "The ferry is called Marigold."}}
    await app.companion.books.save(Document(name="Harbour", data={"entries": entries}))
    await flip(app.panels.left.books, "Harbour")
    await app.say("The ferry?")
    assert "Marigold" in model.prompt()
    await flip(app.panels.left.books, "Harbour")
    await app.say("The ferry?")
    assert "Marigold" not in model.prompt()
    await start(app, "edit-character")
    await app.click("Books and scripts")
    await app.click("Harbour")
    await save(app)
    await app.say("The ferry?")
    assert "Marigold" in model.prompt()


async def test_a_renamed_book_stays_linked_to_the_card_that_names_it(app, model):
    entries = {"0": {"uid": 0, "constant": True, "content": "The ferry is called Marigold."}}
    book = await app.companion.books.save(Document(name="Harbour", data={"entries": entries}))
    card = {"data": {"name": "Hotaru", "extensions": {"world": "Harbour"}}}
    await app.companion.characters.add(app.navigator.character.id, card, None)
    await app.companion.books.save(replace(book, name="The old harbour"))
    await app.say("Hello.")
    assert "Marigold" in model.prompt()
    assert app.panels.left.books.rows[0].trailing == "linked"


async def test_editing_a_card_adds_a_greeting_and_keeps_unknown_fields(app, tmp_path):
    data = {"name": "Oskar", "first_mes": "Hello.\r\nAgain.", "theirs": [1], "extensions": {"x": 2}}
    card = tmp_path / "card.json"
    card.write_text(json.dumps({"spec": "chara_card_v2", "data": data}))
    await app.drop(card)
    await until(lambda: app.navigator.character.name == "Oskar")
    before = (await app.companion.characters.document(app.navigator.character.id))["data"]
    await start(app, "edit-character")
    await app.click("Greetings")
    await app.click("Add a greeting")
    await fill(app, "Greeting 2", "Ahoy, {{user}}.")
    await save(app)
    after = (await app.companion.characters.document(app.navigator.character.id))["data"]
    assert {key: after[key] for key in before} == before | {
        "alternate_greetings": ["Ahoy, {{user}}."]
    }
    await app.press("Ctrl+N", "Alt+Right")
    await until(lambda: app.texts == ["Ahoy, User."])


async def test_the_authors_note_and_own_macros_reach_the_request(app, model):
    await start(app, "macros")
    await app.click("Add a macro")
    await fill(app, "Name", "weather")
    await fill(app, "Text", "a thick fog")
    await save(app)
    await start(app, "note")
    await fill(app, "Text", "Outside is {{weather}}.")
    app.named("Depth", QDoubleSpinBox).setValue(1)
    await app.choose(app.named("Role", QComboBox), "System")
    await save(app)
    await app.say("Look out.")
    assert "Outside is a thick fog." in model.prompt()


async def test_a_hidden_message_is_not_sent(app, model):
    model.script = ["A secret word: quince."]
    await app.say("Tell me.")
    await app.click("More")
    await app.menu("Hide from the model")
    await app.sees("Hidden from the model.")
    await app.say("Again.")
    assert "quince" not in model.prompt()


async def test_the_model_can_write_the_next_message_into_the_box(app, model):
    model.script = [Reply("It was a long day.")]
    await app.press("Ctrl+I")
    await until(lambda: app.box.text == "It was a long day.")
    assert len(app.navigator.chat) == 1


async def test_the_prompt_viewer_names_each_piece_and_why_an_entry_fired(app):
    entry = {"uid": 0, "comment": "The boat", "key": ["ferry"], "content": "It is <b>red</b>."}
    await app.companion.books.save(
        Document(name="Harbour", everywhere=True, data={"entries": {"0": entry}})
    )
    await app.say("The ferry?")
    await app.click("More")
    await app.menu("What was sent")
    text = (await until(lambda: app.dialog)).findChild(QTextEdit).toPlainText()
    for expected in (
        "temperature 0.8",
        "The messages were sent as they stand below.",
        "Before the chat",
        "History",
        "It is <b>red</b>.",
        "Harbour · The boat",
        "ferry",
    ):
        assert expected in text


async def test_typing_after_a_change_of_tab_goes_to_the_new_page(app):
    await start(app, "edit-character")
    app.named("Description", QWidget).setFocus()
    await app.click("Prompts")
    await app.type("Rhyme.")
    await save(app)
    [character] = app.companion.characters.all
    assert (character.name, character.card.system_prompt) == ("Hotaru", "Rhyme.")


async def test_a_new_macro_takes_the_focus_and_discarding_does_not(app):
    editor = await start(app, "macros")
    for name in ("tea", "cake"):
        await app.click("Add a macro")
        await app.type(name)
    editor.reject()
    await until(lambda: app.dialog is not editor)
    assert app.dialog.focusWidget().text() == "Cancel"
    await app.click("Cancel")
    await until(lambda: app.dialog is editor)
    await save(app)
    assert list(app.companion.macros.all) == ["tea", "cake"]


async def test_a_note_can_become_the_default_of_other_chats(app, model):
    await start(app, "note")
    await fill(app, "Text", "It is snowing.")
    await app.click("Also for every chat without a note of its own")
    await save(app)
    ACTIONS["new-chat"].start(app.navigator)
    await settle()
    await app.say("Hello.")
    assert "It is snowing." in model.prompt()


async def test_five_books_show_in_a_low_window(app):
    for number in range(5):
        await app.companion.books.save(Document(name=f"Book {number}", data={"entries": {}}))
        await app.companion.scripts.save(Document(name=f"Set {number}", data={"scripts": []}))
    books = app.panels.left.books
    books.window().resize(1280, 600)
    await until(lambda: len(books.rows) == 5)
    await settle()
    assert books.verticalScrollBar().maximum() == 0
