"""Harnesses: what each is given, the hooks that they call, and the MCP server."""
