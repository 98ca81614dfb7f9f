"""A claim as clauses: what each is about, what it says of that, and whether it affirms or denies.

This is a shallow reading by word order and function words, not a parse. Reasons and asides are left out.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from zeref.guards.contradiction import english, quantities
from zeref.guards.contradiction.tokens import Token, tokenize
from zeref.text.lexicon import Lexicon

MOST_CLAUSES = 6
MOST_TOKENS = 40
_FINITE = ("copula", "auxiliary", "must", "may", "past")
_GRAMMAR = (*_FINITE, "article", "filler", "universal", "preposition", "conjunction", "stop", "negation", "about")
_DENYING = ("negation", "ban", "waiver")
_BOUNDS = ("most", "least", "above", "below")
_EDGE = Token("", "", frozenset({"edge"}))
_NOT = Token("not", "not", frozenset({"negation"}))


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
    text: str

    def has(self, *classes: str) -> bool:
        return not self.classes.isdisjoint(classes)


@lru_cache(maxsize=4096)
def parse(text: str, lexicon: Lexicon) -> tuple[Clause, ...]:
    parts = [part for sentence in _sentences(tokenize(text, lexicon)) for part in _parts(sentence)]
    return tuple(_clause(part) for part in parts[:MOST_CLAUSES] if 0 < len(part) <= MOST_TOKENS)


def _sentences(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    """Statements without their reasons. Questions state nothing."""
    sentence: list[Token] = []
    explaining = False
    for token in tokens:
        if token.has("stop") and token.text not in ",:()":
            if sentence and token.text != "?":
                yield sentence
            sentence, explaining = [], False
        elif token.has("reason") and sentence:
            explaining = True
        elif not explaining:
            sentence.append(token)
    if sentence:
        yield sentence


def _parts(sentence: list[Token]) -> Iterator[list[Token]]:
    """Split "A is B and is C" and "A goes to B, never to C" in two, and give the second half its subject."""
    verb = _verb_position(sentence)
    for at, token in enumerate(sentence[:-1]):
        if verb is None or at <= verb + 1 or not (token.text in ",:" or token.has("conjunction", "contrast")):
            continue
        head, rest = sentence[:at], sentence[at + 1 :]
        subject = [t for t in head[:verb] if not t.has("negation")]
        if head[0].has("condition") or rest[0].has("condition"):
            continue
        if token.has("contrast") or (rest[0].has("negation") and not _starts_predicate(rest[1:])):
            yield from (head, _denied(head, verb, rest))
        elif _starts_predicate(rest) or rest[0].has("negation"):
            yield from (head, subject + rest)
        elif (token.text == ":" and _verb_position(rest) is not None) or any(t.has(*_FINITE) for t in rest[1:5]):
            yield from (head, rest)
        elif token.text == "," and _is_aside(rest):
            yield head
        else:
            continue
        return
    yield sentence


def _starts_predicate(tokens: Sequence[Token]) -> bool:
    return len(tokens) > 1 and (tokens[0].has(*_FINITE, "verb") or _is_participle(tokens[0]))


def _denied(head: Sequence[Token], verb: int, rest: Sequence[Token]) -> list[Token]:
    """The clause that ", not C" stands for: the head, with C in place of its last phrase."""
    breaks = [at for at, token in enumerate(head) if at > verb and token.has("preposition", "condition")]
    parallel = [at for at in breaks if any(head[at].text == token.text for token in rest[:2])]
    end = max(parallel or breaks, default=verb + 1)
    return [_NOT, *(token for token in (*head[:end], *rest) if not token.has("negation"))]


def _is_aside(tokens: Sequence[Token]) -> bool:
    """Whether what follows a comma is a remark, rather than more of a list or a limit on what went before."""
    limiting = tokens[0].text in ("for", "in", "on", "at", "during", "then") or tokens[0].has("conjunction")
    return len(tokens) > 1 and not limiting and not any(t.has("conjunction", "addition") for t in tokens[1:4])


def _is_participle(token: Token) -> bool:
    return english.is_participle(token.text)


def _verb_position(tokens: Sequence[Token]) -> int | None:
    """Where the predicate starts: at an auxiliary, or else at the word most likely to be the verb."""
    end = next((n for n, token in enumerate(tokens) if n and token.has("condition") and token.text != "only"), None)
    padded = [_EDGE, *tokens[:end], _EDGE]
    likelihoods = [_verb_likelihood(*three) for three in zip(padded, padded[1:], padded[2:], strict=False)]
    return likelihoods.index(max(likelihoods)) if any(likelihoods) else None


def _verb_likelihood(before: Token, token: Token, after: Token) -> int:
    """From 0 to 6, by the word's class, its agreement with the word before, and what follows it."""
    word = token.text.partition(" ")[0]
    if token.has(*_FINITE) or (word == ":" and after.has("quantity", "name", "code")):
        return 6
    if word == ":":
        return 2
    if not word.islower() or token.has(*_GRAMMAR, "quantity", "code") or word.endswith("ing"):
        return 0
    if before.text in ("we", "never", "always", "no longer") or token.has("change", "removal"):
        return 6
    known = 2 * token.has("verb") + token.has("empty")
    leads = after.has("preposition", "article", "quantity", "universal", "name", "code", "edge", *_BOUNDS)
    if before is _EDGE:  # An order: "Store the key in Vault".
        if after.has("article", "universal"):
            return 5
        return known + 1 + leads if known and word == english.irregular().get(word, word.removesuffix("s")) else 0
    subject_of_next = word.endswith("s") and after.has("verb") and not after.text.endswith(("s", "ed", "ing"))
    if before.has("article", "preposition", "universal") or (
        before.quantity and not (known or after.has("article", "universal"))
    ):
        return 0
    agrees = word.endswith("s") != before.text.endswith("s") or before.has("name", "code")
    if known and agrees:
        return 5 if token.has("empty", "owning") else 4 - subject_of_next
    return known + agrees + leads if known or agrees else 0


def _without_former(tokens: list[Token]) -> tuple[list[Token], tuple[Token, ...]]:
    """Take "from X" out of "moved from X to Y", and X out of "replaced X with Y" and "X was dropped"."""
    at = next((n for n, token in enumerate(tokens) if token.has("change", "removal")), None)
    if at is None or any(token.text in ("is", "are", "be") or token.has("negation", "condition") for token in tokens):
        return tokens, ()
    if tokens[at].has("change"):
        start = next((n for n in range(at, len(tokens)) if tokens[n].text in ("from", "off")), len(tokens))
    else:
        start = 0 if at and tokens[at - 1].has("past", "copula") else at
    end = next((n for n in range(max(start, at), len(tokens)) if tokens[n].has("successor")), len(tokens))
    former = tuple(token for token in tokens[start:end] if not token.has(*_GRAMMAR, "removal"))
    becomes = Token(tokens[at].text, "", frozenset({"copula", "change"}))
    kept = [t for t in tokens[:start] + tokens[end + 1 :] if t is not tokens[at] and not t.has("past")]
    position = len(kept) - len(tokens[end + 1 :])
    return ([*kept[:position], becomes, *kept[position:]], former) if former else (tokens, ())


def _with_rates(tokens: Sequence[Token]) -> list[Token]:
    """Fold "per second" into the number before it."""
    result: list[Token] = []
    for token in tokens:
        span = quantities.unit(token.text) if result and result[-1].text == "per" else None
        at = max((n for n, earlier in enumerate(result) if earlier.quantity), default=None) if span else None
        if span and span.dimension == "time" and at is not None and (amount := result[at].quantity):
            dimension = "rate" if amount.dimension == "count" else f"{amount.dimension} rate"
            rate = quantities.Quantity(dimension, amount.amount / span.amount)
            result[at] = result[at]._replace(text=f"{result[at].text} per {token.text}", key=rate.key, quantity=rate)
            result.pop()
        else:
            result.append(token)
    return result


def _with_durations(tokens: list[Token]) -> list[Token]:
    """Beside a length of time, "kept" and "deleted" mean the same, and "the interval is 5 s" means "every 5 s"."""
    if not any(token.quantity and token.quantity.dimension == "time" for token in tokens):
        return tokens
    periodic = any(token.has("period") for token in tokens)
    result = []
    for token in tokens:
        if meaning := next((name for name in ("retention", "lifetime") if token.has(name)), None):
            token = token._replace(key=meaning, classes=token.classes & {"verb", meaning}, senses=())
        elif periodic and token.quantity and token.quantity.dimension == "time":
            period = token.quantity._replace(dimension="period")
            token = token._replace(key=period.key, quantity=period)
        result.append(token)
    return result


def _clause(original: list[Token]) -> Clause:
    tokens, former = _without_former(_with_durations(_with_rates(original)))
    tokens = [_rooted(token) for token in _with_bound(tokens)]
    start = _verb_position(tokens)
    verb = _main_verb(tokens, start)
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
        text=" ".join(token.text for token in original).replace(" ,", ",").replace(" :", ":"),
    )


def _with_bound(tokens: list[Token]) -> list[Token]:
    """Fold words such as "at most" into the number that they limit. "Must not exceed" is "at most"."""
    result = list(tokens)
    numbers = [at for at, token in enumerate(tokens) if token.quantity]
    for at, token in enumerate(tokens if numbers else ()):
        bound = next((name for name in _BOUNDS if token.has(name)), None)
        if not bound or (token.has("preposition") and at + 1 not in numbers):
            continue
        result[at] = token._replace(classes=frozenset({"filler"}))
        denial = next((n for n in range(max(at - 2, 0), at) if tokens[n].has("negation")), None)
        if denial is not None and bound in ("above", "below"):
            result[denial], bound = result[at], "most" if bound == "above" else "least"
        limited = at - 1 if at - 1 in numbers else next((n for n in numbers if n > at), numbers[-1])
        if quantity := tokens[limited].quantity:
            result[limited] = tokens[limited]._replace(quantity=quantity._replace(bound=bound))
    return result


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
        if switch or local_denial or token.text in ("before", "after") or not token.has(*_GRAMMAR, *_DENYING):
            side = 0 if at == verb else -1 if start is None or at < start else 1
            alone = at == verb or token.has("preposition", "condition")
            joint = tokens[max(at - 2, 0)] if before.has("article") else before
            listed = joint.text in ("and", "or", ",") or after.text in ("and", "or", ",")
            yield Term(token, phrase + alone, side, "" if at == verb else preposition, conditional, listed)
            phrase += 2 * alone
        else:
            phrase += 1
        if token.has("preposition", *_FINITE) or at == verb:
            preposition = token.text if token.has("preposition") else ""


def _main_verb(tokens: Sequence[Token], start: int | None) -> int | None:
    """The verb after any auxiliaries, or None in a clause such as "the limit is 5"."""
    linked = False
    for at in range(len(tokens) if start is None else start, len(tokens)):
        token = tokens[at]
        linked = linked or token.has("copula", "past")
        adverb = token.text.endswith("ly") and not token.has("verb")
        if not (token.has(*_FINITE, "negation", "filler", "universal") or adverb):
            verbal = _is_participle(token) or (token.has("verb") and token.text.endswith("ing"))
            plain = token.text.islower() and not token.has(*_GRAMMAR, "quantity", "code")
            return at if plain and (verbal or not linked) else None
    return None
