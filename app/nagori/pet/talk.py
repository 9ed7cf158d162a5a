"""Follows one chat, and decides what the bubble says and when the figure acts."""

import asyncio
from collections.abc import Callable
from typing import Any, Protocol

from PySide6.QtCore import QObject, Signal

from nagori.companion import events
from nagori.companion.companion import Companion
from nagori.companion.reply import Reply
from nagori.companion.schedules.events import SchedulesChanged
from nagori.domain.chat import Message
from nagori.domain.i18n import _
from nagori.domain.schedules import KINDS, Job
from nagori.domain.tags import without_tags
from nagori.pet.acting import Acting
from nagori.prompt.stage import Stage
from nagori.prompt.views import BOOKKEEPING, for_display
from nagori.store.chat import Chat
from nagori.widgets.html_parts import split_html

PACE_SECONDS = 0.1
"""The bubble is laid out again no more often than this."""


class Voice(Protocol):
    @property
    def is_speaking(self) -> bool:
        """Or about to."""

    def will_speak(self, chat: Chat) -> bool: ...


class Talk(QObject):
    changed = Signal()

    def __init__(self, companion: Companion, acting: Acting, voice: Voice) -> None:
        super().__init__(acting)
        self.chat: Chat | None = None
        self.text = self.note = ""
        self.is_fault = self.is_remark = self.is_speaking = False
        self._companion, self._acting, self._voice = companion, acting, voice
        self._reply: Reply | None = None
        self._followed = self._voiced = ""
        """The raw text so far, and the same if its cues were left to speech."""
        self._said: tuple[Chat, Message, Stage | None] | None = None
        self._is_dismissed = False
        self._jobs: list[Job] = []
        """Those that the reply in the bubble made or cancelled."""
        self._unheeded: dict[str, str] = {}
        """What arrived by itself, by its message. The user may be away, so it does not fade."""
        self._unshown: tuple[Message, Stage | None] | None = None
        self._wording: asyncio.Task[Any] | None = None

    def listen(self) -> list[Callable[[], None]]:
        """Returns the ways to stop."""
        on = self._companion.events.on
        return [
            on(events.ReplyChanged, lambda _event: self._follow_reply()),
            on(events.ChatChanged, self._follow_edit),
            on(events.ApprovalsChanged, lambda _event: self.changed.emit()),
            on(events.Remarked, lambda event: self._companion.jobs.spawn(self._remark(event))),
            on(SchedulesChanged, lambda _event: self._follow_jobs()),
            on(events.Speaking, self._follow_speech),
            on(events.MouthMoved, lambda event: self._acting.open_mouth(event.openness)),
        ]

    @property
    def is_replying(self) -> bool:
        return self._reply is not None

    @property
    def postscripts(self) -> list[str]:
        """What belongs under the character's words: their jobs, and other arrivals."""
        shown = self._said[1].id if self._said else ""
        others = [text for id, text in reversed(self._unheeded.items()) if id != shown]
        return [*map(self._receipt, self._jobs), *others]

    @property
    def awaits_user(self) -> bool:
        return bool(self._unheeded) or any(it.unapproved and it.is_standing for it in self._jobs)

    def hold(self, message_id: str, text: str) -> None:
        """Keep an arrival in the bubble until it is heeded."""
        self._unheeded[message_id or text] = text
        self.changed.emit()

    def heed(self) -> None:
        self._unheeded.clear()
        self.changed.emit()

    def _follow_jobs(self) -> None:
        self._jobs = self._companion.schedules.of(self._said[1].id) if self._said else []
        self.changed.emit()

    def _receipt(self, job: Job) -> str:
        schedules = self._companion.schedules
        parts = (_(KINDS[job.kind]), schedules.when(job), schedules.state(job), job.text[:80])
        return " · ".join(filter(None, parts))

    def follow(self, chat: Chat | None) -> None:
        if chat is not self.chat:
            self.chat, self._reply, self.is_speaking = chat, None, False
            self._voiced = ""
            self._acting.end()
            self.clear()
            self._follow_reply()

    def tell(self, note: str, *, is_fault: bool = False) -> None:
        """Say something in the app's own voice."""
        self.note, self.is_fault = note, is_fault
        self.changed.emit()

    def clear(self) -> None:
        """A reply that is still coming stays out of the bubble."""
        if self._wording:
            self._wording.cancel()
        self._wording = self._unshown = self._said = None
        self._is_dismissed = self.is_replying
        self.text, self.is_remark, self._jobs = "", False, []
        self.tell("")

    def _follow_reply(self) -> None:
        live = None if self.chat is None else self._companion.replies.live.get(self.chat.id)
        if live and live is not self._reply:
            self._reply, self._followed, self._voiced = None, live.message.text, ""
            self.clear()
            self._reply = live
            if not live.message.occasion:
                self._unheeded.clear()
            self._acting.begin(self._followed)
            self.changed.emit()
        if not (reply := self._reply):
            return
        if reply.message.text != self._followed:
            if self._voice.is_speaking and self._voice.will_speak(reply.chat):
                self._voiced = reply.message.text
            else:
                self._acting.follow(reply.message.text)
        self._followed, self._reply = reply.message.text, live
        if not self._is_dismissed:
            self._show(reply.chat, reply.message, reply.plan.stage if reply.plan else None)
        if not live:
            self._end(reply)

    def _end(self, reply: Reply) -> None:
        if not self.is_speaking:
            self._acting.end()
        if reply.error:
            self.tell(_("The reply failed. {cause}").format(cause=reply.error), is_fault=True)
        self.changed.emit()

    def _follow_edit(self, event: events.ChatChanged) -> None:
        """What the bubble says may have been deleted, swiped away or rewritten."""
        if self.is_replying or not self._said or self._said[0].id != event.chat:
            return
        chat, said, stage = self._said
        if chat.position(said.id) is None:
            self._unheeded.pop(said.id, None)
            note, is_fault, self._voiced = self.note, self.is_fault, ""
            self.clear()
            self.tell(note, is_fault=is_fault)
        elif (message := chat.find(said.id)) and message.text != said.text:
            self._show(chat, message, stage)

    def _follow_speech(self, event: events.Speaking) -> None:
        was_speaking = self.is_speaking
        self.is_speaking = bool(event.sentence)
        if self.is_speaking:
            self._acting.speak(*event.cues)
        else:
            if self._voiced:
                self._acting.catch_up(self._voiced)
                self._voiced = ""
            self._acting.open_mouth(0)
            self._acting.end()
        if self.is_speaking != was_speaking:
            self.changed.emit()

    async def _remark(self, event: events.Remarked) -> None:
        if self.chat is None or self.is_replying:
            return
        shelf = await self._companion.library.shelf(self.chat.character)
        if event.chat not in shelf.summaries:
            return
        chat = await shelf.open(event.chat)
        if message := chat.find(event.message):
            self.clear()
            self.is_remark = True
            self._acting.begin()
            if self._voice.will_speak(chat):
                self._voiced = message.text
            else:
                self._acting.follow(message.text)
            self._acting.end()
            self._show(chat, message, await self._companion.prompter.stage(chat))

    def _show(self, chat: Chat, message: Message, stage: Stage | None) -> None:
        self._unshown, self._said = (message, stage), (chat, message, stage)
        if self._wording is None or self._wording.done():
            self._wording = self._companion.jobs.spawn(self._word())

    async def _word(self) -> None:
        while self._unshown:
            (message, stage), self._unshown = self._unshown, None
            text = self._companion.replies.shown(message, streaming=self.is_replying)
            text = await asyncio.to_thread(_for_bubble, message, text, stage)
            if text != self.text:
                self.text = text
                self.changed.emit()
            await asyncio.sleep(PACE_SECONDS)


def _for_bubble(message: Message, text: str, stage: Stage | None) -> str:
    """As the window shows it, less the panels. The window reports the scripts' faults."""
    if stage:
        text = for_display(message, text, 0, stage.scene, stage.scripts, lambda _fault: None)
    parts = split_html(without_tags(text, BOOKKEEPING, streaming=True))
    return "\n\n".join(part.strip() for is_html, part in parts if not is_html).strip()
