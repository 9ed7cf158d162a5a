"""What every port checks before its app sees a request: Host, Origin, rate, size and nesting."""

import asyncio
import math
import re
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from hashlib import sha256
from itertools import accumulate

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nagori.domain.i18n import _
from nagori.server.refusals import RefusalError

OWN_NAMES = ("127.0.0.1", "localhost")
EXTENSIONS = ("chrome-extension://", "moz-extension://", "safari-web-extension://")
"""No page can send these origins, and a userscript's requests carry its manager's."""

_ESCAPE = re.compile(rb"\\.", re.DOTALL)
_NO_BRACKET = bytes(set(range(256)) - set(b"[]{}"))


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 32 << 20
    depth: int = 64
    per_minute: int = 600
    """For each token. All of them may come at once."""
    origins: Callable[[], Collection[str]] = tuple
    """The web pages that may call."""
    clock: Callable[[], float] = time.monotonic


def depth_of(json: bytes) -> int:
    outside_strings = b"".join(_ESCAPE.sub(b"", json).split(b'"')[::2])
    brackets = outside_strings.translate(None, _NO_BRACKET)
    return max(accumulate(1 if it in b"[{" else -1 for it in brackets), default=0)


class Guard:
    def __init__(self, app: ASGIApp, port: int, limits: Limits) -> None:
        self._app, self._limits = app, limits
        self._hosts = {f"{name}:{port}" for name in OWN_NAMES}
        self._spent: dict[bytes, float] = {}
        """By caller, the time until which their allowance is used up."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, app = Headers(scope=scope), self._admit
        if (origin := headers.get("origin")) and origin.lower() in self._limits.origins():
            app = CORSMiddleware(
                app, [origin], ["*"], ["*"], allow_private_network=True, expose_headers=["*"]
            )
        try:
            self._check_place(headers)
        except RefusalError as refusal:
            await refusal.response(scope, receive, send)
        else:
            await app(scope, receive, send)

    def _check_place(self, headers: Headers) -> None:
        # A site whose name was pointed at this computer still has its own name here.
        if headers.get("host", "").lower() not in self._hosts:
            message = _("Nagori answers only at 127.0.0.1 and localhost.")
            raise RefusalError(403, "wrong_host", message)
        origin = headers.get("origin", EXTENSIONS[0]).lower()
        is_own = origin in {f"http://{host}" for host in self._hosts}
        if not (is_own or origin.startswith(EXTENSIONS) or origin in self._limits.origins()):
            message = _("Pages from {origin} may not call Nagori.").format(origin=origin[:200])
            raise RefusalError(403, "wrong_origin", message)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        token = headers.get("authorization", "")
        caller = sha256(token.encode()).digest()

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                if message["status"] < 400:
                    self._spent.setdefault(caller, 0)
                safe = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]
                message["headers"] = [*message.get("headers", ()), *safe]
            await send(message)

        try:
            # Tokens that have never worked share one allowance, so guessing is slow.
            self._spend(caller if caller in self._spent or not token else b"")
            self._check_size(int(headers.get("content-length", 0)))
            await self._app(scope, self._checked(receive), sending)
        except RefusalError as refusal:
            await refusal.response(scope, receive, sending)

    def _spend(self, caller: bytes) -> None:
        now, most = self._limits.clock(), self._limits.per_minute
        until = max(now, self._spent.get(caller, 0)) + 60 / most
        if (wait := until - now - 60) > 1e-6:
            message = _("There were more than {count} requests in a minute.").format(count=most)
            retry = {"Retry-After": str(math.ceil(wait))}
            raise RefusalError(429, "rate_limit_exceeded", message, headers=retry)
        self._spent[caller] = until

    def _check_size(self, size: int) -> None:
        if size > (most := self._limits.body_bytes):
            message = _("A request can hold at most {size} MB.").format(size=f"{most / 2**20:.3g}")
            raise RefusalError(413, "too_large", message)

    def _checked(self, receive: Receive) -> Receive:
        """Nothing is read until the app asks, so one that checks the token first reads none."""
        is_read = False

        async def checked() -> Message:
            nonlocal is_read
            if is_read:
                return await receive()
            is_read, body = True, bytearray()
            while (message := await receive())["type"] == "http.request":
                body += message.get("body", b"")
                self._check_size(len(body))
                if not message.get("more_body"):
                    await self._check_depth(whole := bytes(body))
                    return {"type": "http.request", "body": whole}
            return message

        return checked

    async def _check_depth(self, body: bytes) -> None:
        most = self._limits.depth
        if len(body) > most and await asyncio.to_thread(depth_of, body) > most:
            message = _("The request is nested more than {count} levels deep.").format(count=most)
            raise RefusalError(400, "too_deep", message)
