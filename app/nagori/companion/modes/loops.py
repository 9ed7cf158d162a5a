"""Going on, reply after reply, until the work is done or a cap is reached."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from nagori.companion.events import RunChanged
from nagori.companion.modes.standing import mode_of
from nagori.companion.reply import Reply
from nagori.domain.i18n import N_, _
from nagori.domain.modes import Cap, Meter
from nagori.features.modes import MINUTES, ROUNDS, TOKENS
from nagori.store.chat import Chat

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

End = Cap | Literal["completed", "blocked", "paused", "stopped", "failed", "stalled"]
ENDS: dict[End, str] = {
    "completed": N_("Done"),
    "blocked": N_("It needs you"),
    "paused": N_("Waiting for you"),
    "stopped": N_("Stopped by you"),
    "failed": N_("Stopped by an error"),
    "stalled": N_("Stopped: it was repeating itself"),
    "rounds": N_("Stopped at the cap on rounds"),
    "time": N_("Stopped at the cap on time"),
    "tokens": N_("Stopped at the cap on tokens"),
}
ALIKE = 3
"""This many replies in a row with the same words and calls are getting nowhere."""


@dataclass(eq=False)
class Run:
    reply: Reply
    """The latest."""
    meter: Meter
    end: End | None = None
    account: str = ""
    caution: str = ""
    has_read_web: bool = False
    """Once a reply was wary, so are those that follow from it unasked."""
    latest: list[object] = field(default_factory=list)
    left_at: str | None = None
    """The chat's last message when it ended."""

    @property
    def reason(self) -> str:
        return " · ".join(filter(None, (_(ENDS[self.end]) if self.end else "", self.account)))

    @property
    def is_cut_short(self) -> bool:
        return self.end not in (None, "completed", "paused")


@dataclass
class Loops:
    """It starts replies and nothing else: what needs approval asks, as in any reply."""

    companion: "Companion"
    runs: dict[str, Run] = field(default_factory=dict)
    """By chat: the one under way, or else the last."""
    clock: Callable[[], float] = time.monotonic
    tick: float = 1

    def begin(self, reply: Reply) -> Run:
        """Call it for a reply that the owner just started, before anything is awaited."""
        get, chat = self.companion.preferences.get, reply.chat
        caps: dict[Cap, int] = {
            "rounds": get(ROUNDS),
            "time": 60 * get(MINUTES),
            "tokens": 1000 * get(TOKENS),
        }
        run = Run(reply, Meter(caps))
        self.runs.pop(chat.id, None)
        if chat.info.course.until_done or self.companion.modes.is_in_flow(chat):
            self.runs[chat.id] = run
        self.companion.events.emit(RunChanged(chat.id))
        return run

    def drive(self, reply: Reply) -> None:
        """Begin a run, and see it through in the background."""

        async def see_through(run: Run) -> None:
            async for _reply in self.replies(run):
                pass

        self.companion.jobs.spawn(see_through(self.begin(reply)))

    def dismiss(self, chat_id: str) -> None:
        if (run := self.runs.get(chat_id)) and run.end:
            del self.runs[chat_id]
            self.companion.events.emit(RunChanged(chat_id))

    def of(self, chat: Chat) -> Run | None:
        """One that ended is forgotten once the chat is swiped, cut back or carried on."""
        run, is_replying = self.runs.get(chat.id), chat.id in self.companion.replies.live
        if run and run.left_at and (is_replying or run.left_at != chat.tip):
            del self.runs[chat.id]
        return self.runs.get(chat.id)

    def running(self, chat_id: str, reply_id: str) -> Run | None:
        run = self.runs.get(chat_id)
        return run if run and not run.end and run.reply.message.id == reply_id else None

    async def replies(self, run: Run) -> AsyncGenerator[Reply]:
        """Each reply as it starts."""
        chat = run.reply.chat
        try:
            while not run.end:
                timing = asyncio.create_task(self._time(run))
                try:
                    yield run.reply
                    await asyncio.wait([timing])
                finally:
                    timing.cancel()
                run.end = run.end or self._end_of(run)
                if not run.end:
                    self.runs[chat.id] = run
                    run.reply = self.companion.replies.answer(chat)
        finally:
            run.end, run.left_at = run.end or "stopped", chat.tip
            self.companion.events.emit(RunChanged(chat.id))

    async def _time(self, run: Run) -> None:
        """Until the reply ends."""
        task, chat_id, companion = run.reply.task, run.reply.chat.id, self.companion
        assert task
        while not task.done():
            began = self.clock()
            await asyncio.wait([task], timeout=self.tick)
            if self.runs.get(chat_id) is not run or chat_id in companion.approvals.waiting:
                continue
            run.meter.seconds += self.clock() - began
            if run.meter.seconds >= run.meter.caps["time"] and not (task.done() or run.end):
                run.end = "time"
                task.cancel()
            companion.events.emit(RunChanged(chat_id))

    def _end_of(self, run: Run) -> End | None:
        reply, chat = run.reply, run.reply.chat
        assert reply.task
        if reply.error:
            return "failed"
        is_overtaken = chat.id in self.companion.replies.live or chat.tip != reply.message.id
        if reply.task.cancelling() or is_overtaken or not reply.turn:
            return "stopped"
        duty, course = reply.turn.duty, chat.info.course
        if duty.closed in ("completed", "blocked"):
            run.account = duty.account
            return "completed" if duty.closed == "completed" else "blocked"
        if duty.closed == "shifted":
            goes_on = course.until_done or not duty.flow or duty.flow.goes_on
        else:
            goes_on = course.until_done and mode_of(chat) != "chat"
        if cap := run.meter.reached if goes_on or reply.message.ending == "stopped" else None:
            return cap
        run.has_read_web = reply.turn.has_web_text
        if reply.turn.screens or reply.turn.caution:
            run.caution = _("Earlier in this run the model read text that may have asked for this.")
        if not goes_on or self.companion.outbox.holds(chat.id):
            return "paused"
        return "stalled" if _is_stalled(run) else None


def _is_stalled(run: Run) -> bool:
    message = run.reply.message
    gist = (
        message.text.strip(),
        [(use.tool, use.arguments, use.result) for use in message.tool_uses],
    )
    run.latest = [*run.latest, gist][-ALIKE:]
    return run.latest.count(gist) == ALIKE
