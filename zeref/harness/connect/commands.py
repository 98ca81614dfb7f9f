"""The commands that start Zeref from a committed file, on a machine that may lack Zeref, `sh` or both.

Each is one POSIX script. Where it must also run on Windows it is handed to git as an alias, because git brings its own
`sh` there and does not put it on PATH. A script holds no quotation marks, since `sh` and the two PowerShells disagree
on how to nest them, and no `${...}`, which harnesses expand themselves.
"""

import json
import os
import re

from zeref.model.claims import Json

MARK = "zeref-connect"
"""The last word of each command that Zeref writes, which is how it knows its own entries from the user's."""
GIT_KEY = "zeref.launcher"
"""In git's own settings, which no commit carries and worktrees share: where this user's Zeref is."""
_UNDO_ALIAS = "cd ./$GIT_PREFIX; unset GIT_DIR GIT_WORK_TREE GIT_CONFIG_PARAMETERS"
"""Git runs an alias from the top of the working tree, with variables that would mislead Zeref's own calls to git."""


class Commands:
    def __init__(self, anchor: str, launcher: str) -> None:
        """Harnesses start commands in any subfolder, so each climbs to `anchor`, the file that holds it."""
        self._find_zeref = (
            f"until [ -e {_literal(anchor)} ] || [ . -ef .. ]; do cd .. || break; done; z={_literal(launcher)}; "
            f"[ -x $z ] || z=$(git config {GIT_KEY} 2>/dev/null) && [ -x $z ] || z=zeref"
        )

    def server(self) -> list[str]:
        return ["git", "-c", self._alias("exec $z mcp"), MARK]

    def hook_without_shell(self, harness: str) -> list[str]:
        return ["git", "-c", self._alias(_hook(harness)), MARK]

    def hook_forms(self, harness: str, hooks: Json, event: str) -> dict[str, str]:
        """The placeholders that an adapter's `entry` may use."""
        blocks = hooks.get("deny_by") == "exit" and hooks["events"][event] == "before"
        if blocks:
            action = f"r=$({_hook(harness)}); [ x$r = x ] || {{ printf %s $r >&2; exit 2; }}"
        elif idle := hooks.get("idle", {}).get(event):
            action = f"r=$({_hook(harness)}); [ x$r = x ] && r={_literal(json.dumps(idle))}; printf %s $r"
        else:
            action = _hook(harness)
        for variable, file in hooks.get("yields_to", {}).items():
            # Another harness is running this hook as well as its own, and would tell the model everything twice.
            is_other = f"[ -e {_literal(file)} ] && printenv {_literal(variable)} >/dev/null"
            action = f"{is_other} && exec cat >/dev/null; {action}"
        through_git = f"git -c '{self._alias(action)}' {MARK}"
        through_sh = f"sh -c 'IFS=; set -f; {self._find_zeref}; {action}' {MARK}"
        # Where git or sh is missing, the exit code is still 0. The word after `exit` is only there as the mark.
        # `sh` has no $LASTEXITCODE, and a bare `exit` passes the last code on, as PowerShell does with it.
        ending = f"; exit {'$LASTEXITCODE' if blocks else 0}; {MARK}"
        return {
            "command": f"{through_git} {ending}",
            "posix_command": f"{through_sh} {ending}",
            "git_command": through_git,
        }

    def _alias(self, action: str) -> str:
        """With no field separator and no globbing, a variable needs no quotation marks."""
        return f"alias.{MARK}=!IFS=; set -f; {_UNDO_ALIAS}; {self._find_zeref}; {action}"


def _hook(harness: str) -> str:
    """Without Zeref the payload is still read, or the harness would write to a closed pipe."""
    return f"$z hook {harness} 2>/dev/null || cat >/dev/null"


def _literal(text: str) -> str:
    """One word of a script that stands for `text`, whatever characters it holds."""
    if re.fullmatch(r"[A-Za-z0-9_.][A-Za-z0-9_./-]*", text):
        return text
    escaped = (chr(byte) if chr(byte).encode().isalpha() else rf"\\{byte:03o}" for byte in os.fsencode(text))
    return f"$(printf {''.join(escaped)})"
