"""Tools on stdin and stdout, through the official MCP SDK. It is slow to import, so only `zeref mcp` comes here."""

from collections.abc import Sequence
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from zeref import __version__
from zeref.harness.mcp.asking import Asker
from zeref.harness.mcp.handshake import run_connections
from zeref.model.claims import Json
from zeref.model.errors import InputError, ZerefError
from zeref.model.tools import Reply, Tool


def serve(name: str, instructions: str, tools: Sequence[Tool]) -> None:
    """Answer until stdin closes. Meanwhile the SDK points stdout at stderr, so nothing else can reach the client."""

    async def list_tools(context: object, request: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in tools])

    async def call_tool(
        context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if answered := await asker.resume(request):
            return _result(answered)
        arguments = request.arguments or {}
        try:
            text = await anyio.to_thread.run_sync(_call, tools, request.name, arguments, abandon_on_cancel=True)
        except (ZerefError, OSError) as error:
            return _result(str(error), failed=True)
        outcome = await asker.ask(context, text) if isinstance(text, Reply) else text
        return _result(outcome) if isinstance(outcome, str) else outcome

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await run_connections(server, incoming, outgoing)

    asker = Asker()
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


def _call(tools: Sequence[Tool], name: str, arguments: Json) -> str:
    named = {tool.name: tool for tool in tools}
    if name not in named:
        raise InputError("There is no such tool.", f"The tools are: {', '.join(named)}.")
    return named[name].call(arguments)


def _result(text: str, *, failed: bool = False) -> types.CallToolResult:
    whole = text.encode(errors="replace").decode()  # Half a character would stop the SDK's writer.
    return types.CallToolResult(content=[types.TextContent(type="text", text=whole)], is_error=failed)
