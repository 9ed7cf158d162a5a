"""Where a source's requests go."""

import re
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import Source
from nagori.providers.hosts import looks_local, same_server, split_url
from nagori.providers.services import service_of
from nagori.providers.wire import wire_of

PLACEHOLDER = "YOUR-RESOURCE"
SCHEMES = ("http", "https")


def request_address(source: Source) -> str:
    """The full address that a request for a reply goes to."""
    return address_of(source, wire_of(source).reply_route(source.model.strip()))


def address_of(source: Source, route: str) -> str:
    """The address of a route, such as `/models?limit=10`, under the source's base address."""
    base = _base(source)
    path, _mark, query = route.partition("?")
    # Azure's older addresses carry their version in the query.
    fields = dict(parse_qsl(base.query)) | dict(parse_qsl(query))
    return base._replace(path=base.path + path, query=urlencode(fields)).geturl()


def server_address(source: Source, path: str) -> str:
    """The address of one of a local server's own routes, which lie beside `/v1`."""
    base = _base(source)
    return base._replace(path=base.path.removesuffix("/v1") + path).geturl()


def _base(source: Source) -> SplitResult:
    wire, service = wire_of(source), service_of(source)
    url = source.url.strip() or service.url
    parts = _checked(url)
    path = re.sub("/+", "/", parts.path).rstrip("/")
    if path:
        path = wire.base_path(path)
    elif service.protocol == source.protocol and (service.domains or same_server(service.url, url)):
        path = urlsplit(service.url).path
    else:
        path = wire.usual_base
    scheme = parts.scheme or ("http" if looks_local(url) else "https")
    return parts._replace(scheme=scheme, path=path, fragment="")


def _checked(url: str) -> SplitResult:
    if not url:
        raise NagoriError(_("Enter the address of the service."))
    if PLACEHOLDER in url:
        advice = _("Replace {placeholder} in the address with the name of your resource.")
        raise NagoriError(advice.format(placeholder=PLACEHOLDER))
    parts = split_url(url)
    if parts is None or parts.scheme not in ("", *SCHEMES) or parts.hostname in SCHEMES:
        # The text is not quoted, since it may be a key pasted in the wrong field.
        raise NagoriError(
            _("The address is not valid. It should look like https://example.com/v1.")
        )
    return parts
