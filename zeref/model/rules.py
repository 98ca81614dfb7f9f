"""A rule is the check that a binding claim may carry. It is data, and never code."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Rule:
    """What breaks a claim, within the claim's scope."""

    forbid: tuple[str, ...] = ()
    """Regular expressions that no added line may match."""
    forbid_command: tuple[str, ...] = ()
    """Regular expressions that no command of an agent's may match."""
    forbid_dependency: tuple[str, ...] = ()
    read_only: bool = False
    within: tuple[str, ...] = ()
    """Globs, if the rule holds for only some of the claim's files."""
    approved_by: str | None = None
    """The person who made it active. Without one it is only proposed."""

    @property
    def active(self) -> bool:
        return self.approved_by is not None

    def to_json(self) -> dict[str, Any]:
        values = {name: list(value) if isinstance(value, tuple) else value for name, value in vars(self).items()}
        return values | {"active": self.active}


RULE_LISTS = ("forbid", "forbid_command", "forbid_dependency", "within")


def checks_nothing(rule: Rule) -> bool:
    """In the history, such a rule lifts the one before it."""
    return not (rule.forbid or rule.forbid_command or rule.forbid_dependency or rule.read_only)


def rule_from(record: dict[str, Any]) -> Rule:
    """A rule from its form in the history."""
    lists = {name: tuple(record.get(name, ())) for name in RULE_LISTS}
    return Rule(**lists, read_only=record.get("read_only", False), approved_by=record.get("approved_by"))


def rule_record(rule: Rule) -> dict[str, Any]:
    return {name: value for name, value in rule.to_json().items() if value and name != "active"}


def options_of(rule: Rule) -> list[str]:
    """The rule as the words that follow `zeref enforce ID`."""
    flags = ("--forbid", "--forbid-command", "--forbid-dependency", "--applies-to")
    words = ["--read-only"] if rule.read_only else []
    for flag, name in zip(flags, RULE_LISTS, strict=True):
        for value in getattr(rule, name):
            words += [flag, value]
    return words
