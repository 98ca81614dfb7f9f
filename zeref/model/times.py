"""Times as people spell them, in the one form that Zeref stores: UTC, to the second."""

from datetime import UTC, datetime

from zeref.model.errors import InputError

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LONGEST_SPELLING = 80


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
            moment, timed = _spelled(text, name)
        return stamp(moment.replace(hour=23, minute=59, second=59) if end_of_day and not timed else moment)
    except (ValueError, OverflowError):
        raise InputError(f'"{name}" is not a date.', "Write it as 2026-03-02, or 2026-03-02T09:30:00Z.") from None


def _spelled(text: str, name: str) -> tuple[datetime, bool]:
    from zeref.model import spelled_dates

    if len(text) > _LONGEST_SPELLING:
        raise ValueError("It is too long for a date.")
    try:
        return spelled_dates.read(text)
    except spelled_dates.AmbiguousDate:
        hint = "Write it as year-month-day: 2026-03-02."
        raise InputError(f'"{name}" could be day first or month first.', hint) from None
