"""The real SDKs, in an ordinary agent loop, against a loopback server."""

import asyncio
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import fake_token
from test_context_engine import check_anthropic, check_openai

from zeref.context import ContextEngine
from zeref.model.budgets import tokens

anthropic = pytest.importorskip("anthropic")
openai = pytest.importorskip("openai")

BUDGET = 2500
ROUNDS = 12
ASK = {"role": "user", "content": "Find the bug"}
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}


def signature(messages):
    """As with the real API, thinking is bound to everything before it, cache marks aside."""
    prefix = [
        {key: block[key] for key in sorted(block) if key != "cache_control"} for m in messages for block in m["content"]
    ]
    return hashlib.sha256(json.dumps(prefix).encode()).hexdigest()


def anthropic_reply(body, n):
    thinking = {"type": "thinking", "thinking": f"Plan {n}", "signature": signature(body["messages"])}
    calls = [{"type": "tool_use", "id": f"toolu_{n}{x}", "name": "run", "input": {"n": f"{n}{x}"}} for x in "ab"]
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": [thinking, *calls]}
    message |= {"stop_reason": "tool_use", "usage": {"input_tokens": 1, "output_tokens": 1}}
    events = [{"type": "message_start", "message": message | {"content": []}}]
    for index, block in enumerate(message["content"]):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_stop", "index": index})
    return message, [*events, {"type": "message_stop"}]


def chat_reply(body, n):
    call = {"index": 0, "id": f"c{n}", "type": "function", "function": {"name": "run", "arguments": f'{{"n": {n}}}'}}
    message = {"role": "assistant", "content": None, "tool_calls": [call]}
    choice, head = {"index": 0, "finish_reason": "tool_calls"}, {"id": "c", "created": 1, "model": "m"}
    chunk = head | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
    return head | {"object": "chat.completion", "choices": [choice | {"message": message}]}, [chunk]


def responses_reply(body, n):
    call = {"type": "function_call", "id": f"fc_{n}", "call_id": f"c{n}", "name": "run", "arguments": f'{{"n": {n}}}'}
    response = {
        "id": "r",
        "object": "response",
        "output": [{"type": "reasoning", "id": f"rs_{n}", "summary": []}, call],
    }
    created = {"type": "response.created", "response": response | {"output": []}}
    return response, [created, {"type": "response.completed", "response": response}]


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        replies = {"messages": anthropic_reply, "completions": chat_reply, "responses": responses_reply}
        whole, events = replies[self.path.partition("?")[0].rpartition("/")[2]](body, len(self.server.bodies))
        stream = "".join(f"event: {event.get('type', 'message')}\ndata: {json.dumps(event)}\n\n" for event in events)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if body.get("stream") else "application/json")
        self.end_headers()
        self.wfile.write((stream if body.get("stream") else json.dumps(whole)).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.bodies = []
        server.options = {"api_key": "made-up", "base_url": f"http://127.0.0.1:{server.server_port}", "max_retries": 0}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(params=["sync", "stream", "async", "async stream"])
def asker(request, server):
    """Makes a function that sends one request through a wrapped client, and returns the whole reply."""

    def make(engine, sdk, resource, final):
        module, name = sdk
        kind = getattr(module, f"Async{name}" if "async" in request.param else name)
        client = engine.wrap(kind(**server.options)).with_options(timeout=20)
        assert isinstance(client, kind)

        async def streamed(arguments):
            async with resource(client).stream(**arguments) as stream:
                return await getattr(stream, final)()

        def ask(**arguments):
            if request.param == "stream":
                with resource(client).stream(**arguments) as stream:
                    return getattr(stream, final)()
            reply = streamed(arguments) if request.param == "async stream" else resource(client).create(**arguments)
            return runner.run(reply) if "async" in request.param else reply

        return ask

    with asyncio.Runner() as runner:
        yield make


def output(name):
    return f"result {name} {fake_token()}\n" + "some ordinary words\n" * 50


def check_requests(server, key):
    for n, body in enumerate(server.bodies[1:], 1):
        sent = json.dumps(body[key], ensure_ascii=False)
        assert tokens(sent) <= BUDGET and "Find the bug" in sent and f"result {n}" in sent and fake_token() not in sent


def answer(reply):
    calls = [block for block in reply.content if block.type == "tool_use"]
    results = [{"type": "tool_result", "tool_use_id": call.id, "content": output(call.input["n"])} for call in calls]
    return [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]


def thinking_sent(server):
    """How many thinking blocks each request had. Every one must follow the very messages that it first followed."""
    counts = []
    for body in server.bodies:
        messages = body["messages"]
        check_anthropic(messages)
        replies = [(at, one["content"][0]) for at, one in enumerate(messages) if one["role"] == "assistant"]
        assert all(
            block["type"] == "thinking" and block["signature"] == signature(messages[:at]) for at, block in replies
        )
        counts.append(len(replies))
    return counts


def test_an_anthropic_loop_stays_in_budget_with_valid_thinking(server, asker):
    engine, messages = ContextEngine(budget=BUDGET), [ASK]
    ask = asker(engine, (anthropic, "Anthropic"), lambda client: client.messages, "get_final_message")
    for n in range(ROUNDS):
        reply = ask(model="m", max_tokens=9, system="Be brief", messages=messages)
        if n == 4:
            engine.note_failure("guessing", "it was wrong")
        messages += answer(reply)
    check_requests(server, "messages")
    counts = thinking_sent(server)
    assert counts[:3] == [0, 1, 2] and 0 in counts[3:] and len(messages) == 1 + 2 * ROUNDS
    assert server.bodies[-1]["system"] == "Be brief" and engine.search_log("result 1a")


def test_a_chat_completions_loop_stays_in_budget(server, asker):
    messages = [{"role": "system", "content": "Be brief"}, ASK]
    engine = ContextEngine(budget=BUDGET)
    ask = asker(engine, (openai, "OpenAI"), lambda client: client.chat.completions, "get_final_completion")
    for n in range(1, ROUNDS):
        reply = ask(model="m", messages=messages).choices[0].message
        messages += [reply, {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": output(n)}]
    check_requests(server, "messages")
    for body in server.bodies:
        assert body["messages"][0] == messages[0]
        check_openai(body["messages"][1:])


def test_a_responses_loop_keeps_each_call_with_its_reasoning(server, asker):
    items = [ASK]
    ask = asker(ContextEngine(budget=BUDGET), (openai, "OpenAI"), lambda client: client.responses, "get_final_response")
    for n in range(1, ROUNDS):
        reply = ask(model="m", input=items).output
        items += [*reply, {"type": "function_call_output", "call_id": reply[-1].call_id, "output": output(n)}]
    check_requests(server, "input")
    for body in server.bodies:
        kinds = [item["type"] for item in body["input"] if "role" not in item]
        assert kinds == ["reasoning", "function_call", "function_call_output"] * (len(kinds) // 3)
    assert "parsed_arguments" not in json.dumps(server.bodies) and len(server.bodies[2]["input"]) == 7


def test_a_restart_a_retry_and_a_rewritten_history_all_stay_valid(server, tmp_path):
    def ask(messages):
        return client.beta.messages.create(model="m", max_tokens=9, messages=messages)

    messages = [ASK]
    for _ in range(2):
        client = ContextEngine(tmp_path, session="s").wrap(anthropic.Anthropic(**server.options))
        for _ in range(2):
            ask(messages)
            messages += answer(ask(messages))
    ask([*messages[:3], {"role": "user", "content": "Go another way"}])
    assert thinking_sent(server) == [0, 0, 1, 1, 1, 1, 2, 2, 0]
    last = json.dumps(server.bodies[-1])
    assert "result 2a" in last and "result 4a" not in last and "Go another way" in last


def test_images_and_cache_marks_reach_the_provider_and_the_original_client_is_untouched(server):
    plain = anthropic.Anthropic(**server.options)
    engine, mark = ContextEngine(budget=6000), {"cache_control": {"type": "ephemeral"}}
    client, messages = (
        engine.wrap(plain),
        [{"role": "user", "content": [IMAGE, {"type": "text", "text": "See"} | mark]}],
    )
    messages += answer(client.messages.create(model="m", max_tokens=9, messages=messages))
    messages[-1]["content"][0] |= {"content": [IMAGE], "is_error": True}
    for _ in range(2):
        with engine.task("A boundary"):
            client.messages.create(model="m", max_tokens=9, messages=messages)
        sent = json.dumps(server.bodies[-1])
        assert sent.count("image/png") >= 1 and sent.count("ephemeral") == 1
    assert json.dumps(server.bodies[1]).count("image/png") == 2
    plain.messages.create(model="m", max_tokens=9, messages=messages[:1])
    assert server.bodies[-1]["messages"] == messages[:1]


def sent(server, engine, history, api="anthropic"):
    if api == "anthropic":
        engine.wrap(anthropic.Anthropic(**server.options)).messages.create(model="m", max_tokens=9, messages=history)
    else:
        engine.wrap(openai.OpenAI(**server.options)).responses.create(model="m", input=history)
    return server.bodies[-1].get("messages") or server.bodies[-1]["input"]


def exchange(n, result):
    use = {"type": "tool_use", "id": f"t{n}", "name": "run", "input": {"n": n}}
    answered = {"type": "tool_result", "tool_use_id": f"t{n}", "content": result}
    return [{"role": "assistant", "content": [use]}, {"role": "user", "content": [answered]}]


def found(text):
    return {"type": "search_result", "source": "kb", "title": "t", "content": [{"type": "text", "text": text}]}


def test_results_that_are_not_plain_text_are_masked_logged_and_bounded(server):
    bulk, ended = f"{fake_token()}\nthe needle\n" + "line\n" * 9000, {"type": "exit", "exit_code": 0}
    shell = [
        {"type": "shell_call", "call_id": "c", "action": {"commands": ["env"]}},
        {"type": "shell_call_output", "call_id": "c", "output": [{"stdout": bulk, "stderr": "", "outcome": ended}]},
    ]
    for api, history in (("anthropic", exchange(1, [found(bulk)])), ("responses", shell)):
        with ContextEngine(budget=BUDGET) as engine:
            written = json.dumps(messages := sent(server, engine, [ASK, *history], api))
            assert tokens(written) <= BUDGET and fake_token() not in written and engine.search_log("the needle")
    assert [sorted(part) for part in messages[-1]["output"]] == [["outcome", "stderr", "stdout"]]


def test_blocks_of_any_kind_go_through_while_they_fit(server):
    ask = {"role": "user", "content": [{"type": "text", "text": "Refund?"}, found("It takes 30 days")]}
    history = [ask, *exchange(1, [found("Or 14")])]
    with ContextEngine() as engine:
        assert sent(server, engine, history) == history


def test_the_goal_outlasts_a_trimmed_history_and_follows_an_edited_one(server):
    history = [ASK]
    with ContextEngine() as engine:
        for n in range(6):
            history += [*exchange(n, "ok"), {"role": "user", "content": f"Go on {n}"}]
            for kept in (6, 5, 4):
                assert json.dumps(sent(server, engine, history[-kept:])).count("Find the bug") == 1
        assert "Find the bug" not in json.dumps(sent(server, engine, [{"role": "user", "content": "Write docs"}]))
        assert "Write docs" not in json.dumps(sent(server, engine, [ASK]))
