import pytest

from nagori.companion.options import REPLY_TOKENS, TEMPERATURE
from tests.support import real_model
from tests.support.driver import until, write_log

FACT = "My sister Ana is allergic to sesame."
QUESTION = "What is Ana allergic to?"


async def tell_then_ask(app):
    await app.say(FACT)
    await app.press("Ctrl+N")
    await app.say(QUESTION)


def recall_fold(app):
    return app.rows[-1].body.memories.button


async def test_a_reply_shows_what_it_recalled_why_and_where_from(app, model):
    await tell_then_ask(app)
    assert FACT in model.prompt()
    assert recall_fold(app).text().startswith("Recalled ")
    await app.click(recall_fold(app).text())
    assert FACT in app.seen(app.rows[-1])
    assert "You, today · matched Ana, allergic" in app.seen()
    await app.click("Open")
    await until(lambda: FACT in app.texts)


async def test_the_request_can_be_read_afterwards(app):
    await tell_then_ask(app)
    await app.click("More")
    await app.menu("What was sent")
    dialog = await until(lambda: app.dialog)
    assert f'User said: "{FACT}"' in app.seen(dialog)
    assert QUESTION in app.seen(dialog)


async def test_the_switch_turns_recall_off(app, model):
    await app.click("Recall")
    await tell_then_ask(app)
    assert "sesame" not in model.prompt()


@pytest.mark.parametrize(
    ("button", "is_known"), [("Delete but remember", True), ("Delete and forget", False)]
)
async def test_deleting_a_chat_asks_whether_to_keep_what_it_taught(app, model, button, is_known):
    await app.say(FACT)
    await app.click("Chat menu")
    await app.menu("Delete chat")
    await app.click(button)
    await until(lambda: [row.text for row in app.panels.left.chats.rows] == ["New chat"])
    await app.say(QUESTION)
    assert ("sesame" in model.prompt()) == is_known
    await app.click("Undo")
    await until(lambda: FACT in app.texts)


async def test_a_deleted_chat_that_is_remembered_can_be_forgotten_later(app, model):
    await app.say(FACT)
    await app.click("Chat menu")
    await app.menu("Delete chat")
    await app.click("Delete but remember")
    await app.press("Ctrl+2")
    await app.click("Open")
    await app.click("Forget it")
    await until(lambda: FACT not in app.texts)
    await app.say(QUESTION)
    assert "sesame" not in model.prompt()


async def test_the_memory_tab_searches_and_links_to_the_source(app, tmp_path):
    texts = [f"Small talk {at}." for at in range(200)]
    texts[40] = FACT
    await app.drop(write_log(tmp_path / "old.jsonl", texts))
    await app.sees("Small talk 199.")
    await app.press("Ctrl+K")
    await app.send("sesame")
    await app.sees("Noor, 9 June 2025 · matched sesame")
    assert "201 messages" in app.seen()
    app.page.box.setText("submarine")
    await app.sees("Nothing comes to mind")
    app.page.box.setText("sesame")
    await app.click("Open")
    await until(lambda: app.navigator.page == "chat" and FACT in app.texts)


@pytest.mark.timeout(real_model.TIMEOUT)
async def test_one_click_leads_to_a_real_model_that_remembers(fresh, tmp_path, monkeypatch):
    gguf = real_model.ensure_on_disk()
    (tmp_path / gguf.name).symlink_to(gguf)
    monkeypatch.setenv("NAGORI_MODELS", str(tmp_path))
    app = await fresh.start()
    app.companion.preferences.set(TEMPERATURE, 0.0)
    app.companion.preferences.set(REPLY_TOKENS, 32)
    await app.click("Use the built-in model")
    await app.say(FACT, seconds=120)
    await app.press("Ctrl+N")
    await app.say(QUESTION, seconds=120)
    assert "sesame" in app.texts[-1].lower()
