"""One reply's way over the web: what it may open unasked, and the numbers of its sources."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote

import httpx

from nagori.domain.chat import Message
from nagori.domain.citations import fetched_by
from nagori.domain.errors import NagoriError
from nagori.domain.features import Call, Turn
from nagori.domain.i18n import _
from nagori.domain.tools import Ask, WebSource
from nagori.web.access import WebAccess
from nagori.web.guard import host_in, web_address

LOOK_BACK = 20
"""The messages whose addresses and sources still count."""
MOST_UNASKED = 40
"""Searches and pages. Even the choice among a page's links can spell something out, slowly."""

_TYPED = re.compile(
    r"https?://[^\s<>\"，。、；！？（）「」“”]+"
    r"|(?<![\w@.-])[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?][!-~]*)?",
    re.ASCII | re.IGNORECASE,
)
_ASCII_START = re.compile("[!-~]*")
_CLOSING = ".,;:!?)]'\"*_`>"
MOST_CLOSING = 5


def _key(address: str) -> str:
    """Alike for spellings that tell a server nothing more. Empty for no address."""
    with suppress(NagoriError):
        url = web_address(address)
        return f"{url.netloc.decode()}{unquote(url.raw_path.decode())}".removesuffix("/")
    return ""


def _typed_in(text: str) -> Iterable[str]:
    for found in _TYPED.findall(text[:50_000])[:200]:
        # Chinese and Japanese run on after an address without a space.
        for address in (found, *_ASCII_START.findall(found)[:1]):
            # Any of the marks at its end may be the sentence's, or Markdown's.
            marks = min(MOST_CLOSING, len(address) - len(address.rstrip(_CLOSING)))
            yield from (address[: len(address) - it] for it in range(marks + 1))


class Outing:
    def __init__(self, access: WebAccess, turn: Turn) -> None:
        self._access, self._turn = access, turn
        self._known: set[str] = set()
        self._numbers: dict[str, int] = {}
        self._is_loaded = self._has_read_before = False
        self._unasked = 0

    async def begin(self, call: Call, subject: str) -> bool:
        """Get the owner's agreement to the web, and say whether they were asked just now."""
        if not self._is_loaded:
            await asyncio.to_thread(self._load)
            self._is_loaded = True
        if self._access.is_agreed:
            return False
        service = self._access.service
        title = _(
            "Let Nagori use the web from now on? Searches go to {service}, and each site that is "
            "opened sees your IP address. You can take this back in the security centre."
        ).format(service=service)
        await call.ask(Ask(kind="web", title=title, detail=subject))
        self._access.agree(service)
        return True

    def _load(self) -> None:
        turn = self._turn
        self.learn(_typed_in(turn.task))
        positions = range(turn.length + turn.is_continuing)[-LOOK_BACK:]
        for message in turn.history.read(positions):
            self._take(message)

    def _take(self, message: Message) -> None:
        if message.role == "user":
            self.learn(_typed_in(message.text))
        for source in fetched_by(message).values():
            self._has_read_before = True
            self._numbers[source.url] = source.number
            self.learn([source.url])

    def learn(self, addresses: Iterable[str]) -> None:
        """These were not written by the model, so they carry nothing that it knows."""
        self._known.update(map(_key, addresses))

    async def clear_query(self, call: Call, query: str) -> None:
        """A query goes to the owner's own service, where no page's author can read it."""
        if not await self.begin(call, query):
            title = _("Search {service} for this?").format(service=self._access.service)
            await self._ask_if(call, title, query, "")

    async def clear_address(self, call: Call, url: httpx.URL) -> None:
        if await self.begin(call, str(url)):
            return
        is_steered = call.turn.is_wary or self._has_read_before
        composed = _(
            "The model wrote this address itself, so it could carry what the model knows of you."
        )
        caution = composed * (is_steered and _key(str(url)) not in self._known)
        await self._ask_if(call, _("Open {host}?").format(host=host_in(url)), str(url), caution)
        self.learn([str(url)])

    async def _ask_if(self, call: Call, title: str, detail: str, caution: str) -> None:
        if not caution and self._unasked >= MOST_UNASKED:
            many = _("This reply has made {count} requests. Allowing this allows as many more.")
            caution = many.format(count=MOST_UNASKED)
        if caution or call.turn.screens:
            await call.ask(Ask(kind="web", title=title, detail=detail, caution=caution))
            self._unasked %= MOST_UNASKED
        self._unasked += 1

    def source(self, url: str, title: str, *, is_read: bool) -> WebSource:
        """Numbers go on from earlier replies', so an old citation never names a new page."""
        number = self._numbers.setdefault(url, max(self._numbers.values(), default=0) + 1)
        self.learn([url])
        return WebSource(number, url, " ".join(title.split())[:200], is_read)


def outing_of(access: WebAccess, turn: Turn) -> Outing:
    """All the web tools share one. So do delegates, whose brief vouches for nothing."""
    outing: Outing = turn.shared.setdefault("web", Outing(access, turn))
    return outing
