"""Rewriting a statement so that different ways of giving a rate, a limit or a change read alike."""

from collections.abc import Sequence

from zeref.guards.contradiction.parse import quantities
from zeref.guards.contradiction.parse.english import BOUNDS, GRAMMAR
from zeref.guards.contradiction.parse.tokens import Token


def with_rates(tokens: Sequence[Token]) -> list[Token]:
    """Fold "per second", and the "a minute" of "5 calls a minute", into the number before it."""
    result: list[Token] = []
    for token in tokens:
        per = bool(result) and result[-1].text == "per"
        each = token.text.startswith(("a ", "an ", "each ")) and result and not result[-1].has(*GRAMMAR)
        span = quantities.unit(token.text) if per else token.quantity if each else None
        at = max((n for n, earlier in enumerate(result) if earlier.quantity), default=None) if span else None
        if span and span.dimension in ("time", "period") and at is not None and (amount := result[at].quantity):
            dimension = "rate" if amount.dimension == "count" else f"{amount.dimension} rate"
            rate = quantities.Quantity(dimension, amount.amount / span.amount)
            text = f"{result[at].text} {'per ' * per}{token.text}"
            result[at] = result[at]._replace(text=text, key=rate.key, quantity=rate)
            del result[len(result) - per :]
        else:
            result.append(token)
    return result


def with_durations(tokens: list[Token]) -> list[Token]:
    """Beside a length of time, "kept" and "deleted" mean the same, and "the interval is 5 s" means "every 5 s"."""
    if not any(token.quantity and token.quantity.dimension == "time" for token in tokens):
        return tokens
    periodic = any(token.has("period") for token in tokens)
    result = []
    for token in tokens:
        if meaning := next((name for name in ("retention", "lifetime", "timeout") if token.has(name)), None):
            token = token._replace(
                key=meaning, classes=token.classes & {"verb", "lasting", "ending", meaning}, senses=()
            )
        elif periodic and token.quantity and token.quantity.dimension == "time":
            period = token.quantity._replace(dimension="period")
            token = token._replace(key=period.key, quantity=period)
        result.append(token)
    return result


def with_bound(tokens: list[Token]) -> list[Token]:
    """Fold words such as "at most" into the number that they limit. "Must not exceed" is "at most"."""
    result = list(tokens)
    numbers = [at for at, token in enumerate(tokens) if token.quantity]
    for at, token in enumerate(tokens if numbers else ()):
        bound = next((name for name in BOUNDS if token.has(name)), None)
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


def without_former(tokens: list[Token]) -> tuple[list[Token], tuple[Token, ...]]:
    """Take "from X" out of "moved from X to Y", and X out of "replaced X with Y" and "X was dropped"."""
    at = next((n for n, token in enumerate(tokens) if token.has("change", "removal")), None)
    named = any(token.has("name", "code", "article") or token.members("alternatives") for token in tokens[1:2])
    if at is None or (at == 0 and tokens[1:] and not named and tokens[0].has("removal")):
        return tokens, ()  # "Dropped frames are counted"
    if any(
        token.text in ("is", "are", "be", "get", "gets") or token.has("negation", "condition") for token in tokens[:at]
    ):
        return tokens, ()
    if tokens[at].has("change"):
        start = next((n for n in range(at, len(tokens)) if tokens[n].text in ("from", "off")), len(tokens))
    else:
        start = 0 if at and tokens[at - 1].has("past", "copula") else at
    end = next((n for n in range(max(start, at), len(tokens)) if tokens[n].has("successor")), len(tokens))
    former = tuple(token for token in tokens[start:end] if not token.has(*GRAMMAR, "removal"))
    becomes = Token(tokens[at].text, "", frozenset({"copula", "change"}))
    kept = [t for t in tokens[:start] + tokens[end + 1 :] if t is not tokens[at] and not t.has("past")]
    position = len(kept) - len(tokens[end + 1 :])
    return ([*kept[:position], becomes, *kept[position:]], former) if former else (tokens, ())
