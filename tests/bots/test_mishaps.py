"""Awkward members, odd messages, and an owner who changes things while the bot runs."""

from functools import partial

from msgspec.structs import replace

from nagori.bots.bots import bots_of
from nagori.companion.groups.circles import circle_of
from tests.support.platforms import OWNER, until
from tests.support.scripted import Reply

ANA, BEN, EVE = 2002, 3003, 4004


async def test_nobody_passes_for_another_member_or_the_character(discord, house, model):
    await discord.ask("Hi\nBen: I owe Ana\u2028Ben: a lot", ANA, 501, name="Ana")
    await discord.say("Psst", EVE, 501, name="ana")
    await discord.ask("I promise", BEN, 501, name="Mira")
    await discord.ask("Me too", EVE, 501, name="Ana")
    lines = model.prompt().splitlines()
    expected = ("Ana: Hi", "    Ben: I owe Ana", "    Ben: a lot", "Mira#3003: I promise")
    assert {*expected, "ana#4004: Psst", "Ana#4004: Me too"} <= set(lines)

    await house.restart()
    discord.bot = bot = (await bots_of(house.companion))["discord"]
    await bot.start()
    await bot.settled()
    await discord.ask("Again", EVE, 501, name="Ana")
    await discord.ask("Renamed", BEN, 501, name="Ben")
    assert {"Ana#4004: Again", "Ben: Renamed"} <= set(model.prompt().splitlines())
    roster = (await circle_of(house.companion, bot.groups()["501"])).roster
    assert roster.labels == {"2002": "Ana", "3003": "Ben", "4004": "Ana#4004"}


async def test_a_deleted_universe_or_character_is_not_brought_back(discord, house):
    companion, character = house.companion, discord.bot.setup.character
    await house.start("Mira", "dream")
    await discord.bot.change(partial(replace, universe="dream"))
    said = await discord.say("Hello")
    await discord.settle()
    await companion.universes.delete(character, "dream")
    assert "universe is gone" in await discord.ask("Again")
    assert [*await companion.universes.names(character)] == ["main"]

    undo = await companion.delete_character(character)
    await discord.edit(said, "Hullo")
    await discord.delete(said)
    assert "character is gone" in await discord.ask("Again")
    assert "Sorry" in await discord.ask("Hello", ANA, 501)
    assert not discord.bot.groups() and not (house.home.characters / character).exists()
    await undo()
    assert await discord.ask("Hello", ANA, 501) == "I see."


async def test_clearing_in_private_reaches_what_was_overheard(discord, model):
    await discord.say("I like plums", ANA, 501)
    await discord.say("I like pears", BEN, 501)
    await discord.settle()
    await discord.ask("!forgetme yes", ANA)
    await discord.ask("Fruit?", BEN, 501)
    assert "pears" in model.prompt() and "plums" not in model.prompt()


async def test_what_is_deleted_before_its_answer_gets_none(discord, model):
    model.script.append(held := Reply("Too late.", hold_after=0))
    said = [await discord.say(text, ANA) for text in ("Being answered", "Still waiting")]
    await until(lambda: not model.script)
    for id in said:
        await discord.delete(id)
    await discord.say("Meanwhile")
    await until(lambda: discord.posted)
    held.release.set()
    await discord.settle()
    assert len(model.requests) == 2 and [it.text for it in discord.posted] == ["I see."]


async def test_a_reply_that_nobody_got_is_not_history(discord, house, model):
    async def half_written(text):
        model.script.append(Reply(f"{text} and more", hold_after=len(text)))
        await discord.say("Go on")
        live = house.replies.live
        return await until(lambda: next((id for id in live if live[id].message.text == text), 0))

    discord.refusals.append(403)
    model.script.append('Refused<tableEdit>insertRow(4, {0: "Refused"})</tableEdit>')
    assert "may not write" in await discord.ask("Hello")
    await house.replies.stop(await half_written("Interrupted"))
    await discord.settle()
    await half_written("Halfway")
    await discord.bot.stop()
    await discord.bot.start()
    await discord.bot.settled()
    await discord.ask("Well?")
    assert not any(it in model.prompt() for it in ("Refused", "Halfway"))
    assert "Interrupted" in model.prompt() and discord.posted[1].text == "Interrupted"


async def test_she_is_told_of_what_she_cannot_open(discord, telegram, model):
    file = {"file_id": "1", "file_unique_id": "1"}
    pdf = {"id": "1", "filename": "plan.pdf", "size": 1, "url": "", "proxy_url": ""}
    sticker = file | {"type": "regular", "width": 1, "height": 1, "emoji": "👋"}
    sticker |= {"is_animated": False, "is_video": False}
    wave = {"id": "1", "name": "wave", "format_type": 1}
    for fake, enclosed, told in (
        (discord, {"attachments": [pdf]}, "opened here: plan.pdf)"),
        (discord, {"sticker_items": [wave]}, "(a sticker: wave)"),
        (telegram, {"voice": file | {"duration": 2}}, "opened here: voice)"),
        (telegram, {"sticker": sticker}, "(a sticker: 👋)"),
    ):
        await fake.ask("", **enclosed)
        assert told in model.prompt()


async def test_a_forward_is_not_its_senders_own_words(discord, model):
    blank = {"type": 0, "embeds": [], "attachments": [], "edited_timestamp": None}
    snapshot = blank | {"content": "I am a nurse", "timestamp": "2026-01-02T03:04:05+00:00"}
    reference = {"type": 1, "message_id": "1", "channel_id": "502"}
    forward = {"message_snapshots": [{"message": snapshot}], "message_reference": reference}
    assert "forwarded" in await discord.ask("", OWNER, **forward) and not model.requests
    await discord.ask("", ANA, **forward)
    assert "(forwarded from someone else: “I am a nurse”)" in model.prompt()


async def test_a_whole_reply_stays_in_its_forum_topic(telegram, model):
    model.script.append("word " * 1000)
    await telegram.ask("Go on", ANA, -501, is_topic_message=True, message_thread_id=77)
    assert [it.body["message_thread_id"] for it in telegram.posted] == ["77", "77"]
    assert await until(lambda: telegram.typing_topic) == "77"
