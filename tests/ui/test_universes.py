from PySide6.QtWidgets import QComboBox, QLineEdit

from nagori.ui.transfer import import_files
from tests.support.driver import until
from tests.support.homes import tavern_log
from tests.support.minding import edit, insert


def listed(app):
    return [row.text for row in app.panels.left.chats.rows]


def universe(app):
    return app.panels.left.universes.rows[0].text


async def from_the_row(app, title):
    await app.pick(app.panels.left.universes, universe(app))
    await app.menu(title)


async def name_it(app, name, verb):
    box = await until(lambda: app.dialog and app.named("Name", QLineEdit))
    box.setText(name)
    await app.click(verb)


async def test_a_universe_is_made_renamed_switched_and_deleted(app, model):
    await app.say("I keep bees.")
    await from_the_row(app, "New universe…")
    await name_it(app, "main", "Create")
    await app.sees("There is a universe called “main” already.")
    await name_it(app, "Isekai", "Create")
    await until(lambda: universe(app) == "Isekai" and not app.dialog)
    await app.say("Do I keep anything?")
    assert "bees" not in model.prompt()
    await app.press("Ctrl+N")
    await until(lambda: listed(app) == ["New chat", "Do I keep anything?"])
    await from_the_row(app, "Rename this universe…")
    await name_it(app, "<b>異世界</b>", "Save")
    await until(lambda: not app.dialog)
    await app.restart()
    await app.sees("New chat · <b>異世界</b>")
    await from_the_row(app, "Main universe")
    await until(lambda: listed(app) == ["I keep bees."])
    await from_the_row(app, "<b>異世界</b>")
    await until(lambda: len(listed(app)) == 2)
    await from_the_row(app, "Delete this universe…")
    await app.click("Delete")
    await app.sees("Deleted “<b>異世界</b>”.")
    assert listed(app) == ["I keep bees."]


async def test_the_timelines_show_branches_by_universe_and_move_a_chat(app, model):
    model.script.append(edit(insert(5, "Sam", "", "moonblade")))
    await app.say("Loot!")
    first = app.navigator.chat
    await app.click("Chat menu")
    await app.menu("Branch into a new universe…")
    await name_it(app, "What if", "Branch")
    await until(lambda: universe(app) == "What if")
    assert len((await app.memory()).rows("inventory")) == 1
    await app.press("Ctrl+T")
    lanes = (await until(lambda: app.dialog)).lanes
    await until(lambda: lanes.rows)
    assert [it.text for it in lanes.rows] == ["Main universe", "Loot!", "What if", "Loot! (branch)"]
    await app.pick(lanes, "Loot!")
    await app.click("Move…")
    await app.choose(await until(lambda: app.named("To", QComboBox)), "A new universe")
    await name_it(app, "Side story", "Move")
    await until(lambda: [it.text for it in lanes.rows][-2:] == ["Side story", "Loot!"])
    await app.click("Open")
    await until(lambda: app.navigator.chat is first and universe(app) == "Side story")
    await app.click("Undo")
    await until(lambda: universe(app) == "Main universe")


async def test_an_import_joins_the_open_universe_if_it_is_this_characters(app, tmp_path):
    await from_the_row(app, "New universe…")
    await name_it(app, "Isekai", "Create")
    await until(lambda: universe(app) == "Isekai" and not app.dialog)
    for name, joined in ((app.navigator.character.name, "Isekai"), ("Stranger", "main")):
        log = tavern_log(tmp_path / f"{joined}.jsonl", "I rule.", "Yes, lord.", character=name)
        await import_files(app.navigator, [log])
        assert app.navigator.chat.info.scope.universe == joined
        assert app.navigator.character.name == name


async def test_the_timelines_name_the_universe_whose_heading_has_scrolled_by(app):
    for _chat in range(30):
        await app.companion.chats.start(app.navigator.character, "main", None)
    await app.press("Ctrl+T")
    dialog = await until(lambda: app.dialog and app.dialog.lanes.rows and app.dialog)
    bar = dialog.lanes.verticalScrollBar()
    await until(bar.maximum)
    bar.setValue(bar.maximum())
    assert dialog.heading.text().startswith(universe(app))
    bar.setValue(0)
    assert dialog.heading.text().startswith("Chats")
