"""A secret is kept out of memory even when its label stands in another cell or message."""

import pytest

from nagori.domain.memory import Table
from nagori.memory.discretion import masked_cells
from nagori.memory.table_design import with_table
from nagori.recall.masking import MASK
from tests.support.homes import tavern_log
from tests.support.minding import edit, insert, memory_of, rows


@pytest.mark.parametrize(
    ("row", "secret"),
    [
        ("Sam|hunter2!x|wifi password|needed", "hunter2!x"),
        ("2025-01-06|PIN|4821", "4821"),
        ("10:30|银行卡密码|882913", "882913"),
        ("passport number|X12345678", "X12345678"),
        ("Sam|forgot his password|2025-01-06|Library|10:30", None),
        ("Mira|a silver pin|1200", None),
        ("Sphinx|the password|a riddle", None),
    ],
)
def test_a_cell_can_label_another(row, secret):
    masked = masked_cells(dict(zip("abcde", row.split("|"), strict=False)), {})
    assert "|".join(masked.values()) == (row.replace(secret, MASK) if secret else row)


async def test_a_column_or_a_cell_that_was_there_labels_what_a_reply_writes(house):
    chat = await house.say("Hello.", edit(insert(5, "Sam", "", "wifi password")))
    logins = Table(key="logins", number=0, name="Logins", columns={"a": "Site", "b": "Password"})
    steps = with_table(await memory_of(house, chat), logins)
    await house.companion.memories.change(chat.info.scope, *steps)
    calls = 'updateRow(5, 0, {1: "hunter2!x"})', insert(10, "Mail", "swordfish")
    await house.say("Go on.", edit(*calls), chat)
    assert await rows(house, chat, 5, 1) == await rows(house, chat, 10, 1) == [MASK]


async def test_an_echo_reaches_no_ledger_summary_or_quote(house):
    reply = edit(insert(4, "Sam", "told me hunter2x9"), prose="Got hunter2x9 for the router.")
    chat = await house.say("my password is hunter2x9 ok", reply)
    await house.say("Say it again.", "Still Hunter2x9.", chat)
    await house.chats.delete_message(chat, chat[0].id)
    await house.chats.edit(chat, chat[0].id, reply.replace("told", "gave"))
    await house.restart(cache=False)
    assert await rows(house, chat, 4, 1) == [f"gave me {MASK}"]
    house.model.script.append("Router\nSam shared hunter2x9 with me today.")
    await house.companion.tending.end_today(chat.info.scope)
    [summary] = (await memory_of(house, chat)).days.values()
    assert summary.text == f"Sam shared {MASK} with me today."
    for prompt in (house.model.prompt(), await house.prompt_for("What about the router?")):
        assert f"Got {MASK} for the router." in prompt and "hunter2x9" not in prompt.lower()


@pytest.mark.parametrize(
    ("question", "is_secret"),
    [("What is the wifi password?", True), ("你的密码是什么？", True), ("Which droid?", False)],
)
async def test_an_answer_is_labelled_by_its_question(house, question, is_secret):
    chat = await house.say("Hello.", question)
    await house.say("r2d2c3po", chat=chat)
    await house.companion.tending.end_today(chat.info.scope)
    assert ("r2d2c3po" not in house.model.prompt()) == is_secret


async def test_an_imported_echo_is_masked_too(house, tmp_path):
    character = (await house.start()).character
    said = "My PIN is 4821.", "4821 opens the boathouse, then."
    await house.companion.transfer.import_file(tavern_log(tmp_path / "a.jsonl", *said), character)
    assert f"{MASK} opens the boathouse" in await house.prompt_for("What opens the boathouse?")
