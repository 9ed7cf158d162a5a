"""Which days are still to be ended, and which summaries to be rebuilt."""

from datetime import date, timedelta

import pytest

from nagori.companion.options import SOURCE
from nagori.memory.options import CATCH_UP
from tests.support.homes import until
from tests.support.minding import events, memory_of, tended
from tests.support.scripted import Failure, Reply

SUMMARY = "The heron\nSam fed the heron and mended the gate."
FIRST = date(2025, 1, 6)


async def ended(house, reply="Good night."):
    chat = await house.say("I fed the heron.", reply)
    house.model.script.append(SUMMARY)
    await house.companion.tending.end_today(chat.info.scope)
    return chat


async def test_a_day_that_was_ended_just_after_midnight_is_not_lost(house, clock):
    clock.moment = clock.moment.replace(hour=0, minute=30)
    chat, tending = await ended(house), house.companion.tending
    clock.moment += timedelta(hours=10)
    await house.say("I got a puppy.", chat=chat)
    clock.pass_days(1)
    assert await tending.missed(chat.info.scope) == [FIRST]
    house.model.script += [Failure(400, "No credit."), "Puppy\nSam got a puppy."]
    assert (await tending.catch_up(chat.info.scope)).has_failed
    assert (await tending.catch_up(chat.info.scope)).said == "Ended 1 day."
    assert all(said in house.model.prompt() for said in ("I got a puppy.", "mended the gate"))
    assert (await memory_of(house, chat)).days[FIRST].title == "Puppy"
    assert not await tending.missed(chat.info.scope)


@pytest.mark.parametrize("how", ["at once", "in place of another", "after P3", "without a model"])
async def test_talking_on_opens_a_day_again_until_it_is_caught_up(house, clock, how):
    chat, tending = await house.say("Hello."), house.companion.tending
    other, scope = await house.say("Hello again."), chat.info.scope
    house.model.default = SUMMARY
    await (tending.run("P3", scope) if how == "after P3" else tending.end_today(scope))
    clock.moment += timedelta(minutes=how != "at once")
    if how == "in place of another":
        await house.chats.delete_message(other, other.id_at(0))
    await house.say("I got engaged!", chat=chat)
    if how == "without a model":
        house.companion.preferences.set(SOURCE, "")
    clock.pass_days(2)
    assert await tending.missed(scope) == [FIRST]
    await tending.catch_up(scope)
    assert not await tending.missed(scope)


async def test_what_is_said_while_the_summary_is_written_is_not_taken_as_summed_up(house, clock):
    chat, tending = await house.say("Hello."), house.companion.tending
    house.model.script.append(slow := Reply(SUMMARY, hold_after=4))
    ending = house.companion.jobs.spawn(tending.end_today(chat.info.scope))
    await until(lambda: not house.model.script)
    await house.say("One more thing.", chat=chat)
    slow.release.set()
    await ending
    clock.pass_days(1)
    assert await tending.missed(chat.info.scope) == [FIRST]


async def test_a_day_on_which_nothing_happened_is_not_ended(house, clock):
    chat, tending = await house.start(), house.companion.tending
    outcome = await tending.end_today(chat.info.scope)
    assert outcome.said == "Nothing has happened today, so there is no day to end."
    assert not outcome.changes
    assert (await tending.catch_up(chat.info.scope)).said == "No day was missed."
    await ended(house)
    assert "since the day was ended" in (await tending.end_today(chat.info.scope)).said


async def test_stale_days_and_months_are_rebuilt_only_on_request(house, clock):
    chat, tending = await ended(house), house.companion.tending
    scope = chat.info.scope
    clock.moment += timedelta(minutes=1)
    await house.say("And one more thing.", chat=chat)
    house.model.script.append("January\nA month of herons.")
    await tending.run("P5", scope, FIRST)
    await house.chats.edit(chat, chat.id_at(1), "Sleep well.")
    house.companion.preferences.set(CATCH_UP, True)
    for days in (1, 60):
        clock.pass_days(days)
        await house.say("Good morning.", chat=chat)
        await tended(house)
        house.model.script.append(SUMMARY)
        await tending.end_today(scope) if days > 1 else house.model.script.clear()
        backlog = await tending.backlog(scope)
        assert (backlog.stale_days, backlog.stale_months) == ([FIRST], [date(2025, 1, 1)])
    house.model.script.append(Failure(400, "No credit."))
    assert (await tending.rebuild(scope)).has_failed
    assert (await tending.backlog(scope)).stale_days == [FIRST]
    house.model.default = "Again\nIt was written again."
    assert "Rebuilt 1 summary." in (await tending.catch_up(scope)).said
    memory = await memory_of(house, chat)
    assert memory.days[FIRST].title == memory.months[date(2025, 1, 1)].title == "Again"
    assert (await tending.rebuild(scope)).said == "No summary is out of date."


async def test_a_day_that_the_model_declines_holds_up_no_other(house, clock):
    for reply in ("Oh.", events("did a dark thing"), "Fine."):
        chat = await house.say(f"On {clock.today}.", reply)
        clock.pass_days(1)
    house.model.script += ["I'm sorry, but I can't help with that request."] * 2 + [SUMMARY]
    outcome = await house.companion.tending.catch_up(chat.info.scope)
    assert outcome.has_failed
    assert "declined to work on 2025-01-06, 2025-01-07" in outcome.said
    days = (await memory_of(house, chat)).days
    assert [it.words[:20] for it in days.values()] == [
        "Sam: did a dark thin",
        "The heron · Sam fed ",
    ]
    assert await house.companion.tending.missed(chat.info.scope) == [FIRST]
