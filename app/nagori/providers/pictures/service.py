"""One request to a picture service, with a cap on its answer and its failures in plain words."""

import asyncio
import base64
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, TypeVar

import httpx
import msgspec
from msgspec import Struct

from nagori.domain.audit import Sent, record
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import Purpose
from nagori.providers.connections import Connections
from nagori.providers.faults import rejection
from nagori.providers.hosts import looks_local, server_of, split_url

T = TypeVar("T")

MOST_BYTES = 32 * 1024 * 1024
"""Of a picture. In base64 it is a third larger."""
CONNECT_SECONDS = 10
BRIEF_SECONDS = 15
QUOTED_CHARACTERS = 400


class Service(Struct, frozen=True, kw_only=True):
    protocol: Literal["openai", "webui"]
    url: str
    model: str = ""
    proxy: str = ""
    size: str = ""
    """For OpenAI's protocol, one that overrides the shape."""
    user: str = ""
    side: int = 1024
    steps: int = 25
    guidance: float = 7
    sampler: str = ""
    avoid: str = ""


class RejectedError(NagoriError):
    def __init__(self, told: str, status: int, evidence: str) -> None:
        super().__init__(told)
        self.status, self.evidence = status, evidence


@dataclass
class Caller:
    service: Service
    key: str = field(repr=False)
    connections: Connections

    @property
    def host(self) -> str:
        return server_of(self.service.url)

    def _address(self, route: str) -> str:
        parts = split_url(self.service.url)
        if parts is None or parts.scheme not in ("", "http", "https"):
            raise _bad_address()
        path = parts.path.rstrip("/")
        if self.service.protocol == "webui":
            path, query = path.partition("/sdapi/")[0].removesuffix("/docs"), ""
        else:
            # Azure's addresses carry their version in the query.
            path, query = path.removesuffix("/images/generations") or "/v1", parts.query
        scheme = parts.scheme or ("http" if looks_local(self.service.url) else "https")
        return parts._replace(scheme=scheme, path=path + route, query=query, fragment="").geturl()

    def _authorisation(self) -> dict[str, str]:
        if not self.key:
            return {}
        if self.service.protocol == "webui":
            login = base64.b64encode(f"{self.service.user}:{self.key}".encode()).decode()
            return {"Authorization": f"Basic {login}"}
        if not (self.key.isascii() and self.key.isprintable()):
            raise NagoriError(_("The key holds a character that no key has. Paste it again."))
        return {"Authorization": f"Bearer {self.key}"}

    async def ask(
        self,
        route: str,
        shape: type[T],
        body: dict[str, object] | None = None,
        *,
        purpose: Purpose | None = "picture",
        seconds: float | None = BRIEF_SECONDS,
    ) -> T:
        """GET, or POST with a body. With no purpose it is a poll, which the log leaves out."""
        url, content = self._address(route), None if body is None else msgspec.json.encode(body)
        headers = self._authorisation() | {"Content-Type": "application/json"}
        client, proxy = await self.connections.towards(url, self.service.proxy)
        if purpose:
            model, size, via = self.service.model, len(content or b""), server_of(proxy)
            record(Sent(purpose=purpose, host=self.host, model=model, size=size, proxy=via))
        method = "POST" if content else "GET"
        timeout = httpx.Timeout(seconds, connect=CONNECT_SECONDS)
        try:
            async with client.stream(
                method, url, content=content, headers=headers, timeout=timeout
            ) as response:
                data = await _whole(response)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            raise _bad_address() from None
        except httpx.HTTPError as error:
            message = _("{host} could not be reached: {cause}")
            cause = self._quoted(str(error)) or type(error).__name__
            raise NagoriError(message.format(host=self.host, cause=cause)) from None
        if response.is_success:
            with suppress(ValueError, RecursionError):
                return await asyncio.to_thread(lambda: msgspec.json.decode(data, type=shape))
        raise self._rejected(response.status_code, data)

    def _quoted(self, words: str) -> str:
        bare = words.replace(self.key, "…") if self.key else words
        return " ".join(bare.split())[:QUOTED_CHARACTERS]

    def _rejected(self, status: int, data: bytes) -> RejectedError:
        fault = rejection(status, data[:20_000].decode(errors="replace"), {})
        is_webui = self.service.protocol == "webui"
        if status == httpx.codes.UNAUTHORIZED:
            told = _("{host} did not accept the key, or the name and password.")
        elif status == httpx.codes.NOT_FOUND and is_webui and fault.words == "Not Found":
            told = _("{host} has no picture API. Start the WebUI with --api.")
        elif httpx.codes.is_success(status):
            told = _("{host} answered, but not as a picture service does: {words}")
        else:
            told = _("{host} answered {status}: {words}")
        told = told.format(host=self.host, status=status, words=self._quoted(fault.words))
        return RejectedError(told.rstrip(": ："), status, fault.evidence)


def _bad_address() -> NagoriError:
    return NagoriError(_("The address is not valid. It should look like https://example.com/v1."))


async def _whole(response: httpx.Response) -> bytes:
    data = bytearray()
    async for piece in response.aiter_bytes():
        data += piece
        if len(data) > MOST_BYTES * 4 // 3:
            message = _("The picture is larger than {size} MB.")
            raise NagoriError(message.format(size=MOST_BYTES >> 20))
    return bytes(data)


async def unpacked(text: str) -> bytes:
    """Base64, which some servers wrap in a `data:` address."""
    try:
        return await asyncio.to_thread(base64.b64decode, text.rpartition(",")[2])
    except ValueError:
        raise NagoriError(_("The answer is not a whole PNG, JPEG or WebP picture.")) from None


def no_picture(caller: Caller) -> NagoriError:
    return NagoriError(_("{host} answered with no picture.").format(host=caller.host))
