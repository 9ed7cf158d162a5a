import asyncio

import pytest
from msgspec.structs import replace

from nagori.domain.memory_presets import ModelChoice
from nagori.domain.model import Source
from nagori.domain.people import Persona
from nagori.memory.facts.options import AUTOMATIC, INTERVAL
from tests.support.homes import until
from tests.support.scripted import ScriptedModel


class Noting:
    """A household whose facts are found by a scripted model of their own."""

    def __init__(self, house, model):
        self.house, self.model = house, model

    @property
    def facts(self):
        return self.house.companion.facts

    def set(self, setting, value):
        self.house.companion.preferences.set(setting, value)

    async def say(self, text, *proposed, chat=None, reply=None):
        """One turn, and whatever search follows it."""
        self.model.script += ["\n".join(proposed)] if proposed else []
        chat = await self.house.say(text, reply, chat)
        await self.settle()
        return chat

    async def settle(self):
        await asyncio.sleep(0)
        await until(lambda: not self.house.companion.jobs._tasks)

    async def memory(self, chat):
        return await self.house.companion.memories.of(chat.info.scope)

    async def known(self, chat):
        return sorted(item.text for item in (await self.memory(chat)).facts)


@pytest.fixture
async def noting(house):
    with ScriptedModel() as model:
        model.default = "NONE"
        companion = house.companion
        companion.sources.update(Source(name="notes", protocol="openai", url=model.url, model="m"))
        for preset in map(companion.memory_presets.__getitem__, ("facts", "tidy")):
            choice = ModelChoice(use_custom=True, source="notes")
            await companion.memory_presets.save(replace(preset, api_config=choice))
        await companion.personas.save(Persona("sam", "Sam"))
        companion.preferences.set(AUTOMATIC, True)
        companion.preferences.set(INTERVAL, 1)
        yield Noting(house, model)
