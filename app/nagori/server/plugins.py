"""The port of each plugin's program. It opens nothing but that plugin's own text."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module

from nagori.companion.companion import Companion
from nagori.companion.plugins.host import Plugin, Plugins


async def host_plugins(companion: Companion) -> None:
    """Run the approved programs until the companion closes."""
    companion.plugins.door = partial(_door, companion.plugins)
    await companion.plugins.refresh()


@asynccontextmanager
async def _door(plugins: Plugins, plugin: Plugin) -> AsyncIterator[str]:
    # Off the window's thread, since the web server takes a while to load.
    await asyncio.to_thread(import_module, "nagori.server.pushes")
    from nagori.server.pushes import listen_to

    listener = await listen_to(plugins, plugin)
    try:
        yield listener.address
    finally:
        await listener.close()
