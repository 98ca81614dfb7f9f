"""Words that a question or a restatement might use in place of a claim's own.

Unlike the lexicon, which the contradiction rules trust, the thesaurus is loose: it only widens a search.
"""

from functools import cache, lru_cache

from zeref.text.analysis import stem
from zeref.text.lexicon import data_lines


@lru_cache(maxsize=4096)
def kindred(term: str) -> frozenset[str]:
    """The other terms of every group that has this one. Only lines that may have it are stemmed."""
    start = " " + (term[:-1] if len(term) > 3 else term)  # A stem's last letter may not be the word's.
    groups = [set(map(stem, line.split())) for line in _lines() if start in line]
    return frozenset().union(*(group for group in groups if term in group)) - {term}


@cache
def _lines() -> list[str]:
    return [" " + line for line in data_lines("thesaurus")]
