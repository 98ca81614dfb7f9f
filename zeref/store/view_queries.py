"""Queries for the views: the topics and their pages, and each file as Zeref last left it."""

import sqlite3
from collections.abc import Collection, Iterable
from typing import NamedTuple

from zeref.store.sql import EACH, column, get_meta, listed, put_meta, value

_TOPICS = "SELECT slug, name, count, first, last FROM topics"


class Topic(NamedTuple):
    slug: str
    name: str
    claims: int
    """How many current claims it has."""
    first_page: int
    last_page: int


class RenderedView(NamedTuple):
    path: str
    stamp: str | None
    digest: int | None
    """None for a page with a person's marks on it, so that they are read again."""


class Topics:
    """These count shared claims alone, since the views never show a local one."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, slug: str) -> Topic | None:
        """None unless the topic has a current claim."""
        row = self._db.execute(f"{_TOPICS} WHERE slug = ? AND count > 0", [slug]).fetchone()
        return Topic(*row) if row else None

    def by_name(self) -> list[Topic]:
        return [Topic(*row) for row in self._db.execute(f"{_TOPICS} WHERE count > 0 ORDER BY slug")]

    def largest(self, limit: int) -> list[Topic]:
        rows = self._db.execute(f"{_TOPICS} WHERE count > 0 ORDER BY count DESC, slug LIMIT ?", [limit])
        return [Topic(*row) for row in rows]

    def count(self) -> int:
        return int(value(self._db, "SELECT count(*) FROM topics WHERE count > 0"))

    def used_pages(self) -> list[tuple[str, int]]:
        """The slug and number of each page that a claim was ever put on."""
        return self._db.execute("SELECT slug, page FROM page_sizes WHERE count").fetchall()

    def page_size(self, slug: str, page: int) -> int:
        """How many claims were ever put on a page, counting those that have ended or been purged."""
        return int(value(self._db, "SELECT count FROM page_sizes WHERE slug = ? AND page = ?", slug, page) or 0)

    def last_used_page(self, slug: str) -> int | None:
        return self._page("max", slug, "1")

    def used_page_before(self, slug: str, page: int) -> int | None:
        return self._page("max", slug, "page < ?", page)

    def used_page_after(self, slug: str, page: int) -> int | None:
        return self._page("min", slug, "page > ?", page)

    def purged_from(self, slug: str, page: int) -> list[str]:
        """The ids of the purged claims that were on a page."""
        return column(self._db, "SELECT claim FROM purged WHERE slug = ? AND page = ? ORDER BY claim", slug, page)

    def has_revived_claim(self, slug: str, page: int) -> bool:
        """Whether a claim of this page lives although a ruling went against it, as when two rulings differ."""
        sql = """SELECT 1 FROM claims CROSS JOIN mentions ON claim = id CROSS JOIN events ON events.n = event
                 WHERE slug = ? AND status IN ('current', 'pending') AND page = ? AND type = 'ruling' AND NOT local
                 AND body ->> 'keep' IN ('neither', iif(body ->> 'incoming' = id, 'stored', 'incoming'))"""
        return bool(value(self._db, sql, slug, page))

    def _page(self, pick: str, slug: str, condition: str, *parameters: int) -> int | None:
        sql = f"SELECT {pick}(page) FROM page_sizes WHERE slug = ? AND count AND {condition}"
        page: int | None = value(self._db, sql, slug, *parameters)
        return page


class RenderedViews:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def stamps(self, limit: int | None = None) -> dict[str, str | None]:
        """By path. With a limit, the topic pages come first."""
        return dict(self._db.execute("SELECT path, stamp FROM views ORDER BY path DESC LIMIT ?", [limit or -1]))

    def get(self, path: str) -> RenderedView | None:
        row = self._db.execute("SELECT path, stamp, digest FROM views WHERE path = ?", [path]).fetchone()
        return RenderedView(*row) if row else None

    def folder_stamps(self) -> str | None:
        stamps: str | None = get_meta(self._db, "view folders")
        return stamps

    def replace(self, paths: Collection[str], views: Iterable[RenderedView], folder_stamps: str) -> None:
        """Forget `paths`, and record `views` in their place."""
        self._db.execute(f"DELETE FROM views WHERE path IN {EACH}", [listed(paths)])
        self._db.executemany("INSERT INTO views VALUES (?, ?, ?)", views)
        put_meta(self._db, "view folders", folder_stamps)
