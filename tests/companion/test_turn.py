import asyncio
import errno
import os

import pytest
from msgspec.structs import replace

from nagori.companion.chats import find_text
from nagori.companion.options import MEMORY_SOURCE
from nagori.companion.presets import is_small
from nagori.companion.sent import read_sent
from nagori.domain.errors import NagoriError
from nagori.domain.model import BUILT_IN, Image, Source
from nagori.domain.people import Card
from nagori.features.context import SELF_CLEANING
from nagori.memory.options import MEMORY
from nagori.prompt.layout import finish_prompt
from tests.support.homes import texts, until
from tests.support.scripted import Failure, Reply

TOO_LONG = Failure(400, "context_length_exceeded")


@pytest.fixture
async def asked(house):
    chat = await house.start()
    await house.chats.say(chat, "Tell me.")
    return chat


async def test_a_turn_is_stored_with_its_details_and_greetings_are_swipes(house):
    card = Card(name="Ivy", first_mes="Hi {{user}}.", alternate_greetings=("Yo.", "Yo.", ""))
    await house.companion.characters.save(card)
    chat = await house.say("Hello.", Reply("Two words", "hm", finish="length"), name="Ivy")
    await house.restart(cache=False)
    chat = await house.companion.library.find(chat.id)
    assert (texts(chat), len(chat.alternatives(0))) == (["Hi User.", "Hello.", "Two words"], 2)
    reply = chat[2]
    assert (reply.reasoning, reply.ending, reply.model) == ("hm", "length", "scripted")
    assert not chat.path.with_suffix(".partial").exists()


async def test_late_text_never_lands_in_the_retry_which_uses_the_source_now_chosen(house, asked):
    _reply, release = await house.hold(asked, "Early. LATE", 6)
    await house.replies.stop(asked.id)
    assert (asked[1].text, asked[1].ending) == ("Early.", "stopped")
    house.companion.sources.choose(house.source("second", "other"))
    again = house.replies.regenerate(asked)
    release.set()
    await again.result()
    assert [each.text for each in list(asked.swipes())[1].messages] == ["Early.", "I see."]
    assert house.model.requests[-1]["model"] == asked[1].model == "other"


async def test_stop_at_any_moment_leaves_the_message_and_what_was_shown(house):
    house.model.default = whole = "A reply in several pieces."
    await house.say("Warm up.")
    for moment in range(40):
        chat = await house.start()
        await house.chats.say(chat, "Tell me.")
        reply = house.replies.answer(chat)
        for _step in range(moment):
            await asyncio.sleep(0 if moment < 10 else 0.0003)
        await asyncio.gather(house.replies.stop(chat.id), house.replies.stop(chat.id))
        shown = (await reply.result()).text
        assert texts(chat) == ["Tell me.", *filter(None, [shown])]
        assert whole.startswith(shown)
        assert not chat.path.with_suffix(".partial").exists()
    assert (house.replies.live, house.replies.failed, house.faults) == ({}, {}, [])


async def test_an_error_keeps_the_message_and_a_retry_answers_it(house, asked):
    house.model.script = [Failure(401, "Bad key.")]
    with pytest.raises(NagoriError, match="key"):
        await house.replies.answer(asked).result()
    assert (texts(asked), list(house.replies.failed)) == (["Tell me."], [asked.id])
    await house.replies.retry(asked).result()
    assert (texts(asked), house.replies.failed) == (["Tell me.", "I see."], {})


async def test_a_failed_regeneration_keeps_the_old_reply(house):
    chat = await house.say("Hello.", "Old.")
    house.model.script = [Failure(400, "No."), "New."]
    with pytest.raises(NagoriError):
        await house.replies.regenerate(chat).result()
    assert texts(chat) == ["Hello.", "Old."]
    await house.replies.retry(chat).result()
    assert (texts(chat), len(chat.alternatives(1))) == (["Hello.", "New."], 2)


async def test_a_broken_stream_keeps_what_arrived(house, asked):
    reply, _release = await house.hold(asked, "Early. LATE", 6)
    house.model.closing.set()
    with pytest.raises(NagoriError):
        await reply.result()
    assert (asked[1].text, asked[1].ending) == ("Early.", "interrupted")


async def test_half_a_surrogate_pair_does_not_cost_the_reply(house):
    chat = await house.say("Smile.", "Here \ud83d it is.")
    assert chat[1].text.endswith(" it is.")


async def test_a_reply_that_the_disk_refused_is_there_at_the_next_start(house, asked, monkeypatch):
    def full(handle):
        os.ftruncate(handle, size)
        raise OSError(errno.ENOSPC, "No space left on device")

    reply, release = await house.hold(asked, "Early. Late.", 6)
    await house.companion.flush()
    size = asked.path.stat().st_size
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        release.set()
        with pytest.raises(NagoriError, match="No space"):
            await reply.result()
    await house.restart()
    assert texts(await house.companion.library.find(asked.id)) == ["Tell me.", "Early. Late."]


async def test_a_prompt_found_too_long_is_tried_shorter_then_given_up(house, asked):
    for number in range(40):
        await house.chats.say(asked, f"Line {number}. " + "word " * 150)
    house.model.script = [TOO_LONG]
    await house.replies.answer(asked).result()
    assert len(house.model.prompt(1)) < len(house.model.prompt(0))
    assert "Line 39." in house.model.prompt(1)
    house.model.default = TOO_LONG
    with pytest.raises(NagoriError, match="too long"):
        await house.replies.regenerate(asked).result()
    assert (len(house.model.requests), asked[-1].text) == (5, "I see.")


async def test_continuing_revises_the_same_reply(house):
    chat = await house.say("Count.", "One, two,")
    house.model.script = [" three."]
    await house.replies.go_on(chat).result()
    assert "One, two," in house.model.prompt()
    assert (texts(chat), chat[1].revision) == (["Count.", "One, two, three."], 1)


async def test_two_chats_reply_at_once_but_one_chat_only_once(house, asked):
    reply, release = await house.hold(asked, "Slow reply.", 4)
    other = await house.say("Quick?", "Quick.")
    with pytest.raises(NagoriError, match="still replying"):
        await house.replies.send(asked, "Hurry.")
    release.set()
    await reply.result()
    assert (texts(asked), texts(other)) == (["Tell me.", "Slow reply."], ["Quick?", "Quick."])
    assert b"Hurry" not in asked.path.read_bytes()


async def test_closing_or_deleting_in_the_middle_of_a_reply_keeps_it(house, asked):
    await house.hold(asked, "Early. LATE", 6)
    await (await house.companion.delete_character(asked.character))()
    await house.hold(asked, "Again. LATE", 6)
    await house.restart()
    assert texts(await house.companion.library.find(asked.id)) == ["Tell me.", "Early.", "Again."]


async def test_a_message_too_long_to_send_does_not_hide_those_before_it(house):
    chat = await house.say("The kiln key is under the fern.")
    await house.chats.say(chat, "many words " * 20_000)
    with pytest.raises(NagoriError, match="newest message"):
        await house.replies.answer(chat).result()
    assert "under the fern" in await house.prompt_for("Never mind.", chat=chat)


@pytest.mark.parametrize(("protocol", "last"), [("anthropic", "Mira:"), ("openai", "Tell me.")])
async def test_a_presets_prefill_opens_only_claudes_replies(house, asked, protocol, last):
    presets, prompter = house.companion.presets, house.companion.prompter
    source = Source(name="any", protocol=protocol)
    used = presets.used(source)
    await presets.stored.save(replace(used, data=used.data | {"assistant_prefill": "{{char}}:"}))
    turn = await prompter.turn(asked, len(asked), source)
    plan = await prompter.plan(asked, turn, source)
    assert finish_prompt(plan, (), compact=False).messages[-1].text == last


async def test_attachments_reach_the_model_and_a_lost_one_is_no_obstacle(house, asked, tmp_path):
    attachments, path = house.companion.attachments, tmp_path / "list.txt"
    path.write_bytes("\ufeff牛乳\r\neggs".encode())
    text = await attachments.add_text(asked.character, path)
    image = await attachments.add_image(asked.character, "a.png", Image("image/png", b"PNG"))
    await house.chats.say(asked, "", [text, image])
    await house.replies.answer(asked).result()
    assert "list.txt\n```\n牛乳\neggs\n```" in house.model.prompt()
    assert "data:image/png;base64,UE5H" in str(house.model.requests[-1])
    attachments.path(asked.character, text).unlink()
    assert "no longer available" in await house.prompt_for("And?", chat=asked)
    for data, cause in ((b"\xff\xfe\x80", "UTF-8"), (b"x" * 3_000_000, "2 MB")):
        path.write_bytes(data)
        with pytest.raises(NagoriError, match=cause):
            await attachments.add_text(asked.character, path)


async def test_what_was_sent_stays_exact_after_edits_branches_and_saving_again(house):
    chat = await house.say("One.", "Uno.")
    await house.say("Two.", "Dos.", chat)
    prompt, reply = house.model.prompt(), chat.id_at(3)
    await house.chats.edit(chat, chat.id_at(0), "Edited.")
    await house.chats.delete_message(chat, chat.id_at(1))
    await house.companion.characters.save(Card(name="Renamed"), chat.character)
    chat.path.write_bytes(chat.path.read_bytes().replace(b"\n", b"\r\n"))
    for holder in (chat, await house.chats.branch(chat, reply)):
        sent = await read_sent(house.home, holder, reply)
        assert [it.text for it in sent.lines if it.origin == "chat"] == ["One.", "Uno.", "Two."]
        rebuilt = [it.text for it in sent.lines]
        # A local server gets the notes in brackets, ahead of the newest message.
        assert sorted(" ".join(rebuilt).split()) == sorted(w.strip("[]") for w in prompt.split())


async def test_snapshots_grow_with_the_turns_and_hold_the_card_once(house):
    # Its one notice would fall into one of the two spans that are compared.
    house.companion.preferences.set(SELF_CLEANING, False)
    await house.companion.characters.save(Card(name="Mira", description="Long ago. " * 300))
    chat, sizes = await house.start(), []
    folder = house.home.characters / chat.character / "sent"
    for number in range(21):
        await house.say(f"Turn {number}. " + "word " * 50, chat=chat)
        sizes.append(sum(path.stat().st_size for path in folder.rglob("*.json*")))
    assert sizes[20] - sizes[10] < 1.05 * (sizes[10] - sizes[0]) < 10 * 1500


async def test_titles_come_from_the_memory_source_and_never_replace_the_users(house):
    chat = await house.say("Shall we\nhave tea?")
    assert (chat.info.title, len(house.model.requests)) == ("Shall we have tea?", 1)
    await house.companion.sources.save(house.source("helper", "other"))
    house.companion.preferences.set(MEMORY_SOURCE, "helper")
    house.model.script = ["Yes.", "“Tea time”\nA fine title."]
    chat = await house.say("Shall we have tea?")
    await until(lambda: chat.info.title == "Tea time")
    assert [request["model"] for request in house.model.requests[1:]] == ["scripted", "other"]
    house.model.script = ["Yes.", late := Reply("Late", hold_after=0)]
    chat = await house.say("Coffee?")
    await until(lambda: not house.model.script)
    await house.chats.rename(chat, "Mine")
    late.release.set()
    await house.companion.jobs.finish(10)
    assert (chat.info.title, house.faults) == ("Mine", [])


@pytest.mark.parametrize("model", ["qwen3:1.7b", "x/SmolLM2-360M", "gemma-3n-E4B", "a-3B-Q4.gguf"])
def test_a_name_with_few_parameters_is_small(model):
    assert is_small(Source(name="", protocol="openai", model=model))


@pytest.mark.parametrize("model", ["Qwen3-30B-A3B", "Qwen2.5-7B-1M", "/3b/Mixtral-8x7B.gguf"])
def test_a_name_with_many_parameters_is_not_small(model):
    assert not is_small(Source(name="", protocol=BUILT_IN, model=model))


def test_a_name_without_a_size_is_small_only_when_built_in():
    assert is_small(Source(name="", protocol=BUILT_IN))
    assert not is_small(Source(name="", protocol="openai", model="gpt-4o-mini-1m"))


async def test_a_cue_is_stored_but_reaches_neither_search_nor_memory(house):
    text = '<|ACT:sleepy|>Night.<tableEdit>insertRow(7, {0: "<|ACT:sad|>Owls"})</tableEdit>'
    chat = await house.say("Bed.", text)
    assert chat[1].text == text and await find_text(chat, "sleepy") == []
    memory = await house.companion.memories.of(chat.info.scope)
    assert [item.words for item in memory.items.values()] == ["Owls"]


async def test_no_title_is_made_of_what_the_model_may_not_read(house):
    await house.companion.sources.save(house.source("helper", "other"))
    house.companion.preferences.set(MEMORY_SOURCE, "helper")
    await house.companion.characters.save(Card(name="Ivy", first_mes="A quokka waves."))
    chat = await house.start("Ivy")
    await house.chats.set_hidden(chat, chat.tip, True)
    await house.say("Tea?", chat=chat)
    await house.companion.jobs.finish(10)
    assert house.model.requests[-1]["model"] == "other" and "quokka" not in house.model.prompt()

    house.companion.preferences.set(MEMORY, False)
    chat = await house.say("Coffee?")
    await house.companion.jobs.finish(10)
    assert chat.info.title == "Coffee?"
