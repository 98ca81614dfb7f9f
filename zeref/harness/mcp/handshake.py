"""Letting a client fall back from `server/discover` to `initialize`.

A client that gets no answer to `server/discover` within a few seconds sends `initialize` instead. A server that was
slow to start finds both waiting. The SDK lets the first request choose the protocol for good, and would refuse the
second, so `initialize` is given a connection of its own.
"""

from typing import Any

import anyio
from anyio.abc import ObjectSendStream, TaskGroup
from mcp.server.lowlevel import Server
from mcp.shared.message import SessionMessage

Incoming = SessionMessage | Exception


async def run_connections(server: Server[Any], incoming: Any, outgoing: Any) -> None:
    """Like `server.run`, over the streams of one transport."""
    async with outgoing, anyio.create_task_group() as tasks:
        connection, was_probed = _connect(server, tasks, outgoing), False
        async for item in incoming:
            method = getattr(item.message, "method", None) if isinstance(item, SessionMessage) else None
            if method == "initialize" and was_probed:
                await connection.aclose()
                connection, was_probed = _connect(server, tasks, outgoing), False
            was_probed = was_probed or method == "server/discover"
            await connection.send(item)
        await connection.aclose()


def _connect(server: Server[Any], tasks: TaskGroup, outgoing: Any) -> ObjectSendStream[Incoming]:
    """The SDK closes the stream that it writes to when a connection ends, so each gets a clone."""
    sender, receiver = anyio.create_memory_object_stream[Incoming]()
    tasks.start_soon(server.run, receiver, outgoing.clone(), server.create_initialization_options())
    return sender
