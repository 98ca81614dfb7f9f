"""What a text is about: its telling words, each with the other ways in which a claim might say it."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from zeref.store.search_index import CONCEPT, FOREIGN_STEM, LANGUAGE, Index, IndexedClaim, Lead, topic_token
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
_TURN_LENGTH_PENALTY = 0.1  # And its b. In a conversation, the short turns are the empty ones.
_USUAL_KINDRED, _MOST_FOCUS = 12, 1.3
_PREFIX = 3
_INITIALS = (3, 4)
_SPELLINGS = (
    (r"(?<=...[iy])s(?=e|ing|ation)", "z"),
    (r"(?<=...[iy])z(?=e|ing|ation)", "s"),
    (r"(?<=...)our", "or"),
    (r"(?<=...)or", "our"),
)
FAINT = 0.3
"""The weight left to a word that mostly frames a question, however rare it is in the store."""
_FRAMING = """use happen know need want get go make tell say mean look work try think decide remember mention describe
    add put fix implement help explain show way thing one kind type sort long often big large far soon still likely
    exactly currently ok okay fine possible vs"""

Shares = dict[str, float]
"""How much of each term of the text a claim has."""
_StandIn = tuple[str, str, str]
"""A term, a token that may stand for it, and on what grounds."""


class Reading(NamedTuple):
    """How to match a text. A question is read more loosely than a claim that is to be compared with others."""

    trust: Mapping[str, float]
    """The share of a word that a stand-in earns, on each of the grounds that count."""
    length_penalty: float
    """BM25's b."""
    lift: float = 1
    """For the order alone, shares are raised to this power: a loose match is no proof, but it is a good hint."""
    further: float = 0
    """How much it counts that a claim has further stand-ins for a word, beside the best."""
    framing: str = ""
    """More words that mostly frame this kind of text."""


class Wording:
    """A text, read against the store's vocabulary."""

    def __init__(self, text: str, index: Index, lexicon: Lexicon, reading: Reading) -> None:
        self._index, self._reading, trust = index, reading, reading.trust
        found = tokens(text[:LONGEST_TEXT])
        self.minor = {token for token in found if token[0] == MINOR}
        self.sequence = [token for token in found if token[0] != MINOR] or found
        chosen = list(dict.fromkeys(self.sequence))[:_MOST_DISTINCT]
        self.counts = index.counts(chosen)
        if len(chosen) > MOST_WORDS:
            chosen = sorted(chosen, key=lambda term: self.counts.get(term, math.inf))[:MOST_WORDS]
        framing = token_set(f"{_FRAMING} {reading.framing}")
        self.weights = {term: self._rarity(term) * (FAINT if term in framing else 1) for term in chosen}
        """How much each term tells: more, the fewer claims hold it."""
        spelled = words(fold(text[:_LONGEST_LOOKED_UP]))
        stand_ins = [*_by_lexicon(spelled, lexicon), *self._by_compound(spelled)]
        stand_ins += self._by_foreign_stem(text[:_LONGEST_LOOKED_UP])
        if "kindred" in trust:
            stand_ins += self._by_thesaurus(spelled)
        if "root" in trust:
            stand_ins += self._by_root()
        if "slip" in trust:
            stand_ins += self._by_slip(spelled, lexicon)
        if "initials" in trust:
            stand_ins += _by_initials(spelled)
        if "spelling" in trust:
            stand_ins += _by_spelling(spelled)
        if "topic" in trust:
            stand_ins += [(stem(word), topic_token(word), "topic") for word in map(str.lower, spelled)]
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
            token: {
                term: share**reading.lift * min(1, self._rarity(token) / self._rarity(term))
                for term, share in meaning.items()
            }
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
        """The same as BM25 sees it: more for a repeated word, less in a long claim.

        Further stand-ins bring a term closer to the force that the word itself would have.
        """
        said = entry.tokens.split()
        penalty = _TURN_LENGTH_PENALTY if entry.session else self._reading.length_penalty
        damping = _SATURATION * (1 - penalty + penalty * entry.length / self._index.mean_length)
        best: Shares = {}
        every: Shares = {}
        for token in sorted(self._tokens.intersection(said)):
            times = said.count(token)
            stress = times * (1 + _SATURATION) / (times + damping)
            for term, share in self._forces[token].items():
                best[term] = max(best.get(term, 0), share * stress)
                every[term] = every.get(term, 0) + share * stress
        if entry.session or not self._reading.further:
            return best
        literal = (1 + _SATURATION) / (1 + damping)
        return {
            term: force + self._reading.further * max(literal - force, 0) * min(every[term] - force, 1)
            for term, force in best.items()
        }

    def matching(self, entry: IndexedClaim) -> frozenset[str]:
        """The tokens by which a claim matches."""
        return self._tokens.intersection(entry.tokens.split())

    def worth(self, shares: Shares) -> float:
        """The weight of some shares. The sum is exact, so that it is the same in whatever order a set gave them."""
        return math.fsum([self.weights[term] * share for term, share in shares.items()])

    def _rarity(self, token: str) -> float:
        return math.log((self._index.size + _USUAL_SIZE) / (self.counts.get(token, 1) + 0.5))

    def _by_thesaurus(self, spelled: Sequence[str]) -> Iterator[_StandIn]:
        """For the most telling terms, and for two words that mean one thing: `turned off` and `disabled`."""
        telling = sorted(filter(str.isalpha, self.weights), key=lambda one: -self.weights[one])
        for term in telling[:_MOST_WIDENED]:
            yield from ((term, token, "kindred") for token in _kindred(term))
        for term, first, second in self._neighbours(spelled):
            for base in {first, stem(first) if len(second) <= _LONGEST_PARTICLE else first}:
                yield from ((term, token, "related") for token in _kindred(stem(base + second)))

    def _by_root(self) -> Iterator[_StandIn]:
        """Such as `admin` and `administrator`, which a stemmer leaves apart."""
        for term in filter(str.isalpha, self.weights):
            if len(term) >= _SHORTEST_ROOT:
                yield from ((term, term[:size], "root") for size in range(_SHORTEST_ROOT, len(term)))
                yield from ((term, token, "root") for token in self._index.starting(term, 4) if token.isalpha())

    def _by_compound(self, spelled: Sequence[str]) -> Iterator[_StandIn]:
        """Two words may be one elsewhere: `retry count` and `retryCount`."""
        for term, first, second in self._neighbours(spelled):
            yield term, stem(first + second), "synonyms"

    def _neighbours(self, spelled: Sequence[str]) -> Iterator[tuple[str, str, str]]:
        """Each term, with each two adjacent words of which it is one."""
        for first, second in pairwise(map(str.lower, spelled)):
            for term in self.weights.keys() & {stem(first), stem(second)}:
                yield term, first, second

    def _by_foreign_stem(self, text: str) -> Iterator[_StandIn]:
        """A query is too short to tell its language, so it is stemmed in each one that some claim is in."""
        for mark in self._index.starting(LANGUAGE, _MOST_LANGUAGES):
            from zeref.text import languages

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
    start = term[:-1] if len(term) > 3 else term  # A stem's last letter may not be the word's.
    text, found = _thesaurus(), set[str]()
    for at, word in _places(start[:_PREFIX]):
        if word.startswith(start) and stem(word) == term:
            line_start = text.rfind("\n", 0, at)
            if ":" not in text[line_start:at]:
                found.update(text[line_start : text.find("\n", at)].split())
    return frozenset(map(stem, found - {":"})) - {term}


@lru_cache(maxsize=4096)
def _places(prefix: str) -> list[tuple[int, str]]:
    """The thesaurus's words that begin so, each with its offset. Many terms share one search of the whole text."""
    text, places, at = _thesaurus(), [], 0
    while at := text.find(f" {prefix}", at) + 1:
        places.append((at, text[at : text.find(" ", at)]))
    return places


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


def _by_initials(spelled: Sequence[str]) -> Iterator[_StandIn]:
    """A claim may have `CDN` for "content delivery network". Two letters would stand for too much."""
    for size in _INITIALS:
        for start in range(len(spelled) - size + 1):
            phrase = [word.lower() for word in spelled[start : start + size]]
            if all(stem(word)[0] != MINOR for word in phrase):
                yield from ((stem(word), stem("".join(word[0] for word in phrase)), "initials") for word in phrase)


def _by_spelling(spelled: Sequence[str]) -> Iterator[_StandIn]:
    """British for American, and American for British."""
    for word in map(str.lower, spelled):
        for pattern, replacement in _SPELLINGS:
            if (other := re.sub(pattern, replacement, word)) != word:
                yield stem(word), stem(other), "spelling"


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
