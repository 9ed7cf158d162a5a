"""MCP: offers the tools of the owner's servers, and asks before each use."""

import asyncio
import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from nagori.domain.audit import Approval, record
from nagori.domain.chat import OWNER, Message
from nagori.domain.errors import NagoriError
from nagori.domain.features import Call, Feature, Tool, Turn
from nagori.domain.i18n import N_, _
from nagori.domain.tools import Ask
from nagori.workspace.projects import Projects

if TYPE_CHECKING:
    from nagori.domain.mcp import Permission, ServerTool


class Servers(Protocol):
    async def offered(self) -> "list[tuple[str, ServerTool]]": ...
    async def current(self, name: str, tool_name: str) -> "tuple[ServerTool, Permission]": ...
    async def permit(self, name: str, tool: "ServerTool", permission: "Permission") -> None: ...
    async def call(self, name: str, tool: str, arguments: dict[str, Any]) -> str: ...
    async def propose(self, snippet: str) -> None: ...


class Mcp(Feature):
    id = "mcp"
    title = N_("MCP tools")
    help = N_("Lets the character use the tools of the MCP servers that you have approved.")
    tags = ("mcpConnect",)
    reaches_out = True

    def __init__(self, listed: Path, servers: Callable[[], Servers], projects: Projects) -> None:
        """Nothing more is loaded until the file `listed` exists."""
        self._listed, self._servers, self._projects = listed, servers, projects

    async def offered(self, turn: Turn) -> Sequence[Tool]:
        if turn.scope.audience != OWNER or not self._listed.exists():
            return ()
        from nagori.providers.mcp.specs import specs_for

        tools = await self._servers().offered()
        return [
            Tool(spec, partial(self._run, server, tool.name))
            for spec, (server, tool) in zip(specs_for(tools), tools, strict=True)
        ]

    async def _run(self, server: str, name: str, call: Call) -> str:
        servers = self._servers()
        call.show(title=f"{server}: {name}")
        caution = await self._check(name, call)
        tool, permission = await servers.current(server, name)
        title = _("Use {tool} from {server}?").format(tool=name, server=server)
        if permission == "ask" or call.turn.is_wary or caution:
            ask = Ask(
                kind="tool",
                title=title,
                detail=json.dumps(call.arguments, ensure_ascii=False, indent=2),
                caution=caution,
                always="" if caution else _("Always allow this tool"),
            )
            answer = await call.ask(ask)
            # The owner may have taken an hour over it.
            await self._check(name, call)
            if (await servers.current(server, name))[0] != tool:
                raise NagoriError(_("The tool changed while it waited, so it was not used."))
            if answer.always and not caution:
                await servers.permit(server, tool, "always")
        else:
            rule, chat = _("Always allow this tool"), call.turn.chat
            record(Approval(asked=title, answer="allowed", by="setting", rule=rule, chat=chat))
        return await servers.call(server, name, call.arguments)

    async def _check(self, name: str, call: Call) -> str:
        """Refuse a call that crosses a boundary. Returns a caution if it only may."""
        if not (boundaries := await self._projects.boundaries_in(call.turn.scope)):
            return ""
        from nagori.workspace.boundaries.checks import by_tool, caution_for

        return caution_for(await asyncio.to_thread(by_tool, boundaries, name, call.arguments))

    async def on_tag(self, turn: Turn, reply: Message, tag: str, body: str) -> None:
        if turn.scope.audience == OWNER:
            await self._servers().propose(body)
