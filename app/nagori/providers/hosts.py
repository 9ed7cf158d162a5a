"""Reading a server's address as people type it."""

from ipaddress import ip_address
from urllib.parse import SplitResult, urlsplit

LOCAL_DOMAINS = (".localhost", ".local", ".lan", ".internal", ".home.arpa")
LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


def split_url(url: str) -> SplitResult | None:
    """The parts of an address, whose scheme may be left out; None if it names no host."""
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
        (parts.hostname or "").encode("idna")
        usable = parts.hostname and parts.port != 0
    except ValueError:
        return None
    return parts if usable and url.isprintable() and " " not in parts.netloc else None


def host_of(url: str) -> str:
    parts = split_url(url)
    return (parts and parts.hostname) or ""


def looks_local(url: str) -> bool:
    """Whether the address is on this computer or a private network, judged without a look-up.

    Whether words may be sent there is for `locality.is_local` to say.
    """
    host = host_of(url).rstrip(".")
    try:
        return not ip_address(host).is_global
    except ValueError:
        return bool(host) and ("." not in host or host.endswith(LOCAL_DOMAINS))


def server_of(url: str) -> str:
    """Host and port alone: safe to show, since the rest of an address may hold a secret."""
    parts = split_url(url)
    return parts.netloc.rpartition("@")[2] if parts else ""


def without_secrets(url: str) -> str:
    """The address without a user and password, or a `key` in its query."""
    if not (parts := split_url(url)):
        return url
    query = "&".join(it for it in parts.query.split("&") if not it.startswith("key="))
    if "@" not in parts.netloc and query == parts.query:
        return url
    return parts._replace(netloc=server_of(url), query=query).geturl().removeprefix("//")


def same_server(one: str, other: str) -> bool:
    first, second = split_url(one), split_url(other)
    if not first or not second or first.port != second.port:
        return False
    hosts = {first.hostname, second.hostname}
    return len(hosts) == 1 or hosts <= set(LOOPBACK_NAMES)
