"""Search, through ddgs or the owner's SearXNG."""

import asyncio
import re
from base64 import b64encode
from dataclasses import replace

import httpx
import msgspec
from msgspec import Struct

from nagori.domain.audit import Sent, record
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import N_, _
from nagori.domain.progress import in_daemon
from nagori.providers.connections import proxy_for
from nagori.providers.hosts import looks_local, server_of
from nagori.web.fetching import StatusError, fetch
from nagori.web.guard import Guard, server_in, web_address

MOST_RESULTS = 8
DDGS_SECONDS = 15
PERIODS = ("day", "month", "year")

_NO_JSON = N_(
    "SearXNG at {server} does not give JSON. Add json to search.formats in its settings.yml."
)
_REFUSALS = {
    403: _NO_JSON,
    429: N_("SearXNG at {server} is limiting requests. Wait a while, or switch its limiter off."),
}
_BANG = re.compile(r"(?<!\S)!+")


class Hit(Struct, frozen=True):
    url: str | None = None
    title: str | None = None
    content: str | None = None


class _Answer(Struct):
    results: list[Hit]
    unresponsive_engines: list[list[str]] = []


async def through_searxng(address: str, query: str, period: str, guard: Guard) -> list[Hit]:
    url, credentials = _endpoint(address)
    server = server_in(url)
    # "!!g" would have SearXNG redirect the query to another service.
    asked = {"q": _BANG.sub("", query), "format": "json"} | (
        {"time_range": period} if period else {}
    )
    # The owner named it, so it may be private. That allows searches there and nothing else.
    own = replace(guard, allowed=lambda: {*guard.allowed(), server})
    try:
        fetched = await fetch(url.copy_with(params=asked), own, "search", credentials=credentials)
        answer = msgspec.json.decode(fetched.body, type=_Answer)
    except StatusError as error:
        if error.status not in _REFUSALS:
            raise
        raise NagoriError(_(_REFUSALS[error.status]).format(server=server)) from None
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise NagoriError(_(_NO_JSON).format(server=server)) from None
    if answer.unresponsive_engines and not answer.results:
        causes = "; ".join(": ".join(it) for it in answer.unresponsive_engines)[:300]
        raise NagoriError(_("SearXNG's engines did not answer: {causes}").format(causes=causes))
    return _usable(answer.results)


def _endpoint(address: str) -> tuple[httpx.URL, dict[str, str]]:
    if not (address := address.strip()):
        raise NagoriError(_("SearXNG has no address yet. Enter it in “The web…”."))
    if "://" not in address:
        address = f"{'http' if looks_local(address) else 'https'}://{address}"
    try:
        typed = httpx.URL(address)
    except httpx.InvalidURL:
        # It is not quoted, since it may hold a password.
        raise NagoriError(_("The SearXNG address is not valid.")) from None
    path = typed.path.rstrip("/").removesuffix("/search") + "/search"
    url = web_address(str(typed.copy_with(userinfo=b"", path=path, query=None, fragment=None)))
    return url, {"Authorization": basic(typed)} if typed.userinfo else {}


def basic(url: httpx.URL) -> str:
    """The header's value for the user and password in an address."""
    return f"Basic {b64encode(f'{url.username}:{url.password}'.encode()).decode()}"


async def through_ddgs(engine: str, query: str, period: str, guard: Guard) -> list[Hit]:
    def search() -> list[Hit]:
        from ddgs import DDGS
        from ddgs.engines import ENGINES

        # Given one that it has dropped, ddgs would send the query to all of its others.
        if not (known := ENGINES["text"].get(engine)):
            raise NagoriError(_("This search service is no longer offered. Choose another."))
        guard.allowed()
        proxy, host = proxy_for(known.search_url, guard.proxy), server_of(known.search_url)
        record(Sent(purpose="search", host=host, size=len(query.encode()), proxy=server_of(proxy)))
        found = DDGS(proxy or None, DDGS_SECONDS).text(
            query, backend=engine, region="wt-wt", timelimit=period[:1] or None
        )
        return [Hit(it.get("href"), it.get("title"), it.get("body")) for it in found]

    from ddgs.exceptions import DDGSException

    try:
        return _usable(await asyncio.wait_for(in_daemon(search), 2 * DDGS_SECONDS))
    except (DDGSException, TimeoutError) as error:
        # ddgs reports a refusal as it does an empty list.
        if "No results" in str(error):
            message = _(
                "The search found nothing, or the service is limiting requests. "
                "Try other words, wait a while, or choose another service."
            )
        else:
            message = _("The search service cannot be reached. Check your connection and proxy.")
        raise NagoriError(message) from error


def _usable(hits: list[Hit]) -> list[Hit]:
    by_address: dict[str, Hit] = {}
    for hit in hits:
        try:
            url = str(web_address(hit.url or ""))
        except NagoriError:
            continue
        title, content = (" ".join((it or "").split()) for it in (hit.title, hit.content))
        by_address.setdefault(url, Hit(url, title[:200], content[:400]))
    return list(by_address.values())[:MOST_RESULTS]
