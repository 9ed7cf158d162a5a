import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QTextEdit

from nagori.companion.options import REPLY_TOKENS, TEMPERATURE
from nagori.domain.chat import Recalled, Recollection
from nagori.features.system_info import SystemInfo
from nagori.memory.options import MEMORY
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
    await app.click("Remembering")
    await app.click("Recall")
    await tell_then_ask(app)
    assert "sesame" not in model.prompt()


@pytest.mark.parametrize(
    ("button", "is_known"), [("Delete but remember", True), ("Delete and forget", False)]
)
async def test_deleting_a_chat_asks_whether_to_keep_what_it_taught(app, model, button, is_known):
    await app.say(FACT)
    await app.click("Chat menu")
    await app.menu("Delete chat…")
    await app.click(button)
    await until(lambda: app.named("Undo"))
    await until(lambda: [row.text for row in app.panels.left.chats.rows] == ["New chat"])
    await app.say(QUESTION)
    assert ("sesame" in model.prompt()) == is_known
    await app.click("Undo")
    await until(lambda: FACT in app.texts)


async def test_rows_can_be_drawn_in_the_moment_after_their_log_went_to_the_trash(app):
    await app.say(FACT)
    messages = app.page.messages
    app.navigator.companion.home.throw_away(messages.rows.chat.path)
    made = messages.rows.make(0)
    assert made.shown.message.id == messages.rows.key(0) and FACT not in made.shown.text


async def test_a_deleted_chat_that_is_remembered_can_be_forgotten_later(app, model):
    await app.say(FACT)
    await app.click("Chat menu")
    await app.menu("Delete chat…")
    await app.click("Delete but remember")
    await app.browse("Deleted chats")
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
    await app.sees("201 messages")
    app.page.box.setText("submarine")
    await app.sees("Nothing comes to mind")
    app.page.box.setText("sesame")
    await app.click("Open")
    await until(lambda: app.navigator.page == "chat" and FACT in app.texts)


async def test_a_replys_edits_show_as_one_line_with_undo_and_redo(app, model):
    calls = 'insertRow(3, {1: "Buy rice"}) insertRow(3, {1: "Call Ana"}) deleteRow(77, 0)'
    model.script.append(f"Noted.<tableEdit>{calls}</tableEdit>")
    await app.say("Plan my day.")
    line = "2 rows added in Tasks and promises · 1 call refused"
    await app.click(line)
    assert app.texts[-1] == "Noted."
    assert "Added to Tasks and promises: Call Ana" in app.seen()
    assert "Refused: deleteRow(77, 0) (There is no such table.)" in app.seen()
    await app.click("Undo")
    await app.sees(f"Undone: {line}")
    assert not (await app.memory()).rows("tasks")
    await app.click("Redo")
    await until(lambda: app.named("Undo"))
    assert len((await app.memory()).rows("tasks")) == 2
    await app.click("Regenerate")
    await app.replied()
    assert line not in app.seen()
    await app.click("Previous alternative")
    await app.sees(line)


async def from_the_menu_of(app, row, title):
    row.setFocus()
    await app.click("More", row)
    await app.menu(title)


async def test_a_message_can_be_remembered_and_its_fact_corrected_where_it_is_recalled(app, model):
    await app.say(FACT)
    await from_the_menu_of(app, app.rows[-2], "Remember this")
    await app.sees("Remembered, as a pinned fact.")
    await app.press("Ctrl+N")
    await app.say(QUESTION)
    await app.click(recall_fold(app).text())
    await app.act_on("Fact · today · matched Ana, allergic", "Edit…")
    app.named("Text", QTextEdit).setPlainText("Ana is allergic to walnuts.")
    await app.click("Save")
    await app.sees("Now: Ana is allergic to walnuts.")
    await app.act_on("Fact · today", "Unpin")
    assert [fact.pinned for fact in (await app.memory()).facts] == [False]
    await app.act_on("Fact · today", "Source message")
    await until(lambda: FACT in app.texts)


async def test_a_forgotten_message_is_marked_and_not_recalled_until_that_is_undone(app, model):
    await app.say(FACT)
    await from_the_menu_of(app, app.rows[-2], "Forget this")
    await until(lambda: "It will not be recalled." in app.seen(app.rows[-2]))
    await app.press("Ctrl+N")
    await app.say(QUESTION)
    assert "sesame" not in model.prompt()
    await app.click("Undo")
    await app.say(QUESTION)
    assert "sesame" in model.prompt()


async def test_a_corrected_message_and_the_memory_models_note_are_shown(app):
    await app.say(FACT)
    chat = app.navigator.chat
    said, reply = chat[len(chat) - 2], chat[len(chat) - 1]
    line = Recalled(chat.id, said.id, said.speaker, said.at, FACT, since="Ana outgrew it.")
    recollection = Recollection((line,), 3, note="Her allergy is over.")
    await app.companion.chats.put(chat, replace(reply, recollection=recollection, revision=1))
    await app.click("Recalled 1 memory · 3 ms")
    assert "No longer so. Now: Ana outgrew it." in app.seen()
    assert "Her allergy is over." in app.seen()


@pytest.mark.timeout(real_model.TIMEOUT)
async def test_one_click_leads_to_a_real_model_that_remembers(fresh, tmp_path, monkeypatch):
    gguf = real_model.ensure_on_disk()
    (tmp_path / gguf.name).symlink_to(gguf)
    monkeypatch.setenv("NAGORI_MODELS", str(tmp_path))
    app = await fresh.start()
    app.companion.preferences.set(TEMPERATURE, 0.0)
    app.companion.preferences.set(REPLY_TOKENS, 32)
    # With the clock in the prompt, so small a model answers differently from minute to minute.
    app.companion.preferences.set(SystemInfo().switch, False)
    await app.click("Use the built-in model")
    await app.say(FACT, seconds=120)
    await app.press("Ctrl+N")
    await app.say(QUESTION, seconds=120)
    assert "sesame" in app.texts[-1].lower()


async def test_a_message_said_while_memory_was_off_says_so_until_it_is_remembered(app):
    app.navigator.companion.preferences.set(MEMORY, False)
    await app.say(FACT)
    app.navigator.companion.preferences.set(MEMORY, True)
    await app.sees("Said while memory was off.")
    await app.sees("I see.")
    await from_the_menu_of(app, app.rows[-2], "Remember this")
    await until(lambda: "Said while memory was off." not in app.seen())
