"""The quick replies of every chat and of each character, saved as they change."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nagori.companion.damage import read_or_set_aside
from nagori.companion.events import Events
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.quick_replies import EVERYONE, MOST_QUICK_REPLIES, QuickReply
from nagori.store.home import Home
from nagori.store.scribe import Scribe

FILE = "quick_replies.json"


@dataclass(frozen=True)
class QuickRepliesChanged:
    pass


class QuickReplies:
    """An owner is a character's id, or `EVERYONE`."""

    def __init__(self, home: Home, scribe: Scribe, events: Events) -> None:
        self._home, self._scribe, self._events = home, scribe, events
        self._known: dict[str, tuple[QuickReply, ...]] = {}

    def _path(self, owner: str) -> Path:
        return (self._home.characters / owner if owner else self._home.root) / FILE

    def of(self, owner: str) -> tuple[QuickReply, ...]:
        if owner not in self._known:
            self._known[owner] = self._read(self._path(owner))
        return self._known[owner]

    def _read(self, path: Path) -> tuple[QuickReply, ...]:
        return read_or_set_aside(path, tuple[QuickReply, ...], self._home, self._events) or ()

    def offered(self, character_id: str) -> list[QuickReply]:
        return [it for it in (*self.of(character_id), *self.of(EVERYONE)) if it.shown and it.text]

    def forget(self, owner: str) -> None:
        self._known.pop(owner, None)

    def keep(self, owner: str, replies: Sequence[QuickReply]) -> None:
        if len(replies) > MOST_QUICK_REPLIES:
            message = _("A list can hold at most {count} quick replies.")
            raise NagoriError(message.format(count=MOST_QUICK_REPLIES))
        if tuple(replies) != self.of(owner):
            self._known[owner] = tuple(replies)
            self._scribe.save(self._path(owner), self._known[owner])
            self._events.emit(QuickRepliesChanged())

    def add(self, owner: str, replies: Sequence[QuickReply]) -> int:
        """Add those that are not there yet, and say how many they were."""
        held = self.of(owner)
        known = {(it.label, it.text) for it in held}
        new = [it for it in dict.fromkeys(replies) if (it.label, it.text) not in known]
        self.keep(owner, [*held, *new])
        return len(new)
