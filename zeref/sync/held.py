"""Keeping what a read finds after a merge out of the working tree, for `--views default-branch`.

That two merged claims are twins needs no person, and every clone finds it alike. So a read keeps such a finding in
`state/`, where it counts as any history does. The next write or `sync` moves it to the tracked history.
"""

import os

from zeref.store.store import Store


def has_findings(store: Store) -> bool:
    return os.path.isdir(store.roots.held.path_text)


def drop(store: Store) -> None:
    """Git has changed the history, so they may be about claims that are gone. Those that hold are found again."""
    import shutil

    shutil.rmtree(store.roots.held.path)


def release(store: Store) -> None:
    from zeref.history import files

    for path in store.roots.held.path.glob("*/*.jsonl"):
        files.save(store.roots.tracked.path, path.read_bytes())
    drop(store)
