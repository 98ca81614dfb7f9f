"""Evidence stays fresh while the cited lines stand, wherever they move, and goes stale when they change."""

import json
import os
import random
import subprocess
from dataclasses import replace

import pytest

from zeref.evidence import pins
from zeref.evidence.cache import Cache
from zeref.evidence.resolve import Inspector
from zeref.model.claims import Claim, Evidence, pin_of
from zeref.model.errors import InputError
from zeref.project.locate import Place

LIMITS = "import os\n\ndef limits():\n    retries = 3\n    timeout = 30\n    return retries, timeout\n\nDEBUG = False\n"


class Work:
    """A working tree. Each question goes to a new Inspector, as each command's does."""

    def __init__(self, root):
        self.root, self.claims = root, {}

    @property
    def inspector(self):
        return Inspector(Place(self.root / "memory"), self.find, Cache(None))

    def find(self, prefix):
        return next((claim for id, claim in self.claims.items() if id.startswith(prefix)), None)

    def git(self, *arguments):
        identity = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Work")

    def write(self, name, content):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def cite(self, ref):
        item = self.inspector.resolve(ref)
        assert item.state == "fresh"
        stored = Evidence(item.ref, item.state, json.loads(json.dumps(pin_of(item))))
        return Claim(id="0" * 12, kind="fact", text="Retries are capped", evidence=(stored,))

    def state(self, claim):
        checked = self.inspector.check(claim)
        assert checked.stale == (checked.evidence[0].state in ("changed", "missing"))
        return checked.evidence[0].state

    def confirm(self, claim):
        return replace(claim, evidence=(self.inspector.repin(claim.evidence[0]),))


@pytest.fixture
def work(tmp_path):
    work = Work(tmp_path / "my project")
    work.write("src/limits.py", LIMITS)
    work.git("init", "-q")
    return work


@pytest.mark.parametrize(
    ("typed", "ref"),
    [
        ("./src/limits.py", "src/limits.py"),
        ("src\\limits.py:4", "src/limits.py:4"),
        ("src/limits.py::limits[slow]", "src/limits.py"),
        ("src/limits.py#L4-L5", "src/limits.py:4-5"),
        ("src/limits.py:5-4", "src/limits.py:4-5"),
        ("src/limits.py:4:12", "src/limits.py:4"),
        ("src/limits.py:4-900", "src/limits.py:4-8"),
        ("{root}/src/limits.py:4-4", "src/limits.py:4"),
        ("file://{root}/src/limits.py", "src/limits.py"),
        ("src/", "src"),
    ],
)
def test_a_path_is_taken_as_people_spell_it(work, typed, ref):
    claim = work.cite(typed.format(root=work.root))

    assert (claim.evidence[0].ref, work.state(claim)) == (ref, "fresh")


@pytest.mark.parametrize(
    "ref",
    ["no.py", "src/limits.py:90", "src/limits.py:2", "x" * 9000, ":3", "a\0b", "commit:", "commit:--all", "raw:*"],
    ids=lambda ref: ascii(ref[:20]),
)
def test_what_is_not_there_is_missing(work, ref):
    assert work.inspector.resolve(ref).state == "missing"


@pytest.mark.parametrize(
    "ref",
    [
        *("../out", "src/../../out", "{root}/../out", "{root}2/a", "~/a", "C:\\a", "link", "alias", ".git/config"),
        *(".env", "app/.env.production:2", "tls/server.KEY", "config/secrets.yaml", "id_ed25519", "a.tfstate"),
    ],
)
def test_nothing_outside_the_project_or_secret_may_be_cited(work, ref):
    (work.root.parent / "out").write_text("outside")
    (work.root / "link").symlink_to("../out")
    (work.root / "alias").symlink_to(".env")

    with pytest.raises(InputError):
        work.inspector.resolve(ref.format(root=work.root))


@pytest.mark.parametrize("name", [".env.example", ".env.local.sample", "secrets.py", "docs/credentials.md", "keys.ts"])
def test_files_about_secrets_may_be_cited(work, name):
    work.write(name, "text\n")

    assert work.state(work.cite(name)) == "fresh"


@pytest.mark.parametrize("ref", ["src/limits.py", "src/limits.py:4-5"])
@pytest.mark.parametrize(
    "saved",
    [
        LIMITS.replace("\n", "\r\n").encode("utf-8-sig"),
        LIMITS.encode("utf-16"),
        LIMITS.replace("    ", "\t").replace("\n", "  \n\n").rstrip().encode(),
    ],
    ids=["windows", "utf-16", "reformatted"],
)
def test_saving_a_file_another_way_changes_nothing(work, ref, saved):
    claim = work.cite(ref)
    work.write("src/limits.py", saved)

    assert work.state(claim) == "fresh"


def test_an_accent_is_the_same_composed_or_not(work):
    work.write("menu.md", "caf\u00e9")
    claim = work.cite("menu.md:1")
    work.write("menu.md", "cafe\u0301")

    assert work.state(claim) == "fresh"


def test_a_pin_is_small_and_holds_no_text(work):
    work.write("long.py", "".join(f"setting_{n} = {n}\n" for n in range(500)))

    pin = json.dumps(pin_of(work.cite("long.py:10-400").evidence[0]))

    assert len(pin) < 400 and "setting" not in pin


def test_only_edits_to_the_cited_lines_make_a_claim_stale_and_confirming_follows_them(work):
    chance = random.Random(7)
    for _ in range(150):
        lines = [f"value_{n} = {chance.random()}" for n in range(90)]
        first, count = chance.randrange(30), chance.choice([1, 2, 5, 55])
        work.write("a.py", "\n".join(lines))
        claim = work.cite(f"a.py:{first + 1}-{first + count}")
        edited, added = chance.randrange(90), chance.randrange(60)
        lines[edited] += " + 1"
        work.write("a.py", "\n".join([*(f"# {n}" for n in range(added)), *lines]))

        assert work.state(claim) == ("changed" if first <= edited < first + count else "fresh")
        confirmed = work.confirm(claim)
        assert confirmed == work.cite(f"a.py:{added + first + 1}-{added + first + count}")
        assert work.state(confirmed) == "fresh"


def test_the_same_line_elsewhere_does_not_hide_a_change(work):
    services = "web:\n  timeout: {}\n  port: 80\nworker:\n  timeout: {}\n  queue: jobs\n"
    work.write("compose.yaml", services.format(30, 30))
    claim = work.cite("compose.yaml:2")

    work.write("compose.yaml", "# Services\n" + services.format(30, 30))
    assert work.confirm(claim).evidence[0].ref == "compose.yaml:3"
    work.write("compose.yaml", services.format(60, 30))
    assert work.state(claim) == "changed"
    assert work.confirm(claim).evidence[0].ref == "compose.yaml:2"
    work.write("compose.yaml", services.format(30, 60))
    assert work.state(claim) == "fresh"


@pytest.mark.parametrize("how", ["untracked", "plain", "staged", "committed", "twice", "no repository"])
def test_a_renamed_file_is_followed(work, how):
    if how == "no repository":
        (work.root / ".git").rename(work.root.parent / "unused")
    elif how != "untracked":
        work.commit()
    claim = work.cite("src/limits.py:4")
    (work.root / "src/limits.py").unlink()
    if how == "twice":
        work.write("between.py", LIMITS)
        work.commit()
        (work.root / "between.py").unlink()
    work.write("lib/caps.py", "# Caps\n" + LIMITS)
    if how == "staged":
        work.git("add", "-A")
    elif how in ("committed", "twice"):
        work.commit()

    assert work.state(claim) == "fresh"
    assert work.inspector.check(claim).evidence[0].ref == "lib/caps.py:5"
    assert work.confirm(claim).evidence[0].ref == "lib/caps.py:5"


def test_a_deleted_file_is_not_mistaken_for_another_with_the_same_line(work):
    work.commit()
    claim = work.cite("src/limits.py:4")
    (work.root / "src/limits.py").unlink()
    work.write("mail.py", "class Mail:\n    retries = 3\n    host = None\n")

    assert work.state(claim) == work.confirm(claim).evidence[0].state == "missing"
    assert work.inspector.changes(claim) == ["src/limits.py:4 is gone."]


@pytest.mark.parametrize("checkout", ["\n", "\r\n"], ids=["lf", "autocrlf"])
def test_changes_show_the_old_lines_from_git(work, checkout):
    work.commit()
    work.write("src/limits.py", LIMITS.replace("\n", checkout))
    claim = work.cite("src/limits.py:4-5")
    work.write("src/limits.py", "import sys\n" + LIMITS.replace("= 3\n", "= 5\n"))
    work.commit()

    assert work.inspector.changes(claim) == [
        "src/limits.py:4-5 has changed, and is now at src/limits.py:5-6.",
        "  - retries = 3",
        "  + retries = 5",
    ]


def test_changes_name_the_lines_that_differ_where_git_never_saw_the_old_ones(work):
    claim = work.cite("src/limits.py:3-6")
    work.write("src/limits.py", LIMITS.replace("30", "60"))

    assert work.inspector.changes(claim)[1:] == ["  line 5 is now: timeout = 60"]


def test_deleted_lines_cannot_be_confirmed(work):
    claim = work.cite("src/limits.py:4")
    work.write("src/limits.py", LIMITS.replace("    retries = 3\n", ""))

    assert work.state(claim) == "changed" and "deleted" in work.inspector.changes(claim)[0]
    assert work.confirm(claim).evidence[0].state == "missing"


@pytest.mark.parametrize("committed", [True, False])
def test_lines_that_moved_to_another_file_are_confirmed_there(work, committed):
    if committed:
        work.commit()
    claim = work.cite("src/limits.py:3-6")
    work.write("src/limits.py", "import os\n\nDEBUG = False\n")
    work.write("src/caps.py", LIMITS.removeprefix("import os\n\n"))

    assert work.state(claim) == "changed" and "are at src/caps.py:1-4" in work.inspector.changes(claim)[0]
    assert work.confirm(claim).evidence[0].ref == "src/caps.py:1-4"


def test_a_file_that_always_had_the_same_line_is_not_where_it_went(work):
    work.write("test.py", "retries = 3\n")
    work.commit()
    claim = work.cite("src/limits.py:4")
    work.write("src/limits.py", LIMITS.replace("    retries = 3\n", ""))
    work.write("test.py", "retries = 3\nslow = True\n")
    work.commit()

    assert work.confirm(claim).evidence[0].state == work.inspector.resolve("test.py::absent").state == "missing"


def test_other_code_in_the_place_of_deleted_lines_is_not_confirmed(work):
    work.commit()
    claim = work.cite("src/limits.py:6")
    work.write("src/limits.py", LIMITS.replace("return retries, timeout", "raise NotImplementedError"))

    assert "deleted" in work.inspector.changes(claim)[0] and work.confirm(claim).evidence[0].state == "missing"


@pytest.mark.parametrize("content", [b"\x89PNG\0\x01\x02", b"line\n" * 500, b""], ids=["binary", "huge", "empty"])
def test_files_without_usable_lines_are_pinned_whole(work, content, monkeypatch):
    monkeypatch.setattr(pins, "MAX_TEXT_BYTES", 500)
    monkeypatch.setattr(pins, "MAX_BYTES", 1000)
    work.write("data", content)
    claim = work.cite("data:1" if content else "data")
    assert (claim.evidence[0].ref, work.state(claim), work.inspector.changes(claim)) == ("data", "fresh", [])

    work.write("data", content + b"!")
    assert work.state(claim) == "changed" and work.inspector.changes(claim)[0].startswith("data has changed")
    assert work.state(work.confirm(claim)) == "fresh"


def test_a_pipe_is_never_opened(work):
    os.mkfifo(work.root / "pipe")

    assert work.inspector.resolve("pipe").state == "missing"


def test_a_commit_is_only_cited_where_a_shallow_clone_lacks_it(work, tmp_path):
    work.commit()
    claim = work.cite("commit:HEAD")
    assert claim.evidence[0].ref == f"commit:{work.git('rev-parse', 'HEAD')[:12]}" and work.state(claim) == "fresh"
    work.commit()
    work.git("clone", "-q", "--depth=1", work.root.as_uri(), tmp_path / "shallow")
    work.git("init", "-q", tmp_path / "unrelated")

    assert Work(tmp_path / "shallow").state(claim) == "cited"
    assert Work(tmp_path / "unrelated").state(claim) == "missing"


def test_raw_material_is_only_cited_on_a_clone_that_lacks_it(work):
    work.write("memory/raw/objects/" + "ab12" * 16, "output")
    claim = work.cite("raw:ab12ab12:10-20")
    assert work.state(claim) == "fresh"
    (work.root / "memory/raw/objects" / ("ab12" * 16)).unlink()

    assert work.state(claim) == work.state(work.confirm(claim)) == "cited"


@pytest.mark.parametrize("status", ["retracted", "superseded"])
def test_a_claim_goes_stale_with_the_claim_that_it_rests_on(work, status):
    base = work.claims["a41c09de73b2"] = Claim(id="a41c09de73b2", kind="decision", text="Orders use PostgreSQL")
    claim = work.cite("claim:a41c")
    assert (claim.evidence[0].ref, work.state(claim)) == ("claim:a41c09de73b2", "fresh")

    work.claims[base.id] = replace(base, status=status)
    assert work.state(claim) == "changed" and work.inspector.changes(claim) == [f"claim:{base.id} was {status}."]
    work.claims.clear()
    assert work.state(claim) == "missing"


def test_expiry_makes_a_claim_stale_and_a_url_never_does(work):
    claim = Claim(id="1", kind="note", text="A freeze", evidence=(work.inspector.resolve("https://example.com:8080"),))

    assert work.state(replace(claim, expires="2999-01-01T00:00:00Z")) == "cited"
    assert work.inspector.check(replace(claim, expires="2020-01-01T00:00:00Z")).stale


@pytest.mark.parametrize("pin", [{"blob": 7}, {"blob": "--help"}, {"later": "format"}, {"blob": "00", "lines": 10**12}])
def test_a_damaged_pin_or_a_path_outside_in_the_history_reads_nothing(work, pin):
    (work.root.parent / "out").write_text("outside")
    for ref in ("src/limits.py:4", "../out:1"):
        claim = Claim(id="1", kind="fact", text="Merged in", evidence=(Evidence(ref, "fresh", pin),))

        assert work.state(claim) != "fresh" and "outside" not in str(work.inspector.changes(claim))
