"""A clock to turn, and shorthand for teaching a memory and reading it."""

import asyncio
import json
from datetime import datetime, timedelta

import pytest
from msgspec.structs import replace

from nagori.domain import chat as chat_module
from nagori.domain.memory_presets import PromptEntry


class Clock:
    def __init__(self):
        self.moment = datetime(2025, 1, 6, 9)

    def now(self):
        self.moment += timedelta(milliseconds=10)
        return self.moment

    def pass_days(self, days):
        self.moment += timedelta(days)

    @property
    def today(self):
        return self.moment.date()


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(chat_module, "datetime", turned := Clock())
    return turned


def edit(*calls, prose="Noted."):
    return "\n".join([prose, "<tableEdit>", *calls, "</tableEdit>"])


def insert(table, *cells):
    return f"insertRow({table}, {json.dumps(dict(enumerate(cells)), ensure_ascii=False)})"


def events(*told):
    return edit(*(insert(4, "Sam", each) for each in told))


async def memory_of(house, chat):
    return await house.companion.memories.of(chat.info.scope)


async def rows(house, chat, number, column=None):
    sheets = (await memory_of(house, chat)).sheets
    found = next(sheet.rows for sheet in sheets if sheet.table.number == number)
    return list(found) if column is None else [row[column] for row in found]


async def set_preset(house, preset_id, *prompts, **fields):
    presets = house.companion.memory_presets
    entries = tuple(PromptEntry(role=role, content=text) for role, text in prompts)
    preset = replace(presets[preset_id], **{"enabled": True} | fields)
    await presets.save(replace(preset, prompts=entries or preset.prompts))


async def tended(house):
    """Wait for what a reply has set going."""
    while tasks := [it for it in house.companion.jobs._tasks if "_guarded" in repr(it.get_coro())]:
        await asyncio.wait(tasks)
