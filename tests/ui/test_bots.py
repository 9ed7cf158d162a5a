"""The bots' panel, from an empty home to a conversation."""

import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from nagori.bots.bots import bots_of
from nagori.ui.actions import ACTIONS
from nagori.ui.diagnostics.kinds import KINDS
from tests.support.discord import FakeDiscord
from tests.support.driver import until
from tests.support.platforms import OWNER

ANA = 2002


async def test_from_a_token_to_a_strangers_chat_and_back_after_a_restart(app, model):
    async with FakeDiscord() as discord:
        own_chat = app.navigator.chat
        ACTIONS["bots"].start(app.navigator)
        await app.sees("Message Content Intent")
        discord.bot = bot = (await bots_of(app.companion))["discord"]
        await app.click("Start")
        await app.sees("Enter the bot's token first.")
        app.named("Bot token", QLineEdit).setText("a.wrong.one")
        await app.click("Start")
        await app.sees("Discord refused the token")
        app.named("Bot token", QLineEdit).setText(f" {discord.token}\n")
        await app.click("Start")
        await app.sees("Running as Mira")
        await app.click("Copy the invite link")
        assert "client_id=9000" in QApplication.clipboard().text()

        await discord.say("It's me", name="Sam")
        await app.click("This is me")
        await app.sees(f"The account {OWNER} will get")
        await app.click("This is me")
        await until(lambda: bot.setup.owner == str(OWNER))
        await discord.say("Hello?", ANA, 501, mention=True)
        await app.click("Allow this channel")
        await until(lambda: "501" in bot.setup.channels)
        model.script.append("Welcome, Ana.")
        await discord.ask("<b>Hello</b>", ANA, 501, name="Ana")
        await app.sees("Welcome, Ana.")
        await app.sees("<b>Hello</b>")

        await app.click("Settings")
        await app.click("My memory here: #general (Tea House)")
        await app.click("Cancel")
        assert not app.named("My memory here: #general (Tea House)").isChecked()
        await app.click("My memory here: #general (Tea House)")
        await app.click("Use my memory")
        await until(lambda: bot.setup.channels["501"].my_memory)
        await app.click("Chats")
        await app.click("Read the chat")
        assert "Welcome, Ana." in app.seen(app.dialog)
        await app.click("Close")
        await app.click("Settings")
        (box := app.named("Your id", QLineEdit)).setText("sam")
        QTest.keyClick(box, Qt.Key.Key_Return)
        await app.sees("Your id is a number")
        assert app.dialog and box.text() == "sam"
        box.setText("77")
        await app.click("Close")
        await until(lambda: bot.setup.owner == "77")

        [theirs] = app.navigator.shelf.summaries.keys() - {own_chat.id}
        await app.navigator.open_chat(own_chat.character, theirs)
        await app.sees("Welcome, Ana.")
        assert app.navigator.chat is own_chat

        await app.restart()
        discord.bot = bot = (await bots_of(app.companion))["discord"]
        await until(lambda: bot.state == "running")
        assert app.navigator.chat.id == own_chat.id and "Tea House" not in app.seen()
        [kind] = [it for it in KINDS if it.title == "Bots"]
        grants = await kind.find(app.navigator)
        assert [it.verb for it in grants] == ["Stop", "Revoke", "Forget"]
        for grant in grants:
            await grant.revoke()
        assert bot.state == "stopped" and await kind.find(app.navigator) == []


@pytest.mark.slow
def test_the_window_and_the_commands_load_nothing_of_the_bots():
    code = "import sys, nagori.ui.window, nagori.cli.arguments; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"nagori.bots", "discord", "telegram", "aiohttp"} & set(loaded.stdout.split())
