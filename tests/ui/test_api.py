"""The local API and the browser, from the window."""

import socket

import pytest
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QLineEdit

from nagori.companion.api_options import PORT
from nagori.server.service import service_of
from nagori.ui.actions import ACTIONS
from tests.support.api import Api, free_port, openai_client, user
from tests.support.driver import until
from tests.support.scripted import Reply


@pytest.mark.slow
async def test_it_is_switched_on_used_and_revoked_in_the_window(app, model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        app.companion.preferences.set(PORT, port := taken.getsockname()[1])
        ACTIONS["api"].start(app.navigator)
        await app.click("Local API")
        await app.sees(f"Another program is using port {port}")
    await app.click("Try again")
    await app.sees(f"Listening at http://127.0.0.1:{port}/v1")
    await app.click("New token…")
    app.named("Name", QLineEdit).setText("Notes")
    await app.click("Make it")
    await app.click("Copy: API key")
    secret = QGuiApplication.clipboard().text()
    await app.click("Done")
    await app.sees("chat · Never used")
    await app.click("Close")

    await app.restart()
    address = await until(lambda: service_of(app.companion).address)
    async with openai_client(address, secret) as client:
        model.script = [held := Reply("From afar, hello.", hold_after=9)]
        stream = await client.chat.completions.create(
            model="Hotaru", messages=[user("Knock knock")], stream=True
        )
        await app.navigator.open_chat("hotaru", stream.response.headers["x-nagori-chat"])
        await until(lambda: app.texts == ["Knock knock", "From afar"])
        held.release.set()
        assert "".join([it.choices[0].delta.content or "" async for it in stream]) == held.text

    ACTIONS["security"].start(app.navigator)
    await app.click("Switch off: Local API")
    await until(lambda: not service_of(app.companion).address)
    await app.click("Revoke: The token “Notes”")
    await app.click("Revoke")
    await until(lambda: not app.companion.tokens.all)


async def test_a_page_is_attached_by_the_composer_and_removed(app, model, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))
    app.companion.preferences.set(PORT, free_port())
    assert not app.named("Attach a page from the browser")
    async with Api(app.companion) as api:
        page = {
            "visit": "1",
            "url": "https://sea.example/",
            "title": "Tides",
            "text": "High at noon.",
        }
        await api.call("POST", "/browser/pages", 204, page)
        await app.click("Attach a page from the browser")
        await app.menu("Tides · sea.example")
        await app.say("When?")
        assert "High at noon." in model.prompt() and app.named("Tides")

        ACTIONS["browser"].start(app.navigator)
        await app.click("Install the script")
        assert "// ==UserScript==" in (await api.http.get((await until(lambda: opened))[0])).text
    await app.click("Remove")
    await app.click("Close")
    assert not app.named("Attach a page from the browser") and not app.named("Tides")
    app.box.setFocus()
    await app.say("And now?")
    assert "High at noon." not in model.prompt()
