"""Wording that names a thing without saying that it is there: a ban, a piece of history, a plan or a made-up case."""

import re

_VERBS = "use|add|create|import|call|run|introduce|reintroduce|install|rely|depend|bring|reach|put|write|commit|name"
_BEFORE = rf"""(?ix)
      (?: \b(?:never|not|no\ longer) | n['’]t ) \W+ (?:\w+\W+)? (?:{_VERBS})(?:s|d|ed|ing)?\b
    | \b (?: avoid\w* | instead\ of | rather\ than | in\ favou?r\ of | in\ place\ of | replace[sd](?!\ by|\ with)
        | replacing | formerly | previously | used\ to\ be | (?:migrat|mov|switch|renam|upgrad)\w+\ (?:away\ )?from
        | dropped | removed | deleted | retired | banned | forbidden | no\ more | there\ is\ no | prefer\ .*\ over ) \b
    | \b (?: not | never | no | nor | without | old | legacy | deprecated | former | was )
        \W+ (?:(?:an?|the|via|in|with|bare|raw|plain)\W+)? (?:[\w.]+/)? \Z
    | [❌✗🚫]"""
_AFTER = r"""(?ix) \S*+ \W*+ (?:\w++\W++){0,2}?
    (?: (?:is|are|was|were|been|be|being)\ (?:now\ )?
            (?:removed|deleted|deprecated|dropped|replaced|renamed|retired|gone|banned|forbidden|obsolete|not\ used)
      | no\ longer | (?:does|do)(?:\ not|n't)\ exist | if\ (?:it\ exists|present) ) """
_CLAUSE_END = r"""(?ix) [.!?;] (?<!e\.g\.) (?<!i\.e\.) [*_)]* \s | \s[-–—]+\s | — | \|
    | \b(?:but|instead\b(?!\ of)) | [,:]\s*(?:use|prefer|run)\b"""
_NEW_CHOICE = r"(?i)\b(?:from|replac\w+)\b.*\s(?:to|with|by)\s"
_LEAD_IN = rf"""(?ix) \b(?:never|do\ not|don't|avoid) (?:\ (?:{_VERBS})\b[^.]{{0,30}})? \W* $
    | ^\W* (?: bad | wrong | incorrect | before | old ) \b [^.]{{0,30}} $
    | \b (?: deprecated | removed | changelog | anti-?patterns? | recent\ (?:changes|updates) ) \b [^.]{{0,30}} $
    | ❌"""
_EXAMPLE = r"""(?ix) \b (?: e\.g\. | for\ instance | such\ as | like | examples?(?:\ \w+)? | naming(?:\ \w+)? )
    [,:*]{0,3} \ \(? (?:`[^`]*`,?\ (?:or\ |and\ )?)* `? \Z"""
_WINDOW = 160


def is_disowned(text: str, start: int) -> bool:
    """Whether the statement stays true if the thing named at this offset goes away."""
    clause = re.split(_CLAUSE_END, text[max(start - _WINDOW, 0) : start])[-1]
    if clause.count("(") == clause.count(")"):
        clause = re.sub(r"\([^()]*\)", "", clause)
    if re.search(_BEFORE, clause) and not re.search(_NEW_CHOICE, clause):
        return True
    return re.match(_AFTER, text[start : start + _WINDOW]) is not None


def is_an_example(text: str, start: int) -> bool:
    return re.search(_EXAMPLE, text[max(start - _WINDOW, 0) : start]) is not None


def disowns_what_follows(lead_in: str) -> bool:
    """Whether a heading, or the line before a list or a block, introduces things that should not or do not exist."""
    return re.search(_LEAD_IN, lead_in[-_WINDOW:]) is not None
