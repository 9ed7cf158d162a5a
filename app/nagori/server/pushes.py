"""The two routes of a plugin's program."""

import asyncio
import time

import msgspec
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from nagori.companion.plugins.host import Plugin, Plugins
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.plugins import Push
from nagori.server.guard import Limits
from nagori.server.listening import Listener, listen
from nagori.server.refusals import RefusalError

LIMITS = Limits(body_bytes=1 << 18)
CALL_SECONDS, BURST = 0.125, 50


class Pace:
    """Slows a program that calls in a tight loop. Refusing it would only make it call faster."""

    def __init__(self) -> None:
        self._due = -float("inf")

    def delay(self, now: float) -> float:
        self._due = min(max(self._due, now - BURST * CALL_SECONDS) + CALL_SECONDS, now + 1)
        return max(0, self._due - now)


async def listen_to(plugins: Plugins, plugin: Plugin) -> Listener:
    pace = Pace()

    async def answer(request: Request) -> Response:
        await asyncio.sleep(pace.delay(time.monotonic()))
        try:
            _admit(plugin, request)
            if request.url.path == "/push":
                plugins.push(plugin, msgspec.json.decode(await request.body(), type=Push))
        except RefusalError as refusal:
            return refusal.response
        except (ValueError, NagoriError) as error:
            plugin.log.add(_("A push was refused: {cause}").format(cause=error))
            return RefusalError(400, "invalid_push", str(error)).response
        return Response(status_code=204)

    routes = [Route(path, answer, methods=["POST"]) for path in ("/push", "/alive")]
    return await listen(Starlette(routes=routes), limits=LIMITS)


def _admit(plugin: Plugin, request: Request) -> None:
    if not plugin.admits(request.headers.get("authorization", "").removeprefix("Bearer ")):
        raise RefusalError(401, "invalid_api_key", _("This is not the plugin's token."))
