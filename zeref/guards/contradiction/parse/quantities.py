"""Numbers with their units, versions, dates and times of day, and when two of them disagree."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from zeref.guards.contradiction.parse.english import GRAMMAR, classes, listed
from zeref.text.lexicon import data_lines

_AS_NINES = str.maketrans("012345678", "999999999")
_DIRECTIONS = {"most": -1, "below": -1, "least": 1, "above": 1}
_EACH = ("per", "every", "each", "a", "an")
_FAR_APART = 40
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
        if self._is_another_version_than(other):
            return True
        if self.amount and math.isclose(self.amount, other.amount, rel_tol=leeway):
            return False
        if self.spelling and other.spelling:
            shorter, longer = sorted((self.spelling.removesuffix(".x"), other.spelling.removesuffix(".x")), key=len)
            return not (f"{longer}.".startswith(f"{shorter}.") or longer[4:] == f"-{shorter}")  # 3-9 is 2026-3-9.
        return not math.isclose(self.amount, other.amount, rel_tol=1e-9 if self.unit == other.unit else _ROUNDING)

    def _is_another_version_than(self, other: "Quantity") -> bool:
        """2.10 and 2.1 are equal as decimals. 0.5 and 0.50, and 2.5 and 2.50, are more likely to be decimals."""
        shorter, longer = sorted((self.spelling, other.spelling), key=len)
        return longer == f"{shorter}0" and self.amount >= 1 and shorter[-2:] in (".1", ".2", ".3", ".4")

    def excludes(self, other: "Quantity") -> bool:
        """Two values of one bound cannot both hold, nor can a bound and a value on its wrong side."""
        if self.dimension != other.dimension or not self._differs(other):
            return False
        mine, theirs = (_DIRECTIONS.get(quantity.bound, 0) for quantity in (self, other))
        if mine == theirs:
            return True
        alike = self.spelling.count("-") == other.spelling.count("-")  # A day with no year is before no date.
        return alike and (self._below(other) if mine < theirs else other._below(self))

    def is_far_from(self, other: "Quantity") -> bool:
        """Values this far apart usually measure different things, unless only the unit changed."""
        low, high = sorted((self.amount, other.amount))
        return math.inf > high > _FAR_APART * low > 0 and self.amount / self.unit != other.amount / other.unit

    def _below(self, other: "Quantity") -> bool:
        if self.spelling and other.spelling and not (0 < self.amount < 1 or 0 < other.amount < 1):
            return _parts(self.spelling) < _parts(other.spelling)
        return self.amount < other.amount


def _parts(spelling: str) -> list[int]:
    return [int(part) for part in spelling.replace("-", ".").replace(":", ".").split(".") if part.isdecimal()]


@cache
def _units() -> dict[str, Quantity]:
    units: dict[str, Quantity] = {}
    for dimension, size, *names in map(str.split, data_lines("units")):
        units |= dict.fromkeys(names, Quantity(dimension, float(size), float(size)))
    return units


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
    if alone and (alone.dimension == "period" or alone.amount == math.inf):
        return 1, alone
    if (first, second) == ("a", "second") and words[2:] and words[2].isalpha() and not classes(words[2]) & {*GRAMMAR}:
        return None  # "A second approver"
    if following and following.dimension == "time" and first in _EACH[1:]:
        return 2, following if first in ("a", "an") else following._replace(dimension="period")
    times = _amount(words[:1]) if second == "times" and len(words) > 3 and words[2] in _EACH else None
    if times and times[1].amount and (span := unit(words[3])) and span.dimension == "time":
        return 4, Quantity("period", span.amount / times[1].amount, span.unit)
    if first in ("every", "once") and second:
        rest = read(words[1:])
        if rest and rest[1].dimension in ("time", "period") and (first == "every" or second in ("a", "an", "every")):
            return rest[0] + 1, rest[1]._replace(dimension="period")
    return _moment(first, second.lower(), list(words[2:4])) or _amount(words)


def _moment(first: str, second: str, rest: list[str]) -> tuple[int, Quantity] | None:
    for day, month in ((first, second), (second, first)):  # 9 March; Mar 9th, 2026; March 2026
        numbers = (n for n, name in enumerate(listed()["month"], 1) if month[2:] and name.startswith(month))
        if (day := day.rstrip("stndrh")).isdecimal() and len(day) <= 4 and (number := next(numbers, 0)):
            comma = rest[:1] == [","]
            year = [word for word in rest[comma : comma + 1] if word.translate(_AS_NINES) == "9999"]
            spelling = "-".join([*year, str(number), str(int(day))])
            return 3 + comma if year else 2, Quantity("month" if len(day) == 4 else "date", spelling=spelling)
    shape = first.translate(_AS_NINES)
    if not shape.startswith(("9", "v9")) or len(shape) > 24:
        return None
    if shape == "9999-99-99":
        return 1, Quantity("date", spelling=first.replace("-0", "-"))
    parts = first.removeprefix("v").removesuffix(".x").split(".")
    if all(map(str.isdecimal, parts)) and (len(parts) == 3 or first[0] == "v" or first[-1] == "x"):
        return 1, Quantity("count", spelling=first.removeprefix("v"))
    if shape.lstrip("9") in ("st", "nd", "rd", "th"):
        return 1, Quantity("ordinal", spelling=first[:-2])
    half = next((word for word in (first[-2:], second) if word in ("am", "pm")), "")
    if shape.removesuffix(half) in ("9:99", "99:99") or (half and shape.removesuffix(half) in ("9", "99")):
        hour, _, minute = first.removesuffix(half).partition(":")
        hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
        return 1 + (half == second != ""), Quantity("clock", spelling=f"{hours}:{minute or '00'}")
    return None


def _numeral(word: str) -> tuple[str, str] | None:
    """A number's digits, and the unit attached to them. None if in doubt: 1.000 is one or a thousand, 007 is a name."""
    head, _, suffix = word.lower().partition("-")
    if (number := _number_words().get(head)) is not None:
        ones = _number_words().get(suffix) if number >= 20 else None
        return (str(number + ones), "") if ones else (str(number), suffix)
    sign, rest = ("-", word[1:]) if word[0] == "-" else ("", word)
    suffix = rest.lstrip("0123456789,.")
    whole, point, fraction = rest.removesuffix(suffix).partition(".")
    digits = whole.replace(",", "")
    if not digits or len(digits) > 12 or whole not in (str(int(digits)), f"{int(digits):,}"):
        return None
    if point and not (fraction.isdecimal() and len(fraction) <= (9 if whole == "0" else 2)):
        return None
    return sign + digits + point + fraction, suffix.removeprefix("-")


def _amount(words: Sequence[str]) -> tuple[int, Quantity] | None:
    currency = words[0][0] if words[0][0] in "$€£¥" and words[0][1:] else ""
    if not (numeral := _numeral(words[0].removeprefix(currency))):
        return None
    (digits, suffix), length = numeral, 1
    if list(words[1:3]) == ["hundred", "and"] and words[3:] and (rest := _numeral(words[3])) and not rest[1]:
        whole = _amount([format(100 * float(digits) + float(rest[0]), "g"), *words[4:]])
        return whole and (whole[0] + 3, whole[1])
    if suffix.translate(_AS_NINES) in ("e9", "e-9", "e-99"):
        return 1, Quantity("count", float(digits + suffix))
    if not (suffix or currency) and len(words) > 1 and (after := unit(words[1])) and after.dimension != "period":
        length, suffix = 2, words[1]
    if not (measure := unit(suffix) if suffix else Quantity("count", 1)):
        return None
    amount = float(digits) * measure.amount
    if measure.dimension != "count":
        return length, measure._replace(amount=amount)
    if currency:
        return length, _units()[currency]._replace(amount=amount)
    return length, Quantity("count", amount, spelling=format(amount, ".13g") if suffix else digits)
