"""Clones of public repositories, and scratch checkouts of them. A clone is only read."""

import subprocess
import sys

from benchmarks.workload import git
from zeref import Memory


def clone_of(repository, clones):
    """The clone of OWNER/NAME, which is made if the folder does not have it."""
    clone = clones / repository.replace("/", "+")
    if not clone.exists():
        url = f"https://github.com/{repository}.git"
        if subprocess.run(["git", "clone", "-q", "--bare", url, clone]).returncode:
            sys.exit(f"{url} could not be cloned. Put a clone of it at {clone}.")
    return clone


class Checkout:
    def __init__(self, clone, root):
        self.clone, self.root = clone, root
        git(root.parent, "clone", "-q", "--shared", "--no-checkout", clone, root)

    def git(self, *arguments):
        return git(self.root, *arguments).strip()

    def move_to(self, commit):
        # A mirror may leave out very large files. Git then fails, after it has checked out all the others.
        subprocess.run(["git", "checkout", "-qf", "--detach", commit], cwd=self.root, capture_output=True)
        if self.git("rev-parse", "HEAD") != commit:
            sys.exit(f"{self.clone} lacks the commit {commit}. Fetch its whole history, or delete it to clone it anew.")

    def bytes_of(self, file, commit):
        return subprocess.check_output(["git", "show", f"{commit}:{file}"], cwd=self.root)

    def restore(self, file, commit):
        path = self.root / file
        path.unlink(missing_ok=True)  # It may have become a link to another file.
        path.write_bytes(self.bytes_of(file, commit))

    def new_memory(self, commit):
        """An empty memory at the commit. The block that `init` adds is taken out, so that line numbers hold."""
        self.move_to(commit)
        self.git("clean", "-qfdx")
        memory = Memory.init(self.root)
        self.move_to(commit)
        return memory


def citing(claims, file, line):
    """The ids of the claims whose evidence takes in a line."""
    found = set()
    for claim in claims:
        for evidence in claim.evidence:
            path, _, span = evidence.ref.rpartition(":")
            first, _, last = span.partition("-")
            if path == file and int(first) <= line <= int(last or first):
                found.add(claim.id)
    return found
