"""Cutting a claim into single statements."""

from collections.abc import Iterator, Sequence

from zeref.guards.contradiction import english
from zeref.guards.contradiction.english import FINITE
from zeref.guards.contradiction.tokens import Token
from zeref.guards.contradiction.verbs import condition_position, verb_position

MOST_TOKENS = 40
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
        elif not explaining:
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
