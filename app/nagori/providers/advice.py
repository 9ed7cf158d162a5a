"""Turns a fault into a message: what failed, what to try, and the service's own words."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qs, unquote

from nagori.domain.errors import BlindError, NagoriError, PromptTooLongError, ServiceError
from nagori.domain.i18n import _
from nagori.domain.model import Source
from nagori.domain.shortening import clipped
from nagori.domain.surrogates import well_formed
from nagori.providers.address import request_address
from nagori.providers.faults import Fault
from nagori.providers.hosts import looks_local, server_of, split_url

LONGEST_QUOTE = 600
HIDDEN = "•••"
BAD_KEY = re.compile(
    "(invalid|incorrect).{0,12}api.?key|api.?key.{0,12}(invalid|not valid|expired)"
)


def explain(fault: Fault, source: Source, key: str, proxy: str = "") -> NagoriError:
    """The error to show, without the key or any password from an address."""
    url = request_address(source)
    secrets = [key.strip(), *_secrets_in(url), *_secrets_in(proxy)]
    advice = _rejected(fault) if fault.kind == "rejected" else _unanswered(fault, url, proxy)
    message = advice.format(
        name=source.name, model=source.model, server=server_of(url), proxy=server_of(proxy)
    )
    if quote := _quote(fault, secrets):
        message += "\n" + _("Details: {details}").format(details=quote)
    if fault.overflowed:
        return PromptTooLongError(message)
    return BlindError(message) if fault.blind else ServiceError(message)


def _unanswered(fault: Fault, url: str, proxy: str) -> str:
    if fault.kind == "silent":
        return _("{name} took too long to answer. Try again, or choose a faster model.")
    if fault.kind == "cut_off":
        return _("The connection to {name} ended before the reply was complete. Try again.")
    if fault.kind == "garbled":
        return _("The answer from {name} could not be read. Check the address and the protocol.")
    if proxy:
        return _("Could not reach {name} through the proxy {proxy}. Check the proxy settings.")
    if looks_local(url):
        return _("Could not reach {name} at {server}. Start the server, or check the address.")
    return _("Could not reach {name} at {server}. Check the address, your connection and proxy.")


def _rejected(fault: Fault) -> str:
    if fault.overflowed:
        return _("The prompt is too long for {model}. Lower the context size of {name}.")
    if fault.blind:
        return _("{model} cannot see this picture. Remove it, or choose another model.")
    if fault.out_of_credit:
        return _("Your account at {name} is out of credit. Top it up, or choose another source.")
    if fault.status == 401 or BAD_KEY.search(fault.evidence):
        return _("{name} did not accept the key. Check it, or paste a new one.")
    if 300 <= fault.status < 400:
        return _("{name} has moved to another address. If you trust it, use that one.")
    if fault.status >= 500:
        return _("{name} is having trouble. Try again in a moment.")
    by_status = {
        403: _("{name} denied access. Check that your key and region may use this model."),
        404: _("{name} does not know this model or address. Check both."),
        407: _("The proxy {proxy} wants a user name and password. Check the proxy settings."),
        413: _(
            "The request is too large for {name}. Remove attachments or lower the context size."
        ),
        429: _("{name} is limiting your requests. Wait a little, or check your plan."),
    }
    otherwise = _("{name} could not answer this request. Check the model and its settings.")
    return by_status.get(fault.status, otherwise)


def _quote(fault: Fault, secrets: Iterable[str]) -> str:
    # Secrets go first, so that shortening cannot leave half of one.
    words = clipped(" ".join(_without_secrets(fault.words, secrets).split()), LONGEST_QUOTE)
    status = f"(HTTP {fault.status})" if fault.status else ""
    return well_formed(f"{words} {status}".strip())


def _secrets_in(url: str) -> list[str]:
    parts = split_url(url)
    if parts is None:
        return []
    password = parts.password or ""
    return [password, unquote(password), *parse_qs(parts.query).get("key", [])]


def _without_secrets(text: str, secrets: Iterable[str]) -> str:
    for secret in filter(None, secrets):
        # A stand-in key such as `x` must not blot that letter out of every word.
        pattern = re.escape(secret) if len(secret) >= 8 else rf"(?<!\w){re.escape(secret)}(?!\w)"
        text = re.sub(pattern, HIDDEN, text)
    # OpenAI quotes both ends of a wrong key, with stars between.
    return re.sub(r"[\w-]{0,20}\*{4,}[\w-]*", HIDDEN, text)
