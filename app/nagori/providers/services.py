"""The ready-made services and their quirks, as declared in `resources/services.json`."""

from functools import cache

import msgspec
from msgspec import Struct

from nagori.domain.i18n import N_
from nagori.domain.model import Source
from nagori.providers.hosts import host_of, same_server
from nagori.providers.quirks import Json, Quirks, Rule
from nagori.store.shipped import shipped

# The one name in the data that is no brand, so that showing `_(service.name)` translates it.
N_("Custom")


class Service(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    name: str
    protocol: str
    url: str = ""
    needs_key: bool = True
    local: bool = False
    default_model: str = ""
    context: int = 32768
    """A size to start with. For paid services it is below the model's limit, to bound the cost."""
    key_prefixes: tuple[str, ...] = ()
    """Beginnings that no other service's keys have."""
    domains: tuple[str, ...] = ()
    """Endings of its host names, where each customer has their own."""


class _Declared(Struct, frozen=True):
    services: tuple[Service, ...]
    rules: tuple[Rule, ...]


@cache
def _declared() -> _Declared:
    return msgspec.json.decode(shipped("resources", "services.json").read_bytes(), type=_Declared)


def services() -> tuple[Service, ...]:
    """Every service, in the order to offer them. The last is `custom`."""
    return _declared().services


def service_of(source: Source) -> Service:
    """The service that a source names, else the one at its address, else `custom`."""
    named = (service for service in services() if service.id == source.service)
    located = (service for service in services() if _serves(service, source.url))
    return next(named, None) or next(located, services()[-1])


def _serves(service: Service, url: str) -> bool:
    return same_server(service.url, url) or host_of(url).endswith(service.domains)


def service_for_key(key: str) -> Service | None:
    """The service that issued a key, if the way it begins leaves no doubt."""
    return next((each for each in services() if key.strip().startswith(each.key_prefixes)), None)


def quirks_of(source: Source) -> Quirks:
    service = service_of(source)
    url = source.url or service.url
    quirks: Json = {}
    for rule in _declared().rules:
        if rule.covers(protocol=source.protocol, service=service.id, url=url, model=source.model):
            quirks |= rule.quirks
    return msgspec.convert(quirks, Quirks)
