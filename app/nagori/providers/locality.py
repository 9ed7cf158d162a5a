"""Whether what is sent to a source stays with the user."""

import re
from ipaddress import IPv6Address, ip_address
from typing import Literal

from nagori.domain.model import BUILT_IN, DIRECT, Source
from nagori.providers import hosts
from nagori.providers.services import service_of

Locality = Literal["local", "marked", "address", "cloud model", "proxy"]
"""Each but the first is a reason why a source is remote."""

_CLOUD_MODEL = re.compile(r":(.*-)?cloud$", re.IGNORECASE)
"""Ollama relays such a model, as `gpt-oss:120b-cloud`, from the user's own address."""
_OLLAMA_PORT = 11434
_NUMBER = re.compile(r"\d+|0x[\da-f]+", re.IGNORECASE)


def is_local(source: Source) -> bool:
    return locality_of(source) == "local"


def locality_of(source: Source) -> Locality:
    if source.protocol == BUILT_IN:
        return "local"
    if source.place == "remote":
        return "marked"
    if _CLOUD_MODEL.search(source.model.strip()):
        return "cloud model"
    # No proxy is ever used for a private address, and no redirect is followed from any.
    if _is_private(source.url.strip() or service_of(source).url):
        return "local"
    if source.place != "local":
        return "address"
    return "local" if source.proxy.strip().lower() == DIRECT else "proxy"


def may_be_ollama(source: Source) -> bool:
    """Its cloud models can have any name, so only the server can say which they are."""
    parts = hosts.split_url(source.url)
    is_named = "ollama" in (source.protocol, service_of(source).id)
    return is_named or (parts is not None and parts.port == _OLLAMA_PORT)


def _is_private(url: str) -> bool:
    """Stricter than `hosts.looks_local`, about public addresses that are spelt without a dot."""
    host = hosts.host_of(url).rstrip(".")
    if not hosts.looks_local(url) or not host.isascii() or _NUMBER.fullmatch(host):
        return False
    try:
        address = ip_address(host)
    except ValueError:
        return True
    return not (isinstance(address, IPv6Address) and (it := address.ipv4_mapped) and it.is_global)
