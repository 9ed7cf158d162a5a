import asyncio
from datetime import date

import pytest

from nagori.companion.options import PRESET
from nagori.domain.chat import Scope
from nagori.memory.excerpt import excerpt
from nagori.memory.reasons import reasons
from tests.support.homes import tavern_log

DOOR = "What colour is the cellar door?"
COLOURS = ("vermilion", "turquoise", "ochre")


@pytest.fixture(params=["running", "restarted", "without cache"])
def colours(request, house):
    """Asks about the door in a new chat, and says which colours reached the model."""

    async def ask():
        if request.param != "running":
            await house.restart(cache=request.param == "restarted")
        chat = await house.say(DOOR)
        await house.companion.delete_chat(chat, keep_memory=False)
        assert not house.faults
        return [colour for colour in COLOURS if colour in house.model.prompt()]

    return ask


def painted(colour):
    return f"The cellar door is {colour}."


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("My sister Ana is allergic to sesame.", "What is Ana allergic to?"),
        ("我的猫叫年糕，它最怕吸尘器。", "我的猫最怕什么？"),
        ("妹の誕生日には京都で抹茶を飲みました。", "京都で何を飲んだっけ？"),
    ],
)
async def test_another_chat_is_recalled_with_speaker_date_and_source(
    house, tmp_path, fact, question
):
    imported = await house.companion.transfer.import_file(tavern_log(tmp_path / "a", fact, "Oh."))
    chat = await house.say(question)
    assert f'On May 8, 2023, Sam said: "{fact}"' in house.model.prompt()
    line = chat[1].recollection.lines[0]
    source = await house.companion.library.find(imported.id)
    assert (line.chat, source.find(line.message).text) == (imported.id, fact)
    assert line.matched[0] in fact
    assert line.matched[0] in reasons(line)


async def test_memory_follows_swipes_edits_and_deletions(house, colours):
    chat = await house.say("Paint the cellar door.", painted("vermilion"))
    assert await colours() == ["vermilion"]
    house.model.script = [painted("turquoise")]
    await house.replies.regenerate(chat).result()
    assert "vermilion" not in house.model.prompt()
    assert await colours() == ["turquoise"]
    await house.chats.swipe(chat, chat.id_at(1), -1)
    assert await colours() == ["vermilion"]
    await house.chats.edit(chat, chat.id_at(1), painted("ochre"))
    assert await colours() == ["ochre"]
    await house.chats.delete_message(chat, chat.id_at(1))
    assert await colours() == []


async def test_a_branch_keeps_what_it_shares_and_no_more(house, colours):
    chat = await house.say("Paint the cellar door.", painted("vermilion"))
    await house.say("Paint it again.", painted("turquoise"), chat)
    branch = await house.chats.branch(chat, chat.id_at(1))
    assert await colours() == ["vermilion", "turquoise"]
    assert house.model.prompt().count("vermilion") == 1
    await house.companion.delete_chat(chat, keep_memory=False)
    assert await colours() == ["vermilion"]
    await house.companion.delete_chat(branch, keep_memory=True)
    assert await colours() == ["vermilion"]
    assert (await house.companion.library.shelf(chat.character)).listed() == []


async def test_undoing_a_deletion_returns_the_memory(house):
    chat = await house.say("Paint the cellar door.", painted("ochre"))
    for delete in (
        lambda: house.chats.delete_message(chat, chat.id_at(1)),
        lambda: house.companion.delete_chat(chat, keep_memory=False),
    ):
        undo = await delete()
        assert "ochre" not in await house.prompt_for(DOOR)
        await undo()
        assert "ochre" in await house.prompt_for(DOOR)


async def test_other_characters_and_universes_know_nothing(house):
    await house.say(painted("ochre"), universe="isekai")
    assert "ochre" not in await house.prompt_for(DOOR)
    assert "ochre" not in await house.prompt_for(DOOR, name="Oskar", universe="isekai")
    assert "ochre" in await house.prompt_for(DOOR, universe="isekai")


@pytest.mark.parametrize("text", ["Good morning!", "thanks, ok", "你好", "ありがとう"])
async def test_small_talk_recalls_nothing(house, text):
    await house.say(f"{text} My sister Ana is allergic to sesame.")
    assert (await house.say(text))[1].recollection is None


async def test_secrets_are_masked_in_the_prompt_and_in_what_is_stored(house):
    await house.say("For the Netgear router my password is hunter2!x and it blinks.")
    chat = await house.say("What about the Netgear router?")
    assert "my password is ••••" in house.model.prompt()
    assert "hunter2" not in house.model.prompt() + chat.path.read_text("utf-8")


async def test_a_message_is_recalled_only_once_it_has_left_the_history(house):
    house.companion.sources.choose(house.source(context=2048))
    house.companion.preferences.set(PRESET, "compact")
    chat = await house.say(painted("ochre"))
    await house.say(DOOR, chat=chat)
    assert (house.model.prompt().count("ochre"), chat[-1].recollection) == (1, None)
    for number in range(10):
        await house.chats.say(chat, f"Filler {number}. " + "Nothing happened at all. " * 40)
    await house.say(DOOR, chat=chat)
    assert house.model.prompt().count("ochre") == 1
    assert painted("ochre") in [line.text for line in chat[-1].recollection.lines]


async def test_a_log_edited_or_removed_by_hand_does_not_cost_the_next_recall(house):
    edited, removed = [(await house.say(painted(colour))).path for colour in COLOURS[:2]]
    await house.say(DOOR)
    edited.write_bytes(edited.read_bytes().replace(b"vermilion", b"ochre"))
    removed.unlink()
    prompt = await house.prompt_for(DOOR)
    assert ([colour for colour in COLOURS if colour in prompt], house.faults) == (["ochre"], [])


async def test_a_chat_that_changes_during_a_search_is_still_found(house):
    chat = await house.say(painted("ochre"))
    memories = house.companion.memories
    for number in range(15):
        search = memories.search([DOOR], chat.info.scope, chat.info.created, limit=1)
        _none, found = await asyncio.gather(house.chats.rename(chat, str(number)), search)
        assert [each.line.text for each in found] == [painted("ochre")]


async def test_the_same_words_on_two_days_are_two_chats_and_two_days(house, tmp_path):
    for when in ("2023-05-08T10:00:30+09:00", "2023-05-08T10:00+09:00", "2023-06-01T10:00+09:00"):
        log = tavern_log(tmp_path / "log", "Morning.", "Hello.", date=when)
        character = (await house.companion.transfer.import_file(log)).character
    archive = await house.companion.library.archive(character)
    assert await archive.days(Scope(character)) == {date(2023, 5, 8): 2, date(2023, 6, 1): 2}


def test_an_excerpt_holds_the_match():
    cut = excerpt("filler\n" * 200 + "sesame " + "padding " * 200, ["sesame"], 60)
    assert (cut[0], cut[-1], "sesame" in cut, len(cut) <= 62) == ("…", "…", True, True)
