"""One memory behind every face."""

from nagori.domain.bots import Channel
from tests.support.api import Api
from tests.support.discord import FakeDiscord
from tests.support.mcp_client import other_tool, owning

QUESTION = "What is Ana allergic to?"
CHANNEL, STRANGER = 501, 2002


def from_the_prompt(prompt):
    return "Sesame." if "sesame" in prompt else "I have no idea."


async def test_what_is_told_in_the_window_comes_back_everywhere_but_to_a_stranger(app, model):
    await app.say("My sister Ana is allergic to sesame.")
    companion, character = app.companion, app.navigator.character
    model.default = from_the_prompt

    async with owning(companion), other_tool(app.home) as tool:
        assert "My sister Ana is allergic to sesame." in await tool.recalled(QUESTION)

    async with Api(companion) as api:
        assert await api.ask(QUESTION, model=character.name) == "Sesame."

    async with FakeDiscord() as discord:
        channels = {str(CHANNEL): Channel()}
        await discord.start_bot(companion, character=character.id, channels=channels)
        assert await discord.ask(QUESTION) == "Sesame."
        assert await discord.ask(QUESTION, STRANGER, CHANNEL) == "I have no idea."
        assert "sesame" not in model.prompt().lower()
    assert len(model.requests) == 4, [it["messages"][-1] for it in model.requests]
