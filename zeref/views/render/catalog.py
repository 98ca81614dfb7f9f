"""Which pages there are, and each one by its path under the memory folder."""

from collections.abc import Mapping

from zeref.store.queries import State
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
    seats = {("general", 1), *state.db.execute("SELECT slug, page FROM seats WHERE count")}
    return [
        *TOP,
        topics.DIRECTORY,
        *(topics.path_of(folder, *seat) for seat in seats for folder in ("views", "archive")),
    ]


def owed_paths(state: State) -> set[str]:
    """The pages that show something which has changed since they were rendered."""
    paths = set()
    for what, name, number in state.db.execute("SELECT what, name, page FROM unrendered").fetchall():
        paths |= {"hot.md", "index.md"}
        if what == "page":
            paths |= {topics.path_of(folder, name, number) for folder in ("views", "archive")}
            paths |= _pointing_to(state, name, number)
        elif what == "kind":
            paths |= {path for path, (_, kinds) in KIND_PAGES.items() if name in kinds}
        else:
            paths.add(topics.DIRECTORY if what == "topics" else conflicts.PATH)
    return paths


def _pointing_to(state: State, slug: str, number: int) -> set[str]:
    """The page before one that has come or gone."""
    seated = state.value("SELECT count FROM seats WHERE slug = ? AND page = ?", slug, number)
    if seated and state.value("SELECT 1 FROM pages WHERE path = ?", topics.path_of("views", slug, number)):
        return set()
    before = state.value("SELECT max(page) FROM seats WHERE slug = ? AND page < ? AND count", slug, number)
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
