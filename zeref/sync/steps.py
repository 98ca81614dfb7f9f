"""Catching up: everything that runs before and after a command, as one list of steps.

A reader asks each step whether it is due, which is cheap and needs no lock. Steps run only under the lock. What is
owed is noted in the state, so a crash only postpones it. A step imports its work when it runs.
"""

from collections.abc import Callable
from typing import NamedTuple

from zeref.store.pending import Task
from zeref.sync import held, inbox_files, loading, local_only, untracked
from zeref.sync.session import Session


class Step(NamedTuple):
    is_due: Callable[[Session], bool]
    run: Callable[[Session], None]

    def run_if_due(self, session: Session) -> None:
        if self.is_due(session):
            self.run(session)


def is_anything_due(session: Session) -> bool:
    return loading.is_behind(session.store, session.config) or any(step.is_due(session) for step in STEPS)


def load(session: Session) -> None:
    """This comes before the steps. A dry run, which must change no tracked file, does this alone."""
    loading.load(session.store, session.config, session.options, lambda: session.scanner)


def build(session: Session) -> None:
    loading.build(session.store, session.config, session.options, lambda: session.scanner)


def run_due_steps(session: Session) -> None:
    for step in STEPS:
        step.run_if_due(session)


def _erase_purged(session: Session) -> None:
    from zeref.sync import erasing, past

    with session.writing() as writer:
        writer.purge_twins_of_purged()
    has_replaced_files = erasing.erase(session.store, session.options, session.scanner)
    if has_replaced_files or session.store.pending.has(Task.FORGET_WORDS):
        build(session)
    if has_replaced_files:
        session.publisher.refresh()  # Purged text leaves the pages on any branch.
    past.follow_purges(session)
    session.store.pending.finish(Task.ERASE_PURGED)


def _apply_settings(session: Session) -> None:
    from zeref.project.setup import keep_ignores

    keep_ignores(session.place, session.config)
    session.place.inbound.mkdir(parents=True, exist_ok=True)
    session.store.pending.finish(Task.APPLY_SETTINGS)


def _warn_of_credentials(session: Session) -> None:
    if claims := session.store.everything.in_order(session.store.pending.exposed()):
        ids = ", ".join(claim.id for claim in claims[:5])
        remedy = "Revoke it, then run `zeref purge ID`."
        session.options.notify(f"The history of {ids} holds a credential, masked in every read. {remedy}")
    session.store.pending.finish_warning()


def _carry_out_of_local_only(session: Session) -> None:
    with session.writing() as writer:
        local_only.carry_out(session.store, writer)


def _compare_merged(session: Session) -> None:
    from zeref.sync import merges

    store = session.store
    had_written = store.has_written_tracked
    merges.compare_merged(store, session.searcher, session.options, holds_twins=session.holds_findings)
    if session.is_a_read and store.has_written_tracked and not had_written:
        # Every clone writes the same file, and git will not pull a file over an untracked copy.
        folder = session.place.folder.name
        session.options.notify(f"What the merge brought is recorded in {folder}/. Commit that before you pull again.")


def _drop_held(session: Session) -> None:
    held.drop(session.store)
    load(session)


def _release_held(session: Session) -> None:
    held.release(session.store)
    load(session)


def _name_earlier_claims(session: Session) -> None:
    from zeref.sync import earlier_names

    earlier_names.name_claims(session)


def _take_inbox(session: Session) -> None:
    session.inbox.take_files(inbox_files.waiting(session.place), session.writing)


def _take_hand_edits(session: Session) -> None:
    """No page is overwritten before what a person wrote on it is taken in, which may itself change other pages."""
    while pages := session.publisher.newly_edited(session.options.notify):
        from zeref.sync.hand_edits import HandEdits

        undecided = HandEdits(session.store, session.staleness, session.inbox).take(pages, session.writing)
        session.publisher.keep_undecided(undecided)
        COMPARE_MERGED.run_if_due(session)


def _render_views(session: Session) -> None:
    from zeref.sync import unmerged

    session.publisher.publish()
    unmerged.mark_resolved(session.place, session.publisher, session.options.notify)


DROP_HELD = Step(
    lambda session: held.has_findings(session.store) and session.store.pending.has(Task.SWEEP_VIEWS), _drop_held
)
RELEASE_HELD = Step(lambda session: held.has_findings(session.store) and not session.holds_findings, _release_held)
ERASE_PURGED = Step(lambda session: session.store.pending.has(Task.ERASE_PURGED), _erase_purged)
APPLY_SETTINGS = Step(lambda session: session.store.pending.has(Task.APPLY_SETTINGS), _apply_settings)
WARN_OF_CREDENTIALS = Step(lambda session: bool(session.store.pending.exposed()), _warn_of_credentials)
WARN_OF_UNTRACKED = Step(
    lambda session: untracked.has_head_moved(session.store, session.place),
    lambda session: untracked.warn_if_left_behind(session.store, session.place, session.options.notify),
)
HIDE_VIEWS = Step(
    lambda session: local_only.must_hide_views(session.place, session.config),
    lambda session: local_only.hide_views(session.place),
)
CARRY_OUT_OF_LOCAL_ONLY = Step(
    lambda session: local_only.was_left_on_this_branch(session.place, session.config), _carry_out_of_local_only
)
COMPARE_MERGED = Step(lambda session: session.store.pending.has_uncompared(), _compare_merged)
NAME_EARLIER_CLAIMS = Step(lambda session: bool(session.store.everything.unnamed(1)), _name_earlier_claims)
TAKE_INBOX = Step(lambda session: bool(inbox_files.waiting(session.place)), _take_inbox)
TAKE_HAND_EDITS = Step(lambda session: session.publisher.has_work(), _take_hand_edits)
RENDER_VIEWS = Step(lambda session: session.publisher.has_work(), _render_views)
UNHIDE_VIEWS = Step(
    lambda session: local_only.was_left(session.place, session.config),
    lambda session: local_only.unhide_views(session.place),
)

STEPS = (
    DROP_HELD,
    ERASE_PURGED,
    APPLY_SETTINGS,
    WARN_OF_CREDENTIALS,
    WARN_OF_UNTRACKED,
    HIDE_VIEWS,
    CARRY_OUT_OF_LOCAL_ONLY,
    COMPARE_MERGED,
    TAKE_INBOX,
    RELEASE_HELD,
    COMPARE_MERGED,  # What the inbox brought has not met the local claims.
    TAKE_HAND_EDITS,
    NAME_EARLIER_CLAIMS,
    RENDER_VIEWS,
    UNHIDE_VIEWS,
)
