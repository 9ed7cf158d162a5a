import re
from datetime import timedelta

import pytest

from nagori.domain.chat import now
from nagori.features.system_info import SystemInfo
from tests.support.homes import tavern_log


async def test_the_clock_comes_last_and_can_be_switched_off(house):
    before = now()
    await house.say("Hello.")
    clocks = [f"It is {at:%A, %B} {at.day}, {at:%Y, %H:%M}." for at in (before, now())]
    assert any(clock in house.model.requests[-1]["messages"][-1]["content"] for clock in clocks)
    house.companion.preferences.set(SystemInfo().switch, False)
    assert not re.search(r"It is \w+day", await house.prompt_for("Hello."))


@pytest.mark.parametrize(
    ("hours", "told"), [(0.2, []), (1.6, ["96 minutes"]), (75, ["3 days"]), (2200, ["3 months"])]
)
async def test_time_away_counts_from_any_chat_and_is_told_once(house, tmp_path, hours, told):
    then = (now() - timedelta(hours=hours)).isoformat()
    await house.companion.transfer.import_file(tavern_log(tmp_path / "a", "Bye.", "Oh.", date=then))
    assert "last wrote" not in await house.prompt_for("Hello.", universe="other")
    chat = await house.say("Hello.")
    await house.replies.regenerate(chat).result()
    await house.say("Well.", chat=chat)
    found = [re.findall("last wrote to you (.*) ago", house.model.prompt(n)) for n in (1, 2, 3)]
    assert found == [told, told, []]
