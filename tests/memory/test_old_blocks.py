"""Old replies keep their memory blocks in the prompt, unless those were taken back."""

import pytest

from nagori.domain.memory import Trash
from nagori.memory.options import MEMORY, TABLES
from tests.support.minding import edit, events, insert, memory_of

GIN = insert(7, "today", "drinks gin")


async def undo(companion, chat, memory):
    await companion.memories.undo(chat.info.scope, memory.changes[0])


async def delete(companion, chat, memory):
    await companion.memories.change(chat.info.scope, Trash(memory.rows("about")[0].id))


async def forget_row(companion, chat, memory):
    await companion.facts.forget(chat.info.scope, memory.rows("about"))


async def forget_message(companion, chat, memory):
    await companion.facts.forget_message(chat, chat[0])


@pytest.mark.parametrize("take_back", [undo, delete, forget_row, forget_message])
async def test_a_reply_is_sent_without_what_was_taken_back(house, take_back):
    chat = await house.say("Hello.", edit(GIN, prose="Cheers!"))
    await house.say("Well.", edit('updateRow(7, 0, {1: "drinks gin daily"})'), chat)
    await house.say("I ate figs.", events("ate figs"), chat)
    await take_back(house.companion, chat, await memory_of(house, chat))
    prompt = await house.prompt_for("So.", chat=chat)
    assert "Cheers!" in prompt and "drinks gin" not in prompt
    assert events("ate figs") in prompt


async def test_a_row_that_the_model_deleted_keeps_its_block(house):
    chat = await house.say("Hello.", edit(GIN))
    await house.say("I stopped.", edit("deleteRow(7, 0)"), chat)
    assert GIN in await house.prompt_for("So.", chat=chat)


@pytest.mark.parametrize("switch", [MEMORY, TABLES], ids=["memory", "tables"])
async def test_no_block_is_sent_while_its_switch_is_off(house, switch):
    chat = await house.say("Hello.", edit(GIN, prose="Cheers!"))
    house.companion.preferences.set(switch, False)
    prompt = await house.prompt_for("So.", chat=chat)
    assert "Cheers!" in prompt and "tableEdit" not in prompt
    house.companion.preferences.set(switch, True)
    assert GIN in await house.prompt_for("So.", chat=chat)
