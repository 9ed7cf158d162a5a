"""What of recall goes into a prompt."""

from nagori.domain.memory import Add, Item, Origin, Withhold
from nagori.features.recall import MOST_LINES
from nagori.memory import places
from tests.support.minding import memory_of

QUESTION = "How often do I go bouldering?"


async def test_a_short_answer_comes_with_its_question_unless_that_is_forgotten(house):
    chat = await house.say("Hello.", "How often do you go bouldering?")
    await house.say("Twice a week.", "Impressive.", chat)
    prompt = await house.prompt_for(QUESTION)
    assert prompt.count("How often do you go bouldering?") == 1
    assert "Twice a week." in prompt
    chat = await house.say("Hi.", "And what is the tortoise called?")
    await house.say("Gustav, after the barometer maker.", "Ha.", chat)
    house.companion.preferences.set(MOST_LINES, 1)
    prompt = await house.prompt_for("Who was the barometer maker?")
    assert '" (Just before, Mira: And what is the tortoise called?)' in prompt
    await house.companion.memories.change(chat.info.scope, Withhold(Origin.of(chat.id, chat[1])))
    assert "tortoise" not in await house.prompt_for("Tell me about the barometer maker.")


async def test_near_copies_take_one_place_but_a_change_keeps_its_own(house, clock):
    for told in (
        "My kayak is stored in the red shed by the harbour wall.",
        "My kayak is stored in the red shed, by the harbour wall, you see!",
        "The kayak is stored in the red shed by the harbour wall",
        "My kayak is stored in the blue shed by the harbour wall.",
    ):
        clock.pass_days(1)
        await house.say(told)
    prompt = await house.prompt_for("Where is my kayak stored?")
    assert "blue shed" in prompt
    assert 1 <= prompt.count("red shed") <= 2


async def test_a_hot_memory_is_recalled_without_being_sent_twice(house, clock):
    chat = await house.start()
    item = Item(place=places.FOREVER, day=clock.today, text="Sam's kite is shaped like a carp")
    await house.companion.memories.change(chat.info.scope, Add(item))
    clock.pass_days(3)
    assert (await house.prompt_for("What shape is my kite?", chat=chat)).count("like a carp") == 1
    assert (await memory_of(house, chat)).items[item.id].last_recalled == clock.today
