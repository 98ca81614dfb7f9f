"""The MCP server and its memory tools."""
