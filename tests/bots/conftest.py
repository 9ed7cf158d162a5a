import pytest

from nagori.domain.bots import Channel
from nagori.domain.people import Card
from tests.support.discord import FakeDiscord
from tests.support.homes import house, model  # noqa: F401
from tests.support.telegram import FakeTelegram

FAKES = {"discord": FakeDiscord, "telegram": FakeTelegram}


async def opened(fake, house):  # noqa: F811
    """Mira's bot, open to strangers and allowed in both channels."""
    characters = house.companion.characters
    mira = characters.find("Mira") or await characters.save(Card(name="Mira"))
    channels = {str(id): Channel() for id in fake.channels}
    await fake.start_bot(house.companion, character=mira.id, strangers=True, channels=channels)
    return fake


@pytest.fixture(params=FAKES)
async def either(request, house):  # noqa: F811
    async with FAKES[request.param]() as fake:
        yield await opened(fake, house)


@pytest.fixture
async def discord(house):  # noqa: F811
    async with FakeDiscord() as fake:
        yield await opened(fake, house)


@pytest.fixture
async def telegram(house):  # noqa: F811
    async with FakeTelegram() as fake:
        yield await opened(fake, house)
