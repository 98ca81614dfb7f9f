"""Finding a clause's verb without a tagger: by auxiliaries, a list of common verbs, and agreement."""

from collections.abc import Sequence

from zeref.guards.contradiction import english
from zeref.guards.contradiction.english import BOUNDS, FINITE, GRAMMAR
from zeref.guards.contradiction.tokens import Token

_VERB_ENDINGS = ("izes", "ises", "ifies", "putes", "erates", "ulates")
_EDGE = Token("", "", frozenset({"edge"}))


def verb_position(tokens: Sequence[Token]) -> int | None:
    """Where the predicate starts: at an auxiliary, or else at the word most likely to be the verb."""
    tokens = tokens[: condition_position(tokens)]
    padded = [_EDGE, *tokens, _EDGE]
    likelihoods = [_verb_likelihood(*three) for three in zip(padded, padded[1:], padded[2:], strict=False)]
    # A verb after "and" or "before" belongs to a later clause, if there is a likely one earlier.
    for at, token in enumerate(tokens):
        likely = max(likelihoods[:at], default=0) >= (4 if at < 4 else 2)
        if likely and token.text in ("and", "but", "before", "after", "that"):
            likelihoods = likelihoods[:at]
            break
    return likelihoods.index(max(likelihoods)) if any(likelihoods) else None


def main_verb(tokens: Sequence[Token], start: int | None) -> int | None:
    """The verb after any auxiliaries, or None in a clause such as "the limit is 5"."""
    linked = False
    for at in range(len(tokens) if start is None else start, len(tokens)):
        token = tokens[at]
        if token.text in ("get", "gets") and any(english.is_participle(t.text) for t in tokens[at + 1 : at + 2]):
            continue
        linked = linked or token.has("copula", "past")
        adverb = token.text.endswith("ly") and not token.has("verb")
        if not (token.has(*FINITE, "negation", "filler", "universal") or adverb):
            verbal = english.is_participle(token.text) or (token.has("verb") and token.text.endswith("ing"))
            plain = token.text.islower() and not token.has(*GRAMMAR, "quantity", "code")
            return at if plain and (verbal or not linked) else None
    return None


def condition_position(tokens: Sequence[Token]) -> int | None:
    return next((at for at, token in enumerate(tokens) if at and token.has("condition") and token.text != "only"), None)


def _verb_likelihood(before: Token, token: Token, after: Token) -> int:
    """From 0 to 6, by the word's class, its agreement with the word before, and what follows it."""
    word = token.text.partition(" ")[0]
    if token.has(*FINITE) or (word == ":" and after.has("quantity", "name", "code")):
        return 6
    if word == ":":
        return 2
    if not word.islower() or token.has(*GRAMMAR, "quantity", "code") or word.endswith("ing"):
        return 0
    if before.text in ("we", "never", "always", "no longer") or token.has("change", "removal"):
        return 6
    if token.has("owning") and word in ("took", "takes", "looks"):
        return 6
    known = 2 * (token.has("verb") or word.endswith(_VERB_ENDINGS)) + token.has("empty")
    leads = after.has("preposition", "article", "quantity", "universal", "name", "code", "edge", *BOUNDS)
    if before is _EDGE:  # An order: "Store the key in Vault".
        if after.has("article", "universal"):
            return 5
        return known + 1 + leads if known and word == english.irregular().get(word, word.removesuffix("s")) else 0
    subject_of_next = word.endswith("s") and after.has("verb") and not after.text.endswith(("s", "ed", "ing"))
    counted = before.quantity and not (known or after.has("article", "universal"))
    if counted or before.has("article", "preposition", "universal"):
        return 0
    agrees = word.endswith("s") != before.text.endswith("s") or before.has("name", "code")
    if known and agrees:
        return 5 if token.has("empty", "owning") else 4 - subject_of_next
    return known + agrees + leads if known or agrees else 0
