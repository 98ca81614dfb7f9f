"""Payment card numbers, of 12 to 19 digits.

One number in ten has a card's checksum by chance, so the less a number looks like a card, the more its words must say.
"""

import re

from zeref.guards.privacy.matching import Match, digits_of, word_list, words_after, words_before

_USUAL = r"(?:[456]\d|2[2-7]|35)\d{14}|3[04678]\d{12,13}|(?:2131|1800)\d{11}"
"""The issuers and lengths of nearly all cards."""
_MAESTRO = r"(?:5018|5020|5038|5893|6304|6390|6759|676[123]|0604)\d{8,15}"
_ANY_ISSUER = r"[2-6]\d+"


def is_card(match: Match) -> bool:
    digits = digits_of(match[0])
    before = words_before(match.string, match.start(), 8)
    after = words_after(match.string, match.end(), 5)
    if not word_list("not cards").isdisjoint(before[-3:]) or word_list("units").intersection(after[:1]):
        return False
    if re.search(r"\b(?:(?:credit|debit) ?card|card ?(?:number|no))(?: number| is)*$", " ".join(before)):
        return True  # A mistyped card still gives most of the number away.
    if not (re.fullmatch(_USUAL, digits) or re.fullmatch(_MAESTRO, digits)):
        is_grouped = digits != match[0]
        is_about_paying = not word_list("payments").isdisjoint(before + after)
        is_labelled = not word_list("cards").isdisjoint(before[-3:])
        if not (is_labelled or (re.fullmatch(_ANY_ISSUER, digits) and (is_grouped or is_about_paying))):
            return False
    from stdnum import luhn

    return luhn.is_valid(digits)
