"""The last few pages that the browser reported. They are held in memory, and never stored."""

from collections import deque
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import urlsplit

from nagori.companion.events import Events
from nagori.domain.chat import PAGE_PREFIX, Attachment, new_id, now
from nagori.domain.features import Turn

MOST_HELD = 5
MOST_GIVEN = 12
LATEST_MESSAGES = 6
"""A page in an older message is not sent again."""


@dataclass(frozen=True)
class PagesChanged:
    pass


@dataclass(frozen=True)
class Page:
    visit: str
    """Names one address in one tab, however its content changes."""
    url: str
    title: str
    text: str
    selection: str = ""
    at: datetime = field(default_factory=now)

    @property
    def site(self) -> str:
        return urlsplit(self.url).hostname or ""

    def is_same(self, other: "Page") -> bool:
        return self.visit == other.visit or (self.url, self.title) == (other.url, other.title)


class Pages:
    def __init__(self, events: Events) -> None:
        self.held: list[Page] = []
        """Newest first."""
        self.given: dict[str, Page] = {}
        """By an attachment's file: each page as it was when the user attached it."""
        self._removed: deque[str] = deque(maxlen=100)
        self._events = events

    def hold(self, page: Page, *, is_asked: bool) -> None:
        """One that the user removed comes back only by their click."""
        if is_asked:
            self._removed = deque((it for it in self._removed if it != page.visit), 100)
        if page.visit not in self._removed:
            self.held = [page, *(it for it in self.held if not it.is_same(page))][:MOST_HELD]
            self._events.emit(PagesChanged())

    def remove(self, page: Page) -> None:
        """Also from the messages that it went with."""
        self._removed.append(page.visit)
        self.held = [it for it in self.held if not it.is_same(page)]
        self.given = {file: it for file, it in self.given.items() if not it.is_same(page)}
        self._events.emit(PagesChanged())

    def clear(self) -> None:
        self._removed.extend(it.visit for it in self.held)
        self.held, self.given = [], {}
        self._events.emit(PagesChanged())

    def attachment(self, page: Page) -> Attachment:
        """For a message. The chat's log gets the site's name, and nothing else of the page."""
        file = next(
            (it for it, given in self.given.items() if given is page), PAGE_PREFIX + new_id()
        )
        self.given = dict([*self.given.items(), (file, page)][-MOST_GIVEN:])
        return Attachment(page.site, "text/plain", file)

    def shown_in(self, turn: Turn) -> dict[str, str]:
        """The words for each page that this turn may see, by file. Only these reach a model."""
        if not (self.given and turn.scope.is_owners):
            return {}
        from nagori.prompt.pages import page_words

        attached = (
            it.file for message in turn.latest(LATEST_MESSAGES) for it in message.attachments
        )
        pages = {file: self.given[file] for file in attached if file in self.given}
        room = turn.context // (3 * max(1, len(pages)))
        return {
            file: page_words(it.url, it.title, it.selection, it.text, room)
            for file, it in pages.items()
        }
