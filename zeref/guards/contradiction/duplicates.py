"""Whether two texts say the same. A wrong yes loses a claim, so every word that could matter must have its match."""

from collections.abc import Sequence
from functools import lru_cache

from zeref.guards.contradiction.parse import english, quantities
from zeref.guards.contradiction.parse.english import GRAMMAR
from zeref.guards.contradiction.parse.rewriting import with_durations
from zeref.guards.contradiction.parse.tokens import Token, split, tokenize
from zeref.text.lexicon import Lexicon

_SILENT = frozenset({"the", "a", "an", "our", "we", "please", "do", "does", "currently"})
_EMPHASIS = frozenset({"all", "each", "every", "always"})
_SAME = {"never": "not", "have": "has", "each": "every", "keep": "stor"}
_BE = " be "

Wording = tuple[str, ...]


def say_the_same(first: str, second: str, lexicon: Lexicon) -> bool:
    if _spelling(first) == _spelling(second):
        return True
    english_text = not english.listed()["english"].keys().isdisjoint(_spelling(first) + _spelling(second))
    if not english_text or _wordings(first, lexicon).isdisjoint(_wordings(second, lexicon)):
        return False
    # Dropping endings must not make one word of two: Jan and Jane, plans and planes.
    mine, theirs = ({word.removesuffix("s") for word in _spelling(text)} for text in (first, second))
    return _bare_stems(mine - theirs).isdisjoint(_bare_stems(theirs - mine))


def _bare_stems(words: set[str]) -> set[str]:
    return {english.stem(word) for word in words if not english.is_participle(word)}


@lru_cache(maxsize=4096)
def _spelling(text: str) -> Wording:
    """The text without its spacing, final stop and capitals. Case counts in code, and in Mb against MB."""
    words = split(text)
    while words and words[-1] in ".!":
        words.pop()
    return tuple(word if word.islower() or _case_counts(word) else word.lower() for word in words) or (text.strip(),)


def _case_counts(word: str) -> bool:
    unit = word.lstrip("0123456789")
    code = word[0] == "-" or not set(word).isdisjoint("/_.`=%")
    return code or quantities.unit(unit) != quantities.unit(unit.lower())


@lru_cache(maxsize=4096)
def _wordings(text: str, lexicon: Lexicon) -> frozenset[Wording]:
    """The text's words in order, and in each other order that English allows for the same meaning."""
    tokens = [token for token in tokenize(english.respelled(text, "alike"), lexicon) if token.text not in _SILENT]
    if tokens and tokens[-1].text in ".!":
        del tokens[-1]
    at = next((at for at, token in enumerate(tokens) if token.text == ","), 0)
    fronted = at and (tokens[0].has("preposition") or tokens[0].key.startswith(("period:", "by-default")))
    if fronted and sum(token.has("stop", "negation", "conjunction", "condition") for token in tokens) == 1:
        tokens = tokens[at + 1 :] + tokens[:at]  # In CI, warnings are errors
    if tokens and tokens[0].text in _EMPHASIS and not any(token.has("negation", "ban") for token in tokens):
        del tokens[0]
    keys = tuple(map(_key, tokens))
    if len(keys) < 2:
        return frozenset()
    plain = not any(token.has("stop", "may", "condition", "conjunction") for token in tokens)
    return frozenset({keys, *(_reordered(tokens, keys) if plain else ()), *_timed(tokens)})


def _timed(tokens: list[Token]) -> list[Wording]:
    """One wording for "tokens expire after 1 h" and "the token lifetime is 1 h", and likewise for an interval."""
    *words, last = with_durations(tokens)
    words = [token for token in words if not token.has("copula")]
    link = words.pop().text if words and words[-1].text in ("for", "after") else ""
    if not (last.quantity and words) or any(token.has(*GRAMMAR, "stop") for token in words):
        return []
    if last.quantity.dimension == "period":
        return [(*map(_key, words[:-1]), last.key)] if words[-1].has("recurring") and not link else []
    spans = last.quantity.dimension == "time" and words[-1].has("ending" if link == "after" else "lasting")
    return [(*map(_key, words[:-1]), words[-1].key, last.key)] if spans else []


def _key(token: Token) -> str:
    word = token.text.lower().replace(" ", "-")
    if token.has("copula"):
        return _BE
    if token.has("negation", "must", "auxiliary", "preposition", "past", "change", "removal") or word.endswith("ing"):
        return _SAME.get(word, word)
    # The lexicon files int32 with int64. Only a shortened name, such as Postgres, is surely the same thing.
    if names := [*token.members("alternatives").values(), *token.members("scopes").values()]:
        return token.key if names[0].isalpha() and names[0].startswith(word) else word
    named = token.has("name") and not (token.text.isupper() and token.members("synonyms"))
    return word if named else _SAME.get(token.key, token.key)


def _reordered(tokens: Sequence[Token], keys: Wording) -> list[Wording]:
    if keys.count(_BE) != 1:
        tool = len(keys) > 3 and keys[0] == "us" and tokens[1].has("name", "code") and keys[2] in ("to", "for")
        return [(keys[1], *keys[3:]) if keys[2] == "to" else (*keys[3:], *keys[:2])] if tool else []  # Use ruff to lint
    at = keys.index(_BE)
    denied = keys[max(at - 2, 0) : at] == ("must", "not")
    subject, rest = keys[: at - 2 * denied - (keys[at - 1] == "must")], keys[at + 1 :]
    if not subject or not rest or sum(token.has("negation") for token in tokens) > denied:
        return []
    if not english.is_participle(tokens[at + 1].text):
        named = any(side[0].has("name", "code") and len(side) == 1 for side in (tokens[:at], tokens[at + 1 :]))
        equal = named or tokens[0].key == "default" or tokens[at + 1].key == "default"
        return [(*rest, _BE, *subject)] if equal and len(subject) == at else []  # gp3 is the default
    order = ("not",) * denied + (rest[0], *subject, *rest[1:])  # Store times in UTC
    means = (
        rest[1:2] == ("with",) and len(rest) == 3 and tokens[at + 1].has("sole") and tokens[-1].members("alternatives")
    )
    doer = rest[1:2] == ("by",) or means or rest[:2] == ("need", "for")
    return [order, (*rest[2:], rest[0], *subject)] if doer and len(subject) == at else [order]  # Finance owns billing
