"""Tools on stdin and stdout, through the official MCP SDK. It is slow to import, so only `zeref mcp` comes here."""

from collections.abc import Sequence

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from zeref import __version__
from zeref.harness.mcp.handshake import run_connections
from zeref.model.claims import Json
from zeref.model.errors import InputError, ZerefError
from zeref.model.tools import Tool


def serve(name: str, instructions: str, tools: Sequence[Tool]) -> None:
    """Answer until stdin closes. Meanwhile the SDK points stdout at stderr, so nothing else can reach the client."""

    async def list_tools(context: object, request: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in tools])

    async def call_tool(context: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        arguments = request.arguments or {}
        return await anyio.to_thread.run_sync(_reply, tools, request.name, arguments, abandon_on_cancel=True)

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await run_connections(server, incoming, outgoing)

    server = Server(
        name, version=__version__, instructions=instructions, on_list_tools=list_tools, on_call_tool=call_tool
    )
    anyio.run(run)


def _listed(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only or None,
        destructive_hint=None if tool.read_only else tool.destructive,
        open_world_hint=tool.open_world,
    )
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints)


def _reply(tools: Sequence[Tool], name: str, arguments: Json) -> types.CallToolResult:
    named = {tool.name: tool for tool in tools}
    try:
        if name not in named:
            raise InputError("There is no such tool.", f"The tools are: {', '.join(named)}.")
        text, failed = named[name].call(arguments), False
    except (ZerefError, OSError) as error:
        text, failed = str(error), True
    whole = text.encode(errors="replace").decode()  # Half a character would stop the SDK's writer.
    return types.CallToolResult(content=[types.TextContent(type="text", text=whole)], is_error=failed)
