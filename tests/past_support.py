"""A project with a past, for the tests of `learn`, `why` and the hooks."""

import json

import transcripts

from zeref.harness.connect import catalog
from zeref.harness.hooks.hook import Hook
from zeref.memory.past import Learning
from zeref.project.locate import Place
from zeref.project.options import Options
from zeref.project.trust import save_settings

CAPPED = (
    "Cap the retrier at seven attempts\n\n"
    "The upstream limiter resets after 13 seconds, so an eighth attempt trips it\n"
    "and locks the account. The budget must stay at exactly seven.\n\n"
    "Signed-off-by: Tester <tester@example.com>"
)
MUTEX = (
    "Token refresh races when two browser tabs are open, and logs the customer out.",
    "I put a mutex around the token refresh.",
    "No, we tried a mutex last year and it deadlocks on re-auth. Always use a single-flight promise instead.",
    "Settled: token refresh uses a single-flight promise, because a mutex deadlocks on re-auth.",
)
ABOUT_MUTEX = "Customers get logged out when token refresh races between browser tabs"
ABOUT_CAP = "The retrier trips the upstream limiter and locks the account: raise the attempts budget"


class Past:
    def __init__(self, project, home):
        self.project, self.root, self.home = project, project.root, home
        self.place = Place(project.folder)
        self.learning = Learning(Options(self.place))

    def trust(self):
        save_settings(self.place, allow=["transcripts"])

    def commit(self, message, name="src/retry.py", content=None):
        """Returns its citation."""
        path = self.root / name
        self.project.write(name, content or (path.read_text() if path.exists() else "") + "step = 1\n")
        self.project.git("add", "-A")
        self.project.git("commit", "-q", "-m", message)
        return self.head()

    def head(self):
        return "commit:" + self.project.git("rev-parse", "--short=12", "HEAD").strip()

    def talk(self, turns=MUTEX, edited="src/auth.py", **options):
        self.trust()
        return transcripts.claude(self.home, self.root, turns, edited, **options)

    def learn(self, *paths):
        return self.learning.learn(list(map(str, paths)))

    def why(self, subject, **options):
        return self.learning.why(subject, **options).markdown

    def cited(self, subject):
        return [found.passage.citation for found in self.learning.why(subject).passages]

    def hook(self, event, session="s", **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.root), **fields}
        reply = Hook(self.place, catalog.load("claude", self.place), payload).reply()
        assert not (self.place.state / "hook-failure.json").exists()
        return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""

    def prompt(self, text, session="s"):
        return self.hook("UserPromptSubmit", session, prompt=text)

    def open(self, name, session="s"):
        return self.hook("PreToolUse", session, tool_name="Read", tool_input={"file_path": str(self.root / name)})

    def stored(self):
        """Every byte of the index, in lower case."""
        return b"".join(path.read_bytes() for path in self.place.state.glob("past.db*")).lower().decode("latin-1")


def make(project, tmp_path, monkeypatch):
    home = tmp_path / "home"
    for name in transcripts.HOMES:
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    return Past(project, home)
