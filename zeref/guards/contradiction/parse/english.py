"""Word classes and word endings. The words themselves are in `zeref/text/data/grammar.txt`."""

import re
from functools import cache, lru_cache

from zeref.text.lexicon import base_forms, data_lines

FINITE = ("copula", "auxiliary", "must", "may", "past")
GRAMMAR = (*FINITE, "article", "filler", "universal", "preposition", "conjunction", "stop", "negation", "about")
BOUNDS = ("most", "least", "above", "below", "about")
_INFLECTED = frozenset(
    {"need", "permit", "ban", "most", "above", "period", "retention", "lifetime", "timeout", "setting"}
    | {"lasting", "ending", "recurring"}
    | {
        "verb",
        "use",
        "empty",
        "light",
        "sole",
        "storing",
        "presenting",
        "many",
        "owning",
        "team",
        "outranking",
        "bland",
        "skipping",
    }
)


@cache
def listed() -> dict[str, dict[str, None]]:
    """The words of each class, in the file's order."""
    members: dict[str, dict[str, None]] = {}
    for line in data_lines("grammar"):
        name, _, words = line.partition(":")
        members.setdefault(name, {}).update(dict.fromkeys(words.split()))
    return members


@cache
def known() -> set[str]:
    return set().union(*listed().values())


@cache
def irregular() -> dict[str, str]:
    """Participles and the like that no ending explains, with their verbs."""
    return dict(pair.split("/") for pair in listed()["irregular"])


def respelled(text: str, table: str) -> str:
    """The text with each phrase that a table of the grammar file lists put in its plainer words."""
    lower = text.lower()
    for phrase, plain in _phrases(table):
        if phrase in lower:  # A capital inside a sentence marks a name.
            text = re.sub(rf"(?:(?:^|(?<=[.!?] ))(?i:{phrase})|(?<= ){phrase})(?=[.,;:]?(?: |$))", plain, text)
    return text


@cache
def _phrases(table: str) -> list[tuple[str, str]]:
    entries = (entry.replace("_", " ").split("/") for entry in listed()[table])
    return [(phrase, plain) for phrases, plain in entries for phrase in phrases.split("|")]


@lru_cache(maxsize=50_000)
def kin(key: str) -> frozenset[str]:
    """The groups of near synonyms that a stem is in."""
    return frozenset(group for group in listed()["akin"] if key[:2] in group and key in map(stem, group.split("|")))


def is_participle(word: str) -> bool:
    return word in irregular() or (word.partition(" ")[0].endswith("ed") and word.islower())


@lru_cache(maxsize=50_000)
def classes(word: str) -> frozenset[str]:
    """The classes of a lower-case word or phrase. Only verbs and nouns are recognised under an ending."""
    forms = known().intersection([word, *base_forms(irregular().get(word, word))])
    found = [name for name, words in listed().items() for form in forms if form in words]
    return frozenset(name for name in found if name in _INFLECTED or word in listed()[name])


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The word without plural or tense. Milder than a search stemmer, which would merge "general" and "generic"."""
    word = irregular().get(word, word)
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us", "is")) and len(word) > 3:
        word = word[:-1]
    for ending in ("ing", "ed"):
        base = word.removesuffix(ending)
        if base != word and len(base) > 1 and set(base) & set("aeiouy") and not word.endswith("eed"):
            word = base
            break
    word = word.removesuffix("e") if len(word) > 2 else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word
