"""The project's files: which may be read, which there are, and where one has gone."""

import os
import re
from collections import Counter, defaultdict
from functools import cached_property
from pathlib import Path

from zeref.model.errors import InputError
from zeref.project import git

MAX_SEARCHED = 20_000
RENAMES_SINCE = "2.years"
_SECRET_STORE = r"""(?ix) (^|/) (
      \.(git|ssh|aws|gnupg|kube) (/.*)?
    | [^/]* \.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|tfstate|tfstate\.backup|secret)
    | \.env [._-] (?! ([^/]*\.)? (example|sample|template|dist|schema) $) [^/]*
    | \.(envrc|netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|vault-token|dev\.vars) | _netrc | kubeconfig
    | id_(rsa|dsa|ecdsa|ed25519) | \.docker/config\.json
    | \.?(credentials|secrets?|client_secret[^/]*|service[-_]account[^/]*) \.(json|ya?ml|toml|ini|txt|tfvars|xml)
    | \.?credentials
) $"""


class Tree:
    """Paths are relative to the root, with forward slashes. Answers from git are kept for the object's life."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._differences: dict[str, tuple[dict[str, str], list[str]]] = {}

    def name(self, typed: str) -> str:
        """The path that `typed` means. Raises InputError, without quoting it, if it may not be read."""
        path = Path(typed.replace("\\", "/"))
        real = Path(os.path.realpath(self.root / path))
        foreign = typed.startswith(("~/", "~\\")) or (typed[1:3] in (":\\", ":/") and not path.is_absolute())
        if foreign or ".." in path.parts or not real.is_relative_to(self.root):
            raise InputError("Evidence must lie inside the project.", "Give a path from its root, with no `..`.")
        target = real.relative_to(self.root).as_posix()
        name = target if path.is_absolute() else path.as_posix()
        if is_secret_store(name) or is_secret_store(target):
            raise InputError("The evidence looks like a store of secrets.", "Cite the code or document that uses it.")
        return name

    @cached_property
    def files(self) -> list[str] | None:
        """Every file that is not git-ignored, even outside a repository; None if git cannot say."""
        listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        if git.repository(self.root):
            out = git.run(self.root, *listing)
        else:
            import tempfile

            with tempfile.TemporaryDirectory() as empty:
                git.run(self.root, "init", "--quiet", "--bare", empty)
                out = git.run(self.root, "--git-dir", empty, "--work-tree", ".", *listing)
        return None if out is None else sorted(set(_names(out)))

    def whereabouts(self, name: str) -> tuple[str | None, list[str]]:
        """For a file that is gone: its new name if git sees a rename, and the files that are new since it left."""
        renamed, added = self._differences_since(self._last_commit_with(name))
        return renamed.get(name), added + self._untracked

    def moved_to(self, name: str) -> str | None:
        """The new name of a file or a folder that is gone. A folder has gone where most of its files have."""
        base = self._last_commit_with(name)
        renamed, added = self._differences_since(base)
        listing = git.run(self.root, "--literal-pathspecs", "ls-tree", "-rz", "--name-only", base, "--", name)
        files = _names(listing)[:MAX_SEARCHED]
        # Git sees no rename until it is staged, so a new file is also known by its name.
        namesakes: dict[str, list[str]] = defaultdict(list)
        for new in added + self._untracked if files else ():
            namesakes[os.path.basename(new)].append(new)
        votes: Counter[str] = Counter()
        for old in files:
            rest, same_name = old.removeprefix(name), namesakes[os.path.basename(old)]
            new = renamed.get(old) or (same_name[0] if len(same_name) == 1 else "")
            if new and new.endswith(rest):
                votes[new.removesuffix(rest)] += 1
        return next((new for new, count in votes.most_common(1) if 2 * count >= len(files)), None)

    def with_word(self, word: str) -> list[str]:
        """The text files that have this whole word."""
        place = "--untracked" if git.repository(self.root) else "--no-index"
        options = ("-z", "-l", "-I", "-w", "-F", place, "--exclude-standard")
        return _names(git.run(self.root, "grep", *options, "-e", word))

    def sized(self, size: int) -> list[str]:
        return [name for name, found in self._sizes.items() if found == size]

    def before_edits(self, name: str, limit: int) -> list[str]:
        """The commits on which the latest edits of a file were made, newest first."""
        log = git.run(self.root, "--literal-pathspecs", "log", f"-{limit}", "--format=%P", "--", name) or b""
        return ["HEAD", *log.decode().split()]

    def changed_since(self, base: str) -> list[str]:
        return _names(git.run(self.root, "diff", "-z", "--name-only", "--relative", base, "--")) + self._untracked

    def versions(self, name: str, limit: int) -> list[str]:
        """Git's ids for the latest committed versions of a file."""
        log = ("log", f"-{limit}", "--follow", "--raw", "--no-abbrev", "--format=", "--", name)
        lines = (git.run(self.root, "--literal-pathspecs", *log) or b"").decode(errors="replace").splitlines()
        return list(dict.fromkeys(blob for line in lines if line.startswith(":") for blob in line.split()[3:1:-1]))

    def _last_commit_with(self, name: str) -> str:
        search = ("log", "-1", f"--since={RENAMES_SINCE}", "--diff-filter=D", "--format=%P", "--", name)
        parents = (git.run(self.root, "--literal-pathspecs", *search) or b"").decode().split()
        return parents[0] if parents else "HEAD"

    def _differences_since(self, base: str) -> tuple[dict[str, str], list[str]]:
        if base not in self._differences:
            self._differences[base] = self._since(base)
        return self._differences[base]

    def _since(self, base: str) -> tuple[dict[str, str], list[str]]:
        options = ("-z", "--find-renames", "--name-status", "--relative", "--diff-filter=AR")
        fields = iter(_names(git.run(self.root, "diff-index", *options, base, "--")))
        renamed, added = {}, []
        for status, name in zip(fields, fields, strict=False):
            if status == "A":
                added.append(name)
            else:
                renamed[name] = next(fields)
        return renamed, added

    @cached_property
    def _untracked(self) -> list[str]:
        out = git.run(self.root, "ls-files", "-z", "--others", "--exclude-standard")
        return _names(out) if out is not None else self.files or []

    @cached_property
    def _sizes(self) -> dict[str, int]:
        paths = {name: os.path.join(self.root, name) for name in (self.files or [])[:MAX_SEARCHED]}
        return {name: os.path.getsize(path) for name, path in paths.items() if os.path.isfile(path)}


def is_secret_store(name: str) -> bool:
    return re.search(_SECRET_STORE, name) is not None


def _names(out: bytes | None) -> list[str]:
    return [os.fsdecode(name) for name in (out or b"").split(b"\0") if name]
