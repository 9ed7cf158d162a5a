"""Runs an ASGI app on 127.0.0.1, behind the guard, in the loop that is running."""

import asyncio
import errno
import socket

import uvicorn
from starlette.types import ASGIApp
from uvicorn.lifespan.off import LifespanOff
from uvicorn.protocols.http.h11_impl import H11Protocol

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.logs import SERVERS
from nagori.server.guard import Guard, Limits

LOOPBACK = "127.0.0.1"
PARTING_SECONDS = 2
"""For requests to end by themselves once their connections are cut."""


class Listener:
    def __init__(self, server: uvicorn.Server, port: int) -> None:
        self.port, self.address = port, f"http://{LOOPBACK}:{port}"
        self._server = server

    async def close(self) -> None:
        """Return once the port is free and every request has ended."""
        state = self._server.server_state
        for listening in self._server.servers:
            listening.close()
        for connection in list(state.connections):
            connection.transport.abort()
        if state.tasks:
            await asyncio.wait(state.tasks, timeout=PARTING_SECONDS)
        for task in state.tasks:
            task.cancel()
        await asyncio.gather(*state.tasks, asyncio.sleep(0), return_exceptions=True)
        SERVERS.note("Port %s is closed", self.port)


async def listen(app: ASGIApp, port: int = 0, limits: Limits | None = None) -> Listener:
    """Port 0 takes any that is free. The app gets no lifespan events, and checks its own tokens."""
    bound = _bind(port)
    port = bound.getsockname()[1]
    config = uvicorn.Config(
        Guard(app, port, limits or Limits()),
        interface="asgi3",
        http=H11Protocol,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        workers=1,
    )
    config.load()
    # `serve` would take the process's signals, and wake it ten times a second.
    server = uvicorn.Server(config)
    server.lifespan = LifespanOff(config)
    await server.startup([bound])
    SERVERS.note("Port %s is open", port)
    return Listener(server, port)


def _bind(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        message = _("Port {port} could not be opened: {cause}. Choose another.")
        if error.errno == errno.EADDRINUSE:
            message = _("Another program is using port {port}. Close it, or choose another port.")
        raise NagoriError(message.format(port=port, cause=error.strerror)) from error
