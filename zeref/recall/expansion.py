"""What a text is about: its telling words, each with the other ways in which a claim might say it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from zeref.store.search_index import CONCEPT, FOREIGN_STEM, LANGUAGE, Index, IndexedClaim, Lead
from zeref.text import languages
from zeref.text.analysis import MINOR, fold, stem, terms, token_set, tokens
from zeref.text.lexicon import Lexicon, data_lines, words

LONGEST_TEXT = 16_000
"""Characters of a text that are read."""
MOST_WORDS = 24
"""A longer text is known by its rarest words."""
_MOST_DISTINCT = 400
_LONGEST_LOOKED_UP = 1000  # Characters in which phrases and slips are looked for.
_MOST_CORRECTED = 4
_MOST_LANGUAGES = 40
_MOST_WIDENED = 12  # Terms that are looked up in the thesaurus, the most telling first.
_SHORTEST_CORRECTED, _SHORTEST_ROOT, _LONGEST_PARTICLE = 5, 4, 4
_USUAL_SIZE = 20  # Added to a store's size, so that in a tiny one a stored word still tells something.
_SATURATION = 0.6  # BM25's k1.
_LENGTH_PENALTY, _TURN_LENGTH_PENALTY = 0.4, 0.1  # And its b. In a conversation, the short turns are the empty ones.
_USUAL_KINDRED, _MOST_FOCUS = 12, 1.3
FAINT = 0.3
"""The weight left to a word that mostly frames a question, however rare it is in the store."""
_FRAMING = """use happen know need want get go make tell say mean look work try think decide remember mention describe
    add put fix implement help explain show way thing one kind type sort long often big large far soon still likely
    exactly currently ok okay fine possible vs"""

Shares = dict[str, float]
"""How much of each term of the text a claim has."""
_StandIn = tuple[str, str, str]
"""A term, a token that may stand for it, and on what grounds."""


class Wording:
    """A text, read against the store's vocabulary. `trust` gives the share of a word that each ground earns."""

    def __init__(self, text: str, index: Index, lexicon: Lexicon, trust: Mapping[str, float]) -> None:
        self._index = index
        found = tokens(text[:LONGEST_TEXT])
        self.minor = {token for token in found if token[0] == MINOR}
        self.sequence = [token for token in found if token[0] != MINOR] or found
        chosen = list(dict.fromkeys(self.sequence))[:_MOST_DISTINCT]
        self.counts = index.counts(chosen)
        if len(chosen) > MOST_WORDS:
            chosen = sorted(chosen, key=lambda term: self.counts.get(term, math.inf))[:MOST_WORDS]
        framing = token_set(_FRAMING)
        self.weights = {term: self._rarity(term) * (FAINT if term in framing else 1) for term in chosen}
        """How much each term tells: more, the fewer claims hold it."""
        spelled = words(fold(text[:_LONGEST_LOOKED_UP]))
        stand_ins = [*_by_lexicon(spelled, lexicon), *self._by_phrase(spelled), *self._by_term()]
        stand_ins += self._by_foreign_stem(text[:_LONGEST_LOOKED_UP])
        if "slip" in trust:
            stand_ins += self._by_slip(spelled, lexicon)
        stand_ins = [stand_in for stand_in in stand_ins if stand_in[0] in self.weights]
        self.counts |= index.counts({token for _, token, _ in stand_ins})
        self._meanings: dict[str, Shares] = {term: {term: 1} for term in chosen if term in self.counts}
        for term, token, grounds in stand_ins:
            if token in self.counts:
                meaning = self._meanings.setdefault(token, {})
                share = trust[grounds] * (_focus(term) if grounds == "kindred" else 1)
                meaning[term] = max(meaning.get(term, 0), share)
        # A stand-in that is commoner than the word tells only as much as it does itself.
        self._forces = {
            token: {term: share * min(1, self._rarity(token) / self._rarity(term)) for term, share in meaning.items()}
            for token, meaning in self._meanings.items()
        }
        self._tokens = frozenset(self._meanings)

    def leads(self) -> list[Lead]:
        """The tokens to look up, best first."""
        leads = [
            Lead(token, self.worth(force), self.counts[token], token in self.weights)
            for token, force in self._forces.items()
        ]
        return sorted(leads, key=lambda lead: (-lead.worth, lead.token))

    def held(self, said: Iterable[str]) -> Shares:
        """Which terms some tokens have: 1 for the word itself, and less for a stand-in."""
        held: Shares = {}
        for token in self._tokens.intersection(said):
            held |= {term: share for term, share in self._meanings[token].items() if share > held.get(term, 0)}
        return held

    def force(self, entry: IndexedClaim) -> Shares:
        """The same as BM25 sees it: more for a repeated word, less in a long claim."""
        said = entry.tokens.split()
        penalty = _TURN_LENGTH_PENALTY if entry.session else _LENGTH_PENALTY
        damping = _SATURATION * (1 - penalty + penalty * entry.length / self._index.mean_length)
        force: Shares = {}
        for token in self._tokens.intersection(said):
            times = said.count(token)
            stress = times * (1 + _SATURATION) / (times + damping)
            for term, share in self._forces[token].items():
                if share * stress > force.get(term, 0):
                    force[term] = share * stress
        return force

    def worth(self, shares: Shares) -> float:
        """The weight of some shares. The sum is exact, so that it is the same in whatever order a set gave them."""
        return math.fsum([self.weights[term] * share for term, share in shares.items()])

    def _rarity(self, token: str) -> float:
        return math.log((self._index.size + _USUAL_SIZE) / (self.counts.get(token, 1) + 0.5))

    def _by_term(self) -> Iterator[_StandIn]:
        for place, term in enumerate(sorted(filter(str.isalpha, self.weights), key=lambda one: -self.weights[one])):
            if place < _MOST_WIDENED:
                yield from ((term, token, "kindred") for token in _kindred(term))
            if len(term) >= _SHORTEST_ROOT:  # Such as `admin` and `administrator`, which a stemmer leaves apart.
                yield from ((term, term[:size], "root") for size in range(_SHORTEST_ROOT, len(term)))
                yield from ((term, token, "root") for token in self._index.starting(term, 4) if token.isalpha())

    def _by_phrase(self, spelled: Sequence[str]) -> Iterator[_StandIn]:
        """Two words may be one elsewhere: `retry count` and `retryCount`, `turned off` and `disabled`."""
        for first, second in pairwise(map(str.lower, spelled)):
            for term in self.weights.keys() & {stem(first), stem(second)}:
                yield term, stem(first + second), "synonyms"
                for base in {first, stem(first) if len(second) <= _LONGEST_PARTICLE else first}:
                    yield from ((term, token, "related") for token in _kindred(stem(base + second)))

    def _by_foreign_stem(self, text: str) -> Iterator[_StandIn]:
        """A query is too short to tell its language, so it is stemmed in each one that some claim is in."""
        for mark in self._index.starting(LANGUAGE, _MOST_LANGUAGES):
            for word, root in languages.stems(text, mark.removeprefix(LANGUAGE)).items():
                yield from ((term, FOREIGN_STEM + root, "synonyms") for term in terms(word))

    def _by_slip(self, spelled: Sequence[str], lexicon: Lexicon) -> Iterator[_StandIn]:
        """Corrections, for the first few words that neither the store nor a word list knows."""
        doubtful = [
            word
            for word in dict.fromkeys(map(str.lower, spelled))
            if _SHORTEST_CORRECTED <= len(word) < 30 and word.isalpha()
            if (term := stem(word)) in self.weights
            and not (term in self.counts or _kindred(term) or lexicon.senses(word))
        ]
        for word in doubtful[:_MOST_CORRECTED]:
            near = self._index.counts(set(map(stem, _slips(word))))
            yield from ((stem(word), token, "slip") for token in sorted(near, key=lambda one: (-near[one], one))[:2])


@cache
def forms() -> dict[str, list[str]]:
    """For a time, a name and a number: the pattern of a question that asks for one, and of a text that has one."""
    return {name: patterns for name, *patterns in (line.split(" :: ") for line in data_lines("answers"))}


@lru_cache(maxsize=4096)
def _kindred(term: str) -> frozenset[str]:
    """What the thesaurus has for a term. Only the lines that have it are stemmed."""
    start = " " + (term[:-1] if len(term) > 3 else term)  # A stem's last letter may not be the word's.
    text, found, at = _thesaurus(), set[str](), 0
    while at := text.find(start, at) + 1:
        word = text[at : text.find(" ", at)]
        if stem(word) == term and ":" not in text[(line := text.rfind("\n", 0, at)) : at]:
            found.update(text[line : text.find("\n", at)].split())
    return frozenset(map(stem, found - {":"})) - {term}


def _focus(term: str) -> float:
    """A word with many kindred has many senses, so each of them is less likely to be the one meant."""
    return min(math.sqrt(_USUAL_KINDRED / len(_kindred(term))), _MOST_FOCUS)


@cache
def _thesaurus() -> str:
    """One string, which is far quicker to search than its lines. Every word has a space on each side."""
    return " \n ".join(["", *data_lines("thesaurus"), ""]).replace(":", " :")


def _by_lexicon(spelled: Sequence[str], lexicon: Lexicon) -> Iterator[_StandIn]:
    start = 0
    while start < len(spelled):
        length, senses = lexicon.match(spelled, start)
        for sense in senses:
            kind = "job" if sense.kind == "alternatives" and not sense.member else sense.kind
            for term in terms(" ".join(spelled[start : start + length])):
                yield from ((term, CONCEPT + tag, kind if tag == sense.group else "synonyms") for tag in sense.tags)
        start += length


def _slips(word: str) -> Iterator[str]:
    """The words that one slip of the fingers turns into this one. In a short word, too many slips give real words."""
    letters = "abcdefghijklmnopqrstuvwxyz" if word.isascii() else set(word)
    for place in range(len(word) + 1):
        head, tail = word[:place], word[place:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        if place or len(word) > _SHORTEST_CORRECTED + 1:
            yield head + tail[1:]
            yield from (head + letter + tail for letter in letters)
            if len(word) > _SHORTEST_CORRECTED:
                yield from (head + letter + tail[1:] for letter in letters)
