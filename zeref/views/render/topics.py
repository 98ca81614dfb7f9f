"""The pages of each topic, their archive, and the index that leads to them.

A claim's page is recorded with it, so a write, a retraction or a merge changes that page and moves nothing else.
"""

import re
import zlib

from zeref.model.claims import KINDS
from zeref.store.queries import State
from zeref.views.render.lines import counted, escape, sealed
from zeref.views.render.pages import Item, Page, chain, items, pointer, sections, split

PAGE_CLAIMS = 100
DIRECTORY = "views/_topics.md"
PATH = re.compile(r"(views|archive)/([a-z0-9-]+)(?:\.([2-9]|[1-9]\d{1,8}))?\.md")
ENTRY = r"[-*+] .*: `views/[a-z0-9.-]+#claims`(, newest `views/[a-z0-9.-]+#claims`)?"
_INDEX_FRAME_BYTES = 520
_SHORTEST_ENTRY = 30
_NAME = 48


def path_of(folder: str, slug: str, number: int) -> str:
    return f"{folder}/{slug}.md" if number == 1 else f"{folder}/{slug}.{number}.md"


def page_for_next(state: State, slug: str) -> int:
    """The page on which a new claim of this topic goes."""
    last = state.topics.last_used_page(slug) or 1
    return last + 1 if state.topics.page_size(slug, last) >= PAGE_CLAIMS else last


def topic_page(state: State, slug: str, number: int, budget: int) -> Page | None:
    """A page stays when its last claim ends: deleting it would conflict with a branch that has added to it."""
    claims = state.on_page(slug, number, ended=False)
    if not (claims or state.topics.page_size(slug, number) or (slug, number) == ("general", 1)):
        return None
    after = state.topics.used_page_after(slug, number)
    footer = pointer(path_of("views", slug, after), "Claims") if after else ""
    parts = sections(path_of("views", slug, number), "Claims", items(claims, budget), budget, footer)
    return Page(f"Topic: {_name(min((claim.topic for claim in claims), default=slug))}", parts)


def archive_page(state: State, slug: str, number: int, budget: int) -> Page | None:
    """A page stays, empty, while differing rulings have brought its claims back."""
    lines = items(state.on_page(slug, number, ended=True), budget)
    lines += [Item(sealed(f"- Purged: `{claim_id}`")) for claim_id in state.topics.purged_from(slug, number)]
    if not lines and not state.topics.has_revived_claim(slug, number):
        return None
    return Page(f"Archive: {slug}", sections(path_of("archive", slug, number), "No longer current", lines, budget))


def index_page(state: State, budget: int) -> Page:
    """The largest topics. The rest are in the directory."""
    room, entries = budget * 4 - _INDEX_FRAME_BYTES, {}
    for slug, name, count, first, last in state.topics.largest(room // _SHORTEST_ENTRY):
        newest = f", newest `{path_of('views', slug, last)}#claims`" if last != first else ""
        line = f"- {_name(name)} ({count}): `{path_of('views', slug, first)}#claims`{newest}"
        if (room := room - len(line.encode()) - 1) < 0:
            break
        entries[slug] = line
    more = state.topics.count() - len(entries)
    preface = (
        f"{counted(state.count(KINDS), 'current claim')}. Read one section; a long one ends by naming the next. "
        "The newest by kind are in `DECISIONS.md`, `RISKS.md`, `OPEN_QUESTIONS.md` and `MEMORY.md`."
    )
    footer = sealed(f"{counted(more, 'smaller topic')} left out: see `{DIRECTORY}#topics`.") if more else ""
    lines = [Item(entries[slug]) for slug in sorted(entries)] or [Item(sealed("None."))]
    return Page("Index", chain("index.md", [("Topics", lines)], footer), sealed(preface))


def directory_page(state: State, budget: int) -> Page:
    """Every topic. Sections begin where a name's hash says so, so that a new topic changes only its own."""
    groups: list[list[Item]] = [[]]
    for slug, name, _, first, _ in state.topics.by_name():
        if zlib.crc32(slug.encode()) % 64 == 0 and groups[-1]:
            groups.append([])
        groups[-1].append(Item(f"- {_name(name)}: `{path_of('views', slug, first)}#claims`"))
    runs = [run for group in groups for run in split(group, budget)] or [[Item(sealed("None."))]]
    titles = ["Topics", *(f"Topics from {re.findall(r'views/([a-z0-9-]+)', run[0].line)[-1]}" for run in runs[1:])]
    return Page("All topics", chain(DIRECTORY, list(zip(titles, runs, strict=True))))


def _name(topic: str) -> str:
    """A topic at the start of a list item, where more characters have a meaning than inside a line."""
    name = escape(topic if len(topic) <= _NAME else f"{topic[:_NAME]}…")
    if name[0].isalpha():
        return name
    return re.sub(r"^(\d*)([#>+=|.)-])(?=\W|$)|^>", lambda match: f"{match[1] or ''}\\{match[2] or '>'}", name)
