"""A claim as clauses: what each is about, what it says of that, and whether it affirms or denies.

This is a shallow reading by word order and function words, not a parse. Reasons and asides are left out.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from zeref.guards.contradiction import english
from zeref.guards.contradiction.english import FINITE, GRAMMAR
from zeref.guards.contradiction.rewriting import with_bound, with_durations, with_rates, without_former
from zeref.guards.contradiction.sentences import statements
from zeref.guards.contradiction.tokens import Token, tokenize
from zeref.guards.contradiction.verbs import main_verb, verb_position
from zeref.text.lexicon import Lexicon

MOST_CLAUSES = 6
_DENYING = ("negation", "ban", "waiver")


class Term(NamedTuple):
    """A word that carries meaning, and where it stands."""

    token: Token
    phrase: int
    """Terms with no function word or verb between them share a phrase."""
    side: int
    """-1 before the clause's verb, 0 for the verb, 1 after it."""
    preposition: str
    conditional: bool
    listed: bool
    """It stands next to an "and", an "or" or a comma."""

    @property
    def key(self) -> str:
        return self.token.key

    @property
    def bound(self) -> str:
        return self.token.quantity.bound if self.token.quantity else ""


class Clause(NamedTuple):
    terms: tuple[Term, ...]
    keys: frozenset[str]
    classes: frozenset[str]
    """Every class that one of its words has."""
    verb: Token | None
    negated: bool
    passive: bool
    equation: bool
    """It reads "X is the Y", so X may be the answer and Y the subject."""
    predicated: bool
    """False for a heading or a bare name, which states nothing."""
    former: tuple[Token, ...]
    """What it says was given up: the X of "moved from X to Y"."""
    opening: str

    def has(self, *classes: str) -> bool:
        return not self.classes.isdisjoint(classes)

    def verb_has(self, *classes: str) -> bool:
        return self.verb is not None and self.verb.has(*classes)

    def beside(self, term: Term, step: int) -> Term | None:
        """The next or previous term, if it is in the same phrase."""
        at = self.terms.index(term) + step
        return self.terms[at] if 0 <= at < len(self.terms) and self.terms[at].phrase == term.phrase else None


@lru_cache(maxsize=4096)
def parse(text: str, lexicon: Lexicon) -> tuple[Clause, ...]:
    clauses = map(_clause, islice(statements(tokenize(text, lexicon)), MOST_CLAUSES))
    return tuple(clause for clause in clauses if clause.terms or clause.former)


def _clause(original: list[Token]) -> Clause:
    tokens, former = without_former(with_durations(with_rates(original)))
    tokens = [_rooted(token) for token in with_bound(tokens)]
    start = verb_position(tokens)
    verb = main_verb(tokens, start)
    terms = tuple(_terms(tokens, start, verb))
    denials = [t for t in tokens if t.has(*_DENYING) and t.text != "nor" and all(t is not term.token for term in terms)]
    link = next((at for at in range(start or 0, len(tokens))[:3] if tokens[at].has("copula")), None)
    return Clause(
        terms=terms,
        keys=frozenset(term.key for term in terms),
        classes=frozenset().union(*(token.classes for token in tokens)),
        verb=None if verb is None else tokens[verb],
        negated=len(denials) % 2 == 1,
        passive=link is not None and verb is not None,
        equation=link is not None and any(token.text in ("the", "our") for token in tokens[link + 1 : link + 2]),
        predicated=start is not None,
        former=tuple(map(_rooted, former)),
        opening=original[0].text,
    )


def _rooted(token: Token) -> Token:
    exact = token.has("code", "quantity") or token.key in ("retention", "lifetime") or token.members("scopes")
    return token if exact else token._replace(key=english.root(token.key))


def _terms(tokens: Sequence[Token], start: int | None, verb: int | None) -> Iterator[Term]:
    phrase, preposition, conditional = 0, "", False
    for at, token in enumerate(tokens):
        before, after = tokens[max(at - 1, 0)], tokens[min(at + 1, len(tokens) - 1)]
        conditional = (conditional or (token.has("condition") and token.text != "only")) and token.text != ","
        switch = token.text in ("on", "off") and (
            before.text in ("turned", "switched") or (before.has("copula") and after.has("preposition"))
        )
        local_denial = token.has(*_DENYING) and (conditional or before.text in ("with", "that"))
        if switch or local_denial or token.text in ("before", "after") or not token.has(*GRAMMAR, *_DENYING):
            side = 0 if at == verb else -1 if start is None or at < start else 1
            alone = at == verb or token.has("preposition", "condition")
            joint = tokens[max(at - 2, 0)] if before.has("article") else before
            listed = joint.text in ("and", "or", ",") or after.text in ("and", "or", ",")
            yield Term(token, phrase + alone, side, "" if at == verb else preposition, conditional, listed)
            phrase += 2 * alone
        else:
            phrase += 1
        if token.has("preposition", *FINITE) or at == verb:
            preposition = token.text if token.has("preposition") else ""
