from datetime import timedelta

import pytest
from telegram.error import RetryAfter

from nagori.bots.telegram import _patiently


@pytest.mark.parametrize("period", [0.001, timedelta(milliseconds=1)])
async def test_a_pause_is_waited_out_however_the_library_gives_it(period):
    refusals = [RetryAfter(period)]

    async def send():
        if refusals:
            raise refusals.pop()
        return "sent"

    assert await _patiently(send) == "sent"
