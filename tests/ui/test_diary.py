import json

from PySide6.QtWidgets import QTextEdit

from nagori.domain.chat import now
from nagori.store.diary import read_entries
from nagori.ui.actions import ACTIONS
from tests.diary.exports import chatgpt
from tests.support.driver import until


async def test_an_entry_is_typed_shared_recalled_and_opened_from_the_reply(app, model):
    await app.click("Diary")
    await app.sees("Only you can read this diary")
    box = app.named("Diary entry", QTextEdit)
    box.insertPlainText("I buried the brass compass in Zanzibar.")
    await app.sees("7 words · Saved")
    [entry] = read_entries(app.home)[0].values()
    assert (entry.day, entry.text) == (now().date(), box.toPlainText())
    await app.click("Who may recall your diary")
    await until(lambda: app.dialog)
    await app.pick(app.dialog.readers, "Hotaru")
    await app.click("Close")
    await app.sees("Recalled by Hotaru")
    await app.click("New entry")
    await app.click("Chat")
    await app.say("Where is the brass compass?")
    assert "Zanzibar" in model.prompt()
    await app.click(
        next(it for it in app.seen().splitlines() if it.startswith("Recalled 1 memory"))
    )
    await app.sees("Your diary · today · matched")
    await app.click("Open")
    await until(lambda: box.isVisible() and "Zanzibar" in box.toPlainText())
    await app.click("Delete the entry")
    await until(lambda: not box.toPlainText())
    await app.click("Chat")
    await app.sees("Taken back")


async def test_dropped_notes_come_back_on_their_day_and_go_into_a_book(app, tmp_path):
    day = now().date().replace(year=now().year - 4)
    (notes := tmp_path / "notes").mkdir()
    (notes / f"{day}.md").write_text("Moved to Leith.")
    await app.drop(notes)
    await app.sees("Dated by file name: 1")
    await app.click("Close")
    await app.sees("May Hotaru recall your diary?")
    await app.click("Keep it to myself")
    ACTIONS["on-this-day"].start(app.navigator)
    await app.sees("4 years ago")
    ACTIONS["diary-book"].start(app.navigator)
    await app.sees("What goes in")
    await app.click("Export…")
    await app.choose_file(book := tmp_path / "book.html")
    await until(book.exists)
    assert "<p>Moved to Leith.</p>" in book.read_text("utf-8")
    assert app.navigator.companion.diary.sharing.readers == ()


async def test_a_newcomer_brings_chats_and_stays_on_the_welcome_page(fresh, tmp_path):
    (path := tmp_path / "conversations.json").write_text(json.dumps([chatgpt()]))
    await fresh.start()
    await fresh.click("Bring your notes and chats")
    await fresh.click("An export…")
    await fresh.choose_file(path)
    await fresh.sees("Imported “Greyhound”.")
    assert fresh.navigator.page == "welcome"
