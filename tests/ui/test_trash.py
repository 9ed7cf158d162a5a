from PySide6.QtWidgets import QLineEdit

from nagori.ui.actions import ACTIONS
from nagori.ui.library_intents import remove_chat
from nagori.widgets.cards import CardView
from tests.support.driver import until
from tests.support.erasure import holders
from tests.support.minding import edit, insert


async def open_trash(app):
    await app.click("Menu")
    await app.menu("Trash…")
    await until(lambda: app.dialog and app.dialog.findChildren(CardView))


async def agree(app, counted):
    await app.sees(f"This erases: {counted}.")
    await app.click("Erase for good")
    return await app.overhauled()


async def test_a_chat_is_restored_from_the_trash_and_then_erased(app):
    await app.say("I buried it in Zanzibar.")
    for _round in range(2):
        await app.pick(app.panels.left.chats, "I buried it in Zanzibar.")
        await until(lambda: "Zanzibar" in app.navigator.chat.info.title)
        await remove_chat(app.navigator, app.navigator.chat, keep_memory=False)
        await open_trash(app)
        if not _round:
            await app.click("Restore")
            await app.sees("The trash is empty")
            await app.click("Close")
    await app.click("Empty the trash…")
    assert "Erased: 1 thing in the trash" in await agree(app, "1 thing in the trash, 2 messages")
    assert holders(app.home, "Zanzibar") == []


async def test_words_are_found_shown_and_erased(app, model):
    model.script.append(edit(insert(5, "Sam", "", "桑给巴尔的地图")))
    await app.say("A map.")
    ACTIONS["erase-words"].start(app.navigator)
    box = await until(lambda: app.dialog and app.named("Words", QLineEdit))
    await app.click("Find")
    await app.sees("Give from 2 to 500 characters")
    box.setText("桑给巴尔")
    await app.click("Find")
    await app.sees("This erases: 1 message, 1 memory.")
    rows = app.dialog.losses.rows
    assert [row.text for row in rows][:2] == ["Memory", "Sam · 桑给巴尔的地图"]
    app.dialog.losses.switched.emit(rows[-1].id)
    await app.sees("This erases: 1 memory.")
    assert [row.on for row in app.dialog.losses.rows if not row.is_heading] == [True, False]
    await app.press("Return")
    await until(lambda: not app.dialog)
    assert not app.window.overhaul
    ACTIONS["erase-words"].start(app.navigator)
    (await until(lambda: app.dialog and app.named("Words", QLineEdit))).setText("桑给巴尔")
    await app.click("Find")
    await agree(app, "1 message, 1 memory")
    await until(lambda: app.texts[-1:] == ["A map."])
    assert holders(app.home, "桑给巴尔") == []
