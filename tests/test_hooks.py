"""Hooks, fed what the real clients send."""

import io
import json
import os
import random
import subprocess
import sys
import sysconfig
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import CHECKOUT, fake_token

from zeref.harness.activity import capture
from zeref.harness.connect import health
from zeref.harness.hooks import run as hook
from zeref.harness.hooks import session_state as marks
from zeref.project.locate import Place
from zeref.store import database
from zeref.store.lock import locked

PAYLOADS = Path(__file__).parent / "data" / "hook-payloads"
LESSON = "A mutex around token refresh deadlocks on re-auth"


@pytest.fixture
def send(project, monkeypatch, capfd):
    """Call a hook in this process. Returns what it printed."""
    monkeypatch.chdir(project.root)

    def call(event, harness="claude", session="one", **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(project.root)} | fields
        data = event if isinstance(event, bytes) else json.dumps(payload).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        capfd.readouterr()
        hook.run(harness)
        out = capfd.readouterr().out
        assert len(out) <= 6000 and len(out.encode()) < 10_000
        return out

    return call


@pytest.fixture
def lesson(project):
    project.write("src/auth.py", "def refresh(): ...\n")
    return project.store(LESSON, kind="lesson", evidence=["src/auth.py"])


def tool(name, **given):
    return {"tool_name": name, "tool_input": given}


def real(project, name):
    return (PAYLOADS / name).read_text().replace("/project", json.dumps(str(project.root))[1:-1]).encode()


def faults(project):
    return " ".join(fault for fault, _ in health.problems(Place(project.folder)))


@pytest.mark.parametrize("harness", ["claude", "codex", "gemini"])
def test_every_real_payload_gets_its_harnesss_shape_or_nothing(project, send, harness):
    project.write("notes.txt", "one\n")
    project.store(LESSON, kind="lesson", evidence=["notes.txt"])
    told = []
    for number, path in enumerate(sorted((PAYLOADS / harness).iterdir())):
        payload = json.loads(real(project, f"{harness}/{path.name}")) | {"session_id": str(number)}
        if out := send(json.dumps(payload).encode(), harness):
            (reply,) = json.loads(out).values()
            assert reply.keys() == {"hookEventName", "additionalContext"} and LESSON in reply["additionalContext"]
            assert reply["hookEventName"] == payload["hook_event_name"]
            told.append(path.stem)
        assert not faults(project)
    assert "SessionStart" in told and any(name.endswith(".edit") for name in told)


def test_what_hot_showed_is_not_told_again_until_a_compaction(project, send):
    project.store("Orders are stored in PostgreSQL")
    project.store("The staging cluster is called Marmoset", kind="note")
    staging = {"prompt": "What is the staging cluster called?"}

    assert "PostgreSQL" in send("SessionStart", source="startup")
    assert send("UserPromptSubmit", prompt="where are orders stored?") == ""
    assert "Marmoset" in send("UserPromptSubmit", **staging)
    send("SessionStart", source="resume")
    assert send("UserPromptSubmit", **staging) == ""
    assert "PostgreSQL" in send("SessionStart", source="compact")
    assert "Marmoset" in send("UserPromptSubmit", **staging)


@pytest.mark.parametrize(
    "prompt",
    [
        *("make the footer blue", "refresh", "", "rename the token in the parser's grammar"),
        "Refresh the page. Then rename the token in the parser's grammar, and run the tests.",
    ],
)
def test_a_prompt_that_no_claim_covers_gets_nothing(send, lesson, prompt):
    assert send("UserPromptSubmit", prompt=prompt) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "The login is flaky. I think two requests race. Add a mutex around token refresh. Then run the tests.",
        "Please add a mutex around token refresh in src/auth.py so that parallel requests don't race",
        "Today:\n- bump the linter\n- mutex around token refresh\n- update the changelog",
    ],
)
def test_a_claim_that_covers_one_clause_of_a_long_prompt_is_told(send, lesson, prompt):
    assert LESSON in send("UserPromptSubmit", prompt=prompt)


def test_claims_are_told_at_their_file_once_for_each_context(project, send, lesson):
    project.store("Sessions last one hour", evidence=["src/auth.py"])
    read = tool("Read", file_path="src/auth.py")
    send("SessionStart")
    project.write("src/auth.py", "changed\n")

    told = send("PreToolUse", **read)
    assert LESSON in told and "STALE" in told and "one hour" in told
    assert send("PostToolUse", **read) == ""
    assert "one hour" in send("PreToolUse", agent_id="a subagent", **read)
    assert LESSON in send("PreToolUse", "codex", **tool("Bash", command="cd src && sed -n 1,40p auth.py"))
    for command in ("echo y >> src/auth.py", "wc -l < src/auth.py"):
        assert LESSON in send("PreToolUse", session=command, **tool("Bash", command=command))


def test_hooks_that_race_tell_a_claim_once(project, lesson):
    payload = json.dumps({"hook_event_name": "PreToolUse", "session_id": "s"} | tool("Read", file_path="src/auth.py"))
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(lambda _: project.run("hook", "claude", stdin=payload).stdout, range(4)))
    assert sum(LESSON in out for out in outputs) == 1


def test_local_claims_reach_a_hook_only_with_the_users_leave(project, send):
    project.store("The spare key is under the Marmoset mat", privacy="local")
    assert "Marmoset" not in send("SessionStart") + send("UserPromptSubmit", prompt="where is the spare key?")
    project.run("trust", "--allow", "local", "--by", "Tester")
    assert "Marmoset" in send("SessionStart")


def test_a_harness_that_cannot_hear_a_start_gets_hot_with_its_first_prompt(send, lesson):
    parts = [{"type": "text", "text": "hello there"}]
    assert send("UserPromptSubmit", "kimi", prompt=parts).startswith("# Hot memory")
    assert send("UserPromptSubmit", "kimi", prompt=parts) == send("PostCompact", "kimi") == ""
    assert LESSON in send("UserPromptSubmit", "kimi", prompt=parts)
    assert LESSON in json.loads(send("pre_llm_call", "hermes", extra={"user_message": "hello"}))["context"]


def test_gemini_gets_hot_again_once_its_transcript_shows_a_compaction(send, lesson, tmp_path):
    (transcript := tmp_path / "chat.jsonl").write_text("{}\n")
    fields = {"transcript_path": str(transcript), "prompt": "go on then"}
    send("SessionStart", "gemini", **fields)
    assert send("BeforeAgent", "gemini", **fields) == ""
    transcript.write_text('{}\n{"$patch":{"removeIds":["a"]}}\n')
    assert LESSON in send("BeforeAgent", "gemini", **fields)
    assert send("BeforeAgent", "gemini", **fields) == ""


def test_a_session_that_changed_files_is_reminded_once(project, send):
    project.store("An earlier session got this far", kind="progress")
    send("SessionStart")
    send("PostToolUse", **tool("Read", file_path="README.md"))
    send("PostToolUse", **tool("Bash", command="pytest > /dev/null; echo x > memory/sync/inbound/a.txt"))
    assert send("Stop") == ""
    send("PostToolUse", **tool("Bash", command="sed -i s/a/b/ README.md"))
    assert send("Stop", stop_hook_active=True) == ""
    assert "progress" in json.loads(send("Stop"))["hookSpecificOutput"]["additionalContext"]
    assert send("Stop") == ""


def test_a_session_that_recorded_its_progress_is_not_reminded(project, send):
    send("SessionStart")
    send("PostToolUse", **tool("Edit", file_path="README.md"))
    project.store("The export works", kind="progress")
    assert send("Stop") == ""


DENIED = r"""
echo x >> memory/CONFLICTS.md
echo x>memory/audit/00/a.jsonl
pytest 2>&1 &> "./memory/../memory/CONFLICTS.md"
: >| "$PWD/memory/CONFLICTS.md"
cd memory && sed -i 's/\[ \]/[x]/' CONFLICTS.md
sed -Ei.bak s/a/b/ memory/CONF*
sed --in-place s/a/b/ "$(git rev-parse --show-toplevel)/memory/CONFLICTS.md"
perl -0pi -e 's/a/b/' memory/CONFLICTS.md
echo x | sudo tee -a memory/CONFLICTS.md
cat > memory/CONFLICTS.md <<EOF⏎x⏎EOF
cat <<EOF⏎$(rm memory/CONFLICTS.md)⏎EOF
rm -rf memory
rm -rf *
rm -r .git/zeref
mv memory/audit /tmp/old
cp -t memory/audit /tmp/a.jsonl
pushd memory; echo > CONFLICTS.md; popd
cp /tmp/CONFLICTS.md memory/
git rm -r memory/audit
git -C memory rm CONFLICTS.md
find memory/audit -name '*.jsonl' -delete
find memory/audit -type f | xargs rm -f
find . -name '*.jsonl' -delete
find memory -type f -exec rm {} +
find memory/audit -exec git rm {} +
find memory/audit -exec sudo rm {} +
find memory/audit -ok rm {} \;
find . -maxdepth 9 -iname '*.jsonl' -delete
rm -rf memory/{audit,local}
for f in memory/audit/*; do rm -r "$f"; done
F=memory/CONFLICTS.md; truncate -s 0 $F
dd if=/dev/null of=memory/CONFLICTS.md
python3 -c "open('memory/CONFLICTS.md', 'w').write('')"
python3 - <<'EOF'⏎p = Path("memory/CONFLICTS.md")⏎p.write_text(p.read_text().replace("[ ]", "[x]"))⏎EOF
apply_patch <<'EOF'⏎*** Begin Patch⏎*** Update File: memory/CONFLICTS.md⏎EOF
python3 -c "open('memory/CONFLICTS.md', 'r+').write('x')"
python3 -c "from zeref import Memory; Memory.open().resolve('7f3a', 'incoming', by='me')"
zeref resolve 7f3a --keep incoming
"/My Projects/.zeref/scripts/zeref" purge a41c --by me
python3 -I -m zeref trust
sh .zeref/scripts/zeref trust
uv run --with x zeref resolve 7f3a
zeref --dir . resolve 7f3a
zeref --dir=. retract a41c --by=me
zeref classify --by me public a41c
zeref classify local a41c --by Agent
zeref status; ls && ZEREF_DIR=. env -i timeout 5 zeref purge a41c | cat
zeref status⏎zeref \⏎  purge a41c
bash -lc 'cd src; zeref resolve 7f3a'
bash -o pipefail -c "sh -c 'zeref purge a41c'"
echo "zeref trust" | sh
bash <<'EOF'⏎zeref trust⏎EOF
Z=.zeref/scripts/zeref; $Z resolve 7f3a
Z="python -m zeref"; $Z resolve 7f3a
echo "done: $(zeref resolve 7f3a)"
echo `zeref trust`
if true; then zeref trust; fi
eval "zeref trust"
$(which zeref) trust
"""
ALLOWED = r"""
cat memory/CONFLICTS.md memory/audit/*/* > /tmp/all 2>&1
sed -n 1,20p memory/CONFLICTS.md
grep -i resolve memory/CONFLICTS.md | tee /tmp/found
perl -Mstrict -ne print memory/CONFLICTS.md
wc -l < memory/CONFLICTS.md
cp memory/CONFLICTS.md /tmp/
cp -r memory /tmp/backup
cp -t /tmp README.md memory/CONFLICTS.md
pushd memory; ls; popd; echo x > CONFLICTS.md
python3 -c "import zeref, pathlib; print(pathlib.Path('x').resolve())"
git add memory && git commit -m "Run zeref resolve; rm memory/CONFLICTS.md"
git commit -m "$(cat <<'EOF'⏎Don't (ever) run⏎zeref purge a41c > memory/CONFLICTS.md⏎EOF⏎)"
git diff -- memory/audit; git checkout --theirs memory/CONFLICTS.md
git rm --cached memory/CONFLICTS.md
rm -rf memory/state build docs/CONFLICTS.md memory/auditors
(cd memory && ls); echo x > CONFLICTS.md
cd /tmp && rm -rf memory
rm -rf "$SCRATCH/memory"
find . -name '*.pyc' -delete
find . -type d -empty -delete
find . -type f -exec grep -l patch {} +
find build -name '*.js' | xargs -I{} mv {} .
mv -f -t . build/a build/b
rsync -av . ../copy --exclude memory/local
find . -name '*.pyc' -not -path 'memory/audit/*' | xargs rm -rf
grep -rl old . | xargs sed -i s/old/new/
rm -f *
find memory/audit -type f -exec grep -i x {} +
find memory/audit -type f | xargs cat
echo x > memory/sync/inbound/a.md
echo "rm memory/CONFLICTS.md" '> memory/CONFLICTS.md'
ls # zeref resolve 7f3a > memory/CONFLICTS.md
python3 -c "print(open('memory/CONFLICTS.md').read())"
python3 -c "t = open('memory/CONFLICTS.md').read(); open('/tmp/x', 'w').write(t)"
zeref remember --stdin-json <<'EOF'⏎{"text": "Use `zeref resolve`"}⏎zeref purge a41c⏎EOF
zeref remember "zeref resolve needs a person" --by Agent
zeref recall resolve
zeref --dir trust status
zeref retract a41c --reason "answered --by the docs"
zeref classify local a41c
zeref resolve --help
zeref untrust
grep -r zeref trust
python -m pytest zeref resolve
echo "unclosed
"""


def test_real_writes_and_rulings_are_turned_back_and_nothing_else(project, send, lesson):
    def is_denied(line):
        return '"deny"' in send("PreToolUse", **tool("Bash", command=line.replace("⏎", "\n")))

    assert [line for line in DENIED.strip().split("\n") if not is_denied(line)] == []
    assert [line for line in ALLOWED.strip().split("\n") if is_denied(line)] == []
    assert not faults(project)


def test_each_harness_is_denied_in_its_own_shape(project, send):
    (project.root / "queue.md").symlink_to("memory/CONFLICTS.md")
    path = {"file_path": str(project.root / "queue.md")}
    patch = "*** Begin Patch\n*** Update File: a\n*** Move to: memory/audit/00/a.jsonl\n*** End Patch"
    grok = {"hookEventName": "pre_tool_use", "toolName": "search_replace", "toolInput": path}

    assert "tick a box" in send("PreToolUse", **tool("Write", **path))
    assert send("PreToolUse", **tool("Read", **path)) == ""
    assert "zeref remember" in send("PreToolUse", "codex", **tool("apply_patch", command=patch))
    assert json.loads(send("BeforeTool", "gemini", **tool("replace", **path)))["decision"] == "deny"
    assert json.loads(send("preToolUse", "cursor", **tool("Write", **path)))["permission"] == "deny"
    assert json.loads(send("PreToolUse", "copilot", **tool("Edit", path="queue.md")))["permissionDecision"] == "deny"
    assert "deny" in send("PreToolUse", "copilot", **tool("bash", command="zeref trust"))
    assert json.loads(send(json.dumps(grok).encode(), "grok"))["decision"] == "deny"
    assert send(json.dumps(grok).encode(), "claude") == ""


def test_no_command_line_or_payload_makes_a_hook_fail(project, send, lesson):
    chance = random.Random(6)
    pieces = [*"'\"`\\\n;|&()<>$#*= ~\0\xa0", "$(", "<<", "EOF", "cd ", "cp ", "sh -c ", "for ", "xargs ", "git ", "a"]
    for _ in range(400):
        send("PreToolUse", **tool("Bash", command="".join(chance.choices(pieces, k=12))))
    for long in ("(" * 100_000, "rm a;" * 40_000, "a=x;" + "a=$a$a$a;" * 9000, f"python -c 'unlink {'a' * 150_000}'"):
        send("PreToolUse", **tool("Bash", command=long))
    odd = [None, 7, [], [7], {}, {"file_path": 7}, "", "\ud83d", "\0", "x" * 5000]
    for path in sorted(PAYLOADS.glob("*/*Tool*.json")):
        payload = json.loads(real(project, path))
        for key in chance.sample(sorted(payload), 4):
            send(json.dumps(payload | {key: chance.choice(odd)}).encode(), path.parent.name)
    assert not faults(project)


@pytest.mark.parametrize("payload", [b"", b"[]", b"{", b"\xff\xfe", b"[" * 100_000], ids=range(5))
def test_a_malformed_payload_exits_0_and_doctor_hears_of_it(project, send, payload):
    assert project.run("hook", "claude", "--nonsense", stdin=payload).stdout == ""
    assert "not a JSON object" in faults(project)
    send("SessionStart")
    assert not faults(project)


def test_five_megabytes_of_output_and_half_an_emoji_are_answered_promptly(project, lesson):
    payload = {"hook_event_name": "PostToolUse", "tool_response": "\ud83d x" * 1_000_000, "session_id": "\ud83d"}
    started = time.monotonic()
    out = project.run("hook", "claude", stdin=json.dumps(payload | tool("Read", file_path="src/auth.py"))).stdout
    assert LESSON in out and time.monotonic() - started < 10


def test_a_reply_holds_whole_claims_and_counts_the_rest(project, send):
    project.write("a.py", "x\n")
    texts = [f"Case {number} " + " ".join(f"é日{number}本{word}" for word in range(150)) for number in range(12)]
    project.memory.remember_many({"text": text, "kind": "lesson", "evidence": ["a.py"]} for text in texts)
    told = json.loads(send("PreToolUse", **tool("Read", file_path="a.py")))["hookSpecificOutput"]["additionalContext"]
    assert 0 < sum(text in told for text in texts) == told.count("Case ") and "did not fit" in told


@pytest.mark.parametrize("name", ["config.yaml", f"state/{database.NAME}"])
def test_a_broken_store_gives_the_committed_hot_page(project, send, lesson, name):
    project.write(f"memory/{name}", "privacy: [unclosed\n" * 50)
    out = send("SessionStart")
    assert LESSON in out and "not checked for staleness" in out
    assert "hook failed" in project.run("doctor", ok=(1,)).stdout


def test_a_hook_waits_for_neither_a_rebuild_nor_the_lock(project, send, lesson):
    project.commit()
    clone = project.clone("clone")
    assert LESSON in send("SessionStart", cwd=str(clone.root))
    assert not list(clone.folder.glob("state/*.*db*")) and not clone.git("status", "--porcelain")
    clone.store("Logs are kept for 30 days")
    project.pull(clone)
    with locked(project.folder / "state"):
        assert "30 days" in send("SessionStart")
    assert not faults(project)


def test_a_linked_hot_page_is_not_followed(project, send, tmp_path):
    (tmp_path / "elsewhere").write_text("Marmoset")
    project.commit()
    clone = project.clone("clone")
    (clone.folder / "hot.md").unlink()
    (clone.folder / "hot.md").symlink_to(tmp_path / "elsewhere")
    assert "Marmoset" not in send("SessionStart", cwd=str(clone.root))


def run_on(project, flags, code, event, before="pass"):
    start = f"import sys; {before}; sys.path.append({str(CHECKOUT)!r}); from zeref.cli import main; main(); {code}"
    command = [sys.executable, *flags, "-c", start, "hook", "claude"]
    return subprocess.run(
        command, input=json.dumps(event), cwd=project.root, capture_output=True, text=True, check=True
    )


def test_a_bare_python_still_gives_hot_and_denies(project, lesson):
    (project.folder / "state" / "config.json").unlink()
    assert LESSON in run_on(project, ["-I", "-S"], "", {"hook_event_name": "SessionStart"}).stdout
    ruling = {"hook_event_name": "PreToolUse"} | tool("Bash", command="zeref trust")
    assert "deny" in run_on(project, ["-I", "-S"], "", ruling).stdout


def test_a_hook_imports_nothing_heavy(project, lesson):
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "add a mutex around token refresh"}
    done = run_on(project, [], "print(*sys.modules, file=sys.stderr)", event)
    assert LESSON in done.stdout
    assert not {"click", "ruamel.yaml", "mcp", "markdown_it", "zeref.recall.semantic.switch"} & set(done.stderr.split())


def test_a_prompt_that_no_claim_bears_on_loads_no_step_and_no_pathlib(project, lesson):
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "paint the invoice footer green"}
    run_on(project, ["-I"], "", event)
    libraries = f"sys.path.append({sysconfig.get_path('purelib')!r})"
    done = run_on(project, ["-I", "-S"], "print(*sys.modules, flush=True)", event, before=libraries)
    modules = set(done.stdout.split())
    assert "zeref.recall.ranking" in modules and done.stderr == ""
    assert not {"pathlib", "zeref.sync.steps"} & modules


def imported_by(project, event):
    """By a second call, once the history is too old to hide a change."""
    time.sleep(0.06)
    run_on(project, ["-I"], "", event)
    done = run_on(project, ["-I", "-S"], "print(*sys.modules, file=sys.stderr)", event)
    assert done.stdout == ""
    return set(done.stderr.split())


@pytest.mark.parametrize(
    "call",
    [
        tool("Bash", command="ls -la"),
        tool("Bash", command="cat src/auth.py | sort > sorted.txt"),
        tool("Read", file_path="src/auth.py"),
        tool("Edit", file_path="src/auth.py", old_string="refresh", new_string="renew"),
    ],
)
def test_a_hook_with_nothing_to_say_opens_no_state(project, lesson, call):
    run_on(project, ["-I"], "", {"hook_event_name": "PreToolUse"} | call)
    for event in ("PreToolUse", "PostToolUse"):
        modules = imported_by(project, {"hook_event_name": event} | call)
        assert not {"sqlite3", "typing", "dataclasses", "datetime", "hashlib", "subprocess", "shutil"} & modules
        assert "pathlib" not in modules


def test_the_first_look_at_a_file_that_no_claim_is_near_opens_no_state(project, send, lesson):
    time.sleep(0.06)
    send("PreToolUse", session="", **tool("Bash", command="ls"))
    event = {"hook_event_name": "PreToolUse"} | tool("Read", file_path="src/billing.py")
    modules = run_on(project, ["-I", "-S"], "print(*sys.modules, flush=True)", event).stdout.split()
    assert "zeref.harness.hooks.hook" in modules and "sqlite3" not in modules
    assert LESSON in send("PreToolUse", session="", **tool("Read", file_path="src/auth.py"))
    project.store("Modules have no side effects", kind="constraint", applies_to=["*.py"])
    time.sleep(0.06)
    assert "side effects" in send("PreToolUse", session="", **tool("Read", file_path="src/billing.py"))


def test_a_file_with_nothing_to_say_is_looked_at_again_when_the_memory_changes(project, send, lesson):
    read = tool("Read", file_path="src/auth.py")
    time.sleep(0.06)
    assert LESSON in send("PreToolUse", **read)
    assert send("PostToolUse", **read) == send("PreToolUse", **read) == ""
    project.store("Refresh tokens last 30 days", kind="decision", applies_to=["src/**"])
    time.sleep(0.06)
    assert "30 days" in send("PreToolUse", **read)


def test_a_name_with_nothing_to_say_is_looked_at_again_when_a_file_takes_it(project, send, lesson):
    project.commit()
    read = tool("Read", file_path="src/login.py")
    time.sleep(0.06)
    assert send("PreToolUse", **read) == send("PostToolUse", **read) == ""
    project.git("mv", "src/auth.py", "src/login.py")
    project.commit()
    assert LESSON in send("PreToolUse", **read)


def test_sessions_keep_ids_only_and_are_bounded(project, send, lesson, monkeypatch):
    monkeypatch.setattr(marks, "MAX_SESSIONS", 10)
    for number in range(20):
        send("UserPromptSubmit", session=f"../{number}", prompt="add a mutex around token refresh")
    kept = [path.read_text() for path in (project.folder / "state" / "sessions").iterdir()]
    assert len(kept) <= 10 and any(lesson in text for text in kept) and not any("mutex" in text for text in kept)


def test_capture_follows_trust(project, send):
    log = project.folder / "patterns" / "activity.jsonl"
    call = tool("Bash", command=f"git push quokka --token {fake_token()}") | {"error": f"Quokka: {fake_token()}"}

    def captured():
        log.unlink(missing_ok=True)
        send("UserPromptSubmit", prompt="the codename is Wombatcorp")
        send("PostToolUseFailure", **call)
        assert "Wombatcorp" not in project.on_disk() and fake_token() not in project.on_disk()
        return log.read_text() if log.exists() else ""

    assert captured() == ""
    project.run("trust", ok=(3,))
    project.run("trust", "--allow", "execute", "--by", "Tester")
    assert captured() == ""
    project.run("trust", "--by", "Tester")
    assert "git push" in captured() and "quokka" not in captured().lower()
    assert project.json("trust", "--allow", "content", "--by", "Tester")["allow"] == ["metadata", "content", "execute"]
    assert "git push quokka" in captured() and "Quokka:" in captured()
    assert not project.git("status", "--porcelain")
    project.run("untrust")
    assert captured() == ""


def test_the_log_has_a_size_limit(project, send, monkeypatch):
    monkeypatch.setattr(capture, "MAX_LOG_BYTES", 500)
    project.run("trust", "--by", "Tester")
    for _ in range(30):
        send("PostToolUse", **tool("Bash", command="pytest"))
    assert 500 < sum(map(os.path.getsize, (project.folder / "patterns").iterdir())) < 1400


def test_scripts_are_told_apart_without_their_arguments(project, send):
    project.run("trust", "--by", "Tester")
    for session in ("one", "two"):
        for command in ("python manage.py migrate", "python tools/seed.py quokka", "npx eslint .", "scripts/test"):
            send("PostToolUse", session=session, **tool("Bash", command=command))
    (skill,) = project.json("patterns")
    assert skill["steps"] == ["python manage.py migrate", "python seed.py", "npx eslint", "test"]


def test_patterns_are_drafted_with_evidence_and_never_installed(project, send):
    project.run("trust", "--allow", "content", "--by", "Tester")
    for session in ("one", "two", "three"):
        for command in ("npm run build", "ls", f"pytest -k {session} && git commit -m x"):
            send("PostToolUse", session=session, **tool("Bash", command=command))
        error = f"Exit code 1\nport {len(session)} is taken"
        send("PostToolUseFailure", session=session, error=error, **tool("Bash", command="docker compose up"))
    for _ in range(3):
        send("PostToolUse", session="four", **tool("Bash", command="cargo fmt; cargo test"))
    with (project.folder / "patterns" / "activity.jsonl").open("a") as log:
        log.write('[]\n{"at": "cut sho')

    skill, failure = project.json("patterns")
    assert (skill["steps"], skill["sessions"]) == (["npm run build", "pytest", "git commit"], 3)
    assert (project.root / skill["draft"]).read_text().count("claude session") == 3
    assert not project.git("status", "--porcelain") and not project.texts()
    (project.root / failure["draft"]).rename(project.folder / "sync" / "inbound" / "lesson.md")
    assert project.texts(kind="lesson") == ["Running docker compose up keeps failing with: port N is taken"]


def test_a_stale_imported_line_is_to_be_mended_in_its_file(project, send):
    project.write("scripts/build.sh", "make\n")
    project.write("CLAUDE.md", "- Always build with `scripts/build.sh`\n")
    project.commit()
    project.memory.import_notes("CLAUDE.md")
    project.commit()
    send("SessionStart")
    project.git("mv", "scripts/build.sh", "scripts/make.sh")
    send("PostToolUse", **tool("Bash", command="git mv scripts/build.sh scripts/make.sh"))

    told = send("Stop")

    assert "CLAUDE.md:1" in told and "zeref import" in told and "supersedes" not in told


def test_a_stale_claim_whose_replacement_waits_for_a_person_is_not_the_agents_to_mend(project, send):
    project.write("limits.py", "RETRIES = 3\n")
    old = project.store("Retries are capped at 3", evidence="limits.py:1")
    project.commit()
    send("SessionStart")
    project.write("limits.py", "RETRIES = 5\n")
    send("PostToolUse", **tool("Write", file_path="limits.py", content="RETRIES = 5\n"))
    assert project.memory.remember("Retries are capped at 5", supersedes=old).outcome == "conflict"

    assert "stale" not in send("Stop")


def test_a_prompt_after_a_tick_says_once_how_to_record_the_ruling(project, send):
    project.store("Orders are stored in PostgreSQL")
    project.memory.remember("Orders are stored in MySQL")
    assert send("UserPromptSubmit", prompt="wait") == ""
    project.tick("incoming")

    assert "zeref status" in send("UserPromptSubmit", prompt="done")
    assert send("UserPromptSubmit", prompt="continue") == ""

    project.run("status")
    assert project.texts() == ["Orders are stored in MySQL"]
    assert send("UserPromptSubmit", session="two", prompt="continue") == ""


@pytest.mark.parametrize(
    ("boxes", "is_a_ruling"),
    [
        (["[x ] keep incoming"], True),
        (["[X] Keep incoming"], True),
        (["[-] keep incoming"], False),
        (["[x] keep incoming", "[x] keep stored"], False),
    ],
)
def test_a_prompt_tells_of_just_those_ticks_that_a_command_records(project, send, boxes, is_a_ruling):
    project.store("Orders are stored in PostgreSQL")
    project.memory.remember("Orders are stored in MySQL")
    for box in boxes:
        project.edit("CONFLICTS.md", f"[ ] keep {box.split()[-1]}", box)

    assert ("zeref status" in send("UserPromptSubmit", prompt="done")) == is_a_ruling
    assert (not project.memory.conflicts()) == is_a_ruling


@pytest.mark.parametrize(("kind", "is_told"), [("decision", True), ("progress", False)])
def test_a_prompt_after_a_merge_says_that_its_binding_claims_have_not_met(project, send, kind, is_told):
    other = project.clone("other")
    project.store("Orders are stored in PostgreSQL", kind=kind)
    other.store("Orders are stored in MySQL", kind=kind)
    project.pull(other)

    assert ("zeref status" in send("UserPromptSubmit", prompt="continue")) == is_told
    assert send("UserPromptSubmit", prompt="continue") == ""

    project.run("status")
    assert send("UserPromptSubmit", session="two", prompt="continue") == ""


def test_a_denial_names_the_option_where_the_command_alone_is_allowed(send):
    assert "`zeref enforce --by` needs a person" in send("PreToolUse", **tool("Bash", command="zeref enforce a --by X"))
    assert "`zeref purge` needs a person" in send("PreToolUse", **tool("Bash", command="zeref purge a41c --by X"))


@pytest.mark.parametrize("command", ["git mv src/handlers src/routes", "mv src/handlers src/routes"])
@pytest.mark.parametrize("is_the_agents", [True, False])
def test_the_stop_hook_sees_a_renamed_folder(project, send, command, is_the_agents):
    project.write("src/handlers/chat.py", "def chat(): ...\n")
    project.store("Requests are served from `src/handlers/`")
    project.commit()
    time.sleep(0.05)  # A turn begins one tick of the clock early.
    if is_the_agents:
        send("SessionStart")
    subprocess.run(command.split(), cwd=project.root, check=True)
    time.sleep(0.05)
    if not is_the_agents:
        send("SessionStart")
    project.write("notes.txt", "")
    send("PostToolUse", **tool("Bash", command=command if is_the_agents else "ls"))

    assert ("Requests are served" in send("Stop")) == is_the_agents


@pytest.mark.parametrize(
    ("old", "new", "written"),
    [("src/handlers", "src/routes", "src/routes/new.py"), ("src/handlers/chat.py", "lib/chat.py", "lib/new.py")],
)
@pytest.mark.parametrize("is_the_agents", [True, False])
def test_a_new_file_beside_a_moved_one_does_not_decide_whose_move_it_is(
    project, send, old, new, written, is_the_agents
):
    project.write("src/handlers/chat.py", "def chat(): ...\n")
    project.write("lib/old.py", "LIMIT = 1\n")
    project.store("Requests are served from `src/handlers/chat.py`")
    project.commit()
    time.sleep(0.05)  # A turn begins one tick of the clock early.
    if is_the_agents:
        send("SessionStart")
    project.git("mv", old, new)
    time.sleep(0.05)
    if not is_the_agents:
        send("SessionStart")
    project.write(written, "SIZE = 2\n")
    send("PostToolUse", **tool("Write", file_path=written, content="SIZE = 2\n"))

    assert ("Requests are served" in send("Stop")) == is_the_agents
