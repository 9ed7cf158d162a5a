"""What waits for the owner's word, and what needs none."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from nagori.companion.events import ApprovalsChanged, Events
from nagori.domain.audit import Approval, Judge, Verdict, record
from nagori.domain.i18n import _
from nagori.domain.tools import Answer, Ask, DeclinedError, DeniedError

GRANTS = {"write": ("write", "move"), "delete": ("delete",)}
"""What can be allowed in advance, with the kinds of request that each covers."""


@dataclass(frozen=True, eq=False)
class Waiting:
    ask: Ask
    _answer: "asyncio.Future[Answer]"

    def answer(self, answer: Answer) -> None:
        """A late or second answer is dropped, so it can never land on the next request."""
        if not self._answer.done():
            self._answer.set_result(answer)


def _verdict(ask: Ask, answer: Answer) -> Verdict:
    left_out = 0 if answer.hunks is None else len(ask.hunks) - len(answer.hunks)
    if not answer.approved or (left_out and not answer.hunks):
        return "denied"
    return "partly" if left_out else "always" if answer.always else "allowed"


class Approvals:
    def __init__(self, events: Events) -> None:
        self.attended = False
        """Set by a face that shows what is waiting."""
        self.waiting: dict[str, Waiting] = {}
        """By chat."""
        self._events = events
        self._unattended: dict[str, Collection[str]] = {}
        self._granted: defaultdict[str, set[str]] = defaultdict(set)

    @contextmanager
    def unattended(self, chat_id: str, grants: Collection[str] = ()) -> Iterator[None]:
        """A script is driving this chat, so nobody is asked even if the window is open."""
        self._unattended[chat_id] = grants
        try:
            yield
        finally:
            self._unattended.pop(chat_id, None)

    def end_turn(self, chat_id: str) -> None:
        self._granted.pop(chat_id, None)

    @property
    def in_advance(self) -> list[str]:
        """The chats whose present reply, or whose script, may change files unasked."""
        return [chat for chat, grants in {**self._granted, **self._unattended}.items() if grants]

    def withdraw(self, chat_id: str) -> None:
        self._granted.pop(chat_id, None)
        if chat_id in self._unattended:
            self._unattended[chat_id] = ()

    async def ask(self, chat_id: str, ask: Ask) -> Answer:
        def note(verdict: Verdict, by: Judge) -> None:
            # A question and its answer are talk, not an approval.
            if ask.kind != "question":
                asked = f"$ {ask.detail}" if ask.kind == "command" else ask.title
                record(Approval(asked=asked, answer=verdict, by=by, chat=chat_id))

        grants = self._unattended.get(chat_id, self._granted.get(chat_id, ()))
        if not ask.caution and any(ask.kind in GRANTS[grant] for grant in grants):
            note("allowed", "script" if chat_id in self._unattended else "earlier")
            return Answer(approved=True)
        if chat_id in self._unattended or not self.attended:
            note("denied", "nobody")
            raise DeniedError(_("Denied: this needs the user, and nobody is there to ask."))
        try:
            answer = await self._wait(chat_id, ask)
        except asyncio.CancelledError:
            note("unanswered", "nobody")
            raise
        note(_verdict(ask, answer), "owner")
        if not answer.approved:
            raise DeclinedError(_("The user declined."), answer.words)
        if answer.always and ask.kind in GRANTS:
            self._granted[chat_id].add(ask.kind)
        return answer

    async def _wait(self, chat_id: str, ask: Ask) -> Answer:
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self.waiting[chat_id] = Waiting(ask, answer)
        self._events.emit(ApprovalsChanged(chat_id))
        try:
            return await answer
        finally:
            del self.waiting[chat_id]
            self._events.emit(ApprovalsChanged(chat_id))
