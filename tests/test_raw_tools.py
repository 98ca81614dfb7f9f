import os
import random
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from support import CHECKOUT, fake_token

from zeref import InputError, RefusedError
from zeref.context import ContextEngine
from zeref.context.tools import programs, pruning
from zeref.context.tools.raw import raw_tools
from zeref.guards.privacy import Scanner
from zeref.project.locate import Place
from zeref.project.trust import save_settings
from zeref.raw import masking

posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and its limits")
LONG = "for i in range(5000): print('needle' if i == 777 else 'hay', i)"


@pytest.fixture
def call(project):
    place = Place(project.folder.resolve())
    save_settings(place, allow=["execute"])
    tools = {tool.name: tool for tool in raw_tools(place)}
    return lambda name, **arguments: tools[name].call(arguments)


@pytest.fixture(params=["bubblewrap", "bare"])
def either_way(request, monkeypatch):
    if request.param == "bare":
        monkeypatch.setattr(programs, "bubblewrap", lambda: None)
    elif not programs.bubblewrap():
        pytest.skip("bubblewrap does not work here")


def handle_in(reply):
    return re.search(r"\[[rs]:[^]]+\]", reply)[0]


def test_programs_run_only_while_they_are_trusted(project, call):
    assert call("execute", language="python", code="print(6 * 7)") == "exit 0\n42\n"
    project.run("untrust")
    program = {"language": "python", "code": "1"}
    calls = {"execute": program, "exec-file": program | {"paths": ["README.md"]}, "batch": {"commands": ["true"]}}
    for name, arguments in calls.items():
        with pytest.raises(RefusedError, match="trust --allow execute"):
            call(name, **arguments)


@posix
@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("shell", 'cat; cat "$1"; exit 3'),
        ("python", "import sys; print(open(sys.argv[1]).read(), end=''); sys.exit(3)"),
        ("javascript", "process.stdout.write(require('fs').readFileSync(process.argv[2])); process.exitCode = 3"),
    ],
)
def test_each_language_gets_files_as_arguments(project, call, either_way, language, code):
    if language == "javascript" and not shutil.which("node"):
        pytest.skip("needs node")
    project.write("-my notes; é.txt", "日本語\n")
    assert call("exec-file", language=language, code=code, paths=["-my notes; é.txt"]) == "exit 3\n日本語\n"


def test_long_output_is_indexed_and_each_passage_can_be_read_and_cited(project, call):
    reply = call("execute", language="python", code=LONG)
    assert len(reply) < 1200 and reply.endswith("hay 4999\n") and "needle" not in reply

    found = call("search", query="needles")
    assert "line 778" in found and "needle" not in found
    assert "needle 777" in call("search", query="needle", preview=True)
    passage = call("search", query=handle_in(found))
    whole = "".join(f"{'needle' if i == 777 else 'hay'} {i}\n" for i in range(5000))
    assert "\nneedle 777\n" in passage and f"\n{passage}" in whole
    for handle in (handle_in(reply), handle_in(found)):
        result = project.memory.remember(f"See {handle}", kind="note", evidence=[f"raw:{handle[3:-1]}"])
        assert result.claim.grade == "verified"


def test_a_whole_object_is_read_in_pages_without_loss(call):
    text = "".join(f"строка {i} 日本語" for i in range(300))
    handle, pages = handle_in(call("index", text=text)), []
    while handle:
        reply = call("search", query=handle, max_bytes=1001)
        assert len(reply.encode()) <= 1001
        page, _, handle = reply.partition("\nMore: ")
        pages.append(page)
    assert "".join(pages) == text


def test_a_long_program_is_reused_by_reference_and_never_shown(call):
    code = "import sys\n" + "# unmistakable\n" * 20 + "print(len(sys.argv))\nraise KeyError  # unmistakable"
    reply = call("execute", language="python", code=code)
    assert "KeyError" in reply and "unmistakable" not in reply
    assert call("exec-file", code=handle_in(reply), paths=["README.md"]).startswith("exit 1\n2\n")
    assert call("search", query="unmistakable") == "No match."


@posix
@pytest.mark.parametrize(
    ("language", "code", "error"),
    [
        ("python", "def (: # unmistakable", "SyntaxError"),
        ("shell", "seq 5000\nif then unmistakable", "syntax error"),
        ("javascript", "throw new RangeError('x') // unmistakable", "RangeError"),
        ("javascript", "import fs from 'fs'; null.x // unmistakable" + " " * 2000, "TypeError"),
    ],
    ids=range(4),
)
def test_an_interpreters_error_does_not_echo_the_program(call, language, code, error):
    if language == "javascript" and not shutil.which("node"):
        pytest.skip("needs node")
    reply = call("execute", language=language, code=code)
    assert error in reply and "unmistakable" not in reply


def test_the_smallest_reply_still_has_the_reference(call):
    reply = call("execute", language="python", code=LONG + " " * 300, max_bytes=100)
    assert len(reply.encode()) <= 100 and call("search", query=handle_in(reply)).startswith("hay 0")


@posix
def test_a_batch_answers_from_its_own_output_within_the_bound(call):
    call("index", text="an earlier needle")
    reply = call(
        "batch", commands=["seq 20000", "echo the needle is here; false"], queries=["needle", "15000", "zebra"]
    )
    assert "command 2: exit 1" in reply and "the needle is here" in reply and "\n15000\n" in reply
    assert "earlier" not in reply and reply.endswith("No match.")
    assert "left here" in call("batch", commands=["echo left here > f", "cat f"], queries=["left"])
    for bound in (100, 2000, 10**6):
        reply = call("batch", commands=["yes 日本 | head -9000"], queries=["日本"] * 20, max_bytes=bound)
        assert len(reply.encode()) <= min(bound, 12 << 10)


def test_a_program_sees_a_scratch_folder_and_none_of_the_environment(project, call, either_way, monkeypatch):
    monkeypatch.setenv("PRIVATE_SETTING", "x")
    code = "import os; print(os.listdir(), 'PRIVATE_SETTING' in os.environ); open('f', 'w'); print(os.getcwd())"
    _, seen, scratch = call("execute", language="python", code=code).splitlines()
    assert seen == "[] False" and not os.path.exists(scratch)


def test_under_bubblewrap_the_workspace_is_read_only(project, call):
    if not programs.bubblewrap():
        pytest.skip("bubblewrap does not work here")
    assert "Read-only" in call("execute", language="shell", code='touch "$WORKSPACE/new"')
    assert not (project.root / "new").exists()


@pytest.mark.skipif(os.name != "posix", reason="makes a link")
def test_an_interpreter_that_is_a_link_in_a_hidden_folder_still_runs(call, either_way, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    link = tmp_path / "clone/.venv/bin/python"
    link.parent.mkdir(parents=True)
    link.symlink_to(Path(sys.executable).resolve())
    monkeypatch.setitem(programs.INTERPRETERS, "python", ((str(link),), ("-",)))

    assert call("execute", language="python", code="print(6 * 7)") == "exit 0\n42\n"


@pytest.mark.skipif(sys.platform != "linux", reason="looks for the child in /proc")
@pytest.mark.parametrize(("ending", "status"), [("wait", "stopped at the time limit of 2 s"), ("true", "exit 0")])
def test_children_end_with_the_program(call, either_way, ending, status):
    seconds = f"29.{random.randrange(10**9)}"
    reply = call("execute", language="shell", code=f"sleep {seconds} & echo up; {ending}", timeout=2)
    assert reply == f"{status}\nup\n"
    time.sleep(0.1)
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            assert seconds.encode() not in (path / "cmdline").read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory limit")
def test_output_and_memory_are_limited(call, either_way, monkeypatch):
    monkeypatch.setattr(programs, "MAX_OUTPUT", 100_000)
    monkeypatch.setattr(programs, "MAX_MEMORY", 100 << 20)
    assert "output limit of 100,000 bytes\n100,000 bytes are" in call("execute", language="shell", code="yes")
    assert "MemoryError" in call("execute", language="python", code="bytearray(200 << 20)")


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_memory_does_not_grow_with_the_output(project, call):
    script = """if True:
        import re, sys
        from zeref.context.tools.raw import raw_tools
        from zeref.project.locate import locate
        for size in (2, 20):
            code = f"yes a line of ordinary output | head -c {size}000000"
            assert "exit 0" in raw_tools(locate(sys.argv[1]))[0].call({"language": "shell", "code": code})
            print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
    """
    peaks = subprocess.check_output([sys.executable, "-c", script, project.root], cwd=CHECKOUT).split()
    assert int(peaks[1]) - int(peaks[0]) < 12_000


def test_credentials_reach_neither_disk_nor_reply(project, call):
    token = fake_token()
    replies = [
        call("execute", language="python", code=f"print('\\x1b[1m{token}')" + " " * 300),
        call("execute", language="python", code=f"print('{token} filler\\n' * 900)"),
        call("execute", language="python", code=f"import sys; sys.stdout.buffer.write('{token}'.encode('utf-16-le'))"),
        call("index", text=f"filler {token}", title=token),
        call("search", query="filler", preview=True),
    ]
    assert all("{redacted}" in reply for reply in replies) and "[s:" not in replies[0]
    assert token[4:].lower() not in ("".join(replies) + project.on_disk()).lower()


def test_a_credential_is_masked_wherever_the_stream_is_cut(monkeypatch):
    monkeypatch.setattr(masking, "STRIDE", 700)
    monkeypatch.setattr(masking, "MARGIN", 600)
    scanner, rng = Scanner(), random.Random(1)
    body = ["".join(rng.choices("ABCDEFGHijklmnop0123456789", k=64)) for _ in range(7)]
    key = "\n".join(["-----BEGIN RSA PRIVATE" + " KEY-----", *body, "-----END RSA PRIVATE" + " KEY-----"])
    for _ in range(40):
        secrets = rng.choices([key, fake_token(), "password=" + "hunter2x9"], k=6)
        text = "".join(f"{'é word ' * rng.randrange(200)}\n{secret}\n" for secret in secrets)
        size = rng.randrange(1, 900)
        pieces = [text[at : at + size] for at in range(0, len(text), size)]
        assert b"".join(masking.masked(pieces, scanner)).decode() == scanner.mask(text)


def test_a_folder_is_indexed_without_what_is_ignored_secret_or_binary(project, call):
    files = {".gitignore": "*.log", "src/a.log": "marker", "src/.env": "marker", "src/b.bin": b"marker\0\1\2"}
    for name, content in (files | {"src/a.txt": "old marker".encode("utf-16")}).items():
        project.write(name, content)
    assert call("index", paths=["src/"]).startswith("Indexed 1, skipped 1.\nSkipped src/b.bin")
    project.write("src/a.txt", "new marker")
    call("index", paths=["."])
    assert call("search", query="marker", preview=True).split("\n")[1:] == ["new marker", ""]


@posix
def test_paths_stay_inside_the_workspace(project, call, tmp_path):
    (tmp_path / "outside.txt").write_text("outside")
    (project.root / "link").symlink_to(tmp_path / "outside.txt")
    project.write(".env", "A=1")
    own = ("memory/state/zeref.db", ".git/config", ".env", "absent", "a\0b", "x" * 5000)
    for path in ("../outside.txt", str(tmp_path / "outside.txt"), "link", *own):
        with pytest.raises(InputError, match="Path 1"):
            call("index", paths=[path])
        with pytest.raises(InputError, match="Path 1"):
            call("exec-file", language="shell", code='cat "$1"', paths=[path])


def test_any_query_is_plain_words(call):
    texts = ["PAY-358 is open", "don't retry", "std::vector", "NOT", "订单数据保存在主库", "café", "parseHttpHeader()"]
    handles = [handle_in(call("index", text=text)) for text in texts]
    for query, handle in zip(
        ["PAY-358", "don't retry", "vector", "NOT", "订单", "cafe\u0301", "header"], handles, strict=True
    ):
        assert call("search", query=query).startswith(handle[:-1])
    for query in ('"', "", "*", "x AND (", "\ud83d", "\0", "0123456789ab"):
        assert call("search", query=query) == "No match."


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("execute", {"code": "1"}),
        ("execute", {"language": "python", "code": 1}),
        ("execute", {"language": "python", "code": "1", "timeout": 0}),
        ("execute", {"code": "[s:0123456789ab]"}),
        ("batch", {"commands": [None]}),
        ("batch", {"commands": ["true"] * 21}),
        ("index", {"text": " "}),
        ("search", {"query": "a", "max_bytes": True}),
    ],
)
def test_bad_arguments_are_explained(call, name, arguments):
    with pytest.raises(InputError) as caught:
        call(name, **arguments)
    assert caught.value.hint


def test_calls_may_run_side_by_side(call):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: call("index", text=f"shared text {n % 6}"), range(16)))
    assert call("search", query="shared", limit=50).count("[r:") == 6


def test_pruning_keeps_what_is_cited_or_logged(project, call, monkeypatch):
    shared, local, loose = (handle_in(call("index", text=f"{word} source"))[3:-1] for word in ("a", "b", "uncited"))
    project.store("Cited by prefix", kind="note", evidence=[f"raw:{shared[:6]}"])
    project.store("Cited in private", kind="note", privacy="local", evidence=[f"raw:{local}:0-4"])
    engine = ContextEngine(project.memory)
    logged = engine.tool("run", {}, "logged for good")
    monkeypatch.setattr(pruning, "LIMIT", 400_000)
    for n in range(12):
        call("index", text=f"filler {n} " * 6000)

    objects = list((project.folder / "raw" / "objects").iterdir())
    assert sum(path.stat().st_size for path in [*objects, project.folder / "raw" / "index.db"]) <= 400_000
    assert {shared, local, loose} & {path.name for path in objects} == {shared, local}
    assert engine.expand(logged) == "logged for good"
    assert call("search", query="uncited") == "No match." and "[r:" in call("search", query="filler 11")


def test_search_follows_files_that_change_or_go_and_keeps_their_twins(project, call):
    for name in "ab":
        project.write(f"docs/{name}.md", "zebra stripes")
    call("index", paths=["docs"])
    project.write("docs/b.md", "lions")
    call("index", paths=["docs/b.md"])
    assert "docs/a.md" in call("search", query="zebra") and "docs/b.md" in call("search", query="lions")

    (project.root / "docs/a.md").unlink()
    call("index", paths=["docs"])
    assert call("search", query="zebra") == "No match."
