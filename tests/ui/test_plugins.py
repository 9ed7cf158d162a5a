from tests.support.driver import until


async def test_an_example_is_added_approved_heard_and_switched_off(app, model):
    await app.click("Menu")
    await app.menu("Plugins…")
    await app.click("Break reminder (Python)")
    await app.sees("python main.py")
    await app.click("Approve and start")
    await app.sees("The user has been here for 0 minutes.")
    await app.click("Close")

    await app.restart()
    await until(lambda: app.companion.plugin_texts.of("breaks"))
    await app.say("Hello")
    assert "The user has been here" in model.prompt()

    await app.click("Menu")
    await app.menu("Plugins…")
    await app.click("Use this plugin")
    await app.sees("It stays approved")
    assert not app.companion.plugin_texts.of("breaks")
