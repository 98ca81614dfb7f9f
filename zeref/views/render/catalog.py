"""Which pages there are, and each one by its path under the memory folder."""

from collections.abc import Mapping

from zeref.store.pending import KIND_PAGE, TOPIC_LIST, TOPIC_PAGE
from zeref.store.queries import State
from zeref.store.store import Store
from zeref.views.render import conflicts, hot, topics
from zeref.views.render.lines import counted, sealed
from zeref.views.render.pages import KIND_TITLES, Page, items, sections

KIND_PAGES = {
    "DECISIONS.md": ("Constraints and decisions", ("constraint", "decision")),
    "RISKS.md": ("Risks", ("risk",)),
    "OPEN_QUESTIONS.md": ("Open questions", ("question",)),
    "MEMORY.md": ("Facts, dead ends, progress and notes", ("fact", "lesson", "progress", "note")),
}
TOP = ("hot.md", "index.md", conflicts.PATH, *KIND_PAGES)
_NEWEST = 100


def page_at(state: State, budgets: Mapping[str, int], path: str) -> Page | None:
    if match := topics.PATH.fullmatch(path):
        build = topics.topic_page if match[1] == "views" else topics.archive_page
        return build(state, match[2], int(match[3] or 1), budgets["section"])
    match path:
        case "hot.md":
            return hot.page(state, budgets["hot"])
        case "index.md":
            return topics.index_page(state, budgets["index"])
        case topics.DIRECTORY:
            return topics.directory_page(state, budgets["section"])
        case conflicts.PATH:
            return conflicts.page(state, {})
    return _kind_page(state, path, budgets["section"]) if path in KIND_PAGES else None


def every_path(state: State) -> list[str]:
    """Every page that there may be: `page_at` says None for an archive with nothing in it."""
    pages = {("general", 1), *state.topics.used_pages()}
    return [
        *TOP,
        topics.DIRECTORY,
        *(topics.path_of(folder, *page) for page in pages for folder in ("views", "archive")),
    ]


def outdated_paths(store: Store) -> set[str]:
    """The pages that show something which has changed since they were rendered."""
    paths = set()
    for part, name, number in store.pending.outdated():
        paths |= {"hot.md", "index.md"}
        if part == TOPIC_PAGE:
            paths |= {topics.path_of(folder, name, number) for folder in ("views", "archive")}
            paths |= _pointing_to(store, name, number)
        elif part == KIND_PAGE:
            paths |= {path for path, (_, kinds) in KIND_PAGES.items() if name in kinds}
        else:
            paths.add(topics.DIRECTORY if part == TOPIC_LIST else conflicts.PATH)
    return paths


def _pointing_to(store: Store, slug: str, number: int) -> set[str]:
    """The page before one that has come or gone."""
    if store.shared.topics.page_size(slug, number) and store.views.get(topics.path_of("views", slug, number)):
        return set()
    before = store.shared.topics.used_page_before(slug, number)
    return {topics.path_of("views", slug, before)} if before else set()


def _kind_page(state: State, path: str, budget: int) -> Page:
    title, kinds = KIND_PAGES[path]
    parts = []
    for kind in kinds:
        claims = state.newest([kind], _NEWEST)[::-1]
        if not claims and kind != kinds[-1]:  # The last heading always stands, for a line added at the end.
            continue
        older = state.count([kind]) - len(claims)
        footer = sealed(f"{counted(older, 'older claim')} left out: see `index.md`.") if older else ""
        parts += sections(path, KIND_TITLES[kind], items(claims, budget), budget, footer)
    return Page(title, parts)
