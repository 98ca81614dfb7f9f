"""Imported statements that are not whole sentences, such as "Port: 3000". Their headings say what they are about."""

import re

from zeref.model import bans
from zeref.model.claims import Claim, target_of
from zeref.model.markup import prose
from zeref.model.requests import Proposal
from zeref.text.analysis import terms, token_set

_LABELLED_VALUE = r"(?:[\w/-]+ ){0,2}[\w/-]+: (?:\S+ ){0,5}\S+"
_FRAGMENT = r"^(?:[^\s:]+ ){0,3}[^\s:]+: | \| |:$|^[`a-z./]|^\w{3,}ing [^.]*$"
"""A label with its value, a table row, a lead-in, what begins as code does, or an activity: "Parsing flags"."""
_GENERAL_WORDS = """tech technology stack project overview key rules conventions architecture general guide guidelines
    development instructions agent agents claude gemini copilot notes standards core setup tooling tools repository"""


def are_of_different_things(one: Claim | Proposal, other: Claim | Proposal) -> bool:
    """Whether the rules must stay silent, because a fragment stands under a heading that the other claim lacks."""
    is_a_fragment = any(re.search(_FRAGMENT, claim.text) for claim in (one, other))
    return is_a_fragment and _headings_differ(one, other)


def is_said_twice(one: Claim | Proposal, other: Claim | Proposal) -> bool:
    """Whether a file gives the same value for two things, as with "Port: 3000" under "Shop" and under "Admin"."""
    if not _headings_differ(one, other) or not re.fullmatch(_LABELLED_VALUE, one.text):
        return False
    return not _files(one).isdisjoint(_files(other))


def repeats_a_ban(stored: Claim, claim: Claim | Proposal) -> bool:
    """Whether a claim has the very words of an item under "Avoid", and those words alone order nothing."""
    if claim.context or not bans.lead(stored.text, stored.context):
        return False
    is_an_order = (bans.reading(stored.text, stored.context) or "").startswith("Do not")
    return not is_an_order and prose(claim.text, paths=True) == stored.text


def _headings_differ(one: Claim | Proposal, other: Claim | Proposal) -> bool:
    if not (one.context and other.context):
        return False
    first, second = (set(terms(context)) - token_set(_GENERAL_WORDS) for context in (one.context, other.context))
    return first != second


def _files(claim: Claim | Proposal) -> set[str]:
    refs = [item.ref for item in claim.evidence] if isinstance(claim, Claim) else claim.evidence
    return set(map(target_of, refs))
