"""Whether a statement tells its reader what to do, or describes how things are."""

import re

from zeref.importer.readers.items import says
from zeref.importer.readers.statements import Statement
from zeref.model import bans

_CODE_SPAN = re.compile(r"`[^`]*`")
_ASIDE = re.compile(r"\([^()]*\)|\"[^\"]*\"")
_CLAUSE_BREAK = re.compile(r"[.!?;] +|: +| [-–—→] +|— *")
_CONDITION = re.compile(r"(?i)\W*(?:when(?:ever)?|if|for|before|after|in|on|to|once|unless|while|during|where)\b")


def kind_of(statement: Statement, context: str | None) -> str:
    if statement.form == "example":
        return "note"
    if bans.banning_heading(context):
        return "constraint"
    if statement.form == "command" or says("bare name", statement.text):
        return "fact"
    # What stands in code, brackets or quotation marks is not the author's own verb.
    words = _ASIDE.sub("", _CODE_SPAN.sub("`", statement.text))
    if says("binding words", words):
        return "constraint"
    if statement.form == "row" or says("glossary entry", words) or _labels_a_command(statement.text):
        return "fact"
    if _gives_an_order(words):
        return "constraint"
    if says("warnings heading", " ".join(statement.headings)):
        return "constraint"
    may_be_a_rule = says("contrast", words) or _is_listed_as_a_rule(statement, context)
    if may_be_a_rule and not says("description", words):
        return "constraint"
    is_bare_rule_in_another_language = statement.form == "item" and says("other script", words)
    return "constraint" if is_bare_rule_in_another_language and not says("label", words) else "fact"


def _labels_a_command(text: str) -> bool:
    """The item "Run tests: `make test`" says how a thing is done, and does not demand it."""
    labelled = says("labelled code", text)
    return bool(labelled and says("known command", labelled["code"]) and not says("timing", labelled["label"]))


def _gives_an_order(words: str) -> bool:
    """Whether a clause begins with a verb in the imperative, perhaps after a label or a condition."""
    for clause in _CLAUSE_BREAK.split(words):
        openings = [clause]
        if _CONDITION.match(clause):
            if says("order after a condition", clause):
                return True
            openings = clause.split(", ")
        if any(says("order", opening) and not says("noun phrase", opening) for opening in openings):
            return True
    return False


def _is_listed_as_a_rule(statement: Statement, context: str | None) -> bool:
    """The item "Kebab-case file names" is a rule under "Conventions", and under "Every file must have"."""
    if statement.form != "item":
        return False
    if any(says("binding words", lead_in) for lead_in in statement.lead_ins):
        return True
    if statement.lead_ins and says("occasion", statement.lead_ins[-1]):
        return True
    for heading in reversed((context or "").split(bans.SEPARATOR)[-2:]):
        if says("rules heading", heading):
            return True
        if says("facts heading", heading):
            return False
    return False
