"""The claims that rule out something which a prompt names, as "No chalk or ora" does for "let's add chalk".

Such a prompt shares one word with the claim, which is too little for any ranking. So the claim is read for what it
bans, and the prompt must name just that.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from zeref.model import bans
from zeref.model.claims import BINDING, Claim
from zeref.store.queries import State
from zeref.store.search_index import Scope
from zeref.text.analysis import terms
from zeref.text.lexicon import data_lines

_RAREST_TERMS, _MOST_HOLDERS = 8, 12
_LONGEST_NAME = 3
_USING = r"(?:us(?:e|ing)|(?:add|import|install|call)(?:ing)?|introduc(?:e|ing)|depend(?:ing)?\ on|run)"
_BEFORE = rf"""(?ix) (?: \b(?:never|do\ not|don['’]t|must\ not|should\ not|will\ not|no\ longer|stop)\ {_USING}
    | \b(?:avoid|ban(?:s|ned)?|forbid(?:s|den)?|reject(?:s|ed)?|drop(?:s|ped)?|replaces):?(?:\ using)?
    | \binstead\ of | \brather\ than | (?:^|[.:;,(—–-]\ ?)(?:no|not|never) | \bprefer\b[^.;]{{1,80}}?\ over )\ """
_AFTER = r"""(?ix) \ (?:is|are)\ (?:\w+ly\ )?
        (?:banned|forbidden|prohibited|disallowed|not\ (?:allowed|permitted|used))\b
    | \ must\ not\ be\ used"""
_CLAUSE_END = (
    r"(?i)[.;:!](?:\s|$)|\s[-–—|]\s|—|\s(?:for|in|to|when|because|since|unless|as|with|if|on|from|here|anywhere)\s"
)
_LIST_BREAK = r"(?i),\s+(?:(?:or|and|nor|no)\s)?|\s(?:or|and|nor|like|such as|e\.g\.,?)\s|[()]|\s/\s"
_CODE_SPAN = r"`([^`]+)`"


def ruling_out(state: State, prompt: str, ranked: Sequence[Claim]) -> list[Claim]:
    """`ranked` are the best matches of the prompt as a whole. Its rarest words bring further claims."""
    index = state.search_index()
    counts = index.counts(set(terms(prompt)))
    rare = sorted((term for term in counts if counts[term] <= _MOST_HOLDERS), key=lambda term: (counts[term], term))
    numbers = [n for term in rare[:_RAREST_TERMS] for n in index.newest(term, Scope(BINDING), _MOST_HOLDERS)]
    claims = {claim.id: claim for claim in (*ranked, *state.numbered(numbers).values())}
    standing = (claim for claim in claims.values() if claim.binding and claim.status == "current")
    return [claim for claim in standing if any(_names(prompt, name) for name in banned_names(claim))]


def banned_names(claim: Claim) -> set[str]:
    """The tools, packages and functions that a claim says not to use."""
    return {name for phrase in _banned_phrases(claim) for name in _names_in(phrase)}


def _banned_phrases(claim: Claim) -> Iterator[str]:
    if bans.banning_heading(claim.context) and bans.lead(claim.text, claim.context):
        yield _first_clause(re.sub(rf"(?i)^\W*{_USING} ", "", claim.text))
    for found in re.finditer(_BEFORE, claim.text):
        yield _first_clause(claim.text[found.end() :])
    for found in re.finditer(_AFTER, claim.text):
        yield re.split(r"[.;:!]\s", claim.text[: found.start()])[-1]


def _first_clause(text: str) -> str:
    """It ends before a remedy, as in "npm, use pnpm". The marks inside a code span end nothing."""
    masked = re.sub(_CODE_SPAN, lambda span: "x" * len(span[0]), text)
    end = re.search(rf"{_CLAUSE_END}|[,(] ?(?:use|prefer|but|which|we|it)\b", masked)
    return text[: end.start()] if end else text


def _names_in(phrase: str) -> Iterator[str]:
    yield from filter(_is_a_name, (span.removesuffix("()") for span in re.findall(_CODE_SPAN, phrase)))
    for entry in re.split(_LIST_BREAK, re.sub(_CODE_SPAN, "`", phrase)):
        name = re.sub(r"(?i)^(?:the|a|an|any) | (?:package|library|module)$", "", entry.strip(" *\"'"))
        if "`" not in name and len(name.split()) <= _LONGEST_NAME:
            yield from filter(_is_a_name, name.split("/") if re.fullmatch(r"(?:[A-Z]\w+/)+\w+", name) else [name])


def _is_a_name(name: str) -> bool:
    """An everyday word alone, such as "any" or "comments", turns up in prompts that have nothing to do with it."""
    word = name.lower()
    return bool(terms(name)) and not (name.isalpha() and {word, word.removesuffix("s")} & _everyday_words())


def _names(prompt: str, name: str) -> bool:
    return re.search(rf"(?i)(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", prompt) is not None


@cache
def _everyday_words() -> frozenset[str]:
    lines = (*data_lines("ordinary"), *data_lines("thesaurus"))
    return frozenset(word for line in lines for word in line.replace(":", " ").split())
