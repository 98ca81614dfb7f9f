"""A halt asks the person at the harness. The client is the official SDK's, in both revisions of the protocol."""

import json
import os

import pytest
from support import COMMAND, fake_token

pytest.importorskip("mcp_types")

import anyio
from mcp import Client, StdioServerParameters, types

pytestmark = pytest.mark.parametrize("mode", ["legacy", "auto"])


def connected(project, mode, answer, patience=60):
    """`answer` plays the person. Without it the client offers no elicitation."""
    program, flag, code = COMMAND
    code = code.replace("; main()", f"; from zeref.harness.mcp import asking; asking.PATIENCE = {patience}; main()")
    server = StdioServerParameters(command=program, args=[flag, code, "mcp"], cwd=project.root, env=dict(os.environ))
    return Client(server, mode=mode, elicitation_callback=answer)


async def reply(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text


def accept(**content):
    return types.ElicitResult(action="accept", content=content)


def test_only_an_accepted_ruling_closes_the_conflict(project, mode):
    project.store("Orders are stored in PostgreSQL", why="we need row locks")
    undecided = [
        types.ElicitResult(action="decline", content={"keep": "incoming"}),
        types.ElicitResult(action="cancel"),
        accept(),
        accept(keep="undecided"),
        accept(keep="mine"),
        accept(keep="incoming", reason=fake_token()),
    ]
    answers, asked = iter([*undecided, accept(keep="incoming", reason="we migrated")]), []

    async def answer(context, question):
        asked.append(question.message)
        return next(answers)

    async def talk():
        async with connected(project, mode, answer) as client:
            await reply(client, "remember", text="Orders are stored in MySQL", dry_run=True)
            assert "unknown" in await reply(client, "remember", text="Orders are stored in MySQL", keep="incoming")
            assert asked == []
            for _ in undecided:
                assert "Halted" in await reply(client, "remember", text="Orders are stored in MySQL", by="The agent")
                assert len(project.memory.conflicts()) == 1
            assert "keep incoming" in await reply(client, "remember", text="Orders are stored in MySQL")
            assert (client.protocol_version >= "2026-07-28") == (mode == "auto")

    anyio.run(talk)

    assert all(words in asked[0] for words in ("PostgreSQL", "row locks", "MySQL"))
    assert project.texts() == ["Orders are stored in MySQL"]
    ruling = project.json("log")[0]
    assert (ruling["type"], ruling["by"], ruling["reason"]) == ("ruling", "Tester", "we migrated")


def test_a_client_that_cannot_ask_leaves_the_conflict_open(project, mode):
    project.store("Orders are stored in PostgreSQL")

    async def talk():
        async with connected(project, mode, None) as client:
            return json.loads(await reply(client, "remember", text="Orders are stored in MySQL"))

    assert anyio.run(talk)["outcome"] == "conflict" and len(project.memory.conflicts()) == 1


def test_an_answer_that_comes_too_late_decides_nothing(project, mode):
    """An older client is waited for only so long. A newer one calls back, by when someone else may have ruled."""
    ids = [project.store("Invoices are posted on paper"), project.store("Builds run nightly")]

    async def answer(context, question):
        if mode == "legacy":
            await anyio.sleep(1)
        else:
            project.memory.resolve(project.memory.conflicts()[0].id, "both", by="A teammate")
        return accept(keep="neither")

    async def talk():
        async with connected(project, mode, answer, patience=0.1) as client:
            return await reply(client, "compare", ids=ids, contradicts=True)

    assert "has ruled" not in anyio.run(talk) and len(project.texts()) == 2
