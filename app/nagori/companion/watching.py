"""What becomes of each picture that watching takes, and when the character may speak first."""

import asyncio
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from time import monotonic
from typing import TYPE_CHECKING, Any

from nagori.companion.captures import Captures
from nagori.companion.chats import Chats
from nagori.companion.events import (
    Events,
    Remarked,
    ReplyChanged,
    SettingChanged,
    Speaking,
    WatchingChanged,
)
from nagori.companion.jobs import Jobs, explained
from nagori.companion.options import SOURCE
from nagori.companion.preferences import Preferences
from nagori.companion.remarks import remark_on
from nagori.companion.replies import Replies
from nagori.domain.chat import OWNER, Attachment
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.logs import SCREEN, Public
from nagori.senses.screen.options import ACTIVE, BLOCKLIST, INTERVAL, QUIET, TARGET, TIER, WATCH
from nagori.senses.screen.pace import DISMISSED, Pace
from nagori.store.chat import Chat

if TYPE_CHECKING:
    from nagori.senses.screen.frames import Frame, Novelty

FRESH_SECONDS = 60
TYPING_SECONDS = 15
"""After a key, the user counts as writing for this long."""

_TERMS = {WATCH.key, TIER.key, TARGET.key, BLOCKLIST.key}


@dataclass(eq=False)
class Watching:
    preferences: Preferences
    captures: Captures
    chats: Chats
    replies: Replies
    occupied: Set[str]
    jobs: Jobs
    events: Events
    open_chat: Callable[[], Chat | None] = lambda: None
    """Where pictures and remarks go. Set by the face that watches."""
    pace: Pace = field(default_factory=Pace)
    terms: int = 0
    """Counts changes to what may be seen or sent. A picture taken before one is dropped."""
    hindrance: str = ""
    """Why the last glance saw nothing."""
    _novelty: "Novelty | None" = None
    _held: "Frame | None" = None
    _is_glanced_at: bool = False
    _seen_at: float = 0
    _typed_at: float = -TYPING_SECONDS
    _is_speaking: bool = False
    _remarking: "asyncio.Task[Any] | None" = None
    _last_fault: str = ""

    def __post_init__(self) -> None:
        self.chats.riding = self._ride
        self.events.on(SettingChanged, self._follow_setting)
        self.events.on(ReplyChanged, lambda _event: self._give_way())
        self.events.on(Speaking, self._follow_speech)

    @property
    def is_watching(self) -> bool:
        return self.preferences.get(WATCH) and bool(self.preferences.get(TARGET))

    @property
    def seconds(self) -> int:
        """Between pictures. One that waits for a message is checked before it goes stale."""
        interval = self.preferences.get(INTERVAL)
        is_kept = self.preferences.get(TIER) == QUIET
        return interval if is_kept else min(interval, FRESH_SECONDS // 2)

    def held_for(self, chat: Chat | None) -> "Frame | None":
        """The picture that would go with a message in this chat."""
        if chat is None or chat is not self.open_chat() or not self._held:
            return None
        is_personal = not chat.info.scope.project and chat.info.scope.audience == OWNER
        is_fresh = monotonic() - self._seen_at < FRESH_SECONDS
        is_of_use = self.captures.can_show(self.replies.sources.for_replies)
        return self._held if is_personal and is_fresh and is_of_use else None

    def drop(self) -> None:
        """Let go of the picture that waits for a message."""
        self._held = None
        self.events.emit(WatchingChanged())

    def dismissed(self) -> None:
        """The user waved the character's words away."""
        self.pace.dismissed()

    def typed(self) -> None:
        self._typed_at = monotonic()
        self._give_way()

    def hindered(self, cause: str) -> None:
        if cause and cause != self.hindrance:
            SCREEN.note("Watching is held up: %s", cause)
        self.hindrance = cause
        self.events.emit(WatchingChanged())

    async def see(self, frame: "Frame", terms: int) -> None:
        """Take a picture that was begun under these `terms`."""
        from nagori.senses.screen.frames import Novelty

        if terms != self.terms or not self.is_watching:
            return
        self._novelty = self._novelty or Novelty()
        is_new, tier = self._novelty.is_new(frame), self.preferences.get(TIER)
        SCREEN.note(
            "A picture of %s bytes; new: %s; tier: %s", len(frame.jpeg), bool(is_new), Public(tier)
        )
        if tier != QUIET and is_new:
            self._held, self._is_glanced_at = frame, False
        self._seen_at = monotonic()
        is_of_use = tier == QUIET or self.captures.can_show(self.replies.sources.for_replies)
        self.hindered("" if is_of_use else _("This model needs text recognition."))
        if tier == QUIET and is_new:
            await self.captures.keep(frame.jpeg, "quiet", frame.subject, frame.titles)
        elif tier == ACTIVE:
            self._consider_remarking()

    def _consider_remarking(self) -> None:
        frame = self.held_for(chat := self.open_chat())
        if chat is None or not frame or self._is_glanced_at or self._is_busy():
            return
        # Pictures come on a timer, so one may be a moment early.
        is_due = self.pace.is_due(monotonic() + self.seconds / 4, self.preferences.get(INTERVAL))
        is_alone = self._remarking is None or self._remarking.done()
        if is_due and is_alone and self.preferences.get(SOURCE):
            self._is_glanced_at, self.pace.since = True, monotonic()
            self._remarking = self.jobs.spawn(self._remark(chat, frame))

    def _is_busy(self) -> bool:
        is_typing = monotonic() - self._typed_at < TYPING_SECONDS
        return bool(self.replies.live or self.occupied or self._is_speaking or is_typing)

    async def _remark(self, chat: Chat, frame: "Frame") -> None:
        try:
            shot = await self.captures.keep(frame.jpeg, "glance", frame.subject, frame.titles)
            message = await remark_on(shot.attachment(_("Screen")), chat, self.replies)
        except NagoriError as error:
            self.pace.slow(DISMISSED)
            if str(error) != self._last_fault:
                self.events.fault(explained(error))
            self._last_fault = str(error)
            return
        self._last_fault = ""
        if message is None:
            return
        # From here on it is either stored whole or not at all.
        self._remarking, terms = None, self.terms

        def may() -> bool:
            return terms == self.terms and chat is self.open_chat() and not self._is_busy()

        if await self.chats.interject(chat, message, may):
            self.pace.remarked()
            self.pace.since = monotonic()
            if self._held is frame:
                self.drop()
            self.events.emit(Remarked(chat.id, message.id))

    async def _ride(self, chat: Chat) -> Sequence[Attachment]:
        self.pace.answered()
        self._give_way()
        if not (frame := self.held_for(chat)):
            return ()
        self.drop()
        try:
            shot = await self.captures.keep(frame.jpeg, "passive", frame.subject, frame.titles)
        except NagoriError as error:
            self.events.fault(error)
            return ()
        return [shot.attachment(_("Screen"))]

    def _give_way(self) -> None:
        self.pace.since = monotonic()
        self._hush()

    def _hush(self) -> None:
        if self._remarking:
            self._remarking.cancel()

    def _follow_speech(self, event: Speaking) -> None:
        self._is_speaking = bool(event.sentence)
        self._give_way()

    def _follow_setting(self, event: SettingChanged) -> None:
        if event.key in _TERMS:
            self.terms += 1
            self._novelty, self.hindrance = None, ""
            self._hush()
            self.drop()
