"""Phone numbers, judged by each country's numbering plan.

Nearly any run of digits is a number somewhere, so one without a country code needs a word such as "phone" beside it,
or a layout that only phone numbers have.
"""

import re
from collections.abc import Iterator
from functools import cache

from zeref.guards.privacy.matching import Match, digits_of, word_list, words_after, words_before

_USUAL_LENGTHS = range(9, 16)
_DATE = r"(?:19|20)\d\d([ ./-])[01]?\d\1[0-3]?\d\b.*|[0-3]?\d([ ./-])[0-3]?\d\2(?:19|20)\d\d\b.*"
_YEAR_AND_SERIAL = r"(?:19|20)\d\d[/-]\d+"
_DECIMAL_OR_ADDRESS = r"\d+\.\d+(?: [\d.]+)*|\d{1,3}(?:\.\d{1,3}){3}(?:/\d+)?"
_ROUND_AMOUNT = r"[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000"
_CHOICES = r"[1-9]\d*(?:/\d+){2,}"
_SOMETHING_ELSE = f"{_DATE}|{_CHOICES}|{_YEAR_AND_SERIAL}|{_DECIMAL_OR_ADDRESS}|{_ROUND_AMOUNT}"
_AMOUNT_OR_RANGE = r"[1-9]\d{0,2}(?:[ .]\d{3})+|[1-9]\d*[ -]\d+"


def is_international(match: Match) -> bool:
    """A long one counts even if no plan has it, since it may be mistyped or newly assigned."""
    digits = digits_of(match[0])
    if len(digits) in _USUAL_LENGTHS:
        return True
    if match[0][1:].isdigit() and digits.endswith("000"):
        return False
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse("+" + match[0].lstrip("+0")))
    except phonenumbers.NumberParseException:
        return False


def is_national(match: Match) -> bool:
    written, digits = match[0], digits_of(match[0])
    before = words_before(match.string, match.start(), 7)
    after = words_after(match.string, match.end(), 3)
    has_a_unit = not word_list("units").isdisjoint(after[:1])
    if not 7 <= len(digits) <= 15 or re.fullmatch(_SOMETHING_ELSE, written) or has_a_unit:
        return False
    phone_words = word_list("phones")
    if written.isdigit() and written[0] != "0":  # A bare count or a timestamp, unless the word stands right before.
        label = [word for word in before[-3:] if word not in ("is", "number", "at", "on", "me", "him", "her")][-1:]
        return not phone_words.isdisjoint(label) and (len(digits) in _USUAL_LENGTHS or any(_layouts(digits)))
    if word_list("not phones").intersection(before[-1:]):
        return False
    if not phone_words.isdisjoint(before) and len(digits) in _USUAL_LENGTHS:
        return True
    if not phone_words.isdisjoint(before + after):
        return any(_layouts(digits))
    return _is_distinctive(written) and _groups(written) in _layouts(digits)


def _is_distinctive(written: str) -> bool:
    """Whether it could not well be an amount, a range, a version or a list of sizes."""
    groups = _groups(written)
    if len(digits_of(written)) < 9 or len(groups) < 2:
        return False
    if written[0] == "0" or "(" in written:
        return True
    numbers = [int(group) for group in groups]
    is_list = numbers == sorted(numbers) and all(number % 5 == 0 or number % 8 == 0 for number in numbers)
    return not (re.fullmatch(_AMOUNT_OR_RANGE, written) or re.search("[./]", written) or is_list)


def _groups(written: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\d+", written))


def _layouts(digits: str) -> Iterator[tuple[str, ...]]:
    """How the digits are grouped in each country where they are a number."""
    import phonenumbers

    for region, outline in _outlines():
        if not outline.fullmatch(digits):
            continue
        try:
            number = phonenumbers.parse(digits, region)
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_valid_number_for_region(number, region):
            yield _groups(phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL))


@cache
def _outlines() -> list[tuple[str, re.Pattern[str]]]:
    """A rough pattern for each country's numbers. It rules most countries out far sooner than parsing does."""
    from phonenumbers import SUPPORTED_REGIONS, PhoneMetadata

    outlines = []
    for region in sorted(SUPPORTED_REGIONS):
        plan = PhoneMetadata.metadata_for_region(region)
        if plan and plan.general_desc:
            prefix, number = plan.national_prefix_for_parsing or "", plan.general_desc.national_number_pattern
            rewritten = rf"|(?:{prefix})\d*" if plan.national_prefix_transform_rule else ""
            outlines.append((region, re.compile(f"(?:{prefix})?(?:{number}){rewritten}")))
    return outlines
