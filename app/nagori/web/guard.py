"""Which addresses may be reached, and by which way. Nothing here connects."""

import asyncio
import re
import socket
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import in_daemon
from nagori.providers.connections import proxy_for
from nagori.providers.hosts import looks_local

LONGEST_ADDRESS = 4000
PORTS = {"http": 80, "https": 443}

Resolver = Callable[[str], Sequence[str]]

_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_ENDS_IN_NUMBER = re.compile(r"(^|\.)(\d+|0x[0-9a-f]*)\.?$")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+([/?#]|$))", re.IGNORECASE)
_GLOBAL_V6, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")
_STAND_INS = ip_network("198.18.0.0/15")
"""Clash and its like answer every look-up from this range, and route by the name."""


class RefusedError(NagoriError):
    """The address is not one that may be reached."""


def web_address(text: str) -> httpx.URL:
    """An http or https address that every parser reads alike."""
    text = text.strip()
    wrong = _("“{address}” is not a valid web address.").format(address=text[:200])
    try:
        url = httpx.URL(text if _SCHEME.match(text) else f"https://{text}")
        host = url.host and host_in(url)
    except (httpx.InvalidURL, ValueError):
        raise RefusedError(wrong) from None
    if url.scheme not in PORTS:
        raise RefusedError(_("Only http and https addresses can be opened."))
    if url.userinfo:
        raise RefusedError(_("An address with a user name or a password in it is not opened."))
    # 2130706433, 0x7f.1 and 127.1 are all the loopback address to some resolver.
    is_name = _NAME.fullmatch(host) and not _ENDS_IN_NUMBER.search(host) and len(host) < 255
    is_port = url.port is None or 0 < url.port < 65536
    if not ((is_name or _literal(host)) and is_port) or len(text) > LONGEST_ADDRESS:
        raise RefusedError(wrong)
    return url.copy_with(raw_path=url.raw_path)


def host_in(url: httpx.URL) -> str:
    """In ASCII, so that a look-alike letter shows."""
    return url.raw_host.decode("ascii").lower()


def port_in(url: httpx.URL) -> int:
    return url.port or PORTS[url.scheme]


def server_in(url: httpx.URL) -> str:
    """`host:port`, as the owner allows it."""
    host = host_in(url)
    return f"[{host}]:{port_in(url)}" if ":" in host else f"{host.rstrip('.')}:{port_in(url)}"


def typed_server(text: str) -> str:
    """The server that the owner means. On a home network that is http unless they say."""
    return server_in(web_address(text if "://" in text else f"http://{text.strip()}"))


def _literal(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return None if "%" in host else ip_address(host)
    except ValueError:
        return None


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not (address.is_multicast or address in _PROTOCOL_ASSIGNMENTS)
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    return address in _GLOBAL_V6 and address.is_global and not (address.sixtofour or address.teredo)


def look_up(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(it[4][0]) for it in found))


@dataclass(frozen=True)
class Route:
    addresses: Sequence[str]
    """Those that were checked. Without a proxy, connect to these and never look up again."""
    proxy: str = ""


@dataclass(frozen=True)
class Guard:
    allowed: Callable[[], Collection[str]]
    """Asked for each request, and may refuse them all."""
    proxy: str
    """As in `Source.proxy`."""
    resolve: Resolver

    async def route(self, url: httpx.URL) -> Route:
        host, is_allowed = host_in(url), server_in(url) in self.allowed()
        literal = _literal(host)
        is_private = not is_public(literal) if literal else looks_local(host)
        if is_private and not is_allowed:
            raise _private(url)
        addresses = [host] if literal else await self._addresses(host)
        if not literal and not all(map(_may_stand_for_a_name, addresses)):
            is_private = True
        if is_private and not is_allowed:
            raise _private(url)
        proxy = "" if is_private else await asyncio.to_thread(proxy_for, str(url), self.proxy)
        if not (addresses or proxy):
            message = _("{host} was not found. Check the address, your connection and proxy.")
            raise NagoriError(message.format(host=host))
        return Route(addresses, proxy)

    async def _addresses(self, host: str) -> Sequence[str]:
        try:
            return await in_daemon(lambda: self.resolve(host))
        except (OSError, UnicodeError):
            return ()


def _may_stand_for_a_name(text: str) -> bool:
    address = ip_address(text)
    return is_public(address) or address in _STAND_INS


def _private(url: httpx.URL) -> RefusedError:
    message = _(
        "{server} is a private address, so it was not opened. It can be allowed in “The web…”."
    )
    return RefusedError(message.format(server=server_in(url)))
