import pytest

from tests.support.agent import Agent
from tests.support.homes import house, model
from tests.support.web import site

__all__ = ["house", "model", "site"]


@pytest.fixture
async def agent(house, site, tmp_path):
    """A chat in work mode, whose owner has agreed to the web."""
    agent = Agent(house, tmp_path)
    agent.chat = await house.start()
    house.companion.sources.choose(house.source(context=32_000))
    await house.companion.modes.choose(agent.chat, "work")
    site.open_to(house.companion)
    return agent
