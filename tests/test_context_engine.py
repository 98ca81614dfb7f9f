import json
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from support import CHECKOUT, fake_token

from zeref import InputError, ZerefError
from zeref.context import BudgetError, ContextEngine, replay
from zeref.model.budgets import tokens

FORMATS = ("anthropic", "openai", "responses", "chat", "text")


@pytest.fixture
def engine():
    with ContextEngine(budget=2000) as engine:
        engine.set_goal("Fix the login bug", ["pytest passes"])
        yield engine


def fates(engine):
    return [(one.form, one.reason) for one in engine.explain() if one.kind == "tool"]


def check_anthropic(messages):
    assert [one["role"] for one in messages] == (["user", "assistant"] * len(messages))[: len(messages)]
    used = []
    for before, message in pairwise([{"content": []}, *messages, {"content": [{"type": "text", "text": "end"}]}]):
        calls = [block for block in before["content"] if block["type"] == "tool_use"]
        results = [block for block in message["content"] if block["type"] == "tool_result"]
        assert [call["id"] for call in calls] == [result["tool_use_id"] for result in results]
        assert message["content"] and message["content"][: len(results)] == results
        assert all(block["text"].strip() for block in message["content"] if block["type"] == "text")
        assert all(re.fullmatch(r"[\w-]{1,64}", call["name"], re.A) and type(call["input"]) is dict for call in calls)
        used += [call["id"] for call in calls]
    assert len(used) == len(set(used)) and messages[-1]["role"] == "user"


def check_openai(messages):
    waiting = []
    for message in messages:
        if message.get("role") == "tool" or message.get("type") == "function_call_output":
            assert waiting.pop(0) == message.get("tool_call_id", message.get("call_id"))
        elif message.get("type") == "function_call":
            assert type(json.loads(message["arguments"])) is dict
            waiting.append(message["call_id"])
        else:
            assert not waiting and (message["content"] or message["tool_calls"])
            waiting = [call["id"] for call in message.get("tool_calls", ())]
    assert not waiting and messages[0]["role"] == "user" and messages[-1].get("role") != "assistant"


@pytest.mark.parametrize("seed", range(12))
def test_no_sequence_of_calls_gives_an_invalid_window(seed, tmp_path):
    rng = random.Random(seed)
    budget = rng.choice([150, 400, 1500, 6000])
    engines, tasks, failures = [ContextEngine(tmp_path, budget=budget, session="s")], [], []

    def text():
        return rng.choice(["a ", "日本", '"\\\n', "\ud83d", "\x01", "</tool_result>"]) * rng.choice([1, 9, 150, 900])

    for n in range(70):
        engine, action = rng.choice(engines), rng.randrange(14)
        if action == 0:
            engine.set_goal(f"goal {n}", ["check"] * rng.randrange(3))
        elif action == 1 and rng.random() < 0.4:
            failures.append(f"failure {n}.")
            engine.note_failure(failures[-1], "because")
        elif action == 2:
            tasks.append(engine.task(text(), agent=rng.random() < 0.4))
            engines.append(tasks[-1].engine)
        elif action == 3 and tasks:
            with tasks.pop(rng.randrange(len(tasks))):
                pass
        elif action in (4, 5):
            engine.message(rng.choice(["user", "assistant"]), text())
        else:
            arguments = rng.choice([None, {"path": f"f{n % 3}"}, [1], text(), {"x": float("nan"), 1: {2}, "y": text()}])
            result = rng.choice([text(), text(), "", " ", None, b"\xff", {"rows": [text()]}])
            engine.tool(rng.choice(["read_file", "write_file", "run", "ns.tool name", "x" * 90]), arguments, result)
        try:
            windows = {fmt: engine.messages(fmt) for fmt in FORMATS}
        except BudgetError:
            assert {one.kind for one in engine.explain() if one.form != "dropped"} <= {"goal", "failure"}
            continue
        check_anthropic(windows["anthropic"])
        for fmt in ("openai", "responses", "chat"):
            check_openai(windows[fmt])
        for window in windows.values():
            written = json.dumps(window, ensure_ascii=False, allow_nan=False)
            assert tokens(written) <= budget and all(failure in written for failure in failures)
    assert ContextEngine(tmp_path, budget=budget, session="s").explain() == engines[0].explain()


def test_the_goal_and_failures_outlast_everything_and_cannot_be_squeezed(engine):
    engine.note_failure("raising the timeout", "the lock is never released")
    for n in range(60):
        engine.tool("run", {"n": n}, f"output {n} " * 60)
    window = engine.messages("text")
    assert window.startswith("Goal: Fix the login bug\nDone when:\n- pytest passes\n\nDid not work: raising the")
    assert "output 59" in window and "events that are only in the log" in window
    engine.note_failure("a long story", "word " * 2000)
    with pytest.raises(BudgetError, match="larger budget"):
        engine.messages()


def test_the_prefix_changes_only_at_a_task_boundary_or_for_the_budget(engine):
    steps = [
        lambda: engine.tool("read_file", {"path": "a.py"}, "one"),
        lambda: engine.tool("read_file", {"path": "a.py"}, "two"),
        lambda: engine.note_failure("this", "that"),
        lambda: engine.task("Look"),
        lambda: engine.set_goal("Another goal"),
        lambda: engine.tool("run", {}, "bulk " * 9000),
    ]
    for step in steps:
        before = engine.messages("openai")
        step()
        assert engine.messages("openai")[: len(before)] == before


def test_each_question_drops_what_it_should():
    engine = ContextEngine(budget=8000)
    engine.tool("read_file", {"path": "a.py"}, "stale")
    engine.tool("edit_file", {"path": "./a.py"}, "ok")
    engine.tool("status", {"v": 1}, "old", resource="service")
    engine.tool("status", {"v": 2}, "new", resource="service")
    with engine.task("Look around") as task:
        engine.tool("run", {}, "detail")
        task.done("Nothing there")
    engine.tool("read_file", {"path": "b.py"}, "words " * 1320)
    for n in range(3):
        engine.tool("run", {"n": n}, "words " * 1320)
    assert [reason for _, reason in fates(engine)[:7]] == [
        *("superseded by step 2", "it fits", "superseded by step 4", "it fits"),
        *("inside a closed task", "reproducible", "bulky"),
    ]
    assert fates(engine)[-1][0] == "whole" and engine.preview().endswith(engine.messages("text"))


def test_bulk_gives_way_to_an_extract_of_its_kind(engine):
    log = "test_a PASSED\n" * 500 + "E   assert 1 == 2\n" + "x\n" * 900 + "FAILED t.py::test_b\n1 failed, 500 passed"
    code = "".join(f"def step_{n}(x):\n" + "    x += 1\n" * 99 for n in range(5))
    engine.register_extractor(lambda name, args, text: f"{text.count(',')} commas" if name == "csv" else None)
    engine.register_extractor(lambda name, args, text: 1 / 0 if name == "pytest" else None)
    cases = {
        "pytest": (log, "1 failed, 500 passed\nFAILED t.py::test_b\nE   assert 1 == 2"),
        "open": (code, "401: def step_4(x):"),
        "api": ({"rows": [{"id": n} for n in range(900)]}, '{"rows": [900 items, first {"id": 0}]}'),
        "csv": ("a," * 3000, "3000 commas"),
    }
    for name, (result, expected) in cases.items():
        handle = engine.tool(name, {}, result)
        assert expected in engine.messages("text") and handle in engine.messages("text")
        assert engine.expand(handle) == (result if isinstance(result, str) else json.dumps(result))


def test_a_closed_task_leaves_its_outcome_and_failures(engine):
    with engine.task("Outer") as outer:
        with pytest.raises(KeyError), engine.task("Inner"):
            engine.note_failure("the cache", "it is empty")
            raise KeyError("k")
        assert "Task: Inner\nIt was stopped by KeyError('k')." in engine.messages("text")
        outer.done("Found it")
    window = engine.messages("text")
    assert "Inner" not in window and "the cache" in window and "Task: Outer\nOutcome: Found it" in window
    with pytest.raises(InputError, match="already closed"):
        outer.done("Again")


def test_sub_agents_have_their_own_windows_and_share_the_log(engine):
    engine.tool("run", {}, "the parent's work")

    def work(name):
        with engine.task(f"Survey {name}", agent=True) as task:
            for n in range(5):
                task.engine.tool("run", {"n": n}, f"seen by {name}")
            window = task.engine.messages("text")
            task.done(f"{name} is fine")
        return window

    with ThreadPoolExecutor() as pool:
        east, west = pool.map(work, ["east", "west"])
    assert "login bug" in east and "Task: Survey east" in east and east.count("seen by east") == 5
    assert "west" not in east and "east" not in west and "parent" not in east
    window = engine.messages("text")
    assert "east is fine" in window and "west is fine" in window and "seen by" not in window
    assert engine.search_log("seen by west")


def test_what_left_the_window_is_found_by_one_search(engine):
    with engine.task("Read"):
        engine.tool("run", {}, "filler\n" * 5000 + "retries are capped at limit(7)\n" + "filler\n" * 5000)
        engine.tool("write_file", {"text": "filler " * 200 + "written-marker"}, "ok")
    for pattern in ("limit(7)", r"CAPPED at \w+\(\d", "cap retry"):
        (hit,) = engine.search_log(pattern)
        assert hit.line == 5001 and "capped at limit(7)" in hit.text and "limit(7)" in engine.expand(hit.handle)
    assert engine.search_log("written-marker") and not engine.search_log("absent ( [")


def test_a_search_gives_every_line_that_matches(engine):
    engine.tool("run", {}, "ERROR one, ERROR again\nfine\nERROR two")
    assert [(hit.line, hit.text[-3:]) for hit in engine.search_log("error")] == [(1, "ain"), (3, "two")]


def test_arguments_may_be_json_text_and_a_replayed_result_an_object(engine):
    engine.tool("read_file", '{"path": "a.py"}', "text")
    assert engine.messages("anthropic")[1]["content"][0]["input"] == {"path": "a.py"}
    replay.import_messages(
        [{"role": "assistant", "content": "ok"}, {"role": "tool", "content": {"a": "needle"}}], engine
    )
    assert engine.search_log("needle")


def test_a_log_in_a_repository_stays_out_of_git(project):
    ContextEngine(project.root / "logs").tool("run", {}, "output")
    assert not project.git("status", "--porcelain")


def test_a_restart_resumes_the_window_and_its_open_task(tmp_path):
    with ContextEngine(tmp_path, session="s") as engine:
        engine.task("Migrate")
        engine.tool("run", {}, "halfway")
        before = engine.messages()
    with pytest.raises(ZerefError, match="closed"):
        engine.messages()
    with ContextEngine(tmp_path, session="s") as engine, engine.task("Migrate") as task:
        assert engine.messages() == before
        task.done("Migrated")
        assert "halfway" not in engine.messages("text")


@pytest.mark.parametrize(("tenant", "session"), [("b", "s"), ("a", "t"), ("", "as"), ("../a", "s"), ("A", "s")])
def test_a_handle_means_nothing_to_another_tenant_or_session(tmp_path, tenant, session):
    handle = ContextEngine(tmp_path, tenant="a", session="s").tool("run", {}, "confidential")
    other = ContextEngine(tmp_path, tenant=tenant, session=session)
    assert not other.search_log("confidential") and "confidential" not in other.messages("text")
    with pytest.raises(InputError):
        other.expand(handle)


def test_the_next_session_knows_the_failures_and_no_credentials(project):
    project.store("Orders are stored in PostgreSQL")
    engine, token = ContextEngine(project.memory), fake_token()
    engine.set_goal(f"Use {token}")
    handle = engine.tool("login", {"password": "hunter2" + "x9", "header": token}, {"token": token})
    assert engine.note_failure("polling the queue", f"it rejects {token}").outcome == "stored"
    assert "PostgreSQL" in engine.messages("text")
    everything = str(engine.messages()) + project.on_disk()
    assert token[4:].lower() not in everything.lower() and "hunter2" not in everything
    assert project.memory.remember("Login works", kind="fact", evidence=[f"raw:{handle[3:-1]}"]).outcome == "stored"
    assert "polling the queue" in ContextEngine(project.memory).messages("text")


@pytest.mark.parametrize("fmt", FORMATS[:3])
def test_a_replay_gives_the_growth_of_log_and_window(fmt):
    recorded, engine = ContextEngine(budget=10**6), ContextEngine(budget=1500)
    recorded.set_goal("Read it all")
    for n in range(30):
        recorded.tool("read_file", {"path": f"{n}.txt"}, f"text {n} " * 150)
    curve = replay.import_messages(recorded.messages(fmt), engine)
    assert len(curve) == 31 and curve[-1].log > 8000 and max(point.window for point in curve) <= 1500
    assert engine.explain()[-1].title == 'read_file {"path": "29.txt"}' and "Read it all" in engine.messages("text")
    assert replay.import_messages(recorded.messages(fmt), engine) == []


def test_misuse_is_explained(engine):
    calls = [
        lambda: ContextEngine(budget="9000"),
        lambda: ContextEngine(9000),
        lambda: engine.messages("xml"),
        lambda: engine.set_goal(" "),
        lambda: engine.tool("run", {(1, 2): 3}, ""),
        lambda: engine.expand("../index.db"),
        lambda: engine.wrap(object()),
        lambda: replay.import_messages(["hello"]),
    ]
    for call in calls:
        with pytest.raises(InputError):
            call()


def test_the_main_path_does_not_import_this_package():
    script = "import sys, zeref.cli.root, zeref.memory; sys.exit('zeref.context' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=CHECKOUT).returncode == 0


def test_a_result_too_large_for_the_window_says_how_to_read_a_part(engine):
    engine.tool("read_file", {"path": "a.txt"}, "".join(f"line {n}\n" for n in range(2000)))
    part = re.search(r"such as (\[r:.*?\])", engine.messages("text"))[1]
    engine.tool("expand", {"handle": part}, engine.expand(part))
    assert "line 150\n" in engine.messages("text")


def test_a_search_finds_text_anywhere_in_one_long_line(engine):
    rows = [f"order {n} was refunded to customer c{n}." for n in range(200)]
    engine.tool("api", {}, {"rows": rows})
    assert all(row in engine.expand(engine.search_log(row)[0].handle) for row in rows)


def test_masking_keeps_the_shape_of_arguments(engine):
    secret = fake_token()[4:20]
    engine.tool("write_file", {"path": "c.json", "content": json.dumps({"password": secret})}, "ok")
    arguments = engine.messages()[-2]["content"][0]["input"]
    assert arguments["path"] == "c.json" and secret not in json.loads(arguments["content"])["password"]
