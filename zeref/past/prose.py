"""The words of a message that someone wrote, without code, pasted output, or what a harness or Zeref put there."""

import re
from collections.abc import Collection, Sequence

MAX_CHARACTERS = 8000
"""How much of one message is looked at."""
_LONGEST_SENTENCE = 900
_INJECTED_MESSAGES = (
    "# AGENTS.md instructions",
    "# Hot memory",
    "[Request interrupted",
    "Base directory for this skill",
    "Caveat: The messages below",
    "Files changed in this session, but the project's memory",
    "Operation stopped by hook",
    "Stop hook feedback",
    "The user wants to clarify these questions",
    "This session is being continued",
)
# Harnesses wrap what they add in tags such as <system-reminder> and <environment_context>.
_INJECTED_BLOCK = re.compile(
    r"""(?msx) (?:^[ \t]*+|(?=<system-reminder|<hook_context))
        <(?P<tag>[a-z]++(?:[-_][a-z]++)++|INSTRUCTIONS|skill|think|thinking)\b[^<>\n]{0,200}+>.*?(?:</(?P=tag)>|\Z)"""
)
_FENCED = re.compile(r"(?ms)^[ \t]*+(`{3,}+|~{3,}+)[^`\n]*+$.*?(?:^[ \t]*+\1|\Z)")
_ZEREFS_LINE = re.compile(r"`[0-9a-f]{12}` |`(?:commit|conversation):[0-9a-f]{12}` \(|The project's (?:memory|past) h")
_NOT_PROSE = re.compile(r"[>|$#❯⎿⏺│┌└├╭╰✓✗{}]|//|@@|={3}|-{3}|\d+\s*[+→|:-]\s|\d+[:/-]\d+[:/-]\d|at \S+[:(]|File \"")
_LINK = re.compile(r"\[([^][\n]{1,200})\]\(http[^()\s]{1,500}\)")
_BOLD = re.compile(r"(?<![A-Za-z0-9)])\*\*(?!\s)(.{1,300}?)(?<!\s)\*\*")
"""Two stars that are not such a pair are code, as in `2 ** n` and `**options`."""
_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)])\s+")
_SENTENCE_END = re.compile(r" (?<=[.!?] )(?<!e\.g\. )(?<!i\.e\. )(?<!\bvs\. )(?![,;)]) *")
_SIGNS = re.compile(r"[{}()\[\];=<>|\\/_:\d]")
_MENTION = re.compile(r"`([A-Za-z_][\w.]{2,80})(?:`|\()|\b([A-Za-z_]\w{2,80})\(|\b(\w+_\w+|[A-Za-z][a-z]+[A-Z0-9]\w+)")
_PATH = re.compile(r"(?<![\w./-])(?:[\w.-]{1,80}/){0,12}[\w-]{2,80}\.[a-z]{1,5}(?![\w/(])")


def own_words(message: str) -> str:
    """Cut at a space if it is long, so that no credential is halved before it is masked."""
    text = message.replace("\r\n", "\n").replace("\0", " ")
    if "<" in text:
        text = _INJECTED_BLOCK.sub("", text)
    if text.lstrip().startswith(_INJECTED_MESSAGES):
        return ""
    if "```" in text or "~~~" in text:
        text = _FENCED.sub("", text)
    text = text.strip()
    if len(text) > MAX_CHARACTERS:
        text = text[: max(0, text.rfind(" ", 0, MAX_CHARACTERS), text.rfind("\n", 0, MAX_CHARACTERS))]
    return text.encode(errors="replace").decode()  # JSON can spell half of a surrogate pair, which SQLite refuses.


def sentences(text: str) -> list[str]:
    """The sentences of the lines that read as prose."""
    found = []
    if "](" in text:
        text = _LINK.sub(r"\1", text)
    for line in map(str.strip, text.replace("。", "。\n").splitlines()):
        if bullet := _BULLET.match(line):
            line = line[bullet.end() :]
        if line and _is_prose(line):
            line = _BOLD.sub(r"\1", line) if "**" in line else line
            found += [one for one in _SENTENCE_END.split(line) if 0 < len(one) <= _LONGEST_SENTENCE]
    return found


def joined(said: Sequence[str], kept: Collection[int]) -> str:
    """Some of the sentences on one line, with an ellipsis where others were left out between them."""
    parts: list[str] = []
    for n in sorted(kept):
        if parts and n - 1 not in kept:
            parts.append("…")
        is_open = said[n][-1].isalnum() or said[n][-1] in "`)"  # An item of a list has no full stop.
        parts.append(f"{said[n]};" if is_open and n + 1 in kept else said[n])
    return " ".join(parts)


def unwrapped(text: str) -> str:
    """A commit message with each paragraph, and each item of a list, on one line."""
    lines: list[str] = []
    for line in map(str.strip, text.splitlines()):
        if line and lines and lines[-1] and not (_BULLET.match(line) or _NOT_PROSE.match(line)):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
    return "\n".join(lines)


def symbols_mentioned(text: str) -> set[str]:
    """The words that are written as code: in backticks, called, or spelt as only an identifier is."""
    return {"".join(groups).rpartition(".")[2] for groups in _MENTION.findall(text)} - {""}


def paths_mentioned(text: str) -> set[str]:
    return {path.removeprefix("./") for path in _PATH.findall(text)}


def _is_prose(line: str) -> bool:
    if _NOT_PROSE.match(line) or _ZEREFS_LINE.match(line):
        return False
    if " " not in line and line.isascii():
        return len(line) < 16 and line[0].isalnum()
    return len(_SIGNS.findall(line)) <= 4 + len(line) / 5 and not line.endswith(("{", "}", ");"))
