"""Chats that fill a small context, and a model that refuses what does not fit."""

import pytest

from nagori.companion.options import MEMORY_SOURCE
from nagori.domain.model import Source
from nagori.features.context import SUMMARISING
from nagori.prompt.layout import finish_prompt
from nagori.prompt.tokens import estimate_tokens
from tests.support import scripted
from tests.support.homes import until
from tests.support.scripted import Failure, ScriptedModel, text_of

FILLER = "The river ran on past the mill and the fields, as it had all that year. "


@pytest.fixture
def in_one_piece(monkeypatch):
    """Long replies in small pieces would take most of a test's time."""
    monkeypatch.setattr(scripted, "PIECE_LENGTH", 100_000)


class StrictModel(ScriptedModel):
    """Counts a token for every four bytes, as tokenisers do for English, and the reply's room."""

    def __init__(self, context):
        super().__init__()
        self.context, self.refused, self.largest = context, 0, 0

    def answer_for(self, body, headers):
        prompt = sum(len(text_of(it).encode()) // 4 + 4 for it in body["messages"])
        tokens = prompt + (body.get("max_tokens") or body["max_completion_tokens"])
        self.largest = max(self.largest, tokens)
        if tokens > self.context:
            self.refused += 1
            return Failure(400, "context_length_exceeded")
        del self.requests[:-1], self.headers[:-1]
        return super().answer_for(body, headers)


def long_reply(number, tokens=300):
    return f"Reply {number}. " + FILLER * (tokens // estimate_tokens(FILLER))


def write_with(house, writer):
    """Give memory's work to `writer`, which numbers its summaries."""
    source = Source(name="writer", protocol="openai", url=writer.url, model="scripted")
    house.companion.sources.update(source)
    house.companion.preferences.set(MEMORY_SOURCE, "writer")
    house.companion.preferences.set(SUMMARISING, True)
    writer.asked = []

    def answer(prompt):
        if "Summary so far" not in prompt:
            return "NONE"
        writer.asked.append(prompt)
        return f"They talked of rivers, part {len(writer.asked)}."

    writer.default = answer


async def talk(house, turns, chat=None, tokens=300):
    chat = await house.start() if chat is None else chat
    for _turn in range(turns):
        number = len(chat) // 2 + 1
        await house.say(f"Question {number}.", long_reply(number, tokens), chat)
        await until(lambda: not house.companion.summaries.writing)
    return chat


async def preview_of(house, chat):
    """The prompt that the context meter measures."""
    return finish_prompt((await house.companion.cleanup.inventory(chat)).plan, (), compact=False)


def sent(house, index=-1):
    """The user's and the character's messages in a request, by their first words."""
    messages = house.model.requests[index]["messages"]
    return [text_of(it).partition(".")[0] for it in messages if it["role"] != "system"]
