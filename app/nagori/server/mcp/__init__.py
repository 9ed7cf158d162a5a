"""The MCP server, through which other AI tools share the owner's memory."""
