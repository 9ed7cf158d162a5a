"""A message that is written while its chat is replying, or is not open yet."""

import asyncio

import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from nagori.companion.desk import Desk
from tests.support.driver import until
from tests.support.scripted import Failure, Reply


async def interrupt(app, model, *more):
    model.script = [held := Reply("Once upon a time.", hold_after=8), *more]
    await app.send("Tell a story.")
    await app.sees("Once upo")
    await app.send("With a fox.")
    await app.sees("Goes after this reply")
    return held


async def test_messages_wait_and_go_together_even_from_a_chat_that_was_left(app, model):
    held, chat = await interrupt(app, model, "A red one."), app.navigator.chat
    await app.send("And a crow.")
    await app.type("Unsent")
    await app.press("Ctrl+N")
    assert "Goes after this reply" not in app.seen()
    held.release.set()
    await until(lambda: len(chat) == 5)
    said = [chat[at].text for at in range(2, 5)]
    assert said == ["Once upon a time.", "With a fox.\n\nAnd a crow.", "A red one."]
    assert app.companion.desk.draft(chat.id).unqueued().text == "Unsent"
    assert len(app.navigator.chat) == 1


@pytest.mark.parametrize("way", ["Take back", "Stop"])
async def test_a_waiting_message_returns_to_the_box(app, model, way):
    held, companion = await interrupt(app, model), app.companion
    await app.type("Please.")
    await companion.flush()
    after_a_crash = Desk(app.home, companion._scribe, companion.events)
    assert after_a_crash.draft(app.navigator.chat.id).text == "With a fox.\n\nPlease."
    await app.click(way)
    held.release.set()
    await app.replied()
    assert (app.box.text, len(app.navigator.chat)) == ("With a fox.\n\nPlease.", 3)
    assert "Goes after this reply" not in app.seen()


async def test_what_is_typed_while_a_chat_opens_goes_to_that_chat(app, monkeypatch):
    await app.say("Hello.")
    left, display, is_slow_no_more = app.navigator.chat, app.navigator.display, asyncio.Event()
    opened = display.open

    async def slowly(*place):
        await is_slow_no_more.wait()
        await opened(*place)

    monkeypatch.setattr(display, "open", slowly)
    # With no turn of the loop between them, as on a busy computer.
    QTest.keySequence(app.box, QKeySequence("Ctrl+N"))
    await app.send("I moved.")
    await app.type("And")
    is_slow_no_more.set()
    await until(lambda: app.texts[1:] == ["I moved.", "I see."])
    assert (len(left), app.companion.desk.draft(left.id).text, app.box.text) == (3, "", "And")


async def test_it_is_not_sent_after_a_reply_that_failed(app, model):
    held = Reply()
    model.script = [lambda _prompt: held.release.wait(10) and Failure(400, "No.")]
    await app.send("Tell a story.")
    await until(lambda: model.requests)
    await app.send("With a fox.")
    held.release.set()
    await until(lambda: app.box.text == "With a fox.")
    assert len(model.requests) == 1


async def test_it_comes_between_two_replies_of_a_run(app, model):
    chat = app.navigator.chat
    await chat.describe(mode="work", course=type(chat.info.course)(until_done=True))
    held = await interrupt(app, model, Reply("A red one.", hold_after=1))
    held.release.set()
    await until(lambda: len(model.requests) == 2)
    assert chat[3].text == "With a fox."
    assert "With a fox." in model.prompt()
    assert not app.companion.modes.loops.of(chat).end
