"""Rules that a claim's own wording suggests, such as "use pnpm, not npm". A person decides on each."""

import re
from collections.abc import Iterator, Sequence

from zeref.model import bans
from zeref.model.claims import Claim
from zeref.model.rules import Rule, checks_nothing

_MANAGERS = ("npm", "npx", "pnpm", "yarn", "bun", "pip", "poetry", "pipenv", "conda")
_PROGRAMS = (
    *_MANAGERS,
    *("git", "uv", "cargo", "go", "make", "docker", "kubectl", "terraform", "rm", "sudo", "node"),
    *("pytest", "python", "jest", "vitest", "mise", "just", "gh", "tsc", "deno"),
)
_NEVER = r"(?:never|do not|don't|don’t|must not|should not|shouldn't|may not)"
_THING = rf"(?:`[^`]+`|\b(?:{'|'.join(_MANAGERS)})\b(?![./-]\w))"
_THINGS = rf"(?P<things>{_THING}(?:(?:,|/| or| and| nor|, or|, and) ?{_THING})*)"
_NOT_USED = (
    rf"(?:{_NEVER} (?:ever )?(?P<verb>use|run|call|add|install|import|depend on)|avoid(?: using)?|^no|\bnever"
    rf"|\b(?:use|prefer|run)\b[^.;]{{1,80}}?(?:(?:,|\(|—|\band) ?not|instead of|rather than|\bover))"
    rf":? (?:the |any |raw |bare )?{_THINGS}"
)
_NOT_EDITED = (
    rf"{_NEVER} (?:\w+ly |hand-)?(?:edit|modify|change|touch)(?: (?:the|any|files?|anything|in|under|\w+ed))* "
)
_PATHS = r"(?P<things>(?:`[^` ]+`|[\w.*-]*/[\w./*-]*)(?:(?:,| or| and|, or) `[^` ]+`)*)"
_WHOLE_BAN = (
    r"\s*(?:$|(?!-\w)[^\w\s]|(?:directly|anywhere|ever|here|etc|as an? |package|librar|dependenc|calls|statements))"
)
_FILE_OR_FLAG = r"[.-]|.*/.*\.\w+$"
_KEYWORDS = {"any": r"(\bas|[:<|])\s*any\b", "except": r"\bexcept\s*:"}
"""These are everyday words too, and a ban means one use of them: the type, and the clause that names no exception."""
_LONGEST_CLAIM = 300
_PLACEHOLDER = r"<\w[^>]*>|\.\.\.|…"


def suggested_rule(claim: Claim) -> Rule | None:
    """A ban that goes on with a condition, such as "unless", is more than a pattern can tell, and gives none."""
    if len(claim.text) > _LONGEST_CLAIM:
        return None
    forbid, commands, packages = [], [], []
    for thing, verb in _banned(bans.lead(claim.text, claim.context) + claim.text):
        words = re.sub(_PLACEHOLDER, "", thing).split()
        if not words:
            continue
        if words[0] in _PROGRAMS or verb == "run":
            commands.append("^" + " ".join(map(_literal, words)) + r"(\s|$)")
        elif _is_a_package(thing, verb, claim.text):
            packages.append(thing)
        elif len(thing) > 2 and not re.search(_PLACEHOLDER, thing) and not re.match(_FILE_OR_FLAG, thing):
            forbid.append(_KEYWORDS.get(thing) or _as_code(thing))
    rule = Rule(forbid=tuple(forbid), forbid_command=tuple(commands), forbid_dependency=tuple(packages))
    if frozen := list(_frozen(claim.text)):
        return Rule(read_only=True, within=tuple(frozen))
    return None if checks_nothing(rule) else rule


def _banned(text: str) -> Iterator[tuple[str, str]]:
    for match in re.finditer(_NOT_USED, text, re.IGNORECASE):
        if re.match(_WHOLE_BAN, text[match.end() :], re.IGNORECASE):
            for thing in re.findall(_THING, match["things"], re.IGNORECASE):
                yield thing.strip("`") if "`" in thing else thing.lower(), (match["verb"] or "").lower()


def _frozen(text: str) -> Iterator[str]:
    for match in re.finditer(_NOT_EDITED + _PATHS, text, re.IGNORECASE):
        if re.match(r"\s+(?:unless|without|except)\b", text[match.end() :], re.IGNORECASE):
            continue
        paths: Sequence[str] = re.findall("`([^`]+)`", match["things"]) or [match["things"].rstrip(".")]
        yield from (path.removeprefix("./") for path in paths if "/" in path or "." in path)


def _is_a_package(thing: str, verb: str, text: str) -> bool:
    is_about_packages = verb in ("install", "depend on") or re.search(r"(?i)\b(dependenc|librar|crate|package\b)", text)
    return bool(is_about_packages and re.fullmatch(r"(@[\w-]+/)?[a-z][a-z0-9_-]+", thing))


def _as_code(thing: str) -> str:
    """`print()` stands for any call of it, `console.*` for any member, and a name for that whole word."""
    code = thing[:-1] if thing.endswith(("()", ".*")) else thing
    start = r"\b" if re.match(r"\w", code) else ""
    end = r"\b" if re.search(r"\w$", code) else ""
    return start + _literal(code) + end


def _literal(text: str) -> str:
    """Fewer backslashes than `re.escape` gives, since a person reads it."""
    return re.sub(r"([\\.^$*+?{}\[\]|()])", r"\\\1", text)
