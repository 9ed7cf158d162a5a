"""A chat in a window of its own."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nagori.ui.options import THEME
from tests.support.driver import settle, until
from tests.support.scripted import Reply


async def popped_out(app):
    """The first chat's own window, with a new chat open in the main one."""
    await app.say("My first chat")
    await app.press("Ctrl+Shift+N")
    [aside] = await until(
        lambda: [it.window for it in app.navigator.asides if it.window.isVisible()]
    )
    await app.press("Ctrl+N")
    await until(lambda: app.navigator.chat is not aside.chat)
    return aside


async def type_in(aside, text):
    aside.activateWindow()
    await until(aside.isActiveWindow)
    QTest.keyClicks(aside.page.composer.box, text)


async def test_it_replies_alongside_the_main_window_and_comes_back_after_a_restart(app, model):
    aside = await popped_out(app)
    slow = Reply("The long answer is here.", hold_after=8)
    model.script += [slow, "The quick answer."]
    await type_in(aside, "Take your time")
    QTest.keyClick(aside.page.composer.box, Qt.Key.Key_Return)
    await until(lambda: "The long" in app.seen(aside))
    app.companion.events.notify("Said once")
    assert "Said once" in app.seen(aside) and "Said once" not in app.seen()

    await app.say("And here?")
    assert app.texts[-1] == "The quick answer." and aside.chat.id in app.companion.replies.live
    slow.release.set()
    await until(lambda: "The long answer is here." in app.seen(aside))
    assert "The long" not in "".join(app.texts)

    page, chat_id, in_main = aside.page, aside.chat.id, app.navigator.chat.id
    app.companion.preferences.set(THEME, "light")
    await until(lambda: aside.page is not page and "The long" in app.seen(aside))

    await app.close()
    await app.start(in_front=False)
    [again] = app.navigator.asides
    assert (again.chat.id, app.navigator.chat.id) == (chat_id, in_main)
    again.window.close()
    assert not app.navigator.asides and not app.companion.desk.layout.asides


async def test_it_shares_its_draft_leads_to_the_main_window_and_goes_with_its_chat(app):
    aside = await popped_out(app)
    chat = aside.chat
    await type_in(aside, "Half a thought")
    assert app.box.text == ""
    aside.navigator.show_memory("facts")
    await until(lambda: app.navigator.page == "memory" and app.navigator.chat is chat)
    await app.press("Ctrl+1", "End")
    await app.type(", finished")
    assert aside.page.composer.box.text == "Half a thought, finished"

    await app.press("Ctrl+Shift+N")
    assert len(app.navigator.asides) == 1
    await app.companion.delete_chat(chat, keep_memory=False)
    await until(lambda: not app.navigator.asides)
    await settle()
