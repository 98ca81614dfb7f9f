"""`read`: one page or section, rendered from the state with staleness added, and never past its budget."""

from collections.abc import Mapping
from dataclasses import replace

from zeref.model.budgets import tokens
from zeref.model.claims import Claim
from zeref.model.errors import InputError
from zeref.model.ids import slug
from zeref.store.queries import State
from zeref.views.render import catalog, hot, topics
from zeref.views.render.lines import claim_line, counted, unsealed
from zeref.views.render.pages import Check, LeavesOut, Page, Section, anchor

_SHORTENED = "\nSome evidence is left out to fit: see `zeref show ID`.\n"


def read(
    state: State, budgets: Mapping[str, int], name: str, check: Check, branch: str | None, leaves_out: LeavesOut
) -> str:
    wanted, _, section = name.strip("` ").replace("\\", "/").partition("#")
    if section and state.topics.get(slug(name)):
        wanted, section = name, ""  # A topic such as "C#".
    path, page = _find(state, budgets, wanted or "hot", check, branch, leaves_out)
    if section:
        parts = [part for part in page.sections if part.anchor == anchor(section)]
        if not parts:
            anchors = ", ".join(part.anchor for part in page.sections[:20]) or "none"
            raise InputError(f"{path} has no such section.", f"Its sections: {anchors}.")
        return _within(budgets["section"], parts[0], check)
    whole = len(page.sections)
    shown = whole if path in ("hot.md", "index.md") else _fitting(page, budgets["section"])
    if shown < whole:
        following = f"{path}#{page.sections[shown].anchor}"
        kept = [*page.sections[: shown - 1], page.sections[shown - 1]._replace(footer="")]
        page = page._replace(sections=kept, footer=f"{counted(whole - shown, 'section')} left out. Next: `{following}`")
    return _within(budgets["section"], page, check)


def _within(budget: int, part: Page | Section, check: Check) -> str:
    """Sections are cut by their stored lines. A line grows as it is read if it is stale, or its evidence has moved."""
    text = unsealed(part.render(check))
    if tokens(text) <= budget:
        return text

    def shortest(claim: Claim) -> Claim:
        checked = replace(check(claim), stale_reasons=())
        flagged = replace(claim, stale=checked.stale)
        return replace(flagged, evidence=()) if _size(checked) > _size(flagged) else checked

    short = unsealed(part.render(shortest))
    if short == text:
        return text
    room = budget * 4 - len(f"{short}{_SHORTENED}".encode())

    def whole_while_there_is_room(claim: Claim) -> Claim:
        nonlocal room
        growth = _size(check(claim)) - _size(shortest(claim))
        if growth > room:
            return shortest(claim)
        room -= growth
        return check(claim)

    return unsealed(part.render(whole_while_there_is_room)) + _SHORTENED


def _size(claim: Claim) -> int:
    return len(claim_line(claim).encode())


def is_hot(name: str) -> bool:
    """Whether a name asks for the whole of hot memory."""
    return _stem(name.strip("` ").replace("\\", "/")) in ("hot", "")


def _stem(name: str) -> str:
    return name.lower().removeprefix("./").removeprefix(".").removeprefix("memory/").removesuffix(".md")


def _find(
    state: State, budgets: Mapping[str, int], wanted: str, check: Check, branch: str | None, leaves_out: LeavesOut
) -> tuple[str, Page]:
    stem = _stem(wanted)
    if stem == "hot":
        return "hot.md", hot.page(state, budgets["hot"], check, branch, leaves_out)
    topic = state.topics.get(slug(wanted))
    first = topic.first_page if topic else 1
    named = [path for path in catalog.TOP if path.lower() == f"{stem}.md"]
    for path in (*named, f"{stem}.md", topics.path_of("views", slug(wanted), first), f"views/{stem}.md"):
        if page := catalog.page_at(state, budgets, path):
            return path, page
    raise InputError("There is no such page or topic.", "`zeref read index` lists them.")


def _fitting(page: Page, budget: int) -> int:
    """How many whole sections fit, and at least one."""
    room = budget - tokens(page.title + page.preface) - 30
    for shown, part in enumerate(page.sections):
        if (room := room - tokens(part.render()) - 2 * len(part.items)) < 0:
            return max(shown, 1)
    return len(page.sections)
