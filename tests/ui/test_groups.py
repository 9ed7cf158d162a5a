from nagori.domain.chat import Scope
from nagori.widgets.inputs import TextBox
from tests.support.driver import until
from tests.support.groups import ANA, BO, Server


async def test_the_owner_manages_others_memories_apart_from_their_own(app, model):
    async def shows(*texts):
        await until(lambda: [view.card.text for view in app.cards] == list(texts))

    async def write(text):
        await until(lambda: app.dialog)
        app.dialog.findChild(TextBox).setPlainText(text)
        await app.click("Save")

    await app.browse("Other people")
    await app.sees("Nobody else yet")
    server, section = Server(app.companion, app.navigator.chat.character, model), app.page.section
    server.set(group_context=True, gathered=1, gathered_direct=1)
    await server.say(ANA, "I am a nurse.")
    await server.say(BO, "I like pigeons.")
    await server.learn("[profile] Ana is a nurse", "[preference] Bo likes pigeons")
    await server.say(("7", "Cy"), "I have asthma.", direct=True)
    private = server.scope(("7", "Cy"), direct=True)
    await server.learn("[profile] Cy has asthma", scope=private)
    await shows("Bo likes pigeons", "Ana is a nurse")
    await app.sees("Ana: I am a nurse.")
    await app.click("Preference")
    await shows("Bo likes pigeons")
    await app.click("All")
    await app.choose(section.person, "Ana")
    await shows("Ana is a nurse")

    await app.click("Add", app.page)
    await write("Ana grows leeks")
    await shows("Ana grows leeks", "Ana is a nurse")
    await app.act_on("leeks", "Edit…")
    await write("Ana grows kale")
    await shows("Ana grows kale", "Ana is a nurse")
    await app.act_on("kale", "Delete")
    await shows("Ana is a nurse")
    await app.click("Trash", section)
    await app.act_on("kale", "Restore")
    await shows()
    assert (ANA[0], "Ana grows kale") in await server.known()

    await app.choose(section.group, "Cy · Discord · Direct messages")
    await shows("Cy has asthma")
    next(it for it in section.menu() if it.title == "Forget this person…").run()
    await until(lambda: app.dialog)
    await app.click("Forget", app.dialog)
    chat = await server.chat(("7", "Cy"), direct=True)
    await shows()
    await app.sees("It will not be recalled")
    assert chat[0].hidden
    await app.click("Undo", [*app.navigator.toasts.shown][-1])
    await shows("Cy has asthma")
    await until(lambda: not chat[0].hidden)

    await app.act_on("asthma", "Erase for good…")
    await until(lambda: app.dialog and (it := app.named("Erase for good")) and it.isEnabled())
    await app.click("Erase for good")
    await app.overhauled()
    files = (it for it in app.home.characters.rglob("*.json*") if it.is_file())
    assert not [it for it in files if "asthma" in it.read_text("utf-8")]

    await app.browse("Other people")
    await shows("Ana grows kale", "Bo likes pigeons", "Ana is a nurse")
    section = app.page.section
    assert not (await app.companion.memories.of(Scope(server.character))).items
    for name in ("Facts", "Days", "Change history", "Trash", "Deleted chats", "Raw files"):
        await app.pick(app.page.side, name)
        await until(lambda: app.page.section is not section)
        assert not any(word in app.seen(app.page) for word in ("nurse", "kale", "#garden", "Cy"))
