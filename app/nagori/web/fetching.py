"""One GET, with the guard at every redirect and a cap on everything."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass

import httpx

from nagori.domain.audit import Sent, record
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import DIRECT, Purpose
from nagori.providers.connections import Connections
from nagori.providers.hosts import server_of
from nagori.web.guard import Guard, host_in, server_in, web_address

MOST_BYTES = 5 * 1024 * 1024
"""Both as sent and unpacked."""
MOST_REDIRECTS = 8
SECONDS = 30
CONNECT_SECONDS = 8

_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Nagori)",
    "Accept": "text/html,application/xhtml+xml,text/plain;q=0.9,*/*;q=0.5",
    "Accept-Encoding": "gzip",
}


class StatusError(NagoriError):
    def __init__(self, url: httpx.URL, status: int) -> None:
        told = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
        super().__init__(_("{host} answered {status}.").format(host=host_in(url), status=told))
        self.status = status


@dataclass(frozen=True)
class Fetched:
    url: httpx.URL
    """After redirects."""
    media_type: str
    charset: str
    body: bytes


async def fetch(
    url: httpx.URL,
    guard: Guard,
    purpose: Purpose,
    check_type: Callable[[str], None] = lambda _media_type: None,
    credentials: Mapping[str, str] | None = None,
    most_bytes: int = 0,
) -> Fetched:
    """`check_type` may refuse before the body. `credentials` go to the first server only."""
    first = server_in(url)
    try:
        async with asyncio.timeout(SECONDS):
            for _hop in range(MOST_REDIRECTS + 1):
                own = credentials if credentials and server_in(url) == first else {}
                async with _response(url, guard, purpose, own) as response:
                    if not response.has_redirect_location:
                        return await _whole(url, response, check_type, most_bytes or MOST_BYTES)
                    url = web_address(str(url.join(response.headers["Location"])))
    except (TimeoutError, httpx.TimeoutException):
        raise NagoriError(_("{host} took too long to answer.").format(host=host_in(url))) from None
    except (httpx.HTTPError, httpx.InvalidURL, zlib.error) as error:
        message = _("{host} could not be read: {cause}")
        cause = str(error)[:200] or type(error).__name__
        raise NagoriError(message.format(host=host_in(url), cause=cause)) from error
    raise NagoriError(_("{host} redirects too many times.").format(host=host_in(url)))


@asynccontextmanager
async def _response(
    url: httpx.URL, guard: Guard, purpose: Purpose, credentials: Mapping[str, str]
) -> AsyncIterator[httpx.Response]:
    route = await guard.route(url)
    # Its own client: a shared one would keep cookies, and reuse one name's TLS for another's.
    async with aclosing(Connections()) as connections:
        client, proxy = await connections.towards(str(url), route.proxy or DIRECT)
        size = len(url.raw_path)
        record(Sent(purpose=purpose, host=server_in(url), size=size, proxy=server_of(proxy)))
        hosts = [host_in(url)] if proxy else route.addresses[:3]
        for host in hosts:
            request = client.build_request(
                "GET",
                url.copy_with(host=host),
                headers={**_HEADERS, **credentials, "Host": url.netloc.decode()},
                timeout=httpx.Timeout(SECONDS, connect=CONNECT_SECONDS),
                # It would also be the name that an https proxy is checked against.
                extensions={} if proxy else {"sni_hostname": host_in(url).rstrip(".")},
            )
            try:
                response = await client.send(request, stream=True)
                break
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if host == hosts[-1]:
                    raise
        async with aclosing(response):
            yield response


async def _whole(
    url: httpx.URL, response: httpx.Response, check_type: Callable[[str], None], most: int
) -> Fetched:
    if not response.is_success:
        raise StatusError(url, response.status_code)
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    check_type(media_type)
    body = bytearray()
    async for piece in response.aiter_raw():
        body += piece
        _check_size(body, most)
    packing = response.headers.get("Content-Encoding", "").lower()
    if packing in ("gzip", "x-gzip", "deflate"):
        # httpx would unpack without a limit.
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
        body = bytearray(await asyncio.to_thread(unpacker.decompress, body, most + 1))
        _check_size(body, most)
    elif packing in ("br", "zstd"):
        raise httpx.DecodingError(f"Content-Encoding: {packing}")
    return Fetched(url, media_type, response.charset_encoding or "", bytes(body))


def _check_size(body: bytearray, most: int) -> None:
    if len(body) > most:
        message = _("The page is larger than {size} MB, so it was not read.")
        raise NagoriError(message.format(size=most >> 20))
