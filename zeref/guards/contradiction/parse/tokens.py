"""Text as a list of words, phrases, quantities, names and code."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from zeref.guards.contradiction.parse import english, quantities
from zeref.guards.contradiction.parse.quantities import Quantity
from zeref.text.lexicon import Lexicon, Sense

_OPENING, _CLOSING = "([\"'“‘*", ".,;:!?)]\"'”*"
_STOPS = frozenset(".,;:!?()—–")
_SHORT_FORMS = {"can't": "can not", "cannot": "can not", "won't": "will not", "it's": "it is", "that's": "that is"}
_SHORT_ENDINGS = {"n't": " not", "'re": " are", "'ll": " will", "'ve": " have"}
_DETERMINERS = frozenset({"the", "a", "an", "all", "any", "each", "every"})
_COMPARISON = r"\s*(?<![-=<>])(>=|<=|≥|≤|(?<=\s)[<>])\s*(?=v?\d)"
_COMPARISONS = {">=": "at least", "≥": "at least", "<=": "at most", "≤": "at most", ">": "above", "<": "below"}
_OR_LATER = r"(?<![\w.+])(v?\d+(?:\.\d+){0,2})\+(?![\w+])"
_LONGEST = 5


class Token(NamedTuple):
    text: str
    key: str
    """Equal for tokens that mean the same."""
    classes: frozenset[str] = frozenset()
    """Those of the grammar file, and `stop`, `name`, `code`, `path`, `symbol` and `quantity`."""
    senses: tuple[Sense, ...] = ()
    quantity: Quantity | None = None

    def has(self, *classes: str) -> bool:
        return not self.classes.isdisjoint(classes)

    def members(self, kind: str) -> dict[str, str]:
        """What the token is in each lexicon group of one kind."""
        return {sense.group: sense.member for sense in self.senses if sense.kind == kind and sense.member}

    @property
    def jobs(self) -> set[str]:
        """The families of products whose job it names, as "database" does."""
        return {sense.group for sense in self.senses if not sense.member}

    def differs(self, other: "Token", kind: str) -> bool:
        """Whether the two are different members of one lexicon group."""
        return bool(self.senses and other.senses) and any(
            other.members(kind).get(group, member) != member for group, member in self.members(kind).items()
        )


def split(text: str) -> list[str]:
    """Words and punctuation. Paths, flags, addresses and text in backticks stay whole."""
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    words: list[str] = []
    for chunk in re.findall(r"`[^`\n]{1,80}`|\S+", text) if "`" in text else text.split():
        opened = chunk.lstrip(_OPENING)
        core = opened.rstrip(_CLOSING)
        if not core and not _STOPS.intersection(chunk):
            core = opened = chunk
        lower = core.lower()
        words += ["("] if "(" in chunk[: len(chunk) - len(opened)] else []
        name, _, value = core.partition("=")
        if lower in ("->", "→") and words:
            words[-1:] = ["from", words[-1], "to"]
        elif name.isidentifier() and value.replace(".", "").isalnum():
            words += [name, "=", value]
        elif lower in _SHORT_FORMS:
            words += _SHORT_FORMS[lower].split()
        elif lower[-3:] in _SHORT_ENDINGS:
            words += (core[:-3] + _SHORT_ENDINGS[lower[-3:]]).split()
        elif core:
            words.append(core)
        if lower not in ("e.g", "i.e", "vs"):
            words += [mark for mark in opened[len(core) :] if mark in _STOPS and (mark != ")" or "(" not in core)]
    return words


@lru_cache(maxsize=4096)
def tokenize(text: str, lexicon: Lexicon) -> tuple[Token, ...]:
    words, position = list(_unhyphenated(split(english.respelled(_with_worded_bounds(text), "plainly")), lexicon)), 0
    shouting = text.isupper() or (len(words) > 4 and not any(word[0].islower() for word in words))
    tokens: list[Token] = []
    while position < len(words):
        opens = not tokens or tokens[-1].text in ".!?" or words[position] in ("If", "When", "Unless")
        length, token = _next(words[position : position + _LONGEST], opens or shouting, lexicon)
        tokens.append(token)
        position += length
    return tuple(tokens)


def _with_worded_bounds(text: str) -> str:
    """`>= 3.9` and `3.9+` are "at least 3.9"."""
    worded = re.sub(_COMPARISON, lambda sign: f" {_COMPARISONS[sign[1]]} ", text)
    return re.sub(_OR_LATER, r"at least \1", worded)


def _unhyphenated(words: list[str], lexicon: Lexicon) -> Iterator[str]:
    """Read "low-battery threshold" and "GPL-licensed" as separate words, but leave a name such as "app-prod" whole."""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        parts = word.split("-")
        if len(parts) != 2 or parts[0] == "non" or not all(len(part) > 2 and part.isalpha() for part in parts):
            yield word
            continue
        goes_on = following.isalpha() and english.classes(following).isdisjoint(("preposition", "copula"))
        known = lexicon.senses(word) or quantities.read([word])
        yield from parts if (goes_on or word.endswith("ed")) and not known else [word]


def _next(words: list[str], any_case: bool, lexicon: Lexicon) -> tuple[int, Token]:
    """The token that these words begin with. With `any_case`, a capital letter is no sign of a name."""
    if words[0] in _STOPS or words[0] in ("-", "--"):
        return 1, Token(words[0], words[0], frozenset({"stop"}))
    if words[0] == "=":
        return 1, Token("=", "=", frozenset({"copula"}))
    for length in (3, 2):
        phrase = "-".join(words[:length]).lower()
        if len(words) >= length and phrase in english.known():
            return length, Token(" ".join(words[:length]), phrase, english.classes(phrase))
    if words[0].lower() == "stopped" and "".join(words[1:2]).endswith("ing"):
        return 1, Token("no longer", "no-longer", english.classes("no-longer"))
    word = words[0].strip("`").removesuffix("'s") or words[0]
    if any_case and (english.classes(word.lower()) or _DETERMINERS.intersection(words[1:2])):
        word = word.lower()
    length, senses = lexicon.match([word, *words[1:]], 0)
    if not any(sense.member and sense.kind != "related" for sense in senses):
        length, senses = 1, lexicon.senses(word)
    if length == 1 and (found := quantities.read(words)):
        length, quantity = found
        return length, Token(" ".join(words[:length]), quantity.key, frozenset({"quantity"}), (), quantity)
    if not senses and not word.isalpha():
        senses = lexicon.senses(re.sub(r"(?<=\w)[./_ ](?=\w)", "-", word))
    text = " ".join([word, *words[1:length]])
    return length, _word(text, senses, any_case, quoted=words[0].startswith("`"))


@lru_cache(maxsize=50_000)
def _word(text: str, senses: tuple[Sense, ...], any_case: bool, quoted: bool) -> Token:
    lower = text.lower().replace(" ", "-")
    plain = lower.replace("-", "").isalpha() and lower[0] != "-" and not quoted
    if not any(map(str.isalnum, text)):
        return Token(text, text, frozenset({"symbol"}))
    if not plain and not senses:
        _, dot, ending = text.rpartition(".")
        is_path = "/" in text or (dot and ending == ending.lower())  # `util.PatchStatus` is a symbol.
        return Token(text, text, frozenset({"code", "path"} if is_path else {"code"}))
    named = not text.islower() and not (any_case and (text.isupper() or text.istitle() or text[1:].islower()))
    classes = english.classes(lower)
    if named and not (text.isupper() and classes & {"negation", "must", "universal", "may"}) and text != "I":
        classes = frozenset({"name"}) | (classes & {"team", "lifetime"})
    lower = english.irregular().get(lower, lower)
    same = next((s.member for s in senses if s.member and s.kind in ("synonyms", "alternatives", "scopes")), None)
    key = (same or lower).replace("-", "")
    product = any(sense.member == same for sense in senses if sense.kind == "alternatives" and same)
    return Token(text, key if product else english.stem(key), classes, senses)
