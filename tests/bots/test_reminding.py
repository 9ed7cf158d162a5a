from msgspec.structs import replace

from nagori.bots.bots import bots_of
from tests.support.homes import until
from tests.support.schedules import Hands, scheduling


async def test_a_reminder_arrives_where_the_owner_asked_for_it(house, telegram, monkeypatch):
    hands, bot = Hands(monkeypatch), (await bots_of(house.companion))["telegram"]
    for hour in (4, 5):
        house.model.script += [scheduling(text=f"Pill {hour}", when=f"{hour}pm"), "Yes."]
        await telegram.ask(f"Remind me at {hour}")
    await hands.pass_(house.companion, hours=1)
    await until(lambda: "Reminder: Pill 4" in str(telegram.posted))
    await bot.change(lambda setup: replace(setup, owner="999"))
    await hands.pass_(house.companion, hours=1)
    await telegram.settle()
    assert "Pill 5" not in str(telegram.posted)


async def test_a_reminder_asked_for_in_a_forum_stays_in_its_topic(house, telegram, monkeypatch):
    hands, bot = Hands(monkeypatch), (await bots_of(house.companion))["telegram"]
    channels = {"-501": replace(bot.setup.channels["-501"], my_memory=True)}
    await bot.change(lambda setup: replace(setup, channels=channels))
    house.model.script += [scheduling(text="Pill", when="4pm"), "Yes."]
    await telegram.ask("Remind me", channel=-501, is_topic_message=True, message_thread_id=77)
    await hands.pass_(house.companion, hours=1)
    await until(lambda: "Reminder: Pill" in str(telegram.posted))
    assert telegram.posted[-1].body.get("message_thread_id") == "77"
