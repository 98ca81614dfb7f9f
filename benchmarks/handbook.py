"""Look-ups in one long document, imported by section, with a budget of 600 tokens.

    python -m benchmarks.handbook

The handbook is generated, at about 35,000 tokens: every system has a section for every procedure, and all sections
draw on the same sentences, so only a heading or one stated fact tells them apart. The look-ups are model-labelled.
"""

if not __package__:
    import as_script  # noqa: F401

import random
from itertools import product

from benchmarks.retrieval import scratch_memory
from zeref.model.budgets import tokens

BUDGET = 600
SYSTEMS = (
    *("Billing", "Checkout", "Inventory", "Search", "Notifications", "Warehouse", "Identity", "Analytics"),
    *("Shipping", "Catalogue", "Payroll", "Gateway"),
)
PROCEDURES = (
    *("Rollback", "Certificate rotation", "Capacity planning", "Incident escalation", "Data retention"),
    *("Schema migration", "Access review", "Backup restoration"),
)
FACTS = {
    ("Billing", "Rollback"): "Invoices that were already sent are voided with the `void_batch` command.",
    ("Warehouse", "Capacity planning"): "Each conveyor scanner handles 900 parcels an hour.",
    ("Identity", "Incident escalation"): "Error IDP-4471 means that the signing quorum is lost.",
    ("Payroll", "Data retention"): "Payslips are kept for seven years in cold storage.",
}
EXACT = {
    "Checkout rollback": ("Checkout", "Rollback"),
    "Gateway certificate rotation": ("Gateway", "Certificate rotation"),
    "schema migration for Inventory": ("Inventory", "Schema migration"),
    "Analytics access review": ("Analytics", "Access review"),
    "void_batch": ("Billing", "Rollback"),
    "IDP-4471": ("Identity", "Incident escalation"),
    "how long are payslips kept?": ("Payroll", "Data retention"),
    "conveyor scanner parcels": ("Warehouse", "Capacity planning"),
}
MISTYPED = {
    "Shiping rollbak": ("Shipping", "Rollback"),
    "Catalouge certficate rotation": ("Catalogue", "Certificate rotation"),
    "notifcations capacity planing": ("Notifications", "Capacity planning"),
    "Serach backup restoraton": ("Search", "Backup restoration"),
    "Biling data retenton": ("Billing", "Data retention"),
    "gatewya incident escalaton": ("Gateway", "Incident escalation"),
    "paylsips cold storage": ("Payroll", "Data retention"),
    "signing quorom lost": ("Identity", "Incident escalation"),
}
UNANSWERED = (
    "What is the parental leave allowance?",
    "Which font does the marketing site use?",
    "How do I book a meeting room?",
    "Who supplies the laptops for the Billing team?",
    "Does Checkout accept cryptocurrency?",
    "What is the Kubernetes ingress timeout?",
    "Which languages is the Catalogue translated into?",
    "How are travel expenses reimbursed?",
)
_WHO = ("The engineer on call", "The owning team", "A second reviewer", "The release lead", "Whoever began the work")
_DOES = ("records", "checks", "announces", "compares", "signs off", "repeats")
_WHAT = ("the checklist", "each step", "the dashboard", "the outcome", "any open ticket", "the last run's timings")
_WHEN = ("before anything changes", "in the team's channel", "within one working day", "once traffic is steady")


def handbook() -> str:
    choose, parts = random.Random(1).choice, ["# Operations handbook"]
    for system, procedure in product(SYSTEMS, PROCEDURES):
        sentences = [" ".join(map(choose, (_WHO, _DOES, _WHAT, _WHEN))) + "." for _ in range(21)]
        sentences[10] = FACTS.get((system, procedure), sentences[10])
        parts += [f"## {system}"] if procedure == PROCEDURES[0] else []
        parts += [f"### {procedure}", *(" ".join(sentences[start : start + 7]) for start in (0, 7, 14))]
    return "\n\n".join(parts) + "\n"


def measure(semantic: bool = False) -> dict[str, float]:
    """Counts: of 8 exact and 8 mistyped look-ups, those with the right section first; of 8 others, those with none."""
    text = handbook()
    with scratch_memory(semantic) as memory:
        (path := memory.path.parent / "handbook.md").write_text(text, encoding="utf-8")
        memory.import_notes(path)
        packs = {query: memory.recall(query, max_tokens=BUDGET) for query in EXACT | MISTYPED}
        closed = [memory.recall(query, max_tokens=BUDGET, minimum_coverage="direct") for query in UNANSWERED]

    def right(look_ups: dict[str, tuple[str, str]]) -> int:
        firsts = {query: [item.context for item in packs[query].items[:1]] for query in look_ups}
        return sum(firsts[query] == [" > ".join(["Operations handbook", *path])] for query, path in look_ups.items())

    return {
        "handbook tokens": tokens(text),
        "exact": right(EXACT),
        "mistyped": right(MISTYPED),
        "failed closed": sum(not pack.items for pack in closed),
        "largest pack": max(pack.tokens for pack in packs.values()),
    }


if __name__ == "__main__":
    print("; ".join(f"{name} {value:,}" for name, value in measure().items()))
