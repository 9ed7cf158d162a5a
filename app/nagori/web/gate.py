"""The proxy that the driven browser must use, so that the guard sees every connection.

Playwright's own interception misses redirects and sockets, and cannot choose the address.
"""

import asyncio
import secrets
import ssl
from asyncio import StreamReader, StreamWriter
from contextlib import ExitStack, closing, suppress
from typing import Any

import httpx
from socksio import SOCKSError, socks5

from nagori.domain.audit import Sent, record
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.providers.hosts import server_of
from nagori.web.fetching import CONNECT_SECONDS, SECONDS
from nagori.web.guard import Guard, Route, host_in, port_in, server_in, web_address
from nagori.web.searching import basic

USER = "nagori"
MOST_BYTES = 100 * 1024 * 1024
"""In each direction of one connection."""
MOST_REMEMBERED = 200

_CHALLENGE = (
    b"HTTP/1.1 407 Proxy Authentication Required\r\n"
    b'Proxy-Authenticate: Basic realm="Nagori"\r\nContent-Length: 0\r\nConnection: close\r\n\r\n'
)
_NOT_PASSED_ON = ("proxy-authorization", "proxy-connection", "connection")

Streams = tuple[StreamReader, StreamWriter]


class Gate:
    def __init__(self, guard: Guard) -> None:
        self._guard, self.password = guard, secrets.token_hex(16)
        self._pass = basic(httpx.URL(username=USER, password=self.password)).encode()
        self.faults: dict[str, str] = {}
        """Why each server was not reached, by `host:port`."""

    async def open(self) -> str:
        """Returns its address. It lasts as long as its event loop."""
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        return f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def close(self) -> None:
        self._server.close()

    async def _serve(self, reader: StreamReader, writer: StreamWriter) -> None:
        broken = (OSError, EOFError, ValueError, asyncio.LimitOverrunError, NagoriError)
        with closing(writer), suppress(*broken, asyncio.CancelledError):
            head = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), SECONDS)
            first, *lines = head.decode("latin-1").strip().split("\r\n")
            given = _header(lines, "proxy-authorization").encode()
            if secrets.compare_digest(given, self._pass):
                await self._pass_on(first, lines, (reader, writer))
            else:
                writer.write(_CHALLENGE)

    async def _pass_on(self, first: str, lines: list[str], browser: Streams) -> None:
        method, target, version = first.split(" ")
        is_tunnel = method == "CONNECT"
        scheme, _slashes, rest = (f"https://{target}" if is_tunnel else target).partition("://")
        authority, _slash, path = rest.partition("/")
        url = web_address(f"{scheme}://{authority}")
        route, server = await self._reach(url, len(first) + sum(map(len, lines)))
        kept = [it for it in lines if it.partition(":")[0].lower() not in _NOT_PASSED_ON]
        kept += ["Connection: close"] * (not is_tunnel)
        if route.proxy.startswith("http"):
            if (proxy := httpx.URL(route.proxy)).userinfo:
                kept.append(f"Proxy-Authorization: {basic(proxy)}")
            server[1].write(_head(first, kept))
        elif is_tunnel:
            browser[1].write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            server[1].write(_head(f"{method} /{path} {version}", kept))
        # The browser may reuse the connection for another site, whose request must not get here.
        most = MOST_BYTES if is_tunnel else int(_header(lines, "content-length") or 0)
        with closing(server[1]):
            await _join(browser, server, most)

    async def _reach(self, url: httpx.URL, size: int) -> tuple[Route, Streams]:
        server = server_in(url)
        self.faults.pop(server, None)
        try:
            async with asyncio.timeout(SECONDS):
                route = await self._guard.route(url)
                proxy = server_of(route.proxy)
                record(Sent(purpose="browser", host=server, size=size, proxy=proxy))
                return route, await _connect(url, route)
        except (NagoriError, OSError, EOFError, SOCKSError) as error:
            cause = str(error) or type(error).__name__
            if not isinstance(error, NagoriError):
                cause = _("{host} could not be read: {cause}").format(host=server, cause=cause)
            self.faults = dict([*self.faults.items(), (server, cause)][-MOST_REMEMBERED:])
            raise NagoriError(cause) from error


def _header(lines: list[str], name: str) -> str:
    parts = (line.partition(":") for line in lines)
    return next((value.strip() for key, _colon, value in parts if key.lower() == name), "")


def _head(first: str, lines: list[str]) -> bytes:
    return "\r\n".join([first, *lines, "", ""]).encode("latin-1")


async def _connect(url: httpx.URL, route: Route) -> Streams:
    if route.proxy:
        return await _through(httpx.URL(route.proxy), url)
    for address in route.addresses[:-1][:2]:
        with suppress(OSError):
            connecting = asyncio.open_connection(address, port_in(url))
            return await asyncio.wait_for(connecting, CONNECT_SECONDS)
    return await asyncio.open_connection(route.addresses[-1], port_in(url))


async def _through(proxy: httpx.URL, url: httpx.URL) -> Streams:
    if proxy.scheme.startswith("http"):
        tls = ssl.create_default_context() if proxy.scheme == "https" else None
        return await asyncio.open_connection(proxy.host, port_in(proxy), ssl=tls)
    reader, writer = await asyncio.open_connection(proxy.host, proxy.port or 1080)
    talk, methods = socks5.SOCKS5Connection(), socks5.SOCKS5AuthMethod

    async def say(request: Any) -> object:
        talk.send(request)
        writer.write(talk.data_to_send())
        return talk.receive_data(await reader.read(512))

    with ExitStack() as on_failure:
        on_failure.callback(writer.close)
        method = methods.USERNAME_PASSWORD if proxy.userinfo else methods.NO_AUTH_REQUIRED
        await say(socks5.SOCKS5AuthMethodsRequest([method]))
        if proxy.userinfo:
            user, password = proxy.username.encode(), proxy.password.encode()
            await say(socks5.SOCKS5UsernamePasswordRequest(user, password))
        place, command = (host_in(url), port_in(url)), socks5.SOCKS5Command.CONNECT
        reply = await say(socks5.SOCKS5CommandRequest.from_address(command, place))
        if getattr(reply, "reply_code", None) != socks5.SOCKS5ReplyCode.SUCCEEDED:
            raise ConnectionRefusedError("SOCKS")
        on_failure.pop_all()
    return reader, writer


async def _join(browser: Streams, server: Streams, most_sent: int) -> None:
    """Copy both ways until either side ends, or says more than it may."""

    async def copy(reader: StreamReader, writer: StreamWriter, left: int) -> None:
        with suppress(OSError):
            while (piece := await reader.read(65536)) and (left := left - len(piece)) >= 0:
                writer.write(piece)
                await writer.drain()

    ways = (copy(browser[0], server[1], most_sent), copy(server[0], browser[1], MOST_BYTES))
    tasks = list(map(asyncio.create_task, ways))
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
