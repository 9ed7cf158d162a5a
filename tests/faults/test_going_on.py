"""What a running Nagori does about a fault that passes."""

import asyncio

import pytest

from nagori.companion.options import LANGUAGE
from nagori.domain.errors import NagoriError
from nagori.store import scribe
from nagori.store.settings import read_settings
from tests.faults.disk import Disk, Write, linux_only
from tests.support.homes import texts, until

pytestmark = linux_only


def failing(house, fault, act, name, nth=1):
    return Disk(house.home.root, fault, Write(act, name, nth)).mounted()


async def test_a_setting_is_saved_by_itself_once_there_is_room(house, monkeypatch):
    monkeypatch.setattr(scribe, "RETRY_SECONDS", 0.01)
    monkeypatch.setattr(scribe, "GATHER_SECONDS", 0.01)
    with failing(house, "full", "open", "/.*.tmp") as disk:
        house.companion.preferences.set(LANGUAGE, "ja")
        await until(lambda: len(disk.writes) > 3)
    await until(lambda: read_settings(house.home).get(LANGUAGE) == "ja")
    assert len(house.faults) == 1


async def test_a_closed_companion_writes_nothing_over_its_successor(house, monkeypatch):
    monkeypatch.setattr(scribe, "RETRY_SECONDS", 0.05)
    monkeypatch.setattr(scribe, "GATHER_SECONDS", 0)
    with failing(house, "full", "open", "/.*.tmp"), pytest.raises(NagoriError, match="settings"):
        await house.companion.close()
    await asyncio.sleep(0.2)
    assert not (house.home.root / "settings.json").exists()
    await house.open()


async def test_a_message_whose_sync_failed_is_not_there_twice_when_sent_again(house):
    chat = await house.say("One.")
    log = "/characters/*/chats/*.jsonl"
    with failing(house, "full once", "sync", log), pytest.raises(NagoriError, match="space"):
        await house.chats.say(chat, "Two.")
    await house.chats.say(chat, "Two.")
    assert texts(chat) == ["One.", "I see.", "Two."]


async def test_a_record_of_the_prompt_that_cannot_be_saved_costs_no_reply(house):
    with failing(house, "full once", "mkdir", "/characters/*/sent"):
        chat = await house.say("One.")
    assert chat[-1].ending != "interrupted" and "sent" in house.faults[0]


async def test_a_reply_left_by_a_crash_waits_for_room_without_hiding_its_chat(house):
    chat = await house.say("One.")
    begun = chat.begin_reply(house.replies.outline(chat, chat.tip))
    begun.grow(text="Half a")
    begun.close()
    with failing(house, "full", "open", "/characters/*/chats/*.jsonl"):
        await house.restart()
        listed = (await house.companion.library.shelf(chat.character)).listed()
    assert [it.id for it in listed] == [chat.id] and "Free some space" in house.faults[0]
    await house.restart()
    await house.companion.library.shelf(chat.character)
    assert texts(await house.companion.library.find(chat.id))[-1] == "Half a"
