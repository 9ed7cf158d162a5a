import pytest

from nagori.memory import places
from tests.support.minding import memory_of


class Muser:
    """Has the scripted model answer one kind of musing, and reads what is kept."""

    def __init__(self, house):
        self.house = house

    @property
    def musing(self):
        return self.house.companion.musing

    async def echo(self, chat, *phrases):
        self.house.model.script.append("\n".join(phrases))
        return await self.musing.echoes.refresh(chat)

    async def write(self, chat, entry):
        self.house.model.script.append(entry)
        return await self.musing.journal.write(chat)

    async def dream(self, chat, *answers):
        self.house.model.script += answers
        return await self.musing.biography.dream(chat.info.scope)

    async def items(self, chat, place):
        return (await memory_of(self.house, chat)).under(place)

    async def texts(self, chat, place):
        return [item.text for item in await self.items(chat, place)]

    async def echoes(self, chat):
        return await self.texts(chat, places.ECHOES)

    async def journal(self, chat):
        return await self.texts(chat, places.JOURNAL)

    async def biography(self, chat):
        return await self.texts(chat, places.BIOGRAPHY)

    async def change(self, chat, *steps):
        return await self.house.companion.memories.change(chat.info.scope, *steps)

    async def move(self, chat):
        universe = await self.house.companion.universes.create(chat.character, "Elsewhere")
        return await self.house.companion.crossings.move(chat, universe)


@pytest.fixture
def muser(house):
    return Muser(house)
