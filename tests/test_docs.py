"""The manual is true: its examples run, its links lead somewhere, and its command reference is made from the code.

Run this file to write docs/commands.md again.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from support import CHECKOUT, COMMAND, Project

import zeref
from zeref.cli.root import COMMANDS
from zeref.cli.root import zeref as root
from zeref.project import config

PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md"), *CHECKOUT.glob("benchmarks/**/*.md")])
ID = r"\b[0-9a-f]{12}\b"
PREFACE = """# Commands

Every command takes `--json` (the result on stdout, all else on stderr), `--dir PATH` and `--help`, and never prompts
without a terminal. Output is plain when piped, or with `NO_COLOR`. This page is made from the code.

| exit | meaning |
|---|---|
| 0 | done; also a duplicate, and an empty result |
| 1 | failed, or `check` or `doctor` found a fault |
| 2 | wrong usage, malformed input, or an unknown id; nothing was written |
| 3 | refused by a guard, or a person is needed |
| 4 | halted: a conflict is open |
| 5 | nothing met `--minimum-coverage` |
| 6 | not written yet: compare with `related` first |

For shell completion, with `zeref` on PATH:

```sh
eval "$(_ZEREF_COMPLETE=bash_source zeref)"    # in ~/.bashrc; zsh_source in ~/.zshrc
_ZEREF_COMPLETE=fish_source zeref | source     # in fish
```
"""


def commands():
    context = click.Context(root, info_name="zeref")
    for heading, modules in COMMANDS.items():
        for name in (name for names in modules.values() for name in names):
            command = root.get_command(context, name)
            yield heading, name, command, click.Context(command, context, name)


def reference():
    parts, last = [PREFACE], None
    for heading, name, command, context in commands():
        parts += [f"## {heading}\n"] * (heading != last)
        last = heading
        prose, _, examples = re.sub(r"(?m)^ +", "", command.help).replace("For example: ", "\b\n").partition("\b\n")
        usage = " ".join(["zeref", name, *command.collect_usage_pieces(context)[1:]])
        parts += [f"### `{usage}`\n", " ".join(prose.split()) + "\n", f"```sh\n{examples.strip()}\n```\n"]
        records = [option.get_help_record(context) for option in command.params if isinstance(option, click.Option)]
        rows = [
            [cell.replace("|", r"\|") for cell in row] for row in records if not row[0].startswith(("--json", "--dir"))
        ]
        table = "".join(f"| `{option}` | {' '.join(text.split())} |\n" for option, text in rows)
        parts += [f"| option | |\n|---|---|\n{table}"] * bool(rows)
    return "\n".join(parts)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def pattern(line):
    """A line of the manual, in which ids, dates and whatever … stands for may differ."""
    parts = re.split(rf"({ID}|\d{{4}}-\d\d-\d\d|…)", line.strip())
    return "".join(
        re.escape(part) if n % 2 == 0 else f"({ID})" if len(part) == 12 else ".*" for n, part in enumerate(parts)
    )


def let_instructions_drift(project):
    project.write(
        "AGENTS.md", "# Shop\n\nRead `docs/setup.md` before you start.\nRun `npm run lint` before you commit.\n"
    )
    project.write("docs/setup.md", "How to set it up.\n")
    project.write("package.json", '{"scripts": {"lint": "eslint ."}}')
    project.commit()
    project.git("mv", "docs/setup.md", "docs/install.md")
    project.write("package.json", '{"scripts": {"check": "eslint ."}}')
    project.commit()


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
def test_console_examples_run_and_print_what_they_show(page, tmp_path):
    script = "".join(blocks(page, "console")).replace("git clone <url> .zeref && .zeref/scripts/zeref", "zeref")
    project = Project(tmp_path)
    project.git("init", "-q", "-b", "main")
    project.write("compose.yaml", "".join(f"line{n}: value\n" for n in range(10)))
    if "zeref drift" in script:
        let_instructions_drift(project)
    project.write(".git/bin/zeref", f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    project.write(
        ".git/bin/tick",
        '#!/bin/sh\npage=$(sed "s/\\[ \\] keep incoming/[x] keep incoming/" "$1"); echo "$page" >"$1"\n',
    )
    for program in tmp_path.glob(".git/bin/*"):
        program.chmod(0o755)
    if "zeref init" not in script:
        zeref.Memory.init(tmp_path)
    environment = os.environ | {"PATH": f"{tmp_path}/.git/bin:{os.environ['PATH']}", "EDITOR": "tick", "USER": "Tester"}
    ids = {}
    for step in re.split(r"(?m)^\$ ", script)[1:]:
        command, *shown = step.rstrip().split("\n")
        command = re.sub(ID, lambda match, ids=ids: ids[match[0]], command)
        done = subprocess.run(
            f"exec 2>&1; {command}", shell=True, cwd=tmp_path, env=environment, capture_output=True, input=b""
        )
        output = done.stdout.decode()
        assert done.returncode == 0 or (shown and done.returncode != 2), f"{command}\n{output}"
        printed = iter(output.splitlines())
        for line in filter(str.strip, shown):
            match = next(filter(None, (re.fullmatch(pattern(line), one.strip()) for one in printed)), None)
            assert match, f"{command}\ndid not print: {line}\n{output}"
            ids |= zip(re.findall(ID, line), match.groups(), strict=True)


def test_the_python_page_runs_and_names_the_whole_api(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks(page := CHECKOUT / "docs/python.md", "python")[0], {})
    names = [*zeref.__all__, *(name for name in vars(zeref.Memory) if name[0] != "_")]
    assert [name for name in names if f"`{name}" not in page.read_text(encoding="utf-8")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]


def test_the_settings_page_has_every_key_and_its_example_loads(tmp_path):
    page = CHECKOUT / "docs/config.md"
    (tmp_path / "config.yaml").write_text(blocks(page, "yaml")[0])
    keys = [*config.Config._fields, *config.LEXICON_KEYS]
    rows = [f"`{key}`" for key in keys] + [f"| `{key}` | `{value}` |" for key, value in config.BUDGETS.items()]

    assert config.load(tmp_path).budgets["hot"] == 1200
    assert [row for row in rows if row not in page.read_text(encoding="utf-8")] == []


def test_the_architecture_page_names_only_files_that_exist():
    page = (CHECKOUT / "docs/wiki/architecture.md").read_text(encoding="utf-8")
    named = re.findall(r"`(\w+/[\w/]*(?:\.py)?)`", page.partition("## Files")[0])
    folders = [CHECKOUT, CHECKOUT / "zeref", *CHECKOUT.glob("zeref/*/")]

    assert [name for name in named if not any((folder / name).exists() for folder in folders)] == []


def test_the_command_reference_is_current_and_every_command_has_an_example():
    assert (CHECKOUT / "docs/commands.md").read_text(encoding="utf-8") == reference()
    assert [name for _, name, command, _ in commands() if f"zeref {name}" not in command.help] == []


@pytest.mark.parametrize(("typed", "offered"), [("zeref rem", "remember"), ("zeref remember --kind le", "lesson")])
def test_the_shell_completes_commands_and_choices(tmp_path, typed, offered):
    asked = {"_ZEREF_COMPLETE": "bash_complete", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert Project(tmp_path).run(env=asked).stdout.split() == [f"plain,{offered}"]


if __name__ == "__main__":
    (CHECKOUT / "docs/commands.md").write_text(reference(), encoding="utf-8", newline="\n")
