"""Screen captures: keeping them for a while, and deciding which ones a prompt may hold."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from nagori.companion.events import Events, SettingChanged, WatchingChanged
from nagori.companion.jobs import Jobs
from nagori.companion.preferences import Preferences
from nagori.domain.chat import OWNER, new_id, now
from nagori.domain.errors import NagoriError
from nagori.domain.features import Turn
from nagori.domain.i18n import _
from nagori.domain.logs import SCREEN
from nagori.domain.model import BUILT_IN, Image, Source
from nagori.domain.progress import Progress
from nagori.prompt.tokens import IMAGE_TOKENS
from nagori.senses.screen import ocr
from nagori.senses.screen.album import Album, Cause, Shot
from nagori.senses.screen.blocklist import is_listed
from nagori.senses.screen.options import BLOCKLIST, KEEP_HOURS, QUIET, TEXT_ONLY, TIER, WATCH
from nagori.store.files import reading, replace_file
from nagori.store.home import Home

MOST_IN_PROMPT = 3
LATEST_MESSAGES = 10
"""A capture in an older message is not sent again."""
EXPIRY_SECONDS = 1
"""How often the captures in a prompt are checked for their age, of which no event tells."""


@dataclass(eq=False)
class _Showing:
    turn: Turn
    task: "asyncio.Task[Any]"


def _name_of(source: Source) -> str:
    return f"{source.name} / {source.model}".rstrip(" /")


class Captures:
    def __init__(self, home: Home, preferences: Preferences, jobs: Jobs, events: Events) -> None:
        self.album = Album(home.screen)
        self.shots: list[Shot] = []
        """Oldest first, as of the last change."""
        self._home, self._preferences, self._jobs, self._events = home, preferences, jobs, events
        self._changing = asyncio.Lock()
        self._deleted: set[str] = set()
        """By id, from the moment that the user asks, which is before the disk knows."""
        self._showings: set[_Showing] = set()
        self._next_check: asyncio.TimerHandle | None = None
        events.on(SettingChanged, lambda _event: self._enforce())

    async def keep(
        self, jpeg: bytes, cause: Cause, subject: str, titles: tuple[str, ...] = ()
    ) -> Shot:
        shot = Shot(new_id(), now(), cause, subject, titles=titles)

        def add(shots: list[Shot]) -> list[Shot]:
            replace_file(self.album.picture(shot), jpeg)
            return [*shots, shot]

        await self._change(add)
        return shot

    async def thin(self) -> None:
        """Delete what has been kept long enough."""
        if self.album.folder.exists():
            await self._change(list)

    async def delete(self, doomed: Sequence[Shot]) -> None:
        ids = {shot.id for shot in doomed}
        self._deleted |= ids
        self._enforce()
        await self._change(lambda shots: [it for it in shots if it.id not in ids])

    async def _change(self, change: Callable[[list[Shot]], list[Shot]]) -> None:
        hours, faults = self._preferences.get(KEEP_HOURS), list[NagoriError]()

        def work() -> list[Shot]:
            try:
                before = self.album.read()
            except NagoriError:
                # Pictures must expire all the same.
                message = _("{file} could not be read, so it was moved to {place}.")
                before, place = [], self._home.throw_away(self.album.log)
                faults.append(NagoriError(message.format(file=self.album.log, place=place)))
            if (after := self.album.thinned(change(before), now(), hours)) != before:
                self.album.write(after)
            return after

        async def alone() -> None:
            async with self._changing:
                self.shots = await asyncio.to_thread(work)
            self._enforce()
            for fault in faults:
                self._events.fault(fault)
            self._events.emit(WatchingChanged())

        # A thread cannot be stopped, so it must keep the lock when its caller is.
        await asyncio.shield(alone())

    def is_blind(self, source: Source) -> bool:
        listed = self._preferences.get(TEXT_ONLY).splitlines()
        return source.protocol == BUILT_IN or _name_of(source) in listed

    def set_blind(self, source: Source, is_blind: bool) -> None:
        others = set(self._preferences.get(TEXT_ONLY).splitlines()) - {_name_of(source)}
        self._preferences.set(TEXT_ONLY, "\n".join(sorted(others) + [_name_of(source)] * is_blind))

    def note_blindness(self, source: Source) -> bool:
        """Remember that a model refused a picture, and say whether that is news."""
        if is_news := not self.is_blind(source):
            self.set_blind(source, True)
        return is_news

    def can_show(self, source: Source) -> bool:
        return not self.is_blind(source) or ocr.is_installed()

    @contextmanager
    def guarding(self, turn: Turn) -> Iterator[None]:
        """End the block as soon as a capture in `turn.screens` may no longer go.

        A prompt is sent again by each retry and each round of tools, so one check is not enough.
        """
        task = asyncio.current_task()
        assert task
        self._showings.add(showing := _Showing(turn, task))
        try:
            yield
        except asyncio.CancelledError:
            # Nobody waits for a remark, so it ends without a word.
            if showing in self._showings or turn.glance or task.uncancel():
                raise
            message = _(
                "The reply was stopped, since a screen capture that it used may no longer be "
                "sent. Try again to go on without it."
            )
            raise NagoriError(message) from None
        finally:
            self._showings.discard(showing)

    def _enforce(self) -> None:
        for showing in list(self._showings):
            turn = showing.turn
            allowed = [
                it for it in self.shots if it.file in turn.screens and self._may_go(it, turn)
            ]
            if len(allowed) < len(turn.screens):
                self._showings.remove(showing)
                showing.task.cancel()
        if self._next_check:
            self._next_check.cancel()
        if any(it.turn.screens for it in self._showings):
            self._next_check = asyncio.get_running_loop().call_later(EXPIRY_SECONDS, self._enforce)

    async def show(self, turn: Turn, source: Source) -> None:
        """Set `turn.screens`, and log what is about to be sent. No other way leads to a model."""
        turn.screens, latest = {}, turn.latest(LATEST_MESSAGES)
        attached = [it for message in latest for it in message.attachments if it.is_screen]
        if not (files := [it.file for it in (*attached, turn.glance) if it]):
            return
        await self.thin()
        kept = {it.file: it for it in self.shots}
        shots = [kept[file] for file in files if file in kept and self._may_go(kept[file], turn)]
        most = min(MOST_IN_PROMPT, max(1, source.context // (4 * IMAGE_TOKENS)))
        shots, is_blind = shots[-most:], self.is_blind(source)
        if not self.can_show(source):
            newest = {it.file for message in latest[-1:] for it in message.attachments}
            if turn.glance or any(it.cause == "asked" and it.file in newest for it in shots):
                message = _("{model} cannot see pictures. Install text recognition in “Screen…”.")
                raise NagoriError(message.format(model=Path(source.model).name or source.name))
            return
        contents: dict[Shot, str | Image] = {}
        for shot in shots:
            try:
                contents[shot] = await self._content(shot, is_blind)
            except NagoriError as error:
                # One that only rode along must not cost the reply.
                if turn.glance or shot.cause == "asked":
                    raise
                self._events.fault(error)
        # Reading takes seconds, in which the user may have changed their mind.
        turn.screens = {it.file: contents[it] for it in contents if self._may_go(it, turn)}
        SCREEN.note(
            "%s of %s captures may go; as text: %s", len(turn.screens), len(files), is_blind
        )
        if turn.glance and turn.glance.file not in turn.screens:
            raise asyncio.CancelledError

        def sent(shot: Shot) -> Shot:
            sent_to = tuple(dict.fromkeys((*shot.sent_to, _name_of(source))))
            return replace(shot, sent_to=sent_to, as_text=is_blind)

        await self._change(lambda log: [sent(it) if it.file in turn.screens else it for it in log])

    def _may_go(self, shot: Shot, turn: Turn) -> bool:
        if QUIET in (shot.cause, self._preferences.get(TIER)) or turn.scope.audience != OWNER:
            return False
        if shot.id in self._deleted or shot.has_expired(now(), self._preferences.get(KEEP_HOURS)):
            return False
        if is_listed(shot.titles or [shot.subject], self._preferences.get(BLOCKLIST)):
            return False
        is_wanted = shot.cause == "asked" or self._preferences.get(WATCH)
        return is_wanted and self.album.picture(shot).exists()

    async def _content(self, shot: Shot, as_text: bool) -> str | Image:
        picture, text = self.album.picture(shot), self.album.text(shot)
        if as_text and not text.exists():
            with self._jobs.watched() as report:
                report(Progress(_("Reading the screen…")))
                read = await ocr.read_text(picture)
            await asyncio.to_thread(replace_file, text, read.encode())
        with reading(picture):
            data = await asyncio.to_thread((text if as_text else picture).read_bytes)
        return data.decode(errors="replace") if as_text else Image("image/jpeg", data)
