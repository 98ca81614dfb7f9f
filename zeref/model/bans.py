"""Statements that are bans only through their context, such as "Global state" under the heading "Avoid"."""

import re
from functools import lru_cache

SEPARATOR = " > "
"""Between the headings and lead-ins of a context."""

_BAN = r"""(?ix) ^\W*
    (?:(?:things|what|actions|patterns|practices|mistakes|pitfalls|please|you|we|should|must|to|all|of|these|the
        |following|are|is|strictly|absolutely|common|critical|important)\W+){0,6}
    (?:don.?ts?|do\ not|never|not|avoid|forbidden|prohibited|banned|disallowed|stop\ doing|anti-?patterns?
        |bad|wrong|incorrect)
    (?:\W+(?:allowed|permitted|do|use|here|ever|any|of|these|this|the|following|things|actions|patterns|practices
        |examples?|to|avoid)\b){0,6}
    (?=\W*$|\W*\(|,?\ (?:since|because)\b)
    | ^\W*(?:\w+\ ){1,3}(?:to\ avoid|anti-?patterns)\W*$ | ^[❌🚫⛔]\W*$"""
_NEGATION = r"""(?ix) \bdon['’]?ts?\b|n['’]t\b|[❌🚫⛔]|禁止|禁用|避免|不要|避ける|してはいけない|금지
    | \b(?:not|never|avoid|forbidden|prohibited|banned|disallowed|anti-?patterns?|mistakes|bad|wrong|incorrect
        |non-goals|out\ of\ scope|rejected|deprecated|stop\ doing
        |nunca|evit[ae]r?|prohibido|proibido|jamais|éviter|interdit|niemals|vermeiden?|verboten|нельзя|запрещено)\b"""
_BARE_REMEDY = r"(?i)\W*(?:(?:do|use)(?: this)? instead|instead|dos?|good|correct|right|prefer(?:red)?|use|always)\W*"
_REMEDY = rf"{_BARE_REMEDY}$|.*\binstead\b|\W*exceptions?\W*$|✅"
_OWN_BAN = r"(?i)^\W*(?:don.?t|do not|never|avoid|no)\b"
_SAYS_MORE = r"(?i)\b(?:instead|never|always|don.?t|do not|must|should)\b| [-–—→] |: |\. |; |^✅"
_OMISSION = r"(?i)^\W*(?:missing|forget\w*|not|omit\w*|fail\w*|lack\w*)\b"
_ORDER = r"""(?ix) ^(?:add|catch|create|delete|deploy|disable|edit|expose|hard-?code|ignore|install|introduce|leave|make
    |modify|mutate|put|remove|rename|rewrite|run|skip|touch|use|write)\ (?!of\b)"""
_ORDER_OR_NOUN = r"(?i)^(?:call|change|commit|force|import|log|merge|mock|print|push|store)\b"
_BANS_A_VERB = r"(?i)\b(?:don.?ts?|do not|never|not to do|not do|stop doing)\b"


def is_ban_heading(heading: str) -> bool:
    """Whether a heading or a lead-in says that what follows it is banned."""
    return re.search(_BAN, heading) is not None


def banning_heading(context: str | None) -> str | None:
    """The part of a context that bans what stands under it. A heading such as "Do this instead" lifts a ban."""
    if not context:
        return None
    for heading in reversed(context.split(SEPARATOR)):
        if is_ban_heading(heading):
            return heading
        if re.match(_REMEDY, heading):
            return None
    return None


def negating_heading(text: str, context: str | None) -> str | None:
    """The part of a context without which the text might be taken for the opposite of what its author meant."""
    if not context or not _negates(context) or re.search(_OWN_BAN, text):
        return None
    for heading in reversed(context.split(SEPARATOR)):
        if heading.lower().endswith(". instead") or re.fullmatch(_BARE_REMEDY, heading):
            return None
        if _negates(heading):
            return heading
    return None


@lru_cache(4096)
def _negates(heading: str) -> bool:
    return re.search(_NEGATION, heading) is not None


def lead(text: str, context: str | None) -> str:
    """What must stand before a text wherever it is shown, such as "Avoid: ". For most claims it is empty."""
    heading = negating_heading(text, context)
    return f"{heading}: " if heading else ""


def reading(text: str, context: str | None) -> str | None:
    """A claim as one sentence that stands alone. None if its context may negate it in a way that is not understood."""
    if not negating_heading(text, context):
        return text
    heading = banning_heading(context)
    if not heading or re.search(_SAYS_MORE, text) or re.search(_OMISSION, text):
        return None
    words = text.lstrip("❌🚫⛔ ")
    if words[1:2].islower():
        words = words[0].lower() + words[1:]
    if re.search(_ORDER, words) or (re.search(_ORDER_OR_NOUN, words) and re.search(_BANS_A_VERB, heading)):
        return f"Do not {words}"
    return f"Avoid {words}"
