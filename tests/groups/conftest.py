import pytest

from tests.support.groups import Server
from tests.support.homes import house, model  # noqa: F401
from tests.support.minding import clock  # noqa: F401


@pytest.fixture
async def server(house, model, clock):  # noqa: F811
    made = Server(house.companion, (await house.start()).character, model)
    made.set(group_context=True, gathered=1, gathered_direct=1)
    return made
