"""`why`: the claims about a file or a question, then the passages that explain it, within a budget."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from zeref.model.budgets import tokens
from zeref.model.claims import Claim, Json
from zeref.model.errors import InputError
from zeref.model.requests import Query
from zeref.past import search, symbols
from zeref.past.passages import SYMBOL, Found, Passage
from zeref.recall.applying import CITED, Around, applying_to
from zeref.sync.past import Past
from zeref.sync.session import Session
from zeref.views.render.lines import escape
from zeref.views.render.passages import HISTORY_NOT_RULE, item

_PLACE = re.compile(
    r"(?i)(?P<path>.+?)(?:(?::L?|#L)(?P<first>\d{1,9})(?:-L?(?P<last>\d{1,9}))?|(?:#|::)(?P<symbol>[\w.]+))?"
)
_LOOKED_AT = 200
_TOKENS_A_PASSAGE, _LEAST_TRIED = 160, 12
"""Finding what followed a passage takes a search, so only about as many are tried as the budget has room for."""
_LEAST_SHARE = 0.4
_QUESTION_CHARACTERS = 2000
_FILE_CLAIMS, _SCOPED_CLAIMS = 10, 5
_NOT_LEARNT = "Commits and conversations were not searched: run `zeref learn` first."


class Subject(NamedTuple):
    """A question, or else a file with perhaps some of its lines or a symbol."""

    typed: str
    file: str = ""
    lines: tuple[int, int] | None = None
    symbol: str = ""


class Explanation(NamedTuple):
    claims: list[Claim]
    passages: list[Found]
    omitted: int
    markdown: str

    def as_json(self) -> Json:
        counts = {"omitted": self.omitted, "tokens": tokens(self.markdown)}
        return {"claims": self.claims, "passages": [found.to_json() for found in self.passages], **counts}


def explain(session: Session, past: Past | None, typed: str, budget: int) -> Explanation:
    subject = _subject(session, typed.strip())
    claims = _claims(session, subject)
    passages = [] if not past else _about_file(session, past, subject) if subject.file else _about_words(past, typed)
    tried = max(_LEAST_TRIED, budget // _TOKENS_A_PASSAGE)
    given = [*claims, *(one for group in past.as_given(passages[:tried]) for one in group)] if past else claims
    unique = {one.id if isinstance(one, Claim) else one.passage.ref: one for one in given}
    ordered = sorted(unique.values(), key=lambda one: isinstance(one, Found))
    return _within(budget, subject, ordered, len(passages[tried:]), "" if past else _NOT_LEARNT)


def _subject(session: Session, typed: str) -> Subject:
    from zeref.project.tree import Tree

    if not typed:
        raise InputError("There is nothing to explain.", "Give a file, FILE:LINES, FILE#Symbol or a question.")
    place, root = _PLACE.fullmatch(typed), session.place.root
    if not place or "\0" in typed or len(typed.encode(errors="replace")) > 250:
        return Subject(typed)
    is_there = (root / place["path"]).exists()
    if not is_there and not re.fullmatch(r"[^\s?]*(?:[/\\][^\s?]+|\w\.[a-z]{1,5})", place["path"]):
        return Subject(typed)
    try:
        name = Tree(root).name(place["path"])
    except InputError as error:
        raise InputError(
            error.message.replace("Evidence", "The file").replace("evidence", "file"), error.hint
        ) from None
    if not is_there:
        session.options.notify("That file is not in the project now. Give a path from its root.")
    first, last = sorted(max(1, int(number or 1)) for number in (place["first"], place["last"] or place["first"]))
    if place["first"] and (root / name).is_file() and first > (count := _count_lines(root / name)):
        raise InputError(f"{name} ends at line {count}.", "Give lines that it has, or the file alone.")
    return Subject(typed, name, (first, last) if place["first"] else None, (place["symbol"] or "").rpartition(".")[2])


def _count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file)


def _claims(session: Session, subject: Subject) -> list[Claim]:
    claims = _claims_on_file(session, subject.file) if subject.file else _claims_on_words(session, subject.typed)
    return list(map(session.staleness.check, claims))


def _claims_on_file(session: Session, name: str) -> list[Claim]:
    """A rule for a whole folder explains a file only if it gives a reason, and progress explains none."""
    applying = [one for one in applying_to(session.state, session.place, name) if one.claim.kind != "progress"]
    citing = [one for one in applying if one.narrowness == CITED]
    scoped = [one for one in applying if one.narrowness != CITED and one.claim.why][:_SCOPED_CLAIMS]
    query = Query("", limit=_FILE_CLAIMS + len(scoped), file=name)
    ranking = session.searcher.rank(session.state, query, Around([*citing, *scoped]))
    return [claim for group in ranking.groups for claim in group if claim.kind != "progress"]


def _claims_on_words(session: Session, question: str) -> list[Claim]:
    ranking = session.searcher.rank(session.state, Query(question[:_QUESTION_CHARACTERS]))
    return [claim for group in ranking.groups for claim in group] if ranking.coverage != "none" else []


def _about_words(past: Past, question: str) -> list[Passage]:
    matches = search.by_words(past.index, question[:_QUESTION_CHARACTERS])
    return [match.passage for match in matches if match.share >= _LEAST_SHARE and match.score >= matches[0].score / 2]


def _about_file(session: Session, past: Past, subject: Subject) -> list[Passage]:
    """Those that say most come first, so that a later commit which says little hides none of them."""
    from zeref.past import commits

    root, index = session.place.root, past.index
    if (root / subject.file).is_dir():
        return _by_weight(index.naming_under(subject.file, _LOOKED_AT))
    if not (subject.lines or subject.symbol):
        return _by_weight(search.by_file(index, subject.file, symbols.defined_in_file(root / subject.file), _LOOKED_AT))
    source = symbols.source_of(root / subject.file)
    lines = subject.lines or symbols.lines_of(source, subject.symbol)
    names = {subject.symbol} if subject.symbol or not lines else symbols.around(source, *lines)
    found = index.with_refs(commits.changing_lines(root, subject.file, *lines)) if lines else []
    of_file = search.by_file(index, subject.file, names, _LOOKED_AT)
    return _by_weight([*found, *_naming(past, of_file, names)])


def _naming(past: Past, passages: Iterable[Passage], names: set[str]) -> Iterator[Passage]:
    """The passages that touched or mention one of some symbols."""
    marked = {SYMBOL + name for name in names}
    for passage in passages:
        if names.intersection(re.findall(r"\w+", passage.quote)) or marked.intersection(
            past.index.names_of(passage.ref)
        ):
            yield passage


def _by_weight(passages: Iterable[Passage]) -> list[Passage]:
    return sorted(set(passages), key=lambda passage: (passage.rank, passage.at, passage.ref), reverse=True)


def _within(budget: int, subject: Subject, given: list[Claim | Found], omitted: int, remark: str) -> Explanation:
    """Whole items in their order, up to the first that does not fit."""
    for count in range(len(given), -1, -1):
        claims = [one for one in given[:count] if isinstance(one, Claim)]
        passages = [one for one in given[:count] if isinstance(one, Found)]
        left_out = omitted + len(given) - count
        parts = [
            claims and "\n".join(["Claims:", *map(item, claims)]),
            passages and "\n".join([f"From the past. {HISTORY_NOT_RULE}", *map(item, passages)]),
            left_out and f"{left_out} more left out. Raise --max-tokens, or ask about lines or a symbol.",
            not given and f"Nothing explains {escape(subject.typed) if subject.file else 'that'}.",
            remark,
        ]
        markdown = "\n\n".join(part for part in parts if isinstance(part, str) and part) + "\n"
        if tokens(markdown) <= budget:
            return Explanation(claims, passages, left_out, markdown)
    raise InputError("The budget has no room for a reply.", "Raise --max-tokens.")
