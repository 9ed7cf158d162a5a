"""One run of one job."""

import asyncio
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nagori.companion.chats import id_from
from nagori.companion.jobs import explained
from nagori.companion.schedules import speaking
from nagori.companion.schedules.events import Arrived
from nagori.domain.chat import MAIN_UNIVERSE, Message, Occasion
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.schedules import Job, Outcome, Run
from nagori.domain.tags import without_tags
from nagori.domain.timing import pinned, spelled_time
from nagori.store.chat import Chat

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

LATE = timedelta(minutes=5)
TASK_SECONDS = 30 * 60.0


async def chat_for(companion: "Companion", job: Job) -> Chat:
    shelf = await companion.library.shelf(job.character)
    if (own := shelf.summaries.get(job.chat)) and not own.archived and own.scope.is_owners:
        return await shelf.open(job.chat)
    is_there = job.universe in await companion.universes.names(job.character)
    if not is_there and job.universe != MAIN_UNIVERSE:
        raise NagoriError(_("Its universe has been deleted."))
    latest = await speaking.latest_chat(companion, job.character, job.universe)
    if latest is not None:
        return latest
    return await companion.chats.start(companion.characters[job.character], job.universe)


@dataclass
class Firing:
    companion: "Companion"
    job: Job
    chat: Chat
    due: datetime
    now: datetime
    is_told: bool = False

    @property
    def id(self) -> str:
        """Of its message. After a crash, the chat itself says whether this run has happened."""
        return id_from(self.job.id, str(self.due.timestamp()))

    @property
    def occasion(self) -> Occasion:
        return Occasion(self.job.kind, self.job.id, self.due, self.now - self.due > LATE)

    async def run(self) -> Run:
        if earlier := self.chat.find(self.id):
            return self._ended(
                "stopped" if earlier.ending in ("interrupted", "stopped") else "done"
            )
        return await (self._remind() if self.job.kind == "reminder" else self._work())

    def _ended(self, outcome: Outcome, cause: str = "") -> Run:
        return Run(pinned(self.now), outcome, self.chat.id, self.id, self.occasion.is_late, cause)

    def _lateness(self) -> str:
        text = _("This is late: it was due {time}.").format(time=spelled_time(self.due))
        return text * self.occasion.is_late

    def _with_words(self, said: str) -> str:
        """Whatever the model made of them, the reminder's own words arrive."""
        is_said = self.job.text.casefold().rstrip(".。") in self._shown(said).casefold()
        words = "" if is_said else _("Reminder: {text}").format(text=self.job.text)
        return "\n\n".join(filter(None, (said, words, self._lateness())))

    def _shown(self, text: str) -> str:
        message = replace(self._outline(), text=text)
        shown = self.companion.replies.shown(message)
        return without_tags(shown, self.companion.prompter.block_tags).strip()

    def _outline(self) -> Message:
        return speaking.outline_for(self.companion, self.chat, self.id, self.occasion)

    def _tell(self, text: str, message: str) -> None:
        job, chat = self.job, self.chat
        if not self.is_told:
            self.is_told = True
            arrived = Arrived(chat.info.scope, chat.id, message, text, job.arrival, job.address)
            speaking.announce(self.companion, arrived)

    async def _remind(self) -> Run:
        companion, message, cause = self.companion, self._outline(), ""
        try:
            self._require_free()
            message = await speaking.in_character(companion, self.chat, message)
        except Exception as error:
            cause = str(explained(error))
        text = self._with_words(message.text)
        if self.chat.id in companion.replies.live:
            self._tell(self._shown(text), "")
        try:
            await speaking.append(companion, self.chat, replace(message, text=text))
        except NagoriError:
            self._tell(self._shown(text), "")
            raise
        self._tell(self._shown(text), self.id)
        return self._ended("done" if message.text else "plain", cause)

    def _require_free(self) -> None:
        if self.chat.id in self.companion.replies.live:
            raise NagoriError(_("This chat is still replying. Wait for it, or stop it."))

    async def _work(self) -> Run:
        companion, chat = self.companion, self.chat
        await speaking.until_free(companion, chat)
        try:
            message, cause = await self._reply()
        except NagoriError as error:
            message, cause = self._outline(), str(error)
        if cause:
            companion.replies.dismiss_failure(chat.id)
        failure = _("The task “{text}” failed. {cause}").format(
            text=self.job.text[:80], cause=cause
        )
        saved = chat.find(self.id)
        if saved is None and not cause:
            return self._ended("stopped")
        if saved is None:
            await speaking.append(companion, chat, replace(self._outline(), text=failure))
        said = failure if cause else self._shown(message.text) or self.job.text
        self._tell("\n\n".join(filter(None, (said, self._lateness()))), self.id)
        if cause or message.ending == "stopped":
            return self._ended("failed" if cause else "stopped", cause)
        is_denied = any(use.outcome == "denied" for use in message.tool_uses)
        return self._ended("denied" if is_denied else "done")

    async def _reply(self) -> tuple[Message, str]:
        """An ordinary reply in the chat's mode, and why it failed if it did."""
        companion, chat = self.companion, self.chat
        speaking.require_model(companion)
        with companion.approvals.unattended(chat.id):
            reply = companion.replies.answer(chat)
            reply.update(id=self.id, occasion=self.occasion)
            assert reply.task
            try:
                _done, running = await asyncio.wait([reply.task], timeout=TASK_SECONDS)
            finally:
                if not reply.task.done():
                    await companion.replies.stop(chat.id)
        return reply.message, _("The model took too long.") if running else str(reply.error or "")
