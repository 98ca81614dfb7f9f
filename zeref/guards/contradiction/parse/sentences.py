"""Cutting a claim into statements, and finding their verbs by auxiliaries, a list of common verbs, and agreement."""

from collections.abc import Iterator, Sequence

from zeref.guards.contradiction.parse import english
from zeref.guards.contradiction.parse.english import BOUNDS, FINITE, GRAMMAR
from zeref.guards.contradiction.parse.tokens import Token

MOST_TOKENS = 40
_VERB_ENDINGS = ("izes", "ises", "ifies", "putes", "erates", "ulates")
_EDGE = Token("", "", frozenset({"edge"}))
_NOT = Token("not", "not", frozenset({"negation"}))


def statements(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    """A sentence of more than MOST_TOKENS is passed over: it is too involved to read by rule."""
    for sentence in _sentences(tokens):
        if len(sentence) <= MOST_TOKENS:
            yield from _parts(_condition_last(sentence))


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
        elif not explaining and (sentence or not token.has("filler", "stop") or token.text == "we"):
            sentence.append(token)
    if sentence:
        yield sentence


def _condition_last(sentence: list[Token]) -> list[Token]:
    """Turn "When offline, A is B" into "A is B when offline"."""
    if not sentence[0].has("condition") or sentence[0].text == "only":
        return sentence
    end = next((at for at, token in enumerate(sentence) if token.text in (",", "we") and at > 1), None)
    return sentence if end is None else [*sentence[end + 1 :], *sentence[:end]]


def _parts(sentence: list[Token]) -> Iterator[list[Token]]:
    """Split "A is B and is C" and "A goes to B, never to C" in two, and give the second half its subject."""
    verb = verb_position(sentence)
    for at, token in enumerate(sentence[:-1]):
        if verb is None or at <= verb + 1 or not (token.text in ",:" or token.has("conjunction", "contrast")):
            continue
        head, rest = sentence[:at], [t for t in sentence[at + 1 :] if t.text != "now"] or sentence[at + 1 :]
        subject = [t for t in head[:verb] if not t.has("negation")]
        if head[0].has("condition") or rest[0].has("condition") or (token.text == "and" and condition_position(head)):
            continue
        if english.is_participle(head[-1].text) and english.is_participle(rest[0].text):
            continue  # "Built and shipped by CI"
        if token.has("contrast") or (rest[0].has("negation") and not _starts_predicate(rest[1:])):
            yield from (head, _denied(head, verb, rest))
        elif _starts_predicate(rest) or rest[0].has("negation"):
            yield from (head, subject + rest)
        elif (token.text == ":" and verb_position(rest) is not None) or any(t.has(*FINITE) for t in rest[1:5]):
            yield from (head, rest)
        elif token.text == "," and _is_aside(rest):
            yield head
        else:
            continue
        return
    yield sentence


def _starts_predicate(tokens: Sequence[Token]) -> bool:
    return len(tokens) > 1 and (tokens[0].has(*FINITE, "verb") or english.is_participle(tokens[0].text))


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
        return 6 * (before.text == "no longer" and word.endswith("ing"))
    if before.text in ("we", "never", "always", "no longer") or token.has("change", "removal"):
        return 6
    if token.has("owning") and word in ("took", "takes", "looks"):
        return 6
    known = 2 * (token.has("verb") or word.endswith(_VERB_ENDINGS)) + token.has("empty")
    leads = after.has("preposition", "article", "quantity", "universal", "name", "code", "edge", *BOUNDS)
    if before is _EDGE:  # An order: "Store the key in Vault".
        if after.has("article", "universal") or token.has("imperative"):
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
