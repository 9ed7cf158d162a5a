"""The service that is set up: its key, who may use it, and one picture from it."""

import asyncio
from collections.abc import Callable, Set
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial

import httpx

from nagori.companion.companion import Companion
from nagori.companion.pictures import options
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import Source
from nagori.domain.pictures import Shape
from nagori.domain.privacy import NOBODY, Outlet
from nagori.providers.connections import Connections
from nagori.providers.hosts import looks_local, server_of
from nagori.providers.locality import is_local
from nagori.providers.pictures import openai, webui
from nagori.providers.pictures.service import MOST_BYTES, Caller, Service
from nagori.store.keys import read_key, write_key
from nagori.store.pictures import Developed, developed
from nagori.web.fetching import fetch
from nagori.web.guard import Guard, Route, look_up, server_in, web_address

MINUTES = 10
TEST_PROMPT = "a paper lantern beside a river at dusk"


@dataclass(frozen=True)
class _Wary(Guard):
    """An address that a service answers with can spell out the prompt."""

    check: Callable[[str], None]

    async def route(self, url: httpx.URL) -> Route:
        self.check(str(url))
        return await super().route(url)


class Studio:
    def __init__(self, companion: Companion) -> None:
        self._companion, self._get = companion, companion.preferences.get

    @property
    def service(self) -> Service:
        get = self._get
        return Service(
            protocol="webui" if get(options.PROTOCOL) == options.WEBUI else "openai",
            url=get(options.URL).strip(),
            model=get(options.MODEL).strip(),
            proxy=get(options.PROXY),
            size=get(options.SIZE).strip().lower().replace("×", "x").replace(" ", ""),
            user=get(options.USER),
            side=int(get(options.SIDE)),
            steps=get(options.STEPS),
            guidance=get(options.GUIDANCE),
            sampler=get(options.SAMPLER).strip(),
            avoid=get(options.AVOID),
        )

    @property
    def host(self) -> str:
        return server_of(self._get(options.URL))

    @property
    def account(self) -> str:
        """By server, so that a changed address never gets the old one's key."""
        return f"pictures at {self.host}"

    async def key(self) -> str:
        return await asyncio.to_thread(read_key, self._companion.home, self.account)

    async def keep_key(self, key: str) -> None:
        await asyncio.to_thread(write_key, self._companion.home, self.account, key.strip())

    def check(self, whose: Set[str], url: str = "") -> None:
        """Raise if these characters' words may not go to the service, or to `url`."""
        source = Source(
            name=server_of(url) or self.host,
            protocol="openai",
            url=url or self._get(options.URL),
            proxy=self._get(options.PROXY),
            place="remote" if self._get(options.RELAYS) else "",
        )
        self._companion.privacy.check(whose, Outlet(source.name, is_local(source)))

    async def _caller(self, connections: Connections) -> Caller:
        service, key = self.service, await self.key()
        if not service.url:
            raise NagoriError(_("Enter the address of the service."))
        if service != self.service:
            return await self._caller(connections)
        return Caller(service, key, connections)

    async def models(self) -> list[str]:
        async with aclosing(Connections()) as connections:
            caller = await self._caller(connections)
            is_webui = caller.service.protocol == options.WEBUI
            return await (webui.models(caller) if is_webui else openai.models(caller))

    async def paint(
        self, prompt: str, shape: Shape, whose: Set[str], report: Callable[[float], None]
    ) -> Developed:
        try:
            async with aclosing(Connections()) as connections, asyncio.timeout(MINUTES * 60):
                caller = await self._caller(connections)
                self.check(whose)
                if caller.service.protocol == options.WEBUI:
                    data = await webui.paint(caller, prompt, shape, report)
                else:
                    download = partial(self._download, caller.service, whose)
                    data = await openai.paint(caller, prompt, shape, download)
        except TimeoutError:
            message = _("The picture was not ready after {count} minutes.")
            raise NagoriError(message.format(count=MINUTES)) from None
        return await asyncio.to_thread(developed, data)

    async def test(self, report: Callable[[float], None]) -> Developed:
        return await self.paint(TEST_PROMPT, "square", NOBODY, report)

    async def _download(self, service: Service, whose: Set[str], address: str) -> bytes:
        """Without the key, and from no private server but the service's own."""
        scheme = "" if "://" in service.url or not looks_local(service.url) else "http://"
        try:
            own = web_address(scheme + service.url)
            allowed = [server_in(own), *self._companion.web.allowed]
            guard = _Wary(lambda: allowed, service.proxy, look_up, partial(self.check, whose))
            url = web_address(str(own.join(address)) if address.startswith("/") else address)
            return (await fetch(url, guard, "picture", most_bytes=MOST_BYTES)).body
        except (NagoriError, httpx.InvalidURL) as error:
            message = _("The picture was made, but could not be fetched. {cause}")
            raise NagoriError(message.format(cause=error)) from error
