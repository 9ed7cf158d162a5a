"""The rolling summary, and a chat that never overflows."""

import os
import random

import pytest
from msgspec.structs import replace

from nagori.domain.errors import NagoriError
from nagori.prompt.tokens import estimate_tokens
from tests.support.contexts import FILLER, StrictModel, long_reply, sent, talk, write_with
from tests.support.homes import tavern_log, until
from tests.support.scripted import Failure, Reply, ScriptedModel

pytestmark = pytest.mark.usefixtures("in_one_piece")

DIALOGUE = "\n\n".join(f"Mira: Have a great day, number {n}!" for n in range(6))
PART = "They talked of rivers, part"


@pytest.fixture
def writer(house):
    with ScriptedModel() as server:
        write_with(house, server)
        yield server


async def summarised(house):
    chat = await talk(house, 4, tokens=20)
    return chat, await house.companion.cleanup.clean_all(chat)


async def test_each_block_is_summarised_as_it_leaves_at_the_cost_of_one_cache_miss(house, writer):
    await talk(house, 36)
    assert len(writer.asked) >= 2
    assert f"{PART} 1." in writer.asked[1]
    assert "Question 1." in writer.asked[0]
    assert "Question 1." not in writer.asked[1]
    misses = 0
    for at in range(1, 36):
        before, prompt = house.model.prompt(at - 1), house.model.prompt(at)
        is_missed = f"Question {at}." not in os.path.commonprefix([before, prompt])  # noqa: RUF071
        assert is_missed == (sent(house, at)[0] != sent(house, at - 1)[0])
        misses += is_missed
    assert misses == int(house.model.prompt().split(PART)[1].split(".")[0])
    everything = "".join(writer.asked) + str(sent(house))
    assert all(f"Reply {n}" in everything for n in range(1, 36))


@pytest.mark.parametrize(
    "answer", [Failure(400, "No."), "NONE", "I'm sorry, I can't help.", DIALOGUE], ids=range(4)
)
async def test_a_failing_summary_costs_no_reply_and_is_tried_once_a_block(house, writer, answer):
    asked = []
    writer.default = lambda prompt: (asked.append("Summary so far" in prompt), answer)[1]
    chat = await talk(house, 19)
    assert (len(chat), sum(asked), chat.upkeep.summaries) == (38, 1, ())
    assert "Question 1" not in sent(house)
    assert house.companion.summaries.faults[chat.id]


async def test_a_slow_summary_holds_up_no_reply(house, writer):
    writer.default = lambda prompt: Reply("Slow", hold_after=2 if "so far" in prompt else None)
    chat = await house.start()
    for number in range(19):
        await house.say("Go on.", long_reply(number), chat)
    assert house.companion.summaries.writing == {chat.id}


async def test_everything_at_once_leaves_the_last_exchange_and_can_be_undone(house, writer):
    chat, undo = await summarised(house)
    assert f"{PART} 1." in await house.prompt_for("Next.", chat=chat)
    assert sent(house) == ["Question 4", "Reply 4", "Next"]
    await house.replies.regenerate(chat, chat.id_at(3)).result()
    assert (PART in house.model.prompt(), sent(house)[0]) == (False, "Question 1")
    await house.chats.swipe(chat, chat.id_at(3), -1)
    assert PART in await house.prompt_for("Back.", chat=chat)
    await undo()
    assert PART not in await house.prompt_for("More.", chat=chat)
    assert sent(house)[0] == "Question 1"
    with pytest.raises(NagoriError, match="no old turns"):
        await house.companion.cleanup.clean_all(await house.say("Hi."))


@pytest.mark.parametrize("change", ["edit", "delete", "hide", "forget", "off_record"])
async def test_a_summary_is_withheld_once_its_messages_change(house, writer, change):
    chat, _undo = await summarised(house)
    cleanup, second = house.companion.cleanup, chat[2]
    await {
        "edit": lambda: house.chats.edit(chat, second.id, "Other words."),
        "delete": lambda: house.chats.delete_message(chat, second.id),
        "hide": lambda: house.chats.set_hidden(chat, second.id, True),
        "forget": lambda: house.companion.facts.forget_message(chat, second),
        "off_record": lambda: house.chats.set_off_record(chat, second.id, True),
    }[change]()
    assert PART not in await house.prompt_for("Next.", chat=chat)
    assert sent(house)[0] == "Question 1"
    await cleanup.rewrite_summary(chat, (await cleanup.inventory(chat)).withheld, "My own words.")
    assert "My own words." in await house.prompt_for("Next.", chat=chat)
    await cleanup.restore_all(chat)
    await cleanup.clean_all(chat)
    assert "Question 2." not in writer.asked[-1]
    assert f"{PART} 2." in await house.prompt_for("Next.", chat=chat)


async def test_an_older_summary_stands_in_for_a_withheld_one(house, writer):
    chat, _undo = await summarised(house)
    await house.companion.cleanup.clean_all(await talk(house, 3, chat, tokens=20))
    await house.chats.edit(chat, chat.id_at(8), "Changed.")
    assert f"{PART} 1." in await house.prompt_for("Next.", chat=chat)
    assert sent(house)[:3] == ["Question 4", "Reply 4", "Changed"]


async def test_secrets_reach_neither_the_writer_nor_the_summary(house, writer):
    chat = await house.say("My wifi password is Zx81-plover!", "Got it: Zx81-plover!")
    await talk(house, 2, chat, tokens=20)
    writer.default = lambda prompt: writer.asked.append(prompt) or "Sam told Mira of Zx81-plover!"
    await house.companion.cleanup.clean_all(chat)
    assert "wifi" in writer.asked[-1]
    assert "Zx81" not in writer.asked[-1] + chat.upkeep.summaries[-1].text


async def test_a_wordy_writer_with_a_small_context_stays_within_bounds(house):
    with StrictModel(2048) as writer:
        write_with(house, writer)
        sources = house.companion.sources
        sources.update(replace(sources.for_memory, context=2048))
        writer.default = FILLER * 500
        chat = await talk(house, 30)
    assert (writer.refused, len(chat.upkeep.summaries) > 1) == (0, True)
    assert max(estimate_tokens(it.text) for it in chat.upkeep.summaries) < 800


async def test_an_imported_backlog_starts_no_bulk_work(house, writer, tmp_path):
    log = tavern_log(tmp_path / "old.jsonl", *(long_reply(n, 60) for n in range(1000)))
    character = (await house.start()).character
    await house.companion.transfer.import_file(log, "Mira")
    shelf = await house.companion.library.shelf(character)
    chat = await shelf.open(max(shelf.summaries.values(), key=lambda it: it.length).id)
    assert (len(chat), writer.requests) == (1000, [])
    await talk(house, 12, chat)
    assert 1 <= len(writer.asked) <= 2
    assert "Reply 800." not in "".join(writer.asked)


@pytest.mark.timeout(3600)
@pytest.mark.parametrize(
    ("turns", "most"), [(50, 160), pytest.param(5000, 40, marks=pytest.mark.slow)]
)
async def test_a_long_chat_never_overflows_and_recalls_its_first_turn(house, writer, turns, most):
    dice = random.Random(8)
    words = ["".join(dice.choices("bdgklmnprstaeiou", k=6)) for _word in range(30_000)]

    def said(most):
        return " ".join(dice.choices(words, k=dice.randint(3, most))) + "."

    with StrictModel(8000) as model:
        house.model = model
        house.companion.sources.choose(house.source(context=8000))
        chat = await house.say("My grandmother's sailing boat was called the Kittiwake.")
        for turn in range(2, turns):
            edit = f'<tableEdit>insertRow(4, {{1: "{said(6)}"}})</tableEdit>' * (turn % 7 == 0)
            await house.say(said(1500 if turn % 1000 == 20 else most // 3), said(most) + edit, chat)
        await until(lambda: not house.companion.summaries.writing)
        prompt = await house.prompt_for("What was my grandmother's boat called?", chat=chat)
    assert (len(chat), model.refused, house.faults) == (2 * turns, 0, [])
    assert model.largest > 6000
    assert "Kittiwake" in prompt
    assert "Kittiwake" not in str(sent(house))
    assert chat[-1].recollection.lines[0].message == chat.id_at(0)
    assert PART in prompt
    assert len(writer.asked) < turns / 8


async def test_a_withheld_summary_stays_on_offer_however_many_follow(house, writer):
    chat, _undo = await summarised(house)
    cleanup = house.companion.cleanup
    await cleanup.clean_all(await talk(house, 14, chat))
    lost = (await cleanup.inventory(chat)).summary.text
    await house.chats.edit(chat, chat.id_at(0), "Question 1!")
    for _block in range(9):
        await cleanup.clean_all(await talk(house, 1, chat, tokens=20))
    inventory = await cleanup.inventory(chat)
    assert inventory.lengthened.text == f"{lost}\n{inventory.summary.text}"
    await cleanup.rewrite_summary(chat, inventory.lengthened, inventory.lengthened.text)
    assert lost in await house.prompt_for("Next.", chat=chat)
    assert not (await cleanup.inventory(chat)).lengthened
