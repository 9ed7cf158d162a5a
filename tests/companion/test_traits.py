import random

import pytest

from nagori.domain.memory import Edit, Trash
from nagori.memory import places, traits
from nagori.memory.fold import Fold
from nagori.memory.state import Memory
from tests.support.minding import clock, memory_of  # noqa: F401

SHORT = "seen: Prefers short answers"


def noting(*lines):
    return "Noted.<userTrait>" + "\n".join(lines) + "</userTrait>"


async def standings(house, chat):
    today = chat[-1].at.date()
    held = (await memory_of(house, chat)).at(places.TRAITS)
    return {it.words: traits.standing_of(it, today) for it in held}


async def test_three_sightings_confirm_a_trait_and_a_swipe_takes_one_back(house):
    await house.say("Too long.", noting(SHORT, SHORT))
    chat = await house.say("Shorter, please.", noting("Seen： The user likes short answers."))
    assert await standings(house, chat) == {"Prefers short answers": "tentative"}
    await house.say("TL;DR?", noting(SHORT), chat)
    assert "not confirmed:\n- Prefers short answers" in house.model.prompt()
    assert house.replies.shown(chat[-1]).strip() == "Noted."
    assert "likes things done:\n- Prefers short answers" in await house.prompt_for("Hi.")
    await house.replies.regenerate(chat).result()
    assert await standings(house, chat) == {"Prefers short answers": "tentative"}


async def test_a_tentative_trait_retires_after_thirty_days_unseen(house, clock):  # noqa: F811
    await house.say("Too long.", noting(SHORT))
    for _time in range(3):
        await house.say("In grams?", noting("seen: Uses metric units"))
    clock.pass_days(29)
    assert "Prefers short answers" in await house.prompt_for("Do I like short answers?")
    clock.pass_days(1)
    prompt = await house.prompt_for("Do I prefer short answers?")
    assert "Prefers short answers" not in prompt and "metric" in prompt
    chat = await house.say("Too long again.", noting(SHORT))
    assert (await standings(house, chat))["Prefers short answers"] == "tentative"


async def test_a_rejection_is_avoided_at_once_and_ends_what_it_rejects(house):
    chat = await house.say("Ha!", noting("seen: Likes emoji"))
    await house.say("Stop using emoji.", noting("avoid: Emoji"), chat)
    assert await standings(house, chat) == {"Emoji": "avoid"}
    assert "- Avoid: Emoji" in await house.prompt_for("Hi.")
    await house.replies.regenerate(chat).result()
    assert await standings(house, chat) == {"Likes emoji": "tentative"}


async def test_two_that_conflict_are_split_by_when_each_holds(house):
    chat = await house.say("Too long.", noting(SHORT))
    conflict = "seen: Wants full detail | when: studying | unlike: Prefers short answers"
    await house.say("Explain it all.", noting(conflict), chat)
    await house.say("All of it.", noting(f"{conflict} | when: at work"), chat)
    assert "each need a “when”" in house.model.prompt()
    prompt = await house.prompt_for("Hi.")
    assert "short answers (when: at work)" in prompt and "full detail (when: studying)" in prompt


async def test_a_deleted_trait_stays_deleted_and_a_moved_one_goes_along(house):
    chat = await house.say("Too long.", noting(SHORT, "seen: Uses tabs"))
    short, _tabs = (await memory_of(house, chat)).at(places.TRAITS)
    await house.companion.memories.change(chat.info.scope, Trash(short.id))
    await house.say("Still too long.", noting(SHORT), chat)
    await house.companion.crossings.move(chat, "elsewhere")
    assert await standings(house, chat) == {"Uses tabs": "tentative"}
    assert "tabs" not in await house.prompt_for("Hi.")


async def test_switched_off_it_is_neither_offered_nor_learned(house):
    [feature] = [it for it in house.companion.features if it.id == "traits"]
    assert "<userTrait>" in await house.prompt_for("Hi.")
    house.companion.preferences.set(feature.switch, False)
    chat = await house.say("Too long.", noting(SHORT))
    assert "userTrait" not in house.model.prompt() and not await standings(house, chat)


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("Wants more detail", "Wants less detail", 2),
        ("Likes puns", "Does not like puns", 2),
        ("Answers before questions", "Answers after questions", 2),
        ("Uses tabs", "prefers tabs.", 1),
        ("喜欢简短的回答", "用户喜欢简短的回答。", 1),
        ("喜欢简短的回答", "不喜欢简短的回答", 2),
        ("短い返事が好き", "長い返事が好き", 2),
        ("短い返事を好みます。", "短い返事が好き", 1),
        ("短い返事を好む", "短い返事を好まない", 2),
        ("短い返事が好き", "短い返事が好きではない", 2),
        ("喜歡簡短的回答", "偏好简短回答", 1),
        ("Wants detail | when: studying", "Wants detail | when: while studying", 1),
        ("Wants detail | when: studying", "Wants detail | when: cooking", 2),
    ],
)
def test_only_the_same_trait_counts_as_seen_again(first, second, count, clock):  # noqa: F811
    steps, _refused = traits.noted([first, second], Memory(Fold()), clock.today)
    assert len(Memory(Fold()).after(*steps).at(places.TRAITS)) == count


def test_any_block_gives_short_traits_or_a_refusal(clock):  # noqa: F811
    dice = random.Random(8)
    bits = [
        "seen:",
        "avoid：",
        "|",
        "｜",
        "when:",
        "unlike:",
        "\n",
        "tabs",
        "猫",
        "x" * 150,
        "<!--",
    ]
    memory = Memory(Fold())
    for _case in range(300):
        body = " ".join(dice.choices(bits, k=dice.randrange(12)))
        steps, _refused = traits.noted([body], memory, clock.today)
        memory = memory.after(*steps)
    held = memory.at(places.TRAITS)
    assert held and all(0 < len(it.text) <= traits.LONGEST >= len(it.title) for it in held)


async def see_thrice(house):
    for _time in range(3):
        chat = await house.say("Too long.", noting(SHORT))
    return chat


async def change_only_trait(house, chat, step):
    [trait] = (await memory_of(house, chat)).at(places.TRAITS)
    return await house.companion.memories.change(chat.info.scope, step(trait.id))


@pytest.mark.parametrize("step", [Trash, lambda id: Edit(id, text="Wants long poems")])
@pytest.mark.parametrize("is_known_there", [True, False])
async def test_a_visit_leaves_the_other_universes_traits_alone(house, step, is_known_there):
    short = {"Prefers short answers": "tentative"}
    there = await house.say("Hi.", noting(SHORT) if is_known_there else "Hi.", universe="X")
    chat = await house.say("Too long.", noting(SHORT))
    await change_only_trait(house, chat, step)
    changed = await standings(house, chat)
    undo = await house.companion.crossings.move(chat, "X")
    assert await standings(house, there) == (short if is_known_there else changed)
    await undo()
    await house.say("Shorter.", noting(SHORT), there)
    assert await standings(house, there) == short
    assert await standings(house, chat) == changed


async def test_a_deleted_trait_starts_over_after_thirty_days(house, clock):  # noqa: F811
    await change_only_trait(house, await see_thrice(house), Trash)
    clock.pass_days(29)
    assert not await standings(house, await see_thrice(house))
    clock.pass_days(1)
    chat = await house.say("Too long.", noting(SHORT))
    assert await standings(house, chat) == {"Prefers short answers": "tentative"}


async def test_deleting_a_rejection_returns_the_trait_until_it_is_rejected_again(house):
    chat = await house.say("No!", noting("avoid: Short answers"), await see_thrice(house))
    await change_only_trait(house, chat, Trash)
    assert await standings(house, chat) == {"Prefers short answers": "confirmed"}
    await house.say("I mean it.", noting("avoid: Short answers"), chat)
    assert await standings(house, chat) == {"Short answers": "avoid"}


async def test_only_three_later_sightings_outweigh_a_rejection(house, clock):  # noqa: F811
    await house.say("No!", noting("avoid: Short answers"), await see_thrice(house))
    assert await standings(house, await see_thrice(house)) == {"Short answers": "avoid"}
    clock.pass_days(30)
    chat = await house.say("Too long.", noting(SHORT))
    assert "- Prefers short answers" not in await house.prompt_for("Hi.")
    for _time in range(2):
        await house.say("Too long.", noting(SHORT), chat)
    assert await standings(house, chat) == {"Prefers short answers": "confirmed"}


async def test_what_the_user_types_ends_its_opposite_and_holds(house, clock):  # noqa: F811
    chat = await see_thrice(house)
    typed = traits.trait_item("Short answers", clock.today, subtype=traits.AVOID)
    steps = traits.stating(typed, await memory_of(house, chat))
    await house.companion.memories.change(chat.info.scope, *steps)
    clock.pass_days(100)
    assert await standings(house, await see_thrice(house)) == {"Short answers": "avoid"}
