"""The owner's plugins: which are approved, and starting and stopping them."""

import asyncio
import secrets
import traceback
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from nagori.companion.events import FeaturesChanged, PluginsChanged
from nagori.companion.jobs import explained
from nagori.companion.plugins.packages import Guarded, features_of
from nagori.companion.plugins.programs import Run
from nagori.domain.audit import Approval, record
from nagori.domain.errors import NagoriError
from nagori.domain.features import Feature
from nagori.domain.i18n import _
from nagori.domain.plugins import Found, Push
from nagori.providers.mcp.log import Log
from nagori.store.plugins import Permit, copy_plugin, find_plugins, read_permits, write_permits

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

Status = Literal["blocked", "off", "stopped", "running", "failed"]
Door = Callable[["Plugin"], AbstractAsyncContextManager[str]]
"""Listens for one program for as long as it runs, and gives the address."""


@dataclass(eq=False)
class Plugin:
    found: Found
    permit: Permit | None = None
    fault: str = ""
    log: Log = field(default_factory=Log)
    features: list[Feature] = field(default_factory=list)
    run: Run | None = None
    task: "asyncio.Task[None] | None" = None

    @property
    def status(self) -> Status:
        if self.found.fault:
            return "failed"
        if not self.permit or self.permit.digest != self.found.digest:
            return "blocked"
        if self.permit.off:
            return "off"
        return "failed" if self.fault else "running" if self.run or self.features else "stopped"

    def admits(self, token: str) -> bool:
        """Any call with its token is a sign of life."""
        if self.run and secrets.compare_digest(self.run.token.encode(), token.encode()):
            self.run.hear()
            return True
        return False


class Plugins:
    def __init__(self, companion: "Companion") -> None:
        self.all: dict[str, Plugin] = {}
        self.door: Door | None = None
        """Given by a face that stays open. Without it, no program is started."""
        self._companion, self._home, self._events = companion, companion.home, companion.events
        self._changing = asyncio.Lock()
        companion.faces.push_async_callback(self._close)

    async def refresh(self) -> None:
        """Read the disk again. What is approved as it now stands runs, and nothing else."""
        async with self._changing:
            await self._follow_disk()

    async def add(self, folder: Path) -> str:
        plugin_id = await asyncio.to_thread(copy_plugin, self._home, folder)
        await self._permit(plugin_id, None)
        return plugin_id

    async def approve(self, plugin: Plugin, digest: str) -> None:
        """`digest` is of what the owner was shown."""
        await self._permit(plugin.found.id, Permit(digest))
        record(Approval(asked=plugin.found.name, answer="always", by="owner"))

    async def switch(self, plugin: Plugin, *, on: bool) -> None:
        if plugin.permit:
            await self._permit(plugin.found.id, Permit(plugin.permit.digest, off=not on))

    async def revoke(self, plugin: Plugin) -> None:
        await self._permit(plugin.found.id, None)

    async def restart(self, plugin: Plugin) -> None:
        async with self._changing:
            await self._stop(plugin)
            await self._follow_disk()

    async def remove(self, plugin: Plugin) -> None:
        await self.revoke(plugin)
        if plugin.found.folder:
            await asyncio.to_thread(self._home.throw_away, plugin.found.folder)
        await self.refresh()

    def push(self, plugin: Plugin, push: Push) -> None:
        if plugin.run:
            self._companion.plugin_texts.take(plugin.found.id, plugin.found.name, push)

    async def _permit(self, plugin_id: str, permit: Permit | None) -> None:
        async with self._changing:
            permits = await asyncio.to_thread(read_permits, self._home)
            if permits.pop(plugin_id, None) != permit:
                permits |= {plugin_id: permit} if permit else {}
                await asyncio.to_thread(write_permits, self._home, permits)
            await self._follow_disk()

    async def _follow_disk(self) -> None:
        permits = await asyncio.to_thread(read_permits, self._home)
        found = await asyncio.to_thread(find_plugins, self._home)
        for plugin_id, plugin in self.all.items():
            if (plugin.found, plugin.permit) != (found.get(plugin_id), permits.get(plugin_id)):
                await self._stop(plugin)
        self.all = {it: self.all.get(it) or Plugin(found[it]) for it in found}
        for plugin_id, plugin in self.all.items():
            plugin.found, plugin.permit = found[plugin_id], permits.get(plugin_id)
            if plugin.status == "stopped":
                await self._start(plugin)
        self._events.emit(PluginsChanged())

    async def _start(self, plugin: Plugin) -> None:
        found = plugin.found
        if found.entries:
            await self._halting(plugin, self._load(plugin))
        elif self.door and found.folder and found.manifest:
            plugin.run = Run(found.folder, found.manifest, plugin.log)
            plugin.task = self._companion.jobs.spawn(self._keep(plugin, plugin.run, self.door))

    async def _keep(self, plugin: Plugin, run: Run, door: Door) -> None:
        async def keep() -> None:
            async with door(plugin) as address:
                await run.keep(address)

        await self._halting(plugin, keep())

    async def _load(self, plugin: Plugin) -> None:
        features = await features_of(plugin.found)
        ids = [it.id for it in (*self._companion.features, *features)]
        if taken := next((it.id for it in features if ids.count(it.id) > 1), None):
            raise NagoriError(_("Another feature has the id {id}.").format(id=taken))
        plugin.features = [Guarded(it, lambda why: self._halt(plugin, why)) for it in features]
        self._companion.features += plugin.features
        self._events.emit(FeaturesChanged())

    async def _halting(self, plugin: Plugin, work: Awaitable[None]) -> None:
        try:
            await work
        except Exception as error:
            if plugin.found.entries and error.__cause__:
                for line in "".join(traceback.format_exception(error.__cause__)).splitlines():
                    plugin.log.add(line)
            self._halt(plugin, str(explained(error)))

    def _halt(self, plugin: Plugin, why: str) -> None:
        self._withdraw(plugin)
        plugin.fault = why
        plugin.log.add(why)
        news = _("The plugin “{name}” was stopped.").format(name=plugin.found.name)
        self._events.fault(NagoriError(f"{news} {why}"))
        self._events.emit(PluginsChanged())

    def _withdraw(self, plugin: Plugin) -> None:
        plugin.run = None
        self._companion.plugin_texts.drop(plugin.found.id)
        if plugin.features:
            features = self._companion.features
            features[:] = [it for it in features if it not in plugin.features]
            plugin.features = []
            self._events.emit(FeaturesChanged())

    async def _stop(self, plugin: Plugin) -> None:
        self._withdraw(plugin)
        if plugin.task:
            plugin.task.cancel()
            await asyncio.wait([plugin.task])
        plugin.task, plugin.fault = None, ""

    async def _close(self) -> None:
        self.door = None
        await asyncio.gather(*(self._stop(it) for it in self.all.values() if it.task))
