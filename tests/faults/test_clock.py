"""A clock that is set back."""

from datetime import timedelta

import pytest

from nagori.companion.musing.spending import Spending
from nagori.store.backups.depot import Depot
from tests.faults.life import STEPS, Step
from tests.faults.trial import Bench
from tests.support.minding import clock, memory_of  # noqa: F401

SPANS = pytest.mark.parametrize("span", [timedelta(hours=3), timedelta(days=3)], ids=str)


@pytest.mark.parametrize(
    "span",
    [pytest.param(timedelta(minutes=10), marks=pytest.mark.slow), timedelta(days=2)],
    ids=str,
)
async def test_a_life_lived_backwards_holds_the_same(bench, tmp_path, clock, span):  # noqa: F811
    """The clock goes back before each step: in all by hours, or by months."""
    clock.moment = clock.moment.replace(hour=20)

    def backwards(step):
        def play(house):
            clock.moment -= span * (step.name != "end_today" and is_free(step))
            return step.play(house)

        play.__name__ = step.name
        return Step(play, is_alone=step.is_alone)

    def is_free(step):
        """A day that is ended is the day of its messages."""
        names = [it.name for it in STEPS]
        is_that_day = names.index("new_chat") < names.index(step.name) < names.index("end_today")
        return span < timedelta(1) or not is_that_day

    again = Bench(tmp_path.resolve(), bench.model)
    await again.record(list(map(backwards, STEPS)))
    for name, stage in again.stages.items():
        assert stage.after == bench.stages[name].after, name
    points = Depot.of(again.house().home).points
    assert [it.reason for it in points] == ["restore", "asked"] and points[0].at < points[1].at


async def test_a_chat_begun_after_the_day_was_ended_is_summed_up_too(house, clock):  # noqa: F811
    for text in ("I keep bees.", "And an owl."):
        chat = await house.say(text)
        house.model.script.append(f"Today\nSam said: {text}")
        await house.companion.tending.end_today(chat.info.scope)
        clock.moment -= timedelta(hours=3)
    [summary] = (await memory_of(house, chat)).days.values()
    assert "owl" in summary.text


@SPANS
async def test_what_is_said_afterwards_stays_last_and_is_in_its_days_summary(house, clock, span):  # noqa: F811
    chat = await house.say("I keep bees.")
    house.model.script.append("Bees\nSam keeps bees.")
    await house.companion.tending.end_today(chat.info.scope)
    clock.moment -= span
    await house.say("And an owl.", chat=chat)
    house.model.script.append("Owl\nSam has an owl.")
    await house.companion.tending.end_today(chat.info.scope)
    assert "And an owl." in house.model.prompt()
    await house.restart()
    chat = await house.companion.library.find(chat.id)
    assert [chat[at].text for at in (0, 2)] == ["I keep bees.", "And an owl."]
    titles = {it.title for it in (await memory_of(house, chat)).days.values()}
    assert titles == ({"Bees", "Owl"} if span.days else {"Owl"})


async def test_going_back_over_midnight_brings_no_new_idle_allowance(house, clock):  # noqa: F811
    spending = Spending(house.home, house.companion.preferences, house.companion.events)
    await spending._add("dream", 500)
    clock.moment -= timedelta(hours=10)
    await spending._add("dream", 100)
    assert spending.today == {"dream": 600}
    clock.moment += timedelta(hours=10)
    assert spending.today == {"dream": 600}
    # A date that was wildly wrong must not stop idle work until it comes round.
    clock.pass_days(-300)
    assert spending.today == {}


@SPANS
async def test_the_trash_keeps_and_gives_back_all_whatever_the_date(house, clock, span):  # noqa: F811
    chats = [await house.say(text) for text in ("One.", "Two.")]
    for chat in chats:
        await house.companion.delete_chat(chat, keep_memory=False)
        clock.moment -= span
    await house.restart()
    things = await house.companion.trash.listed()
    assert sorted(it.title for it in things) == ["One.", "Two."]
    for thing in things:
        await thing.restore()
    assert len((await house.companion.library.shelf(chats[0].character)).listed()) == 2
