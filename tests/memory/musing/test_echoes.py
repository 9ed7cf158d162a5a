import pytest

from nagori.companion.asking import DeclinedError
from nagori.domain.errors import NagoriError
from nagori.domain.memory import Edit
from nagori.memory import places
from nagori.memory.musing.echoes import dismissing
from nagori.memory.options import MEMORY

THREE = ["Stressed about Monday", "The leaking roof", "Ana's visit"]
TALK = "Monday's review scares me, the roof leaks, and Ana visits soon."


async def test_echoes_go_below_the_history_and_leave_its_start_alone(house, muser):
    chat = await house.say(TALK)
    await house.say("Anyway.", chat=chat)
    before = house.model.requests[-1]["messages"]
    await muser.echo(chat, "Here are the phrases:", *(f'- "{it}."' for it in THREE))
    assert await muser.echoes(chat) == THREE
    prompt = await house.prompt_for("Good evening.", chat=chat)
    assert prompt.index("Anyway.") < prompt.index("- Stressed about Monday")
    assert house.model.requests[-1]["messages"][:2] == before[:2]


async def test_there_are_three_to_five(house, muser):
    chat = await house.say(TALK)
    await muser.echo(chat, *THREE, "The leaking roof!", "Tulips", "x" * 61, "Bees", "Opera")
    assert await muser.echoes(chat) == [*THREE, "Tulips", "Bees"]
    await muser.echo(chat, "A new kayak")
    assert await muser.echoes(chat) == ["Tulips", "Bees", "A new kayak"]


async def test_a_pin_stays_and_a_dismissed_one_keeps_away_for_two_weeks(house, muser, clock):
    chat = await house.say(TALK)
    await muser.echo(chat, *THREE)
    monday, roof, _ana = await muser.items(chat, places.ECHOES)
    await muser.change(chat, Edit(roof.id, pinned=True), *dismissing(monday, clock.today))
    await muser.echo(chat, "Monday stress", "Leaking roof", "Tulips", "Bees")
    assert await muser.echoes(chat) == ["The leaking roof", "Tulips", "Bees"]
    clock.pass_days(15)
    prompt = await house.prompt_for("Hello again.", chat=chat)
    assert (prompt.count("The leaking roof"), prompt.count("Tulips")) == (1, 0)
    await muser.echo(chat, "Monday stress")
    assert "Monday stress" in await muser.echoes(chat)


async def test_a_swipe_takes_them_back_but_not_a_dismissal(house, muser, clock):
    chat = await house.say(TALK)
    await muser.echo(chat, *THREE)
    await house.say("I bought a kayak.", chat=chat)
    await muser.echo(chat, "The new kayak", "Tulips", "Bees")
    kayak, *_rest = await muser.items(chat, places.ECHOES)
    await muser.change(chat, *dismissing(kayak, clock.today))
    await house.replies.regenerate(chat).result()
    assert "Tulips" not in house.model.prompt()
    assert await muser.echoes(chat) == THREE
    await muser.echo(chat, "A new kayak", "Opera")
    assert "A new kayak" not in await muser.echoes(chat)


async def test_they_move_with_their_chat(house, muser):
    stays, goes = await house.say(TALK), await house.say("I bought a kayak.")
    await muser.echo(stays, *THREE)
    await muser.echo(goes, "The new kayak", "Tulips", "Bees")
    await muser.move(goes)
    assert await muser.echoes(stays) == THREE
    assert await muser.echoes(goes) == ["The new kayak", "Tulips", "Bees"]


@pytest.mark.parametrize("kind", ["echo", "write", "dream"])
async def test_the_model_is_shown_no_secret_and_nothing_shut_out(house, muser, kind):
    companion = house.companion
    chat = await house.say("My password is Tr0ub4dor-x9. I keep bees.")
    await house.say("I robbed the bakery.", chat=chat)
    await house.chats.set_hidden(chat, chat[2].id, True)
    await house.say("I dye my moustache.", chat=chat)
    await companion.facts.forget_message(chat, chat[4])
    companion.preferences.set(MEMORY, False)
    await house.say("I sleepwalk.", chat=chat)
    with pytest.raises(NagoriError, match="switched off"):
        await getattr(muser, kind)(chat, "[person] Keeps bees by Tr0ub4dor-x9")
    companion.preferences.set(MEMORY, True)
    await getattr(muser, kind)(chat, "unused")
    prompt = house.model.prompt()
    assert "keep bees" in prompt
    assert not [it for it in ("Tr0ub4dor", "bakery", "moustache", "sleepwalk") if it in prompt]
    [kept] = (await companion.memories.of(chat.info.scope)).items.values()
    assert "Keeps bees" in kept.text
    assert "Tr0ub4dor" not in kept.text


@pytest.mark.parametrize("kind", ["echo", "write"])
async def test_a_refusal_is_not_kept(house, muser, kind):
    chat = await house.say(TALK)
    with pytest.raises(DeclinedError):
        await getattr(muser, kind)(chat, "I'm sorry, but I can't help with that.")
    assert not await muser.items(chat, "")


async def test_a_small_model_may_not_copy_its_example(house, muser):
    house.companion.sources.choose(house.source("tiny", "qwen3:0.6b"))
    chat = await house.say(TALK)
    await muser.echo(chat, "Kayak race on Sunday", "Ivo: the roof", TALK[:40], "The leaking roof")
    await muser.write(chat, f"{TALK} I am nervous.")
    await muser.dream(chat, f"[milestone] Noor won the kayak race. (#1)\n#1 User: {TALK}")
    assert await muser.texts(chat, "") == ["The leaking roof"]
