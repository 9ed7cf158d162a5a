"""A real MCP client, talking to a real `nagori mcp` process over one home."""

import os
import sys
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters
from mcp_types import Implementation

_INHERITED = ("PYTHON_KEYRING_BACKEND", "NAGORI_LOCAL_SERVERS", "PYTHONPATH", "XDG_CACHE_HOME")


class OtherTool:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.structured_content
        return result.content[0].text

    async def recalled(self, query, **arguments):
        """The texts of the hits."""
        return [
            hit["text"] for hit in (await self.call("recall", query=query, **arguments))["hits"]
        ]


@asynccontextmanager
async def other_tool(home, *flags, name="claude-code", cwd=None, command=None, **options):
    """A companion that this process has open must be inside `owning`, or the tool cannot tell."""
    env = {it: os.environ[it] for it in _INHERITED if it in os.environ}
    program, *arguments = command or [sys.executable, "-m", "nagori", "mcp", *map(str, flags)]
    server = StdioServerParameters(
        command=program, args=arguments, env=env | {"NAGORI_HOME": str(home.root)}, cwd=cwd
    )
    info = Implementation(name=name, version="1")
    async with Client(server, client_info=info, **options) as client:
        yield OtherTool(client)


@asynccontextmanager
async def owning(companion):
    """Hold the home's lock and take guests, as the app does around its window."""
    from nagori.cli.owner import hosting

    lock = companion.home.claim()
    assert lock
    try:
        async with hosting(companion, lambda: None):
            yield
    finally:
        lock.release()
