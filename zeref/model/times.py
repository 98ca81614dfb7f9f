"""Times as people spell them, in the one form that Zeref stores: UTC, to the second."""

import re
from datetime import UTC, datetime

from zeref.model.errors import InputError

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = r"(?i)[T\s,]+(?:at\s+)?(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s*([ap]m)?\s*(?:z|utc|gmt)?\s*([+-]\d\d:?\d\d)?$"


def stamp(moment: datetime) -> str:
    aware = moment.astimezone(UTC) if moment.tzinfo else moment
    return aware.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def now() -> str:
    return stamp(datetime.now(UTC))


def instant(text: str, name: str = "date", *, end_of_day: bool = False) -> str:
    """Read `2026-03-02`, `2 March 2026`, `Mar 2nd, 2026 14:00` and their kin. `03/02/2026` is refused as ambiguous."""
    try:
        try:
            moment, timed = datetime.fromisoformat(text), len(text) > len("2026-03-02")
        except ValueError:
            moment, timed = _spelled(text[:80], name)
        return stamp(moment.replace(hour=23, minute=59, second=59) if end_of_day and not timed else moment)
    except (ValueError, OverflowError):
        raise InputError(f'"{name}" is not a date.', "Write it as 2026-03-02, or 2026-03-02T09:30:00Z.") from None


def _spelled(text: str, name: str) -> tuple[datetime, bool]:
    clock = re.search(_CLOCK, text)
    day = _day(text[: clock.start()] if clock else text, name)
    if not clock:
        return day, False
    hour, minute, second, half, offset = clock.groups()
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    return datetime.fromisoformat(f"{day.date()}T{hours:02}:{minute}:{second or '00'}{offset or ''}"), True


def _day(text: str, name: str) -> datetime:
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    months = [MONTHS.index(word[:3]) + 1 for word in re.findall("[a-z]+", text.lower()) if word[:3] in MONTHS]
    if months:
        first, last = numbers
        return datetime(first, months[0], last) if first > 31 else datetime(_year(last), months[0], first)
    first, second, last = numbers
    if first > 31:
        return datetime(first, second, last)
    if first != second and max(first, second) <= 12 and "." not in text:  # With dots, the day always leads.
        raise InputError(f'"{name}" could be day first or month first.', "Write it as year-month-day: 2026-03-02.")
    return datetime(_year(last), first, second) if second > 12 else datetime(_year(last), second, first)


def _year(number: int) -> int:
    return number + 2000 if number < 100 else number
