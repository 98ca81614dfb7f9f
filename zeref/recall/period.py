"""The day, month or year that a query names. `yesterday` is not read, since a pack must not depend on the clock."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from zeref.model.times import MONTHS

_MONTH = (
    r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?)"
)
_BEFORE = r"(?:(in|of|during|early|late|mid) |(\d\d?)(?:st|nd|rd|th)? (?:of )?)?"
_SPELLED = rf"\b{_BEFORE}{_MONTH}\b\.?(?: (\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(\d{{4}}))?"
# A number alone is a year only after such a word as `in`.
_NUMERIC = r"\b(?:(?:in|of|during|early|late|mid) |(?=\d{4}-))((?:19|20)\d\d)(?:-(\d\d)(?:-(\d\d))?)?\b"
_TOLD_EARLY, _TOLD_LATE = timedelta(days=2), timedelta(days=7)


class Period(NamedTuple):
    first: date
    last: date
    earliest: date
    latest: date
    """Things are often told some days after they happen, and sometimes just before."""
    spelling: str

    def nearness(self, at: str) -> float:
        """1 within the period, a half at `earliest` and `latest`, and less beyond."""
        try:
            day = date.fromisoformat(at[:10])
        except ValueError:
            return 0
        return 1 / (1 + max(0, (self.first - day) / _TOLD_EARLY, (day - self.last) / _TOLD_LATE))


def named_period(text: str, newest: Callable[[], str]) -> Period | None:
    """The first date in a text. One with no year is the last such date up to the time of the newest claim."""
    text = " ".join(text.lower().split())
    try:
        if any(month in text for month in MONTHS):
            for match in re.finditer(_SPELLED, text):
                preposition, before, name, after, year = match.groups()
                if preposition or before or after or year:
                    month = MONTHS.index(name[:3]) + 1
                    year = year or int((now := newest())[:4]) - (month > int(now[5:7]))
                    return _period(int(year), month, int(before or after or 0), match[0])
        if ("19" in text or "20" in text) and (numeric := re.search(_NUMERIC, text)):
            year, month, day = (int(number or 0) for number in numeric.groups())
            return _period(year, month, day, numeric[0])
    except (ValueError, OverflowError):  # Such as 31 February: then they are only words.
        pass
    return None


def _period(year: int, month: int, day: int, spelling: str) -> Period:
    first = last = date(year, month or 1, day or 1)
    if not day:
        last = (date(year, month or 12, 1) + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    return Period(first, last, first - _TOLD_EARLY, last + _TOLD_LATE, spelling)
