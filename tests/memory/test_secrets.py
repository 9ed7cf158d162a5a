"""A secret is kept out of memory even when its label stands in another cell or message."""

import pytest

from nagori.domain.chat import Message, now
from nagori.domain.memory import Table
from nagori.memory.discretion import Overhearing, masked_cells
from nagori.memory.table_design import with_table
from nagori.recall.entries import said_in
from nagori.recall.masking import MASK, mask_secrets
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


@pytest.mark.parametrize(
    ("lines", "secret", "is_masked"),
    [
        ("my steam password is|hang on|plum7781x", "plum7781x", True),
        ("my steam password is...|Yes?|ok found it: plum7781x", "plum7781x", True),
        ("my netflix password|its|Tr0ub4dor77", "Tr0ub4dor77", True),
        ("What is your PIN?|one sec|4821", "4821", True),
        ("wifi密码是|等一下|是lanhua88", "lanhua88", True),
        ("비밀번호가 뭐야?|잠깐만|qwer8812야", "qwer8812", True),
        ("my password is mango4455|oops typo its mango4456", "mango4456", True),
        ("my password is mango4455|Noted.|*mango4456", "mango4456", True),
        ("my password is mango4455|no wait, it's kiwi9920z", "kiwi9920z", True),
        ("my password is swordfsh|sorry, swordfish", "swordfish", True),
        ("密码是lanhua88|打错了，是meihua99", "meihua99", True),
        ("What is your PIN?|4821|What year did you move?|2019", "2019", False),
        ("I forgot my password|on my pixel9a", "pixel9a", False),
        ("my password is mango4455|sorry, it's 2019", "2019", False),
        ("my password is mango4455|I bought a pixel9a", "pixel9a", False),
        ("my password is|a|b|c|d|r2d2c3po", "r2d2c3po", False),
        ("비밀번호 2019년에 바꿨어", "2019", False),
    ],
)
def test_a_secret_may_come_late_or_be_corrected(lines, secret, is_masked):
    overhearing = Overhearing()
    for text in lines.split("|"):
        message = overhearing.marked(Message(id="1", role="user", speaker="", at=now(), text=text))
        overhearing.hear(message)
    assert said_in(message) == (text.replace(secret, MASK) if is_masked else text)


def test_a_correction_in_the_same_message_is_masked():
    said = "my password is {}, oops i mean {}."
    assert mask_secrets(said.format("mango4455", "kiwi9920z")) == said.format(MASK, MASK)
