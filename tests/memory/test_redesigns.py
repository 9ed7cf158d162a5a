"""Any change to the tables' design can be undone, whatever was changed after it."""

from msgspec.structs import replace

from nagori.domain.memory import Table
from nagori.memory.table_design import with_table, without_table
from tests.support.minding import memory_of

QUESTS = Table(key="quests", number=0, name="Quests", columns={"quest": "Quest"})


async def redesign(house, chat, steps):
    memory = await memory_of(house, chat)
    return await house.companion.memories.change(chat.info.scope, *steps(memory))


def revised(key, **fields):
    return lambda memory: with_table(memory, replace(memory.table(key), **fields))


async def test_an_older_change_is_undone_and_the_later_ones_stay(house):
    chat = await house.start()
    stock = (await memory_of(house, chat)).table("permanent")
    unname = await redesign(house, chat, revised("permanent", name="Keepsakes"))
    await redesign(house, chat, revised("permanent", columns=stock.columns | {"a": "A"}))
    columns = {"a": "A", "event": "Deed", "b": "B"}
    await redesign(house, chat, revised("permanent", columns=columns))
    await redesign(house, chat, lambda memory: with_table(memory, QUESTS))
    await unname()
    await house.restart()
    memory = await memory_of(house, chat)
    assert memory.table("permanent") == replace(stock, columns=columns)
    assert memory.table("quests").number == 10
    await house.companion.memories.undo(chat.info.scope, memory.changes[0])
    assert list((await memory_of(house, chat)).table("permanent").columns) == ["event", "b"]


async def test_a_table_that_comes_back_shares_its_number_with_no_other(house):
    chat = await house.start()
    undo = await redesign(house, chat, lambda memory: without_table(memory, "days"))
    await redesign(house, chat, lambda memory: with_table(memory, QUESTS))
    await undo()
    tables = (await memory_of(house, chat)).tables
    assert [(it.number, it.key) for it in tables[-2:]] == [(9, "days"), (10, "quests")]


async def test_the_example_calls_name_only_tables_that_there_are(house):
    chat = await house.start()
    assert 'insertRow(4, {0: "who", 1: "event"})' in await house.prompt_for("Hi.", chat=chat)
    await redesign(house, chat, revised("events", number=14))
    assert "insertRow(14, " in await house.prompt_for("Hi.", chat=chat)
    await redesign(house, chat, lambda memory: without_table(memory, "events"))
    await redesign(house, chat, revised("relations", enabled=False))
    calls = 'insertRow(0, {0: "date", 1: "time"})\nupdateRow(0, 0, {3: "who is here"})'
    assert calls in await house.prompt_for("Hi.", chat=chat)
