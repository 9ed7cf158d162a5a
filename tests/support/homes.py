"""A companion over a scratch home, talking to a scripted model."""

import asyncio
import json
import shutil
from datetime import UTC, datetime

import pytest

from nagori.companion.companion import Companion
from nagori.companion.events import Notice
from nagori.domain.chat import Message
from nagori.domain.model import Source
from nagori.domain.people import Card
from nagori.features.facts import GETTING_ACQUAINTED
from nagori.memory.facts.options import AUTOMATIC
from nagori.store.home import Home
from tests.support.scripted import Reply, ScriptedModel

NOON = datetime(2024, 3, 9, 12, tzinfo=UTC)


def message(id, parent=None, text=None, role="user", **fields):
    text = f"text of {id}" if text is None else text
    return Message(id=id, parent=parent, role=role, speaker="Sam", at=NOON, text=text, **fields)


def texts(chat):
    return [each.text for each in chat.transcript().read(range(len(chat)))]


def contents(root):
    """Every name under a folder, with its bytes; for a folder, None."""
    found = sorted(root.rglob("*"))
    return {
        it.relative_to(root).as_posix(): it.read_bytes() if it.is_file() else None for it in found
    }


def tavern_log(path, *lines, date="2023-05-08T13:56:00+09:00", character="Mira"):
    """Write a SillyTavern log in which Sam and the character take turns."""
    records = [{"user_name": "Sam", "character_name": character}]
    for number, line in enumerate(lines):
        name = character if number % 2 else "Sam"
        records.append({"name": name, "is_user": name == "Sam", "mes": line, "send_date": date})
    path.write_text("".join(json.dumps(each) + "\n" for each in records), "utf-8")
    return path


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.002)


class Household:
    def __init__(self, root, model):
        self.home, self.model, self.features, self.faults = Home(root), model, [], []

    async def open(self):
        self.companion = it = Companion(self.home, self.features)
        self.chats, self.replies = it.chats, it.replies
        it.events.on(Notice, lambda notice: self.faults.append(notice.text))
        await it.open()

    async def restart(self, *features, cache=True):
        await self.companion.close(5)
        if not cache:
            shutil.rmtree(self.home.cache, ignore_errors=True)
        self.features = features
        await self.open()

    def source(self, name="main", model="scripted", **fields):
        return Source(name=name, protocol="openai", url=self.model.url, model=model, **fields)

    async def start(self, name="Mira", universe="main"):
        characters = self.companion.characters
        character = characters.find(name) or await characters.save(Card(name=name))
        return await self.chats.start(character, universe)

    async def say(self, text, answer=None, chat=None, **where):
        """One whole turn, by default in a new chat."""
        chat = await self.start(**where) if chat is None else chat
        self.model.script += [answer] if answer else []
        await self.chats.say(chat, text)
        await self.replies.answer(chat).result()
        return chat

    async def hold(self, chat, text, after):
        """Start a reply and wait until `after` characters of it have come."""
        scripted = Reply(text, hold_after=after)
        self.model.script.append(scripted)
        reply = self.replies.answer(chat)
        await until(lambda: len(reply.message.text) == after and not self.model.script)
        return reply, scripted.release

    async def prompt_for(self, text, **where):
        await self.say(text, **where)
        return self.model.prompt()


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
async def house(tmp_path, model):
    household = Household(tmp_path / "home", model)
    await household.open()
    household.companion.sources.choose(household.source())
    # Its requests would take the answers that are scripted for replies.
    household.companion.preferences.set(AUTOMATIC, False)
    household.companion.preferences.set(GETTING_ACQUAINTED, False)
    yield household
    await household.companion.close()
