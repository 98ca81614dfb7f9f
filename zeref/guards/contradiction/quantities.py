"""Numbers with their units, versions, dates and times of day, and when two of them disagree."""

import math
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from zeref.guards.contradiction.english import listed
from zeref.text.lexicon import data_lines

_NUMBER = r"([$€£¥]?)(-?(?:[1-9]\d{0,2}(?:,\d{3}){1,3}|[1-9]\d{0,11}|0)(?:\.\d{1,2}|(?<=\b0)\.\d{1,9})?)-?(\D*)"
_DIRECTIONS = {"most": -1, "below": -1, "least": 1, "above": 1}
_ROUGHLY = 0.35
_ROUNDING = 0.1  # Between units, people round: a month is 30 days, and a gigabyte is a gibibyte.


class Quantity(NamedTuple):
    dimension: str
    amount: float = 0
    unit: float = 1
    spelling: str = ""
    """For what is compared as text: versions, dates, times of day and bare numbers (3.10 is not 3.1)."""
    bound: str = ""
    """One of most, least, above, below and about, if the text gives no exact value."""

    @property
    def key(self) -> str:
        return f"{self.dimension}:{self.spelling or format(self.amount, '.13g')}"

    def _differs(self, other: "Quantity") -> bool:
        leeway = _ROUGHLY if "about" in (self.bound, other.bound) else 0
        if self.amount and math.isclose(self.amount, other.amount, rel_tol=leeway):
            return False
        if self.spelling and other.spelling:
            shorter, longer = sorted((self.spelling.removesuffix(".x"), other.spelling.removesuffix(".x")), key=len)
            return not f"{longer}.".startswith(f"{shorter}.")
        return not math.isclose(self.amount, other.amount, rel_tol=1e-9 if self.unit == other.unit else _ROUNDING)

    def excludes(self, other: "Quantity") -> bool:
        """Two values of one bound cannot both hold, nor can a bound and a value on its wrong side."""
        if self.dimension != other.dimension or not self._differs(other):
            return False
        mine, theirs = (_DIRECTIONS.get(quantity.bound, 0) for quantity in (self, other))
        if mine == theirs:
            return True
        return self._below(other) if mine < theirs else other._below(self)

    def _below(self, other: "Quantity") -> bool:
        if self.spelling and other.spelling and not (0 < self.amount < 1 or 0 < other.amount < 1):
            mine, theirs = ([int(part) for part in re.findall(r"\d{1,12}", q.spelling)] for q in (self, other))
            return mine < theirs
        return self.amount < other.amount


@cache
def _units() -> dict[str, Quantity]:
    rows = map(str.split, data_lines("units"))
    return {name: Quantity(row[0], float(row[1]), float(row[1])) for row in rows for name in row[2:]}


@cache
def _number_words() -> dict[str, int]:
    small = {word: n for n, word in enumerate(listed()["number"])}
    return small | {word: 20 + 10 * n for n, word in enumerate(listed()["tens"])}


def unit(word: str) -> Quantity | None:
    return _units().get(word) or _units().get(word.lower())


def read(words: Sequence[str]) -> tuple[int, Quantity] | None:
    """The quantity that these words begin with, and how many of them it takes."""
    first, second = words[0].lower(), words[1] if len(words) > 1 else ""
    alone, following = unit(first), unit(second) if len(second) > 2 else None
    if alone and alone.dimension == "period":
        return 1, alone
    if following and following.dimension == "time" and first in ("every", "each", "a", "an"):
        return 2, following if first in ("a", "an") else following._replace(dimension="period")
    if first == "twice" and second in ("a", "an") and len(words) > 2 and (span := unit(words[2])):
        return 3, Quantity("period", span.amount / 2, span.unit)
    if first == "twice":
        return 1, Quantity("count", 2, spelling="2")
    if first in ("every", "once") and second:
        rest = read(words[1:])
        if rest and rest[1].dimension in ("time", "period") and (first == "every" or second in ("a", "an", "every")):
            return rest[0] + 1, rest[1]._replace(dimension="period")
    return _moment(first, second.lower()) or _amount(words)


def _moment(first: str, second: str) -> tuple[int, Quantity] | None:
    months = listed()["month"]
    for day, month in ((first, second), (second, first)):
        if month in months and (day := day.rstrip("stndrh")).isdecimal() and len(day) <= 4:
            return 2, Quantity("month" if len(day) == 4 else "day", spelling=f"{months.index(month) + 1}-{int(day)}")
    if not first.removeprefix("v")[:1].isdecimal():
        return None
    if re.fullmatch(r"\d{4}-\d\d-\d\d", first):
        return 1, Quantity("date", spelling=first)
    if re.fullmatch(r"v\d+(\.\d+)*|\d+(\.\d+){2}|\d+(\.\d+)?\.x", first):
        return 1, Quantity("count", spelling=first.removeprefix("v"))
    if re.fullmatch(r"\d\d?(st|nd|rd|th)", first):
        return 1, Quantity("ordinal", spelling=first[:-2])
    half = second if second in ("am", "pm") else ""
    clock = re.fullmatch(r"(\d\d?)(?::(\d\d))?([ap]m)?", first + half)
    if clock and (clock[2] or clock[3]):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "pm") if clock[3] else int(clock[1])
        return 1 + bool(half), Quantity("clock", spelling=f"{hour}:{clock[2] or '00'}")
    return None


def _amount(words: Sequence[str]) -> tuple[int, Quantity] | None:
    if re.fullmatch(r"\d(\.\d{1,9})?e-?\d\d?", words[0]):
        return 1, Quantity("count", float(words[0]))
    head, _, suffix = words[0].lower().partition("-")
    if head in _number_words():
        number = _number_words()[head]
        if suffix in _number_words() and number >= 20:
            number, suffix = number + _number_words()[suffix], ""
        digits = str(number)
    elif not words[0][0].isalpha() and (found := re.fullmatch(_NUMBER, words[0])):
        digits, suffix = found[2].replace(",", ""), found[3]
        if found[1] and suffix:
            scale = unit(suffix)
            if not scale or scale.dimension != "count":
                return None
            digits = str(float(digits) * scale.amount)
        suffix = found[1] or suffix
    else:
        return None
    length = 1
    if not suffix and len(words) > 1 and (after := unit(words[1])) and after.dimension != "period":
        length, suffix = 2, words[1]
    if not suffix:
        return 1, Quantity("count", float(digits), spelling=digits)
    measure = unit(suffix)
    if not measure:
        return None
    amount = float(digits) * measure.amount
    if measure.dimension == "count":
        return length, Quantity("count", amount, spelling=format(amount, ".13g"))
    return length, measure._replace(amount=amount)
