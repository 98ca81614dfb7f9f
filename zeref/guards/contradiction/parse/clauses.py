"""A claim as clauses: what each is about, what it says of that, and whether it affirms or denies.

This is a shallow reading by word order and function words, not a parse. Reasons and asides are left out.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from zeref.guards.contradiction.parse.english import FINITE, GRAMMAR
from zeref.guards.contradiction.parse.rewriting import with_bound, with_durations, with_rates, without_former
from zeref.guards.contradiction.parse.sentences import main_verb, statements, verb_position
from zeref.guards.contradiction.parse.tokens import Token, tokenize
from zeref.text.lexicon import Lexicon

MOST_CLAUSES = 6
_WEIGHTLESS = ("empty", "light", "need", "permit", "period", "team", "addition", "preposition", "occasion")
_DENYING = ("negation", "ban", "waiver")


class Term:
    """A word that carries meaning, and where it stands."""

    def __init__(self, token: Token, phrase: int, side: int, preposition: str, conditional: bool, listed: bool) -> None:
        self.token, self.key, self.has = token, token.key, token.has
        self.bound = token.quantity.bound if token.quantity else ""
        self.weighty = not token.has(*_WEIGHTLESS) and token.key != "only"
        self.phrase = phrase  # Terms with no function word or verb between them share a phrase.
        self.side = side  # -1 before the clause's verb, 0 for the verb, 1 after it.
        self.preposition, self.conditional = preposition, conditional
        self.listed = listed  # It stands next to an "and", an "or" or a comma.


class Clause:
    def __init__(self, statement: list[Token]) -> None:
        # `former` is what it says was given up: the X of "moved from X to Y".
        tokens, self.former = without_former(with_durations(with_rates(statement)))
        tokens = with_bound(tokens)
        start = verb_position(tokens)
        verb = main_verb(tokens, start)
        self.terms = tuple(_terms(tokens, start, verb))
        self.keys = frozenset(term.key for term in self.terms)
        self.classes: frozenset[str] = frozenset().union(*(token.classes for token in tokens))
        self.verb = None if verb is None else tokens[verb]
        self.predicated = start is not None or statement[0].text == "no"  # A heading or a bare name states nothing.
        self.opening = statement[0].text
        local = [term.token for term in self.terms]
        self.negated = sum(t.has(*_DENYING) and t.text != "nor" and t not in local for t in tokens) % 2 == 1
        self.gist = (tuple(statement) if self.has("outranking", "sequence") else self.keys, self.negated)
        link = next((at for at in range(start or 0, len(tokens))[:3] if tokens[at].has("copula")), None)
        self.passive = link is not None and verb is not None
        several = (self.has("may") and not self.has("must")) or (self.verb_has("many") and "only" not in self.keys)
        self.open_ended = several or self.has("addition")  # It leaves room for a second answer.
        # In "X is the Y", X may be the answer and Y the subject.
        self.equation = link is not None and any(token.text in ("the", "our") for token in tokens[link + 1 : link + 2])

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
    clauses = map(Clause, islice(statements(tokenize(text, lexicon)), MOST_CLAUSES))
    return tuple(clause for clause in clauses if clause.terms or clause.former)


def _terms(tokens: Sequence[Token], start: int | None, verb: int | None) -> Iterator[Term]:
    phrase, preposition, conditional = 0, "", False
    for at, token in enumerate(tokens):
        before, after = tokens[max(at - 1, 0)], tokens[min(at + 1, len(tokens) - 1)]
        conditional = (conditional or (token.has("condition") and token.text != "only")) and token.text != ","
        ends = after is token or (before.has("copula") and after.has("preposition", "filler", "condition"))
        switch = token.text in ("on", "off") and (ends or before.text in ("turned", "switched"))
        local_denial = token.has(*_DENYING) and (conditional or before.text in ("with", "that"))
        if switch or local_denial or token.has("sequence") or not token.has(*GRAMMAR, *_DENYING):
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
