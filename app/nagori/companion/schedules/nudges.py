"""Open tasks and anniversaries that memory holds, which the character may bring up, sparingly."""

import asyncio
import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from nagori.companion.chats import id_from
from nagori.companion.options import SOURCE
from nagori.companion.schedules import speaking
from nagori.companion.schedules.events import Arrived
from nagori.domain.chat import Occasion, Scope
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import ngettext
from nagori.domain.memory import Item
from nagori.domain.schedules import NUDGES, NUDGES_A_DAY, QUIET_FROM, QUIET_UNTIL
from nagori.features.schedules.days import take_date
from nagori.features.schedules.phrase import Phrase
from nagori.features.screen import is_silence
from nagori.memory import places
from nagori.memory.browsing import is_finished
from nagori.memory.options import MEMORY
from nagori.memory.state import Memory
from nagori.store.chat import Chat

if TYPE_CHECKING:
    from nagori.companion.companion import Companion
    from nagori.companion.schedules.schedules import Schedules

MET = "met"
"""Stands for the day that the two met, which is no item of memory."""
LOOK_EVERY, LULL, APART = timedelta(minutes=20), timedelta(minutes=10), timedelta(hours=2)
RIPE, STALE = timedelta(days=3), timedelta(days=30)
"""An open task with no date is asked about between these ages."""
HUNDRED_DAYS = timedelta(days=99)
"""The first day counts."""

_PREFIX = "nudge "
_YEARLY = re.compile(r"birthday(?! party)|anniversary|\bborn on\b|生日|[纪紀記]念日|[周週]年", re.I)


class Cause(NamedTuple):
    key: str
    """Alike for all that would be the same remark."""
    occasion: Occasion


def causes(memory: Memory, met: date | None, now: datetime) -> Iterator[Cause]:
    """Anniversaries first, since they cannot wait for tomorrow."""
    today = now.date()
    if (
        met
        and met < today
        and (_falls_on(met.month, met.day, today) or today - met == HUNDRED_DAYS)
    ):
        yield Cause(f"{MET} {today}", Occasion("anniversary", MET, now))
    tasks = [*memory.at(places.APPOINTMENTS), *memory.rows(places.TASKS)]
    rows = (item for item in memory.live.values() if item.table and item.table != places.EVENTS)
    for item in (*memory.facts, *memory.at(places.FOREVER), *rows):
        written = _YEARLY.search(item.words) and take_date(Phrase(item.words))
        if written and _falls_on(*written[1:], today) and written[0] <= today.year:
            # A fact and a row often hold the same birthday.
            yield Cause(f"anniversary {today}", Occasion("anniversary", item.id, now))
    for item in sorted(tasks, key=lambda item: item.day):
        if not is_finished(item) and _is_ripe(item, today):
            yield Cause(item.id, Occasion("open", item.id, now))


def _falls_on(month: int, day: int, today: date) -> bool:
    is_end_of_february = today.month == 2 and (today + timedelta(1)).month == 3
    return (month, day) == (today.month, today.day) or (
        is_end_of_february and (month, day) == (2, 29)
    )


def _is_ripe(task: Item, today: date) -> bool:
    if task.day >= today:
        return False
    if written := take_date(Phrase(task.words)):
        year, *rest = written
        days = (today - timedelta(back) for back in range(RIPE.days + 1))
        return any(rest == [day.month, day.day] and year in (0, day.year) for day in days)
    return RIPE <= today - task.day <= STALE


async def _met(companion: "Companion", scope: Scope) -> date | None:
    chats = (await companion.library.shelf(scope.character)).summaries.values()
    begun = [it.first_at for it in chats if it.scope.circle == scope.circle and it.last_heard]
    return min(begun).date() if begun else None


async def words_of(companion: "Companion", scope: Scope, occasion: Occasion) -> str:
    """Of the memory that prompted a remark; none if it has been forgotten since."""
    if occasion.about != MET:
        item = (await companion.memories.of(scope)).live.get(occasion.about)
        return item.words if item else ""
    if not (met := await _met(companion, scope)):
        return ""
    days = (occasion.due.date() - met).days
    text = ngettext(
        "You met on {date}, {count} day ago", "You met on {date}, {count} days ago", days
    )
    return text.format(date=met, count=days)


class Nudges:
    def __init__(self, schedules: "Schedules", is_user_busy: Callable[[], bool]) -> None:
        self._schedules, self._companion = schedules, schedules.companion
        self._is_user_busy = is_user_busy
        self._looked_at: datetime | None = None
        self.task: asyncio.Task[Any] | None = None

    def consider(self, now: datetime) -> None:
        is_soon = self._looked_at is not None and abs(now - self._looked_at) < LOOK_EVERY
        if not is_soon and (self.task is None or self.task.done()) and self._may(now):
            self._looked_at = now
            self.task = self._companion.jobs.spawn(self._look(now))

    def _may(self, now: datetime) -> bool:
        get = self._companion.preferences.get
        if not (get(NUDGES) and get(MEMORY) and get(SOURCE)) or self._is_user_busy():
            return False
        is_quiet = (now.hour - get(QUIET_FROM)) % 24 < (get(QUIET_UNTIL) - get(QUIET_FROM)) % 24
        made = [at for key, at in self._schedules.served.items() if key.startswith(_PREFIX)]
        today = sum(at.astimezone(now.tzinfo).date() == now.date() for at in made)
        is_apart = all(abs(now - at) >= APART for at in made)
        return not is_quiet and today < get(NUDGES_A_DAY) and is_apart

    async def _chat(self) -> Chat | None:
        """The latest of the character who was open last."""
        companion = self._companion
        characters = companion.characters
        character = characters.get(companion.desk.layout.character) or next(
            iter(characters.all), None
        )
        if character is None or character.is_scene:
            return None
        return await speaking.latest_chat(companion, character.id, None)

    async def _look(self, now: datetime) -> None:
        companion, chat = self._companion, await self._chat()
        if chat is None or (len(chat) and abs(now - chat[len(chat) - 1].at) < LULL):
            return
        scope = chat.info.scope
        memory, met = await companion.memories.of(scope), await _met(companion, scope)
        for cause in await asyncio.to_thread(lambda: list(causes(memory.within(None), met, now))):
            id = id_from(scope.character, scope.universe, cause.key)
            if _PREFIX + id not in self._schedules.served and not chat.find(id):
                await self._bring_up(chat, id, cause.occasion)
                return

    async def _bring_up(self, chat: Chat, id: str, occasion: Occasion) -> None:
        companion, clock = self._companion, self._schedules.clock
        try:
            outline = speaking.outline_for(companion, chat, id, occasion)
            message = await speaking.in_character(companion, chat, outline)
        except NagoriError:
            # Nobody is waiting for it, so it is only tried again at the next look.
            return
        text = companion.replies.shown(message).strip()
        if text and not is_silence(text):
            if not await companion.chats.interject(chat, message, lambda: self._may(clock())):
                return
            speaking.announce(companion, Arrived(chat.info.scope, chat.id, id, text, "pet"))
        await self._schedules.note_served(_PREFIX + id, clock())
