"""Dates that are not ISO 8601. All of the text must be the date: a version or a sentence is refused."""

import re
from datetime import datetime

from dateutil import parser

_DEFAULTS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 3))
"""They differ in each part, so a part that the text lacks shows as a difference between two readings."""
_YEAR_FIRST = re.compile(r"\s*\d{4}")
_DOTTED = re.compile(r"\d+\. ?\d+\. ?\d+")
_DOTTED_DATE = re.compile(r"\d{4}\. ?\d\d?\. ?\d\d?|\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d")
_EAST_ASIAN_MARKS = str.maketrans("年月日년월일", "// // ")


class AmbiguousDate(ValueError):
    """The day and the month could change places."""


class _Words(parser.parserinfo):
    JUMP = [*parser.parserinfo.JUMP, "the", "de", "until", "till", "by", "before", "after"]  # noqa: RUF012

    def month(self, name: str) -> int | None:
        """Three letters also tell most months of other European languages."""
        return super().month(name[:3])

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year + 2000 if year < 100 else year


def read(text: str) -> tuple[datetime, bool]:
    """The moment, and whether the text gives a time of day. Raises ValueError if it is no date."""
    text = text.translate(_EAST_ASIAN_MARKS)
    text = re.sub(r"(?i)(?:utc|gmt)\s*(?=[+-])", "", text)  # dateutil takes UTC+1 to be an hour behind UTC.
    dotted = _DOTTED.search(text)
    if dotted and not _DOTTED_DATE.fullmatch(dotted[0]):
        raise ValueError("It is a version.")
    may_lead_with_day = not _YEAR_FIRST.match(text)
    moment, other = (_parse(text, default, day_first=may_lead_with_day) for default in _DEFAULTS)
    if moment.date() != other.date():
        raise ValueError("It lacks the year, the month or the day.")
    if not dotted and moment != _parse(text, _DEFAULTS[0], day_first=False):  # With dots, the day always leads.
        raise AmbiguousDate
    return moment, moment.hour == other.hour


def _parse(text: str, default: datetime, *, day_first: bool) -> datetime:
    return parser.parse(text, _Words(dayfirst=day_first), default=default, tzinfos=_offset)


def _offset(zone: str | None, seconds: int | None) -> int | None:
    if zone and seconds is None:
        raise ValueError("A name such as CST stands for several time zones.")
    return seconds
