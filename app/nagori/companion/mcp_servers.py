"""The owner's MCP servers: which there are, which may run, and what their tools may do."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from nagori.companion.events import Events, ServersChanged
from nagori.companion.mcp_server import Server
from nagori.domain.audit import Approval, record
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.mcp import Entry, Permission, ServerTool
from nagori.formats.mcp_snippets import MOST_SERVERS, free_name, read_snippet
from nagori.providers.mcp.link import Link
from nagori.providers.mcp.variables import Filled, without_secrets
from nagori.store.files import stamp_of
from nagori.store.home import Home
from nagori.store.mcp import Vault, read_entries, read_vault, write_entries, write_vault
from nagori.store.trash import Scrap, keep_scrap

MOST_PROPOSED = 5


class McpServers:
    def __init__(self, home: Home, path: Path, events: Events) -> None:
        self.all: dict[str, Server] = {}
        self.fault = ""
        """Why the list cannot be read. No server runs, and nothing is saved, until it can."""
        self._home, self._path, self._events = home, path, events
        self._stamp = ""
        self._lock = asyncio.Lock()
        self._closing: set[asyncio.Task[None]] = set()

    async def refresh(self) -> None:
        """Take in what was changed by hand."""
        async with self._lock:
            await self._load()

    async def known(self) -> dict[str, Server]:
        """All of them, and none started. Raises if the list cannot be read."""
        await self.refresh()
        if self.fault:
            raise NagoriError(self.fault)
        return self.all

    def _stamp_now(self) -> str:
        return stamp_of(self._path) if self._path.exists() else ""

    def _read(self) -> dict[str, tuple[Entry, Vault]]:
        entries = read_entries(self._path)
        return {name: (it, read_vault(self._home, name)) for name, it in entries.items()}

    async def _load(self, *, anyway: bool = False) -> None:
        if (stamp := self._stamp_now()) == self._stamp and not anyway:
            return
        try:
            stored, self.fault = await asyncio.to_thread(self._read), ""
        except NagoriError as error:
            stored, self.fault = {}, str(error)
            self._events.fault(error)
        self._stamp = stamp
        for gone in self.all.keys() - stored.keys():
            self._unlink(self.all[gone])
        self.all = {name: self.all.get(name) or Server(name) for name in stored}
        for name, server in self.all.items():
            server.hold(*stored[name])
            self._relink(server)
        self._events.emit(ServersChanged())

    def _relink(self, server: Server) -> None:
        may_run = server.is_approved and not server.entry.disabled
        if server.link and not (may_run and server.link.launch == server.filled.launch):
            self._unlink(server)
        if may_run and not server.link:
            server.log.mask, server.has_complained = server.filled.masker(), False
            server.link = Link(server.filled.launch, server.log, self._changed)

    def _unlink(self, server: Server) -> None:
        link, server.link = server.link, None
        if link:
            link.stop()
            self._closing.add(task := asyncio.create_task(link.close()))
            task.add_done_callback(self._closing.discard)

    def _changed(self) -> None:
        self._events.emit(ServersChanged())

    async def close(self) -> None:
        for server in self.all.values():
            self._unlink(server)
        if self._closing:
            await asyncio.wait(self._closing)

    @asynccontextmanager
    async def _changing(self) -> AsyncIterator[dict[str, tuple[Entry, Vault]]]:
        """Every server by name, to be changed in place and then saved."""
        async with self._lock:
            await self._load()
            if self.fault:
                raise NagoriError(self.fault)
            before = {name: (it.entry, it.vault) for name, it in self.all.items()}
            after = dict(before)
            yield after
            if after != before:
                await asyncio.to_thread(self._write, before, after)
                await self._load(anyway=True)

    def _write(
        self, before: Mapping[str, tuple[Entry, Vault]], after: Mapping[str, tuple[Entry, Vault]]
    ) -> None:
        entries = {}
        for name, (entry, vault) in after.items():
            entries[name], values = without_secrets(entry, vault.values)
            vault = replace(vault, values=values)
            if name not in before or vault != before[name][1]:
                write_vault(self._home, name, vault)
        write_entries(self._path, entries)
        for name in before.keys() - after.keys():
            write_vault(self._home, name, Vault())

    async def add(self, snippet: str, *, proposed: bool = False) -> list[str]:
        """The names of the snippet's servers. They are blocked, and none replaces another."""
        pasted, names = await asyncio.to_thread(read_snippet, snippet), []
        async with self._changing() as stored:
            known = {it.filled.launch.digest: name for name, it in self.all.items()}
            for wanted, entry in pasted.items():
                twin = known.get(Filled(entry, {}).launch.digest)
                names.append(twin if twin and (proposed or twin == wanted) else "")
                if not names[-1]:
                    names[-1] = free_name(wanted, stored)
                    stored[names[-1]] = replace(entry, proposed=proposed), Vault()
            is_flood = proposed and sum(it.proposed for it, _v in stored.values()) > MOST_PROPOSED
            if is_flood or len(stored) > MOST_SERVERS:
                most = MOST_PROPOSED if is_flood else MOST_SERVERS
                raise NagoriError(_("At most {count} servers can be added.").format(count=most))
        return names

    async def propose(self, snippet: str) -> None:
        for name in await self.add(snippet, proposed=True):
            if self.all[name].entry.proposed:
                news = _("The model suggests the server {name}. Review it under “MCP servers…”.")
                self._events.notify(news.format(name=name))

    async def edit(self, name: str, snippet: str) -> str:
        """Returns its name, which the snippet may change."""
        (new_name, entry), *others = (await asyncio.to_thread(read_snippet, snippet, name)).items()
        if others:
            raise NagoriError(_("This holds several servers. Add the others separately."))
        async with self._changing() as stored:
            old, vault = self._among(stored, name)
            if new_name != name:
                if new_name in stored:
                    message = _("There is already a server called {name}.")
                    raise NagoriError(message.format(name=new_name))
                del stored[name]
            kept = replace(entry, off=old.off, always=old.always, proposed=old.proposed)
            stored[new_name] = kept, vault
        return new_name

    async def fill_in(self, name: str, typed: Mapping[str, str]) -> None:
        async with self._changing() as stored:
            entry, vault = self._among(stored, name)
            stored[name] = entry, replace(vault, values=vault.values | dict(typed))

    async def approve(self, name: str, digest: str) -> None:
        """Let it run, if `digest`, which is that of the launch that was shown, still fits it."""
        async with self._changing() as stored:
            entry, vault = self._among(stored, name)
            filled = self.all[name].filled
            if not filled.is_whole or filled.launch.digest != digest:
                raise NagoriError(_("The server has changed since it was shown. Review it again."))
            entry = replace(entry, proposed=False, disabled=False)
            stored[name] = entry, replace(vault, approved=digest)
        asked = _("Start the MCP server {name}?").format(name=name)
        record(Approval(asked=asked, answer="always", by="owner"))
        self.start()

    async def revoke(self, name: str, *, with_secrets: bool = False) -> None:
        """Return once it has ended. It waits for review again, and each tool will ask."""
        async with self._changing() as stored:
            entry, vault = self._among(stored, name)
            stored[name] = replace(entry, always={}), Vault({} if with_secrets else vault.values)
        if self._closing:
            await asyncio.wait(self._closing)

    async def switch(self, name: str, *, on: bool) -> None:
        async with self._changing() as stored:
            entry, vault = self._among(stored, name)
            stored[name] = replace(entry, disabled=not on), vault
        self.start()

    async def remove(self, name: str) -> None:
        async with self._changing() as stored:
            if server := self.all.get(name):
                scrap = Scrap("server", name, server.snippet)
                await asyncio.to_thread(keep_scrap, self._home, scrap)
            stored.pop(name, None)

    async def permit(self, name: str, tool: ServerTool, permission: Permission) -> None:
        async with self._changing() as stored:
            entry, vault = self._among(stored, name)
            off = [it for it in entry.off if it != tool.name] + [tool.name] * (permission == "off")
            always = {it: digest for it, digest in entry.always.items() if it != tool.name}
            if permission == "always":
                always[tool.name] = tool.digest
            stored[name] = replace(entry, off=tuple(off), always=always), vault

    @staticmethod
    def _among(stored: Mapping[str, tuple[Entry, Vault]], name: str) -> tuple[Entry, Vault]:
        if name not in stored:
            raise NagoriError(_("The server {name} has been removed.").format(name=name))
        return stored[name]

    def start(self) -> None:
        for server in self.all.values():
            server.start()

    async def restart(self, name: str) -> None:
        await self.refresh()
        if (server := self.all.get(name)) and server.link:
            server.link.stop()
            server.start()

    async def offered(self) -> list[tuple[str, ServerTool]]:
        """Each tool that is switched on, with its server's name."""
        await self.refresh()
        self.start()
        for server in list(self.all.values()):
            await server.await_start()
            if complaint := server.new_complaint():
                self._events.notify(complaint)
        return [
            (name, tool)
            for name, server in self.all.items()
            if server.link and not server.link.failed_starts
            for tool in server.link.tools
            if tool.name not in server.entry.off
        ]

    async def current(self, name: str, tool_name: str) -> tuple[ServerTool, Permission]:
        """A tool as its server describes it now, which may take a restart."""
        await self.refresh()
        server, link = self._linked(name)
        await link.revive(server.entry.timeout)
        tool = next((it for it in link.tools if it.name == tool_name), None)
        if tool is None or server.entry.permission(tool) == "off":
            raise NagoriError(_("This tool is gone, or has been switched off."))
        return tool, server.entry.permission(tool)

    async def call(self, name: str, tool: str, arguments: dict[str, Any]) -> str:
        server, link = self._linked(name)
        return await link.call(tool, arguments, server.entry.timeout)

    def _linked(self, name: str) -> tuple[Server, Link]:
        if not (server := self.all.get(name)) or not server.link:
            raise NagoriError(_("The server is switched off, or waits for the user's review."))
        return server, server.link
