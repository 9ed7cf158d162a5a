from datetime import date

import pytest

from nagori.memory import places
from nagori.memory.hot import MOST_TOKENS
from nagori.prompt.tokens import estimate_tokens
from tests.support.minding import edit, insert, memory_of, tended
from tests.support.scripted import text_of

DAYS = 400
FILLER = "and then there was a good deal of talk about how the week had been going so far"


def routine(day):
    return edit(
        insert(4, "Sam", f"ran errand {day} {FILLER}"),
        insert(7, "", f"has habit {day} {FILLER}"),
        insert(7, "", f"has taste {day} {FILLER}"),
        insert(8, f"milestone {day} {FILLER}"),
    )


def summary(prompt):
    return "A time\n" + " ".join(prompt.partition("\n\n")[2].split()[:80])


@pytest.mark.slow
@pytest.mark.timeout(400)
async def test_four_hundred_days_keep_the_hot_layer_in_budget_and_day_one_in_reach(house, clock):
    house.companion.sources.choose(house.source(context=128_000))
    house.model.default, sizes = summary, []
    first = edit(insert(4, "Sam", "buried a tin of marbles under the walnut tree"))
    chat = await house.say("My grandmother's parrot was called Octavian.", first)
    for day in range(2, DAYS + 1):
        # Some days are left open, and caught up later.
        if day % 7:
            await house.companion.tending.end_today(chat.info.scope)
        if day == 200:
            await house.restart(cache=False)
        clock.pass_days(1)
        chat = await house.say(f"Day {day}.", routine(day), None if day % 10 == 0 else chat)
        sent = map(text_of, house.model.requests[-1]["messages"])
        sizes.append(sum(estimate_tokens(it) for it in sent if "has in mind from" in it))
        await tended(house)
    assert MOST_TOKENS * 0.9 < max(sizes) < MOST_TOKENS * 1.01
    memory = await memory_of(house, chat)
    assert (len(memory.days), len(memory.months)) == (DAYS - 1, 12)
    assert min(item.day for item in memory.under("warm/2")) == date(2026, 1, 1)
    assert len(memory.under(places.ABOUT_USER)) <= 400
    assert sum(len(sheet.rows) for sheet in memory.sheets) < 220
    assert "Octavian" in await house.prompt_for("What was my grandmother's parrot called?")
    chat = await house.say("Where did I bury the marbles?")
    recalled = {line.place: line.text for line in chat[1].recollection.lines}
    # Of the event and the summary that repeats it, only one is sent.
    assert any(
        "walnut tree" in recalled[it] for it in recalled if it.startswith("cold/2025/01/06_")
    )
    assert not house.faults
