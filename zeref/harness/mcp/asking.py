"""Putting a question to the person through MCP's elicitation. Without an answer, the tool's first reply stands."""

import secrets
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp_types.version import is_version_at_least

from zeref.model.errors import ZerefError
from zeref.model.tools import Reply

PATIENCE = 120.0
"""In seconds, where it is the server that waits."""
_ASKS_BY_RETRY = "2026-07-28"
"""From this revision on, a question is the call's result, and the client calls again with the answer."""
_KEY = "person"
_MOST_WAITING = 100


class Asker:
    def __init__(self) -> None:
        self._waiting: dict[str, Reply] = {}

    async def ask(self, context: ServerRequestContext[Any], reply: Reply) -> str | types.InputRequiredResult:
        if not _offers_forms(context.session.client_capabilities):
            return reply
        message, form = reply.question.message, reply.question.form
        if is_version_at_least(context.protocol_version, _ASKS_BY_RETRY):
            request = types.ElicitRequest(params=types.ElicitRequestFormParams(message=message, requested_schema=form))
            return types.InputRequiredResult(input_requests={_KEY: request}, request_state=self._keep(reply))
        try:
            with anyio.fail_after(PATIENCE):
                answer = await context.session.elicit_form(message, form, context.request_id)
        except (TimeoutError, MCPError, ValueError):  # A malformed answer is a ValueError.
            return reply
        return await _after(reply, answer)

    async def resume(self, request: types.CallToolRequestParams) -> str | None:
        """The reply to a call that comes back with an answer. None unless this server asked, and only once."""
        reply = self._waiting.pop(request.request_state or "", None)
        if reply is None:
            return None
        return await _after(reply, (request.input_responses or {}).get(_KEY))

    def _keep(self, reply: Reply) -> str:
        if len(self._waiting) >= _MOST_WAITING:
            del self._waiting[next(iter(self._waiting))]
        token = secrets.token_hex()
        self._waiting[token] = reply
        return token


def _offers_forms(capabilities: types.ClientCapabilities | None) -> bool:
    """A client that names no mode offers forms."""
    offered = capabilities.elicitation if capabilities else None
    return offered is not None and (offered.form is not None or offered.url is None)


async def _after(reply: Reply, answer: object) -> str:
    if not isinstance(answer, types.ElicitResult) or answer.action != "accept":
        return reply
    try:
        return await anyio.to_thread.run_sync(reply.question.on_answer, dict(answer.content or {})) or reply
    except (ZerefError, OSError) as error:
        return f"{reply}\nThe person's answer could not be recorded: {error}"
