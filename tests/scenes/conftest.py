import pytest

from nagori.features.facts import GETTING_ACQUAINTED
from nagori.memory.facts.options import AUTOMATIC
from tests.support.homes import house, model  # noqa: F401
from tests.support.scenes import Troupe


@pytest.fixture
async def troupe(house):  # noqa: F811
    house.companion.preferences.set(AUTOMATIC, False)
    house.companion.preferences.set(GETTING_ACQUAINTED, False)
    return await Troupe(house).begin()
