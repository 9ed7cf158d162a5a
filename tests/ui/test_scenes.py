from PySide6.QtWidgets import QLabel

from nagori.companion.events import Speaking
from nagori.domain.chat import Scope, now
from nagori.domain.people import Card
from nagori.ui.actions import ACTIONS
from nagori.widgets.row_list import RowList
from tests.support.driver import until
from tests.support.minding import edit, insert
from tests.ui.test_speech import service, speak_through  # noqa: F401
from tests.ui.test_staging import bring, shows


async def make_scene(app, *names):
    made = [await app.companion.characters.save(Card(name=name)) for name in names]
    await app.click("Add a character")
    await app.menu("New group scene…")
    dialog = await until(lambda: app.dialog)
    for name in names:
        await app.pick(dialog.members, name)
    await app.click("Save")
    await until(lambda: not app.dialog and app.navigator.character.is_scene)
    return made


async def place(app, name, title):
    before = app.navigator.character.cast
    await app.click(f"Options for {name}")
    await app.menu(title)
    await until(lambda: app.navigator.character.cast != before)


async def alone_with(app, name, text):
    await app.pick(app.panels.left.characters, name)
    await until(lambda: app.navigator.character.name == name)
    app.box.setFocus()
    await app.say(text)


async def test_a_secret_told_while_one_was_away_never_reaches_them(app, model):
    ann, bea = await make_scene(app, "Ann", "Bea")
    await app.say("Ann and Bea, the harbour festival is on Friday.")
    assert [row.body.name.text() for row in app.rows[1:]] == ["Ann", "Bea"]
    await place(app, "Bea", "Away: hears nothing")
    model.script.append(edit(insert(5, "Sam", "", "kumquat"), prose="A kumquat. I won't tell."))
    await app.say("The birthday present is a kumquat tree.")
    await app.sees("Not heard by Bea")
    await app.click("Bring Bea back in")
    await until(lambda: app.named("Let Bea speak"))
    await app.say("Bea, what is the birthday present?")
    assert "harbour festival" in model.prompt() and "kumquat" not in model.prompt()
    await app.say("Ann, what is the birthday present?")
    assert "kumquat tree" in model.prompt()

    await app.restart()
    question = "What is the birthday present, and when is the harbour festival?"
    await alone_with(app, "Bea", question)
    assert "on Friday" in model.prompt() and "kumquat" not in model.prompt()
    assert len(app.panels.left.chats.rows) == 1
    await alone_with(app, "Ann", question)
    assert "kumquat tree" in model.prompt()
    for member, knows in ((ann, True), (bea, False)):
        found = await app.companion.memories.search(["kumquat"], Scope(member.id), now(), limit=50)
        assert ("kumquat" in str(found)) is knows


async def test_the_user_picks_who_speaks_and_each_member_has_a_memory(app, model):
    await make_scene(app, "Ann", "Bea")
    await app.click("Whoever is named")
    await app.menu("Whoever I pick")
    await until(lambda: app.named("Whoever I pick"))
    await app.say("Loot!")
    assert not model.requests
    model.script.append(edit(insert(5, "Sam", "", "moonblade")))
    await app.click("Let Bea speak")
    await app.replied()
    assert app.rows[-1].body.name.text() == "Bea"
    await until(lambda: app.rows[-1].shown.learned)
    next(it for it in app.rows[-1].tools.items() if it.title == "What was sent").run()
    await until(lambda: app.dialog)
    await app.click("Close")
    await app.click("Memory")
    await app.sees("Whose memory?")
    assert not (app.page.side.isVisible() or app.page.box.isVisible())
    assert not any(ACTIONS[it].item(app.navigator).enabled for it in ("dream", "code_mode"))
    await app.pick(app.named("Members", RowList, app.page), "Bea")
    await until(lambda: app.navigator.character.name == "Bea" and app.navigator.page == "memory")
    await until(lambda: app.page.side.isVisible() and app.page.box.isVisible())


async def test_actor_cues_show_as_separate_speakers(app, model):
    model.script.append("<|ACTOR:Guard|>Halt!\n<|ACTOR:Hotaru|>Let us pass.")
    await app.say("We reach the gate.")
    body = app.rows[-1].body
    await until(lambda: body.others.texts)
    assert body.name.text() == "Guard" and "ACTOR" not in app.seen()
    assert "Hotaru" in [it.text() for it in body.others.findChildren(QLabel)]
    await app.say("And then?")
    assert "<|ACTOR:Guard|>Halt!" in model.prompt()


async def test_the_portrait_goes_to_the_last_actor_who_has_one(app, model, tmp_path):
    await bring(app, tmp_path, "Guard", {"neutral": "blue", "anger": "green"})
    await app.navigator.open_character(await bring(app, tmp_path))
    model.script += [
        "<|ACT:smile|>Hello.<|ACTOR:guard|><|ACT:angry|>Halt!<|ACTOR:Crowd|><|ACT:smile|>Ooh.",
        "<|ACT:smile|>Phew.<|ACTOR:Guard|><|ACT:angry|>Hm.<|ACTOR:Mira|>He is gone.",
    ]
    await app.say("We reach the gate.")
    await shows(app, "green")
    await app.say("We wait.")
    await shows(app, "yellow")


async def test_the_pet_is_whoever_speaks(app):
    ann, bea = await make_scene(app, "Ann", "Bea")
    await app.press("Ctrl+Shift+P")
    pet = await until(lambda: app.navigator.pet.shown)
    await until(lambda: pet.wardrobe.character == ann.id)
    await app.say("Bea?")
    assert pet.wardrobe.character == bea.id
    app.window.quit()


async def test_one_member_lets_the_other_finish_speaking(app, model, service):  # noqa: F811
    await make_scene(app, "Ann", "Bea")
    await speak_through(app, service)
    said = []
    app.companion.events.on(Speaking, lambda event: said.append(event.sentence))
    model.script += ["Yes.", "No, and I could go on about it for a very long time.", "Nor I."]
    await app.say("Ann and Bea?")
    await until(lambda: len(said) == 2)
    assert [it[:3] for it in said] == ["Yes", "No,"]
    await app.click("Let Ann speak")
    await app.replied()
    app.navigator.hushed.emit()
    await until(lambda: said[2:] == [""], seconds=1)
