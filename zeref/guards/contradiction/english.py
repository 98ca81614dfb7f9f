"""Word classes and word endings. The words themselves are in `zeref/text/data/grammar.txt`."""

from functools import cache, lru_cache

from zeref.text.lexicon import base_forms, data_lines

FINITE = ("copula", "auxiliary", "must", "may", "past")
GRAMMAR = (*FINITE, "article", "filler", "universal", "preposition", "conjunction", "stop", "negation", "about")
BOUNDS = ("most", "least", "above", "below", "about")
_INFLECTED = frozenset(
    {"need", "permit", "ban", "most", "above", "period", "retention", "lifetime", "setting"}
    | {"verb", "use", "empty", "light", "sole", "storing", "many", "owning", "team"}
)


@cache
def listed() -> dict[str, list[str]]:
    """The words of each class, in the file's order."""
    members: dict[str, list[str]] = {}
    for line in data_lines("grammar"):
        name, _, words = line.partition(":")
        members.setdefault(name, []).extend(words.split())
    return members


@cache
def _index() -> dict[str, set[str]]:
    index: dict[str, set[str]] = {}
    for name, words in listed().items():
        for word in words:
            index.setdefault(word, set()).add(name)
    return index


@cache
def irregular() -> dict[str, str]:
    """Participles and the like that no ending explains, with their verbs."""
    return dict(pair.split("/") for pair in listed()["irregular"])


def is_participle(word: str) -> bool:
    return word in irregular() or (word.partition(" ")[0].endswith("ed") and word.islower())


def is_phrase(words: str) -> bool:
    return words in _index()


@lru_cache(maxsize=50_000)
def classes(word: str) -> frozenset[str]:
    """The classes of a lower-case word. Only verbs and nouns are recognised under an ending."""
    index = _index()
    forms = base_forms(irregular().get(word, word))
    inherited = {name for form in forms for name in index.get(form, ()) if name in _INFLECTED}
    return frozenset(inherited.union(index.get(word, ())))


def root(stemmed: str) -> str:
    """What "orchestrator", "orchestration" and "orchestrate" have in common, however they are spelt."""
    for ending in ("iation", "ation", "ator", "ment", "ion", "at", "er", "or"):
        if stemmed.endswith(ending) and len(stemmed) - len(ending) >= 6:
            return stemmed.removesuffix(ending).replace("z", "s")
    return stemmed.removesuffix("ly").replace("z", "s") if len(stemmed) > 6 else stemmed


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
