"""Sweeping away a worktree whose maker was killed before it had set a goal there. Blocking."""

from contextlib import suppress
from pathlib import Path

from goalward.goal.errors import GoalwardError
from goalward.ownership.locks import FolderLock
from goalward.store.goals import GoalStore
from goalward.worktrees.records import Worktree, being_made


def makers_lock(state: Path, worktree: Worktree) -> FolderLock:
    """Held from before the worktree's record is first saved until it has a goal, or is abandoned."""
    return FolderLock(state, Path(worktree.record))


def sweep_orphans(store: GoalStore) -> None:
    for worktree in being_made(store.state):
        lock = makers_lock(store.state, worktree)
        if lock.take():
            try:
                with suppress(GoalwardError, OSError):  # the next command tries again
                    _sweep(store, worktree)
            finally:
                lock.release()


def _sweep(store: GoalStore, worktree: Worktree) -> None:
    # Imported late, since every command sweeps, and this brings in the plan readers and the goal's rules.
    from goalward.worktrees.making import abandon

    # A background owner outlives the process that made the worktree, and may be about to set the goal.
    if not FolderLock(store.state, worktree.folder).is_free():
        return
    if store.history(worktree.folder):
        worktree.making_mark.unlink(missing_ok=True)
    else:
        abandon(worktree)
