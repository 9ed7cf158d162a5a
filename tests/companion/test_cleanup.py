"""Hiding parts of the context, by the user and by the model."""

import random

import pytest

from nagori.domain.cleaning import Cleaning, Summary, Told, Uncleaning, Upkeep, key_of
from nagori.domain.features import Feature
from nagori.domain.model import Usage
from nagori.domain.pieces import Piece
from nagori.domain.state import AuthorsNote
from nagori.features.context import SUMMARISING
from nagori.prompt.clean_commands import commands_in
from nagori.store import chat_log
from tests.support.agent import Agent, native
from tests.support.contexts import FILLER, long_reply, preview_of, sent, talk
from tests.support.homes import message, until

pytestmark = pytest.mark.usefixtures("in_one_piece")

NOTICE = "% full."


@pytest.fixture(autouse=True)
def no_summaries(house):
    house.companion.preferences.set(SUMMARISING, False)


async def reopened(house, chat, **options):
    await house.restart(**options)
    return await (await house.companion.library.shelf(chat.character)).open(chat.id)


async def hide(house, chat, wanted):
    items = (await house.companion.cleanup.inventory(chat)).items
    keys = [item.key for item in items if wanted(item)]
    assert keys
    return await house.companion.cleanup.hide(chat, keys)


async def test_a_cleaned_message_leaves_the_prompt_is_recalled_and_comes_back(house):
    chat = await talk(house, 1, tokens=20)
    await house.say("My locker is number 4417 at the climbing gym.", "Noted.", chat)
    await talk(house, 4, chat, tokens=20)
    undo = await hide(house, chat, lambda it: "locker" in it.text)
    assert "4417" not in await house.prompt_for("Nice weather.", chat=chat)
    await house.say("Which locker is mine at the climbing gym?", chat=chat)
    assert "My locker" not in str(sent(house))
    assert "4417" in chat[-1].recollection.lines[0].text
    assert "4417" in house.model.prompt()
    await undo()
    await house.say("Which locker is mine at the climbing gym?", chat=chat)
    assert "My locker" in str(sent(house))
    assert chat[-1].recollection is None


@pytest.mark.parametrize("cache", [True, False])
async def test_cleaning_and_spending_outlast_a_restart_and_follow_a_branch(
    house, cache, monkeypatch
):
    monkeypatch.setattr(chat_log, "CHECKPOINT_BYTES", 0)
    chat = await talk(house, 3, tokens=20)
    await hide(house, chat, lambda it: "Reply 1" in it.text)
    chat = await reopened(house, await reopened(house, chat), cache=cache)
    assert chat.spent.input == 300
    branch = await house.chats.branch(chat, chat.id_at(3))
    await house.say("More.", chat=branch)
    assert sent(house) == ["Question 1", "Question 2", "Reply 2", "More"]
    assert branch.spent.input == 100
    await house.companion.cleanup.restore_all(branch)
    assert "Reply 1" not in await house.prompt_for("Hello.", chat=chat)


async def test_spending_counts_swipes_and_continuations_but_no_edit(house):
    chat = await house.say("Hello.", "One two.")
    await house.chats.edit(chat, chat.id_at(1), "Edited.")
    assert chat.spent == Usage(100, 2)
    house.model.script += ["A b c.", "D."]
    await house.replies.regenerate(chat).result()
    await house.replies.go_on(chat).result()
    await house.chats.set_hidden(chat, chat.id_at(1), True)
    assert chat.spent == Usage(300, 6)
    await chat.add(message("imported", role="assistant", usage=Usage(9, 9)))
    assert chat.spent == Usage(300, 6)


async def test_the_freed_room_is_not_filled_with_older_messages(house):
    chat = await talk(house, 22)
    before = await house.companion.cleanup.inventory(chat)
    assert before.plan.history.start > 0
    await hide(house, chat, lambda it: it.about == "assistant" and not it.is_recent)
    after = await house.companion.cleanup.inventory(chat)
    assert after.plan.history == before.plan.history
    assert after.tokens < before.tokens - 2000
    assert [it.key for it in after.items] == [it.key for it in before.items]
    await house.companion.cleanup.restore_all(chat)
    assert (await house.companion.cleanup.inventory(chat)).items == before.items


async def test_the_message_being_answered_is_sent_even_if_cleaned(house):
    chat = await talk(house, 2, tokens=20)
    await hide(house, chat, lambda it: it.kind == "messages")
    await house.replies.regenerate(chat).result()
    assert sent(house) == ["Question 2"]


async def test_files_and_process_content_are_hidden_apart_from_their_messages(house, tmp_path):
    chat, path = await house.start(), tmp_path / "notes.txt"
    path.write_text(FILLER * 40)
    await house.chats.say(
        chat, "Read it.", [await house.companion.attachments.add_text(chat.character, path)]
    )
    text = "<thinking>Hm, a mill.</thinking>Done.<memoryNote>the sluice</memoryNote>"
    await chat.add(message("r", role="assistant", text=text))
    inventory = await house.companion.cleanup.inventory(chat)
    costs = {it.sort: it.tokens for it in inventory.items}
    assert costs["file"] > 700 > 30 > costs["thinking"]
    preview = await preview_of(house, chat)
    assert inventory.tokens == preview.tokens
    await hide(house, chat, lambda it: it.kind in ("files", "process"))
    prompt = await house.prompt_for("Thanks.", chat=chat)
    assert "hidden to save room: notes.txt]\n\nRead it.\nDone.\nThanks." in prompt
    assert not any(word in prompt for word in ("river", "sluice", "Hm,"))


class Rules(Feature):
    id, title = "rules", "Rules"

    async def pieces(self, turn):
        return [
            Piece(text="Never force-push.", origin="boundaries", segment="above"),
            Piece(text="Be brief.", origin="rules", segment="above"),
        ]


async def test_every_injection_can_be_hidden_but_boundaries(house):
    await house.restart(Rules())
    await house.say("My bicycle is a green Brompton.")
    chat = await house.say("What is my bicycle?")
    await house.chats.set_note(chat, AuthorsNote(prompt="It rains."))
    injected = ("Be brief.", "It rains.", "Brompton", "#0 Scene")
    prompt = await house.prompt_for("What is my bicycle?", chat=chat)
    assert all(text in prompt for text in injected)
    await hide(house, chat, lambda it: it.kind == "injections")
    await chat.keep_up(Cleaning((key_of("injection", "boundaries"),)))
    prompt = await house.prompt_for("What is my bicycle?", chat=chat)
    assert not any(text in prompt for text in injected)
    assert "Never force-push." in prompt
    assert chat[-1].recollection is None


async def test_the_model_is_told_once_at_each_level_below_the_history(house):
    await talk(house, 36)
    told = [at for at in range(36) if NOTICE in house.model.prompt(at)]
    percents = [int(house.model.prompt(at).split(NOTICE)[0][-2:]) for at in told]
    assert [50 <= percents[0] < 70, 70 <= percents[1] < 85, percents[2] >= 85] == [True] * 3
    assert len(told) == 3
    prompt = house.model.prompt(told[0])
    assert prompt.index(NOTICE) > prompt.index(f"Question {told[0] + 1}.")
    assert "msg:2 (" in prompt


async def test_a_small_model_is_not_told_and_cannot_clean(house):
    house.companion.sources.choose(house.source(model="tiny-1b", context=2048))
    chat = await talk(house, 6, tokens=200)
    await house.say("Go.", "Fine.<contextClean>msg:1-9</contextClean>", chat)
    assert chat.upkeep == Upkeep()


async def test_the_model_hides_only_its_own_replies_and_a_swipe_takes_it_back(house):
    chat = await talk(house, 9)
    tags = "<contextClean>msg:1-4</contextClean><contextClean>purge:msg:8,999</contextClean>"
    await house.say("Tidy.", f"Done.{tags}", chat)
    assert house.replies.shown(chat[-1]) == "Done."
    cleaner, [cleaning] = chat[-1].id, chat.upkeep.cleanings
    assert abs(cleaning.left - (await house.companion.cleanup.inventory(chat)).percent) <= 1
    await house.say("Next.", chat=chat)
    kept = ["Question 1", "Question 2", "Question 3", "Reply 3", "Question 4", "Question 5"]
    assert sent(house)[:6] == kept
    assert "msg:1-4" not in house.model.prompt()
    assert chat[7].text == long_reply(4)
    await house.replies.regenerate(chat, cleaner).result()
    assert "Reply 1" in sent(house)
    assert "Reply 1" in await house.prompt_for("And?", chat=chat)
    await chat.select(cleaner)
    await house.say("Back.", chat=chat)
    assert "Reply 1" not in sent(house)
    await house.companion.cleanup.restore(chat, [key_of("message", chat.id_at(1))])
    await house.say("Again.", chat=chat)
    assert ("Reply 1" in sent(house), "Reply 2" in sent(house)) == (True, False)


async def test_the_model_is_refused_below_half_and_hears_why(house):
    chat = await talk(house, 2, tokens=20)
    await house.say("Tidy.", "Done.<contextClean>msg:2</contextClean>", chat)
    assert "has no effect" in await house.prompt_for("Next.", chat=chat)
    assert "Reply 1" in sent(house)


@pytest.fixture
async def agent(house, tmp_path):
    house.companion.sources.choose(house.source(context=16_000))
    files = {f"{name}.txt": f"{name}-marker\n" + f"{FILLER}\n" * 110 for name in ("aa", "bb", "cc")}
    return await Agent(house, tmp_path / "project").open(files)


def reads(*names):
    return [native("read_file", path=f"{name}.txt") for name in names]


async def test_between_rounds_the_model_is_told_and_hides_a_read(agent):
    clean = "<contextClean>read_file:aa.txt</contextClean>"
    last = await agent.do(*reads("aa", "bb", "cc"), clean, "All read.")
    told = agent.model.prompt(-2)
    assert NOTICE in told
    assert "aa-marker" in told
    assert "Hidden: 1 items" in last
    assert "aa-marker" not in agent.model.prompt()
    assert "bb-marker" in agent.model.prompt()
    assert agent.house.replies.shown(agent.reply).strip() == "All read."
    assert "aa-marker" in agent.reply.tool_uses[0].result


async def test_the_inventory_of_a_chat_with_tools_is_what_its_replies_get(agent):
    await talk(agent.house, 12, agent.chat, tokens=700)
    plan = (await agent.companion.cleanup.inventory(agent.chat)).plan
    await agent.do("Yes.")
    assert sent(agent.house)[0] == plan.said[0].message.text.partition(".")[0] != "Question 1"


async def test_a_message_hidden_between_rounds_is_gone_in_the_next(agent):
    await agent.do(long_reply(1, 600))
    clean = native("list_files", "<contextClean>msg:1,2</contextClean>")
    await agent.do(*reads("aa", "bb", "cc"), clean, "Done.", text="Read.")
    assert sent(agent.house, -2)[:3] == ["Go ahead", "Reply 1", "Read"]
    assert sent(agent.house)[:2] == ["Go ahead", "Read"]


async def test_the_user_hides_a_read_while_the_reply_works(agent):
    house, held = agent.house, native("list_files", "Looking.")
    held.hold_after = 8
    agent.model.script += [*reads("aa", "bb"), held, "Done."]
    reply = await house.replies.send(agent.chat, "Read.")
    await until(lambda: "Looking." in reply.message.text)
    await hide(house, agent.chat, lambda it: it.kind == "files" and "aa" in it.text)
    held.release.set()
    await reply.result()
    assert ("aa-marker" in agent.model.prompt(), "bb-marker" in agent.model.prompt()) == (
        False,
        True,
    )


@pytest.mark.parametrize(
    ("body", "numbers"),
    [
        ("msg:5", [5]),
        (" MSG： 5, 8 ", [5, 8]),
        ("<!-- purge:msg:7-5 -->", [5, 6, 7]),
        ("msg:0-1\nmsg:9-999999999", [1, 9, 10]),
        ("msg:all", []),
        ("erase:everything", []),
    ],
)
def test_commands_are_read_as_models_write_them(body, numbers):
    assert [n for command in commands_in(body) for n in command.numbers(10)] == numbers


def test_any_records_come_to_a_state_that_its_own_records_give_again():
    for seed in range(100):
        dice, upkeep, hidden = random.Random(seed), Upkeep(), set()
        for _step in range(30):
            keys, by = tuple(dice.sample("abcdef", 2)), dice.choice(["", "r1", "r2"])
            text, left = dice.choice(["", "Said."]), dice.randrange(100)
            choices = [Cleaning(keys, by, left=left), Uncleaning(keys), Told(left, by)]
            record = dice.choice([*choices, Summary(text, seal=left % 12)])
            upkeep = upkeep.after(record)
            hidden |= set(keys) if isinstance(record, Cleaning) else set()
            hidden -= set(keys) if isinstance(record, Uncleaning) else set()
        again = Upkeep()
        for record in upkeep.records:
            again = again.after(record)
        assert (again, set(upkeep.holders)) == (upkeep, hidden)
