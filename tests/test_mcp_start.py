"""How the MCP server starts: what a client that has grown tired of waiting finds."""

import json
import subprocess

import pytest
from support import COMMAND

CLIENT = {"name": "test", "version": "1"}
ENVELOPE = {
    "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": CLIENT,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
}
DISCOVER = {"id": 1, "method": "server/discover", "params": ENVELOPE}
INITIALIZE = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": CLIENT}
FALLBACK = [
    {"method": "notifications/cancelled", "params": {"requestId": 1}},
    {"id": 2, "method": "initialize", "params": INITIALIZE},
    {"method": "notifications/initialized"},
    {"id": 3, "method": "tools/list"},
]


@pytest.mark.parametrize(
    "later", [FALLBACK, [{"id": 3, "method": "tools/list", "params": ENVELOPE}]], ids=["falls back", "goes on"]
)
def test_a_client_gets_the_tools_whether_or_not_it_waited_for_discovery(project, later):
    pytest.importorskip("mcp_types")
    with subprocess.Popen([*COMMAND, "mcp"], cwd=project.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.writelines(json.dumps({"jsonrpc": "2.0"} | one).encode() + b"\n" for one in [DISCOVER, *later])
        server.stdin.flush()
        replies = {}
        while 3 not in replies:
            reply = json.loads(server.stdout.readline())
            replies[reply["id"]] = reply
        server.stdin.close()
        assert server.wait(30) == 0

    assert "error" not in replies.get(2, {})
    assert "remember" in [tool["name"] for tool in replies[3]["result"]["tools"]]
