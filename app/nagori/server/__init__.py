"""The companion for other programs: the local API, and MCP."""
