from nagori.domain.model import BUILT_IN
from tests.support.driver import until
from tests.support.scripted import Failure

KEY = "sk-ant-api03-not-a-real-key"


async def test_a_server_that_was_found_is_one_click_away(fresh, model, monkeypatch):
    monkeypatch.setenv("NAGORI_LOCAL_SERVERS", model.url)
    app = await fresh.start()
    await app.type("Noor")
    await app.click(model.url)
    await until(lambda: app.navigator.page == "chat")
    await app.say("Hello.")
    assert app.texts[-1] == "I see."
    assert "Noor" in model.prompt()


async def test_a_pasted_key_picks_its_service_and_stays_out_of_the_settings(fresh):
    app = await fresh.start()
    app.page.key.setText(KEY)
    await app.click("Connect")
    await until(lambda: app.navigator.page == "chat")
    await app.restart()
    source = app.companion.sources.for_replies
    assert (source.protocol, await app.companion.sources.key_of(source)) == ("anthropic", KEY)
    assert KEY not in (app.home.root / "settings.json").read_text(encoding="utf-8")


async def test_a_key_of_no_known_service_is_sent_nowhere(fresh):
    app = await fresh.start()
    app.page.key.setText("0123456789")
    await app.click("Connect")
    await app.sees("Choose the key's service.")
    assert not app.companion.sources.all


async def test_sending_with_no_source_offers_the_ways_and_keeps_the_text(fresh):
    app = await fresh.start()
    await app.click("Look around first")
    await app.send("Anyone there?")
    await app.sees("Welcome to Nagori")
    await app.click("Look around first")
    assert app.box.text == "Anyone there?"


async def open_form(app, name):
    await app.click("Sources…")
    await app.pick((await until(lambda: app.dialog)).list, name)
    return app.dialog.form


async def test_the_form_shows_the_address_and_tests_it(app, model):
    form = await open_form(app, "Add a source")
    await app.choose(form.service, "Custom")
    form.url.setText(f"{model.url}/chat/completions/")
    form.key.setText(KEY)
    assert form.address.text() == f"Requests go to {model.url}/chat/completions"
    await app.click("Save")
    await app.sees("Choose a model")
    form.model.setEditText("other")
    model.script = [Failure(401, f"The key {KEY} is wrong")]
    await app.click("Test")
    await app.sees("is wrong")
    assert KEY not in app.seen()
    await app.click("Test")
    await app.sees("It answered in")
    await app.click("Save")
    await until(lambda: not app.dialog)
    await app.say("Hello.")
    assert model.requests[-1]["model"] == "other"
    assert model.headers[-1]["Authorization"] == f"Bearer {KEY}"


async def test_renaming_a_source_keeps_its_key_and_its_place(app, model):
    await app.companion.sources.save(app.companion.sources.for_replies, KEY)
    form = await open_form(app, "Test")
    form.name.setText("Home server")
    await app.click("Save")
    await until(lambda: app.panels.right.source.currentText() == "Home server")
    await app.restart()
    await app.say("Hello.")
    assert model.headers[-1]["Authorization"] == f"Bearer {KEY}"


async def test_a_key_does_not_follow_its_source_to_another_service(app, model):
    await app.companion.sources.save(app.companion.sources.for_replies, KEY)
    form = await open_form(app, "Test")
    await app.choose(form.service, "vLLM")
    form.url.setText(model.url)
    form.model.setEditText("other")
    await app.click("Test")
    await app.sees("It answered in")
    assert "Authorization" not in model.headers[-1]


async def test_removing_the_only_source_leaves_none_chosen(app):
    await open_form(app, "Test")
    await app.click("Remove")
    await app.click("Remove")
    await until(lambda: app.companion.sources.for_replies.protocol == BUILT_IN)
    assert app.panels.right.source.currentIndex() == -1


async def test_the_model_list_comes_from_the_service(app, model):
    picker = app.panels.right.model
    picker.showPopup()
    await until(lambda: picker.count() == 2)
    picker.hidePopup()
    await app.choose(picker, "other")
    app.box.setFocus()
    await app.say("Hello.")
    assert model.requests[-1]["model"] == "other"
