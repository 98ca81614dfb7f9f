"""A claim as clauses: what each is about, what it says of that, and whether it affirms or denies.

This is a shallow reading by word order and function words, not a parse. Reasons and asides are left out.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from zeref.guards.contradiction import quantities
from zeref.guards.contradiction.tokens import Token, tokenize
from zeref.text.lexicon import Lexicon

MOST_CLAUSES = 6
MOST_TOKENS = 40
_FINITE = ("copula", "auxiliary", "must", "may", "past")
_GRAMMAR = (*_FINITE, "article", "filler", "universal", "preposition", "conjunction", "stop", "negation", "about")
_BOUNDS = ("most", "least", "above", "below")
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

    @property
    def key(self) -> str:
        return self.token.key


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
    bound: str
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
        if verb is None or at <= verb or not (token.text == "," or token.has("conjunction", "contrast")):
            continue
        head, rest = sentence[:at], sentence[at + 1 :]
        if token.has("contrast") or (rest[0].has("negation") and _verb_position(rest[1:]) is None):
            last = max(
                (n for n, t in enumerate(head) if n > verb and t.has("preposition", "condition")), default=verb + 1
            )
            denied = [t for t in head[:last] if not t.has("negation")] + [t for t in rest if not t.has("negation")]
            yield from (head, [_NOT, *denied])
        elif rest[0].has(*_FINITE, "negation") or _is_participle(rest[0]) or (rest[0].has("verb") and len(rest) > 1):
            yield from (head, [t for t in head[:verb] if not t.has("negation")] + rest)
        elif any(t.has(*_FINITE) for t in rest[1:5]) and not any(t.has("condition") for t in (head[0], rest[0])):
            yield from (head, rest)
        else:
            continue
        return
    yield sentence


def _is_participle(token: Token) -> bool:
    return token.has("participle") or (token.text.endswith("ed") and token.text.islower())


def _verb_position(tokens: Sequence[Token]) -> int | None:
    """Where the predicate starts: at an auxiliary, or else at the word most likely to be the verb."""
    end = next((n for n, token in enumerate(tokens) if n and token.has("condition") and token.text != "only"), None)
    guesses: list[tuple[int, int]] = []
    for at, token in enumerate(tokens[:end]):
        before, after = tokens[at - 1] if at else None, tokens[at + 1] if at + 1 < len(tokens) else None
        leads = not after or after.has("preposition", "article", "quantity", "universal", "name", "code", *_BOUNDS)
        if token.has(*_FINITE):
            guesses.append((0, at))
        elif token.text == ":":
            guesses.append((4, at))
        elif before and before.has("article", "preposition"):
            continue
        elif before and before.text in ("we", "never", "always") and token.text.isalpha():
            guesses.append((0, at))
        elif token.has("verb", "change", "removal"):
            guesses.append((1 if leads else 2 if before or not token.text.endswith("s") else 5, at))
        elif leads and after and token.text.islower() and not token.has(*_GRAMMAR, "quantity"):
            guesses += [(3, at)] if before and token.text.endswith(("s", "ed")) else []
    return min(guesses)[1] if guesses else None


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
    becomes = Token(tokens[at].text, "", frozenset({"auxiliary", "change"}))
    kept = [t for t in tokens[:start] + tokens[end + 1 :] if t is not tokens[at] and not t.has("past")]
    position = len(kept) - len(tokens[end + 1 :])
    return ([*kept[:position], becomes, *kept[position:]], former) if former else (tokens, ())


def _with_rates(tokens: list[Token]) -> list[Token]:
    """Fold "per second" into the number before it, and read the time in "the interval is 5 s" as a period."""
    result: list[Token] = []
    periodic = any(token.has("period") for token in tokens)
    for token in tokens:
        span = quantities.unit(token.text) if result and result[-1].text == "per" else None
        at = max((n for n, earlier in enumerate(result) if earlier.quantity), default=None) if span else None
        if span and span.dimension == "time" and at is not None and (amount := result[at].quantity):
            dimension = "rate" if amount.dimension == "count" else f"{amount.dimension} rate"
            rate = quantities.Quantity(dimension, amount.amount / span.amount)
            result[at] = result[at]._replace(text=f"{result[at].text} per {token.text}", key=rate.key, quantity=rate)
            result.pop()
        elif periodic and token.quantity and token.quantity.dimension == "time":
            period = token.quantity._replace(dimension="period")
            result.append(token._replace(key=period.key, quantity=period))
        else:
            result.append(token)
    return result


def _clause(original: list[Token]) -> Clause:
    tokens, former = _without_former(_with_rates(original))
    start = _verb_position(tokens)
    verb = _main_verb(tokens, start)
    measured = any(token.quantity for token in tokens)
    terms: list[Term] = []
    phrase, preposition, conditional, denials, bound = 0, "", False, 0, ""
    for at, token in enumerate(tokens):
        previous = tokens[at - 1].text if at else ""
        if token.text in ("on", "off") and (previous in ("is", "are", "turned", "switched") or at == len(tokens) - 1):
            following = tokens[at + 1 : at + 2]
            if not following or following[0].has("preposition"):
                token = token._replace(classes=frozenset())
        conditional = (conditional or (token.has("condition") and token.text != "only")) and token.text != ","
        limit = next((name for name in _BOUNDS if token.has(name)), {"over": "above", "under": "below"}.get(token.text))
        if token.has("negation", "ban", "waiver") and not conditional and previous not in ("with", "that"):
            denials += token.text != "nor"
        elif measured and limit and (not token.has("preposition") or any(t.quantity for t in tokens[at + 1 : at + 2])):
            bound = limit
        elif token.has("negation") or not token.has(*_GRAMMAR):
            side = 0 if at == verb else -1 if start is None or at < start else 1
            phrase += at == verb
            terms.append(Term(token, phrase, side, preposition, conditional))
            phrase += at == verb
            preposition = "" if at == verb else preposition
            continue
        phrase += 1
        preposition = token.text if token.has("preposition") else "" if token.has(*_FINITE) else preposition
    if bound in ("above", "below") and denials == 1 and all(t.side > 0 for t in terms if t.token.quantity):
        if any(token.has(*_FINITE) for token in tokens[1:]) and (verb is None or tokens[verb].has("above")):
            bound, denials = "most" if bound == "above" else "least", 0
    linked = start is not None and any(token.has("copula") for token in tokens[start : start + 3])
    return Clause(
        terms=tuple(terms),
        keys=frozenset(term.key for term in terms),
        classes=frozenset().union(*(token.classes for token in tokens)),
        verb=None if verb is None else tokens[verb],
        negated=denials % 2 == 1,
        passive=linked and verb is not None,
        equation=linked and start is not None and any(t.text in ("the", "our") for t in tokens[start + 1 : start + 2]),
        bound=bound,
        former=former,
        text=" ".join(token.text for token in original),
    )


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
