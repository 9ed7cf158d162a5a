"""A clock that tests move by hand."""

import asyncio
import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from nagori.companion.schedules import schedules
from nagori.domain.model import ToolCall
from nagori.domain.timing import pinned
from tests.support.scripted import Reply


def scheduling(**arguments):
    return Reply(tool_calls=[ToolCall("c0", "schedule_job", json.dumps(arguments))])


class Hands:
    """It starts on a Wednesday afternoon, and outlasts restarts."""

    def __init__(self, monkeypatch):
        self.now = datetime(2037, 3, 11, 15, 0, tzinfo=ZoneInfo("Asia/Tokyo"))
        monkeypatch.setattr(schedules, "Clock", lambda: lambda: self.now)

    def at(self, **later):
        return pinned(self.now + timedelta(**later))

    async def pass_(self, companion, **span):
        """Move on, and wait for whatever that starts."""
        self.now += timedelta(**span)
        await companion.schedules.load()
        runner = companion.schedules.runner
        runner.tick()
        if tasks := [it for it in (*runner.running.values(), runner.nudges.task) if it]:
            await asyncio.wait(tasks)
