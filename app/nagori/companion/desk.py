"""What a face leaves lying about between runs: drafts, the open chat and its layout."""

from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from nagori.companion.events import Events
from nagori.domain.chat import Attachment
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.files import read_json
from nagori.store.home import Home
from nagori.store.scribe import Scribe

T = TypeVar("T")


class Draft(Struct, frozen=True, omit_defaults=True):
    text: str = ""
    attachments: tuple[Attachment, ...] = ()


class Layout(Struct):
    geometry: bytes = b""
    widths: dict[str, int] = {}
    """Of the side panels, by name."""
    open: dict[str, bool] = {}
    """Whether each panel and section is unfolded, by name."""
    character: str = ""
    chats: dict[str, str] = {}
    """The chat last open, by character."""


class Desk:
    def __init__(self, home: Home, scribe: Scribe, events: Events) -> None:
        self._home = home
        self._scribe = scribe
        self._events = events
        self._drafts_path = home.root / "drafts.json"
        self._layout_path = home.root / "window.json"
        self._drafts = self._read(self._drafts_path, dict[str, Draft]) or {}
        self.layout = self._read(self._layout_path, Layout) or Layout()

    def _read(self, path: Path, shape: type[T]) -> T | None:
        try:
            return read_json(path, shape) if path.exists() else None
        except NagoriError:
            # Too slight a loss to keep the window shut for, yet it must not be written over.
            message = _("{file} could not be read, so it was moved to {place}.")
            moved = message.format(file=path.name, place=self._home.throw_away(path))
            self._events.fault(NagoriError(moved))
            return None

    def draft(self, chat_id: str) -> Draft:
        return self._drafts.get(chat_id, Draft())

    def keep_draft(self, chat_id: str, draft: Draft) -> None:
        if draft != self.draft(chat_id):
            drafts = self._drafts | {chat_id: draft}
            self._drafts = {id: kept for id, kept in drafts.items() if kept != Draft()}
            self._scribe.save(self._drafts_path, self._drafts)

    def keep_layout(self) -> None:
        self._scribe.save(self._layout_path, self.layout)
